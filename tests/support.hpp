#pragma once

#include <fmt/format.h>

#include <string>
#include <string_view>

#include "infer/infer.hpp"
#include "manifest/read.hpp"
#include "plan/requirements.hpp"
#include "plan/select.hpp"
#include "plan/stages.hpp"
#include "targets/table.hpp"

/// Small inputs for the unit tests.
namespace hookfilter::test {

inline std::vector<Object> objects_of(std::string text) {
  return read_manifests({"test", std::move(text)}).objects;
}

inline Inventory inventory_of(std::string text, std::string ns = "",
                              ArgoHooks argo_hooks = ArgoHooks::translated) {
  Inventory inventory = take_inventory(
      objects_of(std::move(text)), {.default_namespace = std::move(ns), .argo_hooks = argo_hooks});
  infer(inventory);
  return inventory;
}

/// One document in flow style. `metadata` and `rest` are further entries of their mappings.
inline std::string document(std::string_view api_version, std::string_view kind,
                            std::string_view name, std::string_view metadata = "",
                            std::string_view rest = "") {
  return fmt::format("---\n{{apiVersion: {}, kind: {}, metadata: {{name: {}, {}}}, {}}}\n",
                     api_version, kind, name, metadata, rest);
}

/// The `metadata` of a hook.
inline std::string hook(std::string_view events, std::string_view policy = "before-hook-creation") {
  return fmt::format("annotations: {{helm.sh/hook: '{}', helm.sh/hook-delete-policy: '{}'}}",
                     events, policy);
}

/// The `rest` of a workload whose pod spec has these further entries.
inline std::string pod(std::string_view entries = "containers: [{}]") {
  return fmt::format("spec: {{template: {{spec: {{containers: [{{}}], {}}}}}}}", entries);
}

/// A hook Job. `annotations` and `spec` are further entries of its annotations and its pod spec.
inline std::string task(std::string_view name, std::string_view events, std::string_view spec = "",
                        std::string_view annotations = "") {
  return document("batch/v1", "Job", name,
                  fmt::format("annotations: {{helm.sh/hook: '{}', {}}}", events, annotations),
                  pod(spec.empty() ? "restartPolicy: Never" : spec));
}

/// A Deployment whose init container waits for the Job `awaited`, if one is given.
inline std::string workload(std::string_view name, std::string_view awaited = "",
                            std::string_view metadata = "") {
  return document("apps/v1", "Deployment", name, metadata,
                  pod(fmt::format("initContainers: [{{args: [job, '{}']}}]", awaited)));
}

/// A Deployment, and the Service NAME-svc that leads to it.
inline std::string server(std::string_view name, std::string_view spec = "hostname: a") {
  return document("v1", "Service", fmt::format("{}-svc", name), "",
                  fmt::format("spec: {{selector: {{app: {}}}}}", name)) +
         document("apps/v1", "Deployment", name, "",
                  fmt::format("spec: {{template: {{metadata: {{labels: {{app: {0}}}}}, spec: "
                              "{{containers: [{{image: {0}}}], {1}}}}}}}",
                              name, spec));
}

/// A webhook that sends each new Ant to the server `backend`.
inline std::string webhook(std::string_view name, std::string_view backend) {
  return document(
      "admissionregistration.k8s.io/v1", "ValidatingWebhookConfiguration", name, "",
      fmt::format("webhooks: [{{clientConfig: {{service: {{name: {}-svc}}}}, rules: [{{apiGroups: "
                  "[example.com], operations: [CREATE], resources: [ants]}}]}}]",
                  backend));
}

/// An input in Helm's order, before anything is solved.
struct Draft {
  explicit Draft(std::string text, Event event = Event::install, const Target& target = {})
      : inventory(inventory_of(std::move(text), "default")),
        plan(select(inventory, event, target)) {
    arrange(plan);
    requirements = requirements_of(
        plan, [](std::string_view /*rule*/, const Item& /*item*/) { return false; });
  }
  Draft(const Draft&) = delete;
  Draft& operator=(const Draft&) = delete;

  Inventory inventory;
  Plan plan;
  Requirements requirements;
};

/// An input, and its plan for one target.
struct Planned {
  Planned(std::string text, std::string_view name, std::optional<Event> event = {},
          TargetOptions chosen = {})
      : target(target_named(name)),
        options(std::move(chosen)),
        inventory(inventory_of(std::move(text), "", target.describe(options).argo_hooks)),
        plan(target.plan(inventory,
                         {event.value_or(target.default_event), target.describe(options)})) {}
  Planned(const Planned&) = delete;
  Planned& operator=(const Planned&) = delete;

  const TargetEntry& target;
  TargetOptions options;
  Inventory inventory;
  Plan plan;
};

}  // namespace hookfilter::test
