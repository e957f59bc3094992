#include "generated/succession.hpp"

#include <algorithm>

#include "generated/changes.hpp"
#include "manifest/content.hpp"
#include "manifest/parse.hpp"

namespace hookfilter {

std::set<const Item*> left_out_of(const Plan& plan) {
  std::set<const Item*> items;
  std::ranges::transform(plan.omitted, std::inserter(items, items.end()), &Omission::item);
  return items;
}

std::set<const Item*> dropped_by_user(const Plan& plan) {
  std::set<const Item*> dropped;
  for (const Omission& omission : plan.omitted) {
    if (omission.by_user()) {
      dropped.insert(omission.item);
    }
  }
  return dropped;
}

Succession::Succession(const Plan& plan, const Previous& previous, const Drafts& drafts)
    : previous_(previous),
      drafts_(drafts),
      dropped_(dropped_by_user(plan)),
      left_out_(left_out_of(plan)) {}

bool Succession::is_ignored(const Item& item) const {
  return is_left_out(item) && previous_of(item) == nullptr;
}

bool Succession::reads_changed(const Item& workload, bool (Object::*is_of_kind)() const) const {
  const PreviousObject* user = previous_of(workload);
  return std::ranges::any_of(workload.referents, [&](const Item* used) {
    if (used == nullptr || !(used->object.*is_of_kind)()) {
      return false;
    }
    const PreviousObject* data = previous_of(*used);
    return has_changed(*used) ||
           (data != nullptr && user != nullptr && is_updated_since(*data, *user));
  });
}

bool Succession::needs_new_name(const Item& item) const {
  const Draft& draft = drafts_.at(&item);
  if (draft.previous == nullptr) {
    // Its name is new, unless it shares its random word with an object that is still there.
    return std::ranges::any_of(draft.slots, [](const Slot& slot) {
      return slot.value->is_name() && slot.fate != Fate::kept;
    });
  }
  if (item.object.runs_to_completion()) {
    return !does_same_work(*root_of(item), *draft.previous) ||
           reads_changed(item, &Object::is_config_map);
  }
  return is_immutable(item.object) && has_changed(item);
}

const PreviousObject* Succession::previous_of(const Item& item) const {
  if (const auto draft = drafts_.find(&item); draft != drafts_.end()) {
    return draft->second.previous;
  }
  return dropped_.contains(&item) ? nullptr : previous_.find(item, nullptr);
}

NodePtr Succession::root_of(const Item& item) const {
  const auto draft = drafts_.find(&item);
  return draft == drafts_.end()
             ? parse(item.object.text).root
             : with_grafts(draft->second.generated->root, draft->second.grafts());
}

bool Succession::has_changed(const Item& item) const {
  if (is_ignored(item)) {
    return false;
  }
  const PreviousObject* previous = previous_of(item);
  // An object that was not there has changed, unless it is support, which each run deletes.
  return previous == nullptr ? item.role != Role::support
                             : !has_same_data(*root_of(item), *previous);
}

}  // namespace hookfilter
