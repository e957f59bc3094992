#pragma once

#include <optional>
#include <string>

#include "plan/index.hpp"
#include "plan/uses.hpp"
#include "rules/outcome.hpp"

// What the rules that move steps have in common.
namespace hookfilter {

/// The fix for a task that lacks an object with data, which must never be made a hook.
constexpr std::string_view kCreateBeforehand =
    "Take that object out of the chart, and create it before the install. If a release has it "
    "already, first annotate the live object with helm.sh/resource-policy=keep.";

/// The edge that puts `needed` before `user`. In a hook phase it gets an earlier wave, unless it is
/// a claim, which may not bind until its first user starts.
[[nodiscard]] Edge edge_of_use(const Step& needed, const Step& user);

/// Whether `item` holds data, and could come before a step of `phase` only as a hook that Helm
/// deletes.
[[nodiscard]] bool helm_would_delete(const Item& item, Phase phase);

/// Whether the consumer, and whoever has placed `needed`, allow it to move ahead of `user`.
[[nodiscard]] bool can_come_first(const Plan& plan, const Step& needed, const Step& user);

/// Whether it is a task whose phase nobody has decided on.
[[nodiscard]] bool is_open_task(const Step& step, const Plan& plan);

/// Tells why a post task cannot move to main.
class Obstacles {
 public:
  explicit Obstacles(const Plan& plan);
  Obstacles(const Obstacles&) = delete;
  Obstacles& operator=(const Obstacles&) = delete;

  /// A clause for a finding, or nullopt if `task` can move.
  [[nodiscard]] std::optional<std::string> of(const Step& task);

 private:
  const Plan& plan_;
  StepIndex index_;
  NeedSearch data_;
};

/// Makes the post hooks that a moved task uses follow it.
[[nodiscard]] Outcome take_support_along(const Plan& plan);

}  // namespace hookfilter
