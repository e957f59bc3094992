#include "generated/keep.hpp"

#include <algorithm>
#include <map>

#include "base/text.hpp"
#include "generated/changes.hpp"
#include "generated/memory.hpp"
#include "generated/substitutes.hpp"
#include "manifest/content.hpp"
#include "manifest/edit.hpp"
#include "manifest/parse.hpp"
#include "manifest/read.hpp"
#include "manifest/secret.hpp"

namespace hookfilter {
namespace {

/// Whether the value is there to restart Pods: a checksum, or any annotation of a Pod template.
bool is_checksum(const Item& item, const GeneratedValue& value) {
  const std::string field = lower(value.field);
  const bool is_whole = value.blanks.front().size == value.text.size();
  const bool is_of_pods = value.path.front() != "metadata" && contains(field, "annotations");
  const bool is_in_metadata = holds(value.path, "labels") || holds(value.path, "annotations");
  return item.object.spec.is_workload() && is_whole &&
         (is_of_pods || contains(field, "checksum") || (is_in_metadata && contains(field, "hash")));
}

/// One generated value, what it was before, and what it will be.
struct Slot {
  const GeneratedValue* value = nullptr;
  Memory memory;
  bool is_checksum = false;
  bool is_rotated = false;
  std::string text;  ///< What it comes out as.
  Fate fate = Fate::kept;
};

/// An object that has generated values, while those are being decided.
struct Draft {
  const GeneratedObject* generated = nullptr;
  const PreviousObject* previous = nullptr;
  std::vector<Slot> slots;

  [[nodiscard]] std::vector<Graft> grafts() const {
    std::vector<Graft> grafts;
    for (const Slot& slot : slots) {
      if (slot.text != slot.value->text) {
        grafts.push_back(graft_of(*slot.value, generated->object, slot.memory, slot.text));
      }
    }
    return grafts;
  }

  [[nodiscard]] NodePtr root() const {
    NodePtr root = generated->root;
    for (const Graft& graft : grafts()) {
      root = with_node(root, graft.path, graft.scalar);
    }
    return root;
  }
};

class Keeper {
 public:
  Keeper(std::span<const GeneratedObject> generated, const Plan& plan, const Previous& previous,
         const std::set<const GeneratedValue*>& rotated)
      : inventory_(*plan.inventory), previous_(previous) {
    for (const Omission& omission : plan.omitted) {
      left_out_.emplace(omission.item, omission.by_user());
    }
    for (const GeneratedObject& object : generated) {
      const Item& item = inventory_.items.at(object.index);
      Draft& draft = drafts_[&item] = {
          &object, is_dropped(item) ? nullptr : previous.find(item, object.name())};
      for (const GeneratedValue& value : object.values) {
        const Slot& slot =
            draft.slots.emplace_back(Slot{&value, memory_of(value, object, draft.previous),
                                          is_checksum(item, value), rotated.contains(&value)});
        if (slot.is_rotated && !slot.is_checksum) {
          renew(value, rotated_);
        }
      }
    }
    renewed_ = rotated_;
  }

  Keeping keep() {
    // A new name changes what refers to it, which may be another task.
    do {
      settle_values();
      settle_checksums();
    } while (renew_outdated_names());

    Keeping keeping{.changes_secret = std::ranges::any_of(
                        inventory_.items, [&](const Item& item) { return changes_secret(item); })};
    for (const auto& [item, draft] : drafts_) {
      keeping.objects.push_back(finished(*item, draft));
      for (const Slot& slot : draft.slots) {
        if (!is_ignored(*item)) {
          keeping.values.push_back({item, slot.value, slot.fate});
        }
      }
    }
    return keeping;
  }

 private:
  static void renew(const GeneratedValue& value, Substitutes& substitutes) {
    for (const GeneratedSpan& blank : value.blanks) {
      substitutes.renew(blank.in(value.text));
    }
  }

  /// The former values of the names, or of everything but checksums.
  [[nodiscard]] Substitutes substitutes(bool only_names) const {
    Substitutes substitutes = renewed_;
    for (const auto& [item, draft] : drafts_) {
      for (const Slot& slot : draft.slots) {
        const bool counts = only_names ? slot.value->is_name() : !slot.is_checksum;
        for (std::size_t i = 0; counts && i < slot.memory.parts.size(); ++i) {
          if (const auto& former = slot.memory.parts[i]) {
            substitutes.add(slot.value->blanks[i].in(slot.value->text), *former);
          }
        }
      }
    }
    return substitutes;
  }

  void settle_values() {
    const Substitutes names = substitutes(true);
    const Substitutes all = substitutes(false);
    for (auto& [item, draft] : drafts_) {
      for (Slot& slot : draft.slots) {
        const GeneratedValue& value = *slot.value;
        slot.text.clear();
        slot.fate = Fate::kept;
        std::size_t done = 0;
        for (std::size_t i = 0; i < value.blanks.size(); ++i) {
          const auto [part, fate] = settle_part(slot, i, names, all);
          slot.text += value.text.substr(done, value.blanks[i].begin - done) + part;
          slot.fate = std::max(slot.fate, fate);
          done = value.blanks[i].end();
        }
        slot.text += value.text.substr(done);
      }
    }
  }

