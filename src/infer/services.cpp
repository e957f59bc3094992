#include "infer/services.hpp"

#include <algorithm>

#include "base/text.hpp"

namespace hookfilter {

Services::Services(const Inventory& inventory) : inventory_(&inventory) {
  for (const Item& item : inventory.items) {
    const Object& object = item.object;
    const std::string_view ns = inventory.scope_of(item).ns;
    if (object.is_service()) {
      by_name_[object.name][ns].push_back(&item);
    } else if (object.is("", "Endpoints")) {
      endpoints_[object.name][ns].push_back(&item);
    } else if (object.is_of_unknown_kind()) {
      unknown_[object.name][ns].push_back(&item);
    }
    for (const ObjectRef& provided : object.spec.provides) {
      if (provided.kind == "Service") {
        by_name_[provided.name][ns].push_back(&item);
      }
    }
  }
  for (const Item& item : inventory.items) {
    if (!by_name_.empty() && item.object.is_active() && !item.is_task() && !item.object.is_job()) {
      for (const auto& [key, value] : item.object.spec.pod_labels) {
        by_label_[{inventory.scope_of(item).ns, key, value}].push_back(&item);
      }
    }
  }
}

std::span<const Item* const> Services::all_named(const Index& index, const Item& from,
                                                 std::string_view name, std::string_view ns) const {
  const auto by_namespace = index.find(name);
  if (by_namespace == index.end()) {
    return {};
  }
  auto items = by_namespace->second.find(ns.empty() ? inventory_->scope_of(from).ns : ns);
  if (items == by_namespace->second.end()) {
    items = by_namespace->second.find("");  // It may be in any.
  }
  if (items == by_namespace->second.end()) {
    return {};
  }
  return items->second;
}

const Item* Services::of_own_chart(const Item& from, std::span<const Item* const> items) const {
  const auto found = std::ranges::find_if(items, [&](const Item* item) {
    return may_be_one_chart(inventory_->scope_of(*item), inventory_->scope_of(from));
  });
  return found == items.end() ? nullptr : *found;
}

const Item* Services::named(const Item& from, std::string_view name, std::string_view ns) const {
  const auto items = all_named(by_name_, from, name, ns);
  const Item* own = of_own_chart(from, items);
  return own != nullptr || items.empty() ? own : items.front();
}

const Item* Services::at_host(const Item& from, std::string_view host) const {
  if (!contains(host, ".")) {
    return named(from, host);
  }
  std::vector<std::string_view> parts = split(host, '.');
  const bool is_complete = holds(parts, "svc");
  parts.erase(std::ranges::find(parts, "svc"), parts.end());
  const auto with_namespace = [&](std::size_t at) -> const Item* {
    const Item* service = named(from, parts[at], parts[at + 1]);
    // Without a known namespace, `db.example` could as well be a domain.
    return service != nullptr && (is_complete || !inventory_->scope_of(*service).ns.empty() ||
                                  parts[at + 1] == "default")
               ? service
               : nullptr;
  };
  if (const Item* service = parts.size() == 2 ? with_namespace(0) : nullptr) {
    return service;
  }
  // A StatefulSet's Pod, whose name ends in its number.
  if (parts.size() < 2 || parts.size() > 3 || parts[0].empty() || !is_digit(parts[0].back())) {
    return nullptr;
  }
  return parts.size() == 2 ? named(from, parts[1]) : with_namespace(1);
}

const Item* Services::likely_maker(const Item& from, std::string_view name) const {
  for (name = name.substr(0, name.find('.')); !unknown_.empty();
       name = name.substr(0, name.rfind('-'))) {
    if (const Item* maker = of_own_chart(from, all_named(unknown_, from, name, {}))) {
      return maker;
    }
    if (!contains(name, "-")) {
      break;
    }
  }
  return nullptr;
}

std::vector<const Item*> Services::backends_of(const Item& service) const {
  const Labels& selector = service.object.spec.selector;
  if (selector.empty()) {
    const Item* endpoints =
        of_own_chart(service, all_named(endpoints_, service, service.object.name, {}));
    return endpoints == nullptr ? Items{} : Items{endpoints};
  }
  const Items* fewest = nullptr;
  for (const auto& [key, value] : selector) {
    const auto found = by_label_.find({inventory_->scope_of(service).ns, key, value});
    if (found == by_label_.end()) {
      return {};
    }
    fewest = fewest == nullptr || found->second.size() < fewest->size() ? &found->second : fewest;
  }
  Items backends;
  std::ranges::copy_if(*fewest, std::back_inserter(backends), [&](const Item* workload) {
    return std::ranges::all_of(selector, [&](const auto& label) {
      return holds(workload->object.spec.pod_labels, label);
    });
  });
  return backends;
}

}  // namespace hookfilter
