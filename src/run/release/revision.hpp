#pragma once

#include <span>
#include <string>
#include <vector>

#include "plan/plan.hpp"
#include "run/release/contents.hpp"

namespace hookfilter {

/// How a new render changes the contents of a release.
struct Revision {
  /// What the render has. An object that the user drops with `--move` stays as it was recorded.
  Contents contents;
  std::vector<Member> dropped;  ///< What the record lists and the render lacks.

  /// The contents while these of the dropped objects may still exist.
  [[nodiscard]] Contents with(const std::vector<Member>& remaining) const;
};

/// `ns` is the namespace of the release.
[[nodiscard]] Member member_of(const Step& step, const std::string& ns);

/// It changes with the task, and with the ConfigMaps that are hooks and that it uses.
[[nodiscard]] std::string task_digest(const Inventory& inventory, const Item& task);

/// `plan` is what the run does, and `deletion` the plan of a delete from the same render. `kinds`
/// are the user's rows.
[[nodiscard]] Revision revise(const std::vector<Member>& recorded, const Plan& plan,
                              const Plan& deletion, const std::string& ns,
                              std::span<const CustomKind> kinds);

}  // namespace hookfilter