  [[nodiscard]] std::pair<std::string, Fate> settle_part(const Slot& slot, std::size_t index,
                                                         const Substitutes& names,
                                                         const Substitutes& all) const {
    const std::string part(slot.value->blanks[index].in(slot.value->text));
    if (slot.is_rotated || renewed_.has_renewed_part(part)) {
      return {all.applied_to(part),
              slot.is_rotated || rotated_.has_renewed_part(part) ? Fate::rotated : Fate::follows};
    }
    // A reference has to agree with the name that it refers to, whatever it was before.
    if (std::string name = names.applied_to(part); name != part) {
      return {std::move(name), Fate::kept};
    }
    if (const auto& former = slot.memory.parts[index]) {
      return {*former, Fate::kept};
    }
    if (std::string shared = all.applied_to(part); shared != part) {
      return {std::move(shared), Fate::kept};
    }
    if (slot.is_checksum) {
      return {part, Fate::follows};
    }
    return {part, slot.memory.text.empty() ? Fate::added : Fate::replaced};
  }

  void settle_checksums() {
    for (auto& [item, draft] : drafts_) {
      for (Slot& slot : draft.slots) {
        if (slot.is_checksum && slot.fate == Fate::kept &&
            reads_changed(*item, &Object::holds_values)) {
          slot.text = slot.value->text;
          slot.fate = Fate::follows;
        }
      }
    }
  }

  /// A random name is how a chart gets round a Job that cannot be updated. So it stays only while
  /// the object does. Returns whether one more has been renewed.
  bool renew_outdated_names() {
    bool has_renewed = false;
    for (const auto& [item, draft] : drafts_) {
      const GeneratedValue* name = draft.generated->name();
      if (name != nullptr && is_outdated(*item, draft) && renamed_.insert(item).second) {
        renew(*name, renewed_);
        has_renewed = true;
      }
    }
    return has_renewed;
  }

  [[nodiscard]] bool is_outdated(const Item& item, const Draft& draft) const {
    if (draft.previous == nullptr) {
      // Its name is new, unless it shares its random word with an object that is still there.
      return std::ranges::any_of(draft.slots, [](const Slot& slot) {
        return slot.value->is_name() && slot.fate != Fate::kept;
      });
    }
    if (item.object.runs_to_completion()) {
      return !does_same_work(*draft.root(), *draft.previous) ||
             reads_changed(item, &Object::is_config_map);
    }
    return is_immutable(item.object) && has_changed(item);
  }

  /// Whether `workload` uses an object of some kind that has changed since it was last written.
  [[nodiscard]] bool reads_changed(const Item& workload, bool (Object::*is_of_kind)() const) const {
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

  [[nodiscard]] const PreviousObject* previous_of(const Item& item) const {
    if (const auto draft = drafts_.find(&item); draft != drafts_.end()) {
      return draft->second.previous;
    }
    return is_dropped(item) ? nullptr : previous_.find(item, nullptr);
  }

  [[nodiscard]] bool is_dropped(const Item& item) const {
    return left_out_.contains(&item) && left_out_.at(&item);
  }

  /// What `item` comes out as.
  [[nodiscard]] NodePtr root_of(const Item& item) const {
    const auto draft = drafts_.find(&item);
    return draft == drafts_.end() ? parse(item.object.text).root : draft->second.root();
  }

  /// Whether it is no part of the output: the user has dropped it, or it belongs to another event.
  [[nodiscard]] bool is_ignored(const Item& item) const {
    return left_out_.contains(&item) && previous_of(item) == nullptr;
  }

  [[nodiscard]] bool has_changed(const Item& item) const {
    if (is_ignored(item)) {
      return false;
    }
    const PreviousObject* previous = previous_of(item);
    // An object that was not there has changed, unless it is support, which each run deletes.
    return previous == nullptr ? item.role != Role::support
                               : !has_same_data(*root_of(item), *previous);
  }

  [[nodiscard]] bool changes_secret(const Item& item) const {
    const PreviousObject* previous = item.object.is_secret() ? previous_of(item) : nullptr;
    return previous != nullptr &&
           !differing_keys(secret_data(*root_of(item)), secret_data(*previous->root)).empty();
  }

  /// A rule may name a task after its content, and drop or cut the random part of its name. The
  /// next run needs all of it to come to the same content.
  static Object finished(const Item& item, const Draft& draft) {
    Object object = grafted(draft.generated->object, draft.grafts());
    if (draft.generated->name() != nullptr && item.is_task() &&
        (item.given_role || object.name.size() >= kShortestCut)) {
      return with_text(object, edit(object, {set_annotation(kRenderedNameKey, object.name)}).str());
    }
    return object;
  }

  const Inventory& inventory_;
  const Previous& previous_;
  std::map<const Item*, bool> left_out_;  ///< With whether the user has dropped it.
  std::map<const Item*, Draft> drafts_;   ///< In input order.
  Substitutes rotated_;
  Substitutes renewed_;  ///< What is rotated, and the names that have to be new.
  std::set<const Item*> renamed_;
};

}  // namespace

Keeping keep_values(std::span<const GeneratedObject> generated, const Plan& plan,
                    const Previous& previous, std::span<const Rotation> rotations) {
  return Keeper(generated, plan, previous, rotated_values(rotations, generated, *plan.inventory))
      .keep();
}

}  // namespace hookfilter
