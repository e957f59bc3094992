#pragma once

#include <set>

#include "generated/draft.hpp"
#include "plan/plan.hpp"

namespace hookfilter {

[[nodiscard]] std::set<const Item*> left_out_of(const Plan& plan);
[[nodiscard]] std::set<const Item*> dropped_by_user(const Plan& plan);

/// Compares the output, as its drafts stand at the moment, with the last one.
class Succession {
 public:
  /// All three must outlive this.
  Succession(const Plan& plan, const Previous& previous, const Drafts& drafts);

  [[nodiscard]] bool is_left_out(const Item& item) const { return left_out_.contains(&item); }
  /// Whether it is no part of the output: the user has dropped it, or it belongs to another event.
  [[nodiscard]] bool is_ignored(const Item& item) const;

  /// Whether `workload` uses an object of some kind that has changed since it was last written.
  [[nodiscard]] bool reads_changed(const Item& workload, bool (Object::*is_of_kind)() const) const;

  /// Whether an object with a random name has changed in a way that an update cannot bring about.
  [[nodiscard]] bool needs_new_name(const Item& item) const;

 private:
  [[nodiscard]] const PreviousObject* previous_of(const Item& item) const;
  [[nodiscard]] NodePtr root_of(const Item& item) const;
  [[nodiscard]] bool has_changed(const Item& item) const;

  const Previous& previous_;
  const Drafts& drafts_;
  std::set<const Item*> dropped_;
  std::set<const Item*> left_out_;
};

}  // namespace hookfilter
