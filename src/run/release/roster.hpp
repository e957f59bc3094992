#pragma once

#include <deque>
#include <map>
#include <string>
#include <vector>

#include "plan/plan.hpp"
#include "run/manifest.hpp"
#include "run/release/contents.hpp"

namespace hookfilter {

/// The contents of a record as steps, so that a run can handle them as it does those of a render.
class Roster {
 public:
  /// `ns` is the namespace of the release. Throws an Error if a hook's manifest cannot be read.
  Roster(Contents contents, const std::string& ns);
  Roster(const Roster&) = delete;
  Roster& operator=(const Roster&) = delete;

  [[nodiscard]] const Inventory& inventory() const { return inventory_; }
  /// One for each member. Its object has names, but no text.
  [[nodiscard]] Steps members() const;
  /// The member of one of those steps.
  [[nodiscard]] const Member& member(const Step& step) const { return contents_.members[step.id]; }
  /// The step of the member that has this key, or nullptr.
  [[nodiscard]] const Step* find(const MemberKey& key) const;

  /// The delete hooks of one phase, as a plan of their own.
  [[nodiscard]] Plan hooks(Phase phase) const;

 private:
  Item& add_item(Object object, const Member& names);
  void add_hook(const DeleteHook& hook, const std::string& ns);

  Contents contents_;
  std::deque<CustomKind> rows_;
  Inventory inventory_;  ///< The items of the members, and then those of the hooks.
  std::map<MemberKey, Identity> identities_;
  std::vector<Step> members_;
};

}  // namespace hookfilter
