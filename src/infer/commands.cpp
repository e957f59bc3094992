// The objects that a workload gives to kubectl.

#include <map>

#include "infer/clues.hpp"
#include "infer/kubectl.hpp"
#include "infer/sources.hpp"
#include "model/words.hpp"

namespace hookfilter {
namespace {

class HandlingFinder {
 public:
  HandlingFinder(const Inventory& inventory, ContainerTexts& texts)
      : inventory_(inventory), texts_(texts) {}

  void read(Item& user) {
    for (const ContainerText& text : texts_.of(user)) {
      if (!text.is_run()) {
        continue;
      }
      const bool blocks = text.is_of_init_container() || user.object.runs_to_completion();
      for (const auto& [call, is_conditional] : calls_in(text)) {
        for (const Item* object : objects_of(user, call)) {
          const bool is_required =
              blocks && !is_conditional && (object->object.is_setup() || call.needs_them_running());
          // Another chart counts only where the command cannot do without it.
          if (is_required ||
              may_be_one_chart(inventory_.scope_of(*object), inventory_.scope_of(user))) {
            user.handles.push_back({object, is_required, text.place()});
          }
        }
      }
    }
  }

 private:
  using Items = std::vector<const Item*>;
  using Calls = std::vector<std::pair<KubectlCommand, bool>>;

  /// Many Pods can share a script, so it is read once, and only its first calls count.
  const Calls& calls_in(const ContainerText& text) {
    constexpr std::size_t kMost = 256;
    const auto [entry, is_new] = calls_.try_emplace(text.text.data());
    if (is_new) {
      for (const ShellCommand& command : texts_.script_of(text).commands()) {
        auto call = kubectl_call(command, *text.container);
        if (call && call->verb != "delete" && entry->second.size() < kMost) {
          entry->second.emplace_back(*std::move(call), command.is_conditional);
        }
      }
    }
    return entry->second;
  }

  void index() {
    for (const Item& item : inventory_.items) {
      const Object& object = item.object;
      by_name_[{object.name,
                item.is_namespaced ? inventory_.scope_of(item).ns : std::string_view()}]
          .push_back(&item);
      if (object.is_crd()) {
        const std::string kind = object.spec.defines.substr(object.spec.defines.find('/') + 1);
        // To kubectl, the name of a built-in kind means that kind.
        const Item* crd = built_in_group(kind) ? nullptr : &item;
        definitions_.try_emplace(object.name.substr(0, object.name.find('.')), crd);
        definitions_.try_emplace(lower(kind), crd);
      }
    }
  }

  /// Of the objects that fit, one of the user's own chart comes first.
  const Item* find(const Item& user, std::string_view ns, const KubectlCommand::Operand& operand) {
    const Item* found = nullptr;
    for (const std::string_view place : {ns, std::string_view()}) {
      for (const Item* item : by_name_[{operand.name, place}]) {
        if (item->identity == user.identity || !means_kind(operand.type, item->object.kind)) {
          continue;
        }
        if (may_be_one_chart(inventory_.scope_of(*item), inventory_.scope_of(user))) {
          return item;
        }
        found = found == nullptr ? item : found;
      }
    }
    return found;
  }

  /// What it names, and the Namespace and the CRDs that it takes for granted.
  Items objects_of(const Item& user, const KubectlCommand& call) {
    if (by_name_.empty()) {
      index();
    }
    const std::string_view own = inventory_.scope_of(user).ns;
    Items objects;
    if (!call.ns.empty() && call.ns != own) {
      objects.push_back(find(user, "", {"ns", call.ns}));
    }
    for (const KubectlCommand::Operand& operand : call.operands) {
      if (!operand.name.empty() && call.verb != "create") {
        objects.push_back(find(user, call.ns.empty() ? own : call.ns, operand));
      }
      if (const auto crd = definitions_.find(operand.type); crd != definitions_.end()) {
        objects.push_back(crd->second);
      }
    }
    std::erase_if(objects, [](const Item* item) {
      return item == nullptr || item->object.runs_to_completion();
    });
    return objects;
  }

  const Inventory& inventory_;
  ContainerTexts& texts_;
  std::unordered_map<const char*, Calls> calls_;
  std::map<std::pair<std::string_view, std::string_view>, Items> by_name_;  ///< And namespace.
  std::map<std::string, const Item*> definitions_;  ///< By what kubectl calls their kinds.
};

Dependency dependency_of(const Item& user, const Handling& handling) {
  // A task for upgrades alone is meant to find the old version, so the new one stays behind it.
  const bool wants_old_version =
      user.hook && !user.hook->lists(Event::install) && user.usual_phase() == Phase::pre;
  const bool is_setup = handling.object->object.is_setup();
  Strength strength = Strength::habit;
  if (handling.is_required && !(wants_old_version && is_setup)) {
    strength = wants_old_version ? Strength::doubt : Strength::seen;
  }
  return {.user = {&user},
          .needed = {handling.object},
          .reason = is_setup ? Reason::presumes : Reason::calls,
          .strength = strength,
          .until = strength == Strength::seen && !is_setup ? Until::ready : Until::applied,
          .is_for_install = true,
          .rule = is_setup                      ? "late-dependency"
                  : strength == Strength::doubt ? "sync-phase"
                                                : "late-service",
          .evidence = handling.place};
}

}  // namespace

void find_handling(Inventory& inventory, ContainerTexts& texts) {
  HandlingFinder finder(inventory, texts);
  for (Item& item : inventory.items) {
    finder.read(item);
  }
}

void sources::commands(const Inventory& inventory, Dependencies& found) {
  for (const Item& user : inventory.items) {
    for (const Handling& handling : user.handles) {
      found.add(dependency_of(user, handling));
    }
  }
}

}  // namespace hookfilter
