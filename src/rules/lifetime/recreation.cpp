#include "rules/lifetime/recreation.hpp"

#include "manifest/content.hpp"
#include "model/permissions.hpp"
#include "model/words.hpp"
#include "rules/lifetime/durable.hpp"

namespace hookfilter {

Recreation::Recreation(const Inventory& inventory) {
  Permitted updates(inventory, "update", "", "secrets");
  Permitted patches(inventory, "patch", "", "secrets");
  for (const Item& task : inventory.items) {
    if (!task.is_task() || !task.is_installed_or_upgraded()) {
      continue;
    }
    const auto add = [&](std::string_view name) { named_by_tasks_.emplace(task.scope, name); };
    for (const Container& container : task.object.spec.containers) {
      for_each_name(container.command_line, add);
      for (const Variable& variable : container.environment) {
        add(variable.source ? std::string_view() : variable.value);
      }
    }
    if (updates.has(task) || patches.has(task)) {
      secret_writers_.insert(task.scope);
    }
  }
}

bool Recreation::is_filled_in(const Item& item) const {
  const Object& object = item.object;
  return object.holds_values() && !object.spec.is_token &&
         (values_of(object) == Values::blank ||
          named_by_tasks_.contains({item.scope, object.name}) ||
          (object.is_secret() && secret_writers_.contains(item.scope)));
}

bool Recreation::harms(const Item& item) const {
  const Object& object = item.object;
  if (item.given_role || object.may_hold_data() || object.spec.is_token) {
    return true;
  }
  if (object.holds_values()) {
    // Its value may be generated, and an Application can hold on to that only if it is ordinary.
    const bool is_precious = object.is_kept() || is_install_only_secret(item);
    // Self-heal resets no key that the manifest lacks, and Helm would leave those too.
    const bool is_container = item.as_hook().is_install_only() && values_of(object) == Values::none;
    return !is_immutable(object) && (is_container || (is_precious && !is_filled_in(item)));
  }
  // Pods lose their tokens with their account, a Service its address, and a controller takes down
  // what it has made of a resource. Whoever has written Argo CD's annotation has seen all that.
  const bool has_state = object.is("", "ServiceAccount") || object.is_service() ||
                         object.is("networking.k8s.io", "Ingress") || object.spec.is_workload() ||
                         built_in_group(object.kind) != object.group();
  return has_state && (item.is_used || !item.is_argo_hook());
}

}  // namespace hookfilter
