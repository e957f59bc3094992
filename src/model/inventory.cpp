#include "model/inventory.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <array>
#include <map>

#include "base/error.hpp"
#include "base/text.hpp"
#include "kinds/custom.hpp"
#include "model/chart_scopes.hpp"
#include "model/hints.hpp"
#include "model/links.hpp"
#include "model/permissions.hpp"
#include "model/uses.hpp"

namespace hookfilter {
namespace {

std::optional<Wave> read_stored_wave(const Item& item, std::string_view wave_key) {
  if (item.hook && item.hook->dialect != Dialect::filtered) {
    return std::nullopt;
  }
  if (const auto text = item.object.annotation(keys::kWave)) {
    const auto wave = parse_integer<int>(*text);
    if (!wave) {
      throw Error(fmt::format("{}: the annotation {} of {} must be an integer",
                              item.object.location.str(), keys::kWave, item.object.label()));
    }
    return wave;
  }
  // Under another key, a wave on an ordinary object may well be its author's.
  return item.hook ? parse_integer<int>(item.object.annotation(wave_key).value_or(""))
                   : std::nullopt;
}

/// Numbers the kinds in Helm's order, and those that Helm does not know alphabetically.
void rank_kinds(std::vector<Item>& items) {
  std::map<std::string_view, std::size_t> ranks;
  for (const Item& item : items) {
    ranks.try_emplace(item.object.kind);
  }
  std::size_t alphabetical = 0;
  for (auto& [kind, rank] : ranks) {
    rank = alphabetical++;
  }
  for (Item& item : items) {
    item.kind_rank = item.object.traits.install_rank * ranks.size() + ranks.at(item.object.kind);
  }
}

/// How the workloads of a release use one identity.
struct Usage {
  bool by_task = false;
  bool by_lasting_workload = false;
  bool granted_to_lasting_workload = false;
};

bool is_durable(const Item& item, const Hook& hook, const Usage& usage) {
  if (!hook.is_deployed()) {
    return false;
  }
  // An earlier run has settled the doubt about an unknown kind.
  const bool has_data =
      item.was_filtered() ? item.object.holds_data() : item.object.may_hold_data();
  if (has_data || usage.by_lasting_workload) {
    return true;
  }
  // RBAC that Helm takes away again is a short loan to a task, even on a shared ServiceAccount.
  return !item.was_filtered() && hook.lists_install_or_upgrade() && !hook.policy.on_success &&
         (usage.granted_to_lasting_workload || !usage.by_task);
}

/// Tells support from durable. Tasks and ordinary objects have their roles already.
void assign_roles(Inventory& inventory) {
  std::vector<Usage> usage(inventory.identities());
  const auto classify = [&](Item& item) {
    const Usage& used = usage[item.identity];
    item.is_used = used.by_task || used.by_lasting_workload || used.granted_to_lasting_workload;
    if (item.hook && !item.is_task() && !item.given_role) {
      item.role = is_durable(item, *item.hook, used) ? Role::durable : Role::support;
    }
  };

  UseWalk of_tasks(inventory);
  UseWalk of_lasting(inventory);
  const auto classify_user = [&](Item& user) {
    classify(user);
    if (user.role == Role::support) {
      return;
    }
    for (const Use& use : (user.is_task() ? of_tasks : of_lasting).next(user)) {
      Usage& used = usage[use.identity];
      (user.is_task() ? used.by_task
       : use.granted  ? used.granted_to_lasting_workload
                      : used.by_lasting_workload) = true;
    }
  };

  // Users come before what they use: workloads, then custom resources, Ingresses, webhooks, and
  // tokens, which need their accounts to last.
  for (Item& item : inventory.items) {
    if (item.object.spec.is_workload()) {
      classify_user(item);
    }
  }
  for (Item& item : inventory.items) {
    const Object& object = item.object;
    if (object.spec.is_token || object.traits.links == Kind::Links::ingress ||
        object.is_admission_backend() || (object.is_user() && !object.spec.is_workload())) {
      classify_user(item);
    }
  }
  std::ranges::for_each(inventory.items, classify);
}

}  // namespace

std::string_view name_of(Role role) {
  constexpr std::array kNames{"ordinary", "task", "support", "durable"};
  return kNames.at(static_cast<std::size_t>(role));
}

Phase Item::usual_phase() const {
  if (!hook || hook->with_main) {
    return Phase::main;
  }
  for (const Event event : {Event::install, Event::upgrade, Event::sync}) {
    if (hook->lists(event)) {
      return hook->lists({event, Phase::pre}) ? Phase::pre : Phase::post;
    }
  }
  return Phase::setup;
}

bool runs_before(const Item& a, const Item& b) {
  const auto key = [](const Item& item) {
    return std::tuple(item.usual_phase(), item.hook ? item.hook->weight : 0,
                      std::string_view(item.object.name), item.kind_rank, &item);
  };
  return key(a) < key(b);
}

std::vector<const Item*> tasks_in_helm_order(const Inventory& inventory) {
  std::vector<const Item*> tasks;
  for (const Item& item : inventory.items) {
    if (item.is_task() && item.usual_phase() != Phase::setup) {
      tasks.push_back(&item);
    }
  }
  std::ranges::sort(tasks, [](const Item* a, const Item* b) { return runs_before(*a, *b); });
  return tasks;
}

Inventory take_inventory(std::vector<Object> objects, const InventoryOptions& options) {
  Inventory inventory;
  inventory.items.reserve(objects.size());
  for (Object& object : objects) {
    Item& item = inventory.items.emplace_back(Item{.object = std::move(object)});
    if (const CustomKind* row = find_row(options.kinds, item.object.group(), item.object.kind)) {
      describe_again(item.object, *row);
    }
    item.hook = read_hook(item.object, options.argo_hooks);
    item.stored_wave = read_stored_wave(item, options.wave_key);
    if (item.hook && item.object.runs_to_completion()) {
      item.role = Role::task;
    }
  }
  rank_kinds(inventory.items);
  find_chart_scopes(inventory, options.default_namespace);
  link(inventory, options.default_namespace);
  link_operators(inventory);
  apply_hints(inventory, options.hints == nullptr ? Hints{} : *options.hints);
  for (const Item& item : inventory.items) {
    for (const Identity identity : item.needs) {
      inventory.items[inventory.index_of(inventory.item_of(identity))].is_needed = true;
    }
  }
  assign_roles(inventory);
  return inventory;
}

}  // namespace hookfilter
