// The rule about an injected sidecar that keeps a task's Pod running.

#include <fmt/format.h>

#include <algorithm>
#include <array>
#include <map>

#include "base/text.hpp"
#include "kinds/custom.hpp"
#include "manifest/parse.hpp"
#include "rules/checks.hpp"

namespace hookfilter::checks {
namespace {

/// The label or annotation with which a Pod, or its Namespace, chooses about one mesh.
struct MeshSwitch {
  std::string_view mesh;
  std::string_view key;
  std::string_view map;  ///< Where `--no-sidecars` sets it on a Pod; empty if it does not.
  std::string_view off;
  bool stops_itself = false;  ///< Its sidecar ends with the Pod's other containers.
};

/// An annotation that lets a Pod end although something is injected into it.
struct Remedy {
  std::string_view mesh;
  std::string_view key;
  std::string_view container;  ///< The name that its native sidecar has, once it is injected.
};

constexpr auto kRemedies = std::to_array<Remedy>({
    {"Istio", "sidecar.istio.io/nativeSidecar", "istio-proxy"},
    {"Linkerd", "config.alpha.linkerd.io/proxy-enable-native-sidecar", "linkerd-proxy"},
    {"Linkerd", "config.beta.linkerd.io/proxy-enable-native-sidecar", "linkerd-proxy"},
    {"Vault", "vault.hashicorp.com/agent-pre-populate-only", ""},
});

// Istio reads the annotation before version 1.9, and prefers the label since.
constexpr auto kSwitches = std::to_array<MeshSwitch>({
    {"Istio", "istio-injection", "", "disabled"},
    {"Istio", "istio.io/rev", "", ""},
    {"Istio", "sidecar.istio.io/inject", "labels", "false"},
    {"Istio", "sidecar.istio.io/inject", "annotations", "false"},
    {"Linkerd", "linkerd.io/inject", "annotations", "disabled"},
    {"Kuma", "kuma.io/sidecar-injection", "labels", "disabled", true},
    {"Consul", "consul.hashicorp.com/connect-inject", "annotations", "false"},
    {"Vault", "vault.hashicorp.com/agent-inject", "", ""},
});

/// Where a task has the labels and annotations of its Pods; empty if that is unknown.
std::string_view pod_metadata_path(const Object& task) {
  if (task.traits.custom != nullptr) {
    return task.traits.custom->pod_metadata;
  }
  return task.is_pod() ? "metadata" : "spec.template.metadata";
}

/// For each mesh that the metadata at `path` chooses about: the key that turns it on, or else "".
using Choices = std::map<std::string_view, std::string_view>;

Choices choices_in(const Object& object, std::string_view path) {
  Choices choices;
  const auto is_there = [&](const auto& one) { return contains(object.text, one.key); };
  if (std::ranges::none_of(kSwitches, is_there) && std::ranges::none_of(kRemedies, is_there)) {
    return choices;
  }
  const NodePtr root = parse(object.text).root;
  for (const Node* metadata : nodes_at(*root, path)) {
    for (const MeshSwitch& one : kSwitches) {
      for (const char* map : {"labels", "annotations"}) {
        if (const std::string_view value = (*metadata)[map][one.key].string(); !value.empty()) {
          const bool is_off = one.stops_itself || value == "disabled" || value == "false";
          std::string_view& key = choices.try_emplace(one.mesh, one.key).first->second;
          key = is_off ? "" : key;
        }
      }
    }
    for (const Remedy& remedy : kRemedies) {
      if ((*metadata)["annotations"][remedy.key].string() == "true") {
        choices[remedy.mesh] = "";
      }
    }
  }
  return choices;
}

/// What shows that a mesh injects into the Pods of `task`, or "".
std::string injection_into(const Object& task, const Object* home, const Choices& of_home) {
  Choices own = choices_in(task, pod_metadata_path(task));
  for (const Container& container : task.spec.containers) {
    const auto* remedy = std::ranges::find(kRemedies, container.name, &Remedy::container);
    if (container.is_init && !container.name.empty() && remedy != kRemedies.end()) {
      own[remedy->mesh] = "";
    }
  }
  for (const auto& [mesh, key] : own) {
    if (!key.empty()) {
      return fmt::format("{}, since its Pod has {}", mesh, key);
    }
  }
  for (const auto& [mesh, key] : of_home) {
    if (!key.empty() && !own.contains(mesh)) {
      return fmt::format("{}, since {} has {}", mesh, home->label(), key);
    }
  }
  return "";
}

void opt_out(const Step& task, Outcome& outcome) {
  const std::vector<std::string_view> start = split(pod_metadata_path(task.object()), '.');
  for (const MeshSwitch& one : kSwitches) {
    if (!one.map.empty()) {
      Path path(start.begin(), start.end());
      path.insert(path.end(), {std::string(one.map), std::string(one.key)});
      outcome.change(edits::Rewrite{task.id, {std::move(path), std::string(one.off)}});
    }
  }
}

}  // namespace

void mesh_sidecar(const Plan& plan, Outcome& outcome) {
  std::map<std::string_view, std::pair<const Object*, Choices>> namespaces;
  for (const Item& item : plan.inventory->items) {
    if (item.object.is_namespace()) {
      namespaces[item.object.name] = {&item.object, choices_in(item.object, "metadata")};
    }
  }
  for (const Step& step : plan.steps) {
    if (!step.is_task() || pod_metadata_path(step.object()).empty()) {
      continue;
    }
    if (plan.no_sidecars) {
      opt_out(step, outcome);
    }
    const auto& [home, choices] = namespaces[plan.inventory->scope_of(*step.item).ns];
    const std::string why = injection_into(step.object(), home, choices);
    if (why.empty()) {
      continue;
    }
    Finding finding{.message = "may never end",
                    .evidence = {fmt::format("It gets a sidecar from {}.", why)}};
    if (why.starts_with("Vault")) {
      // Without the injector the task would lack its secrets.
      finding.fixes = {
          R"(Annotate its Pod with vault.hashicorp.com/agent-pre-populate-only: "true".)"};
    } else if (plan.no_sidecars) {
      finding.repair = "its Pods opt out";
      finding.is_asked_for = true;
    } else {
      finding.fixes = {"If no task needs the mesh: --no-sidecars",
                       fixes::flag("If the mesh uses native sidecars", "--ignore", "mesh-sidecar")};
    }
    outcome.report(*step.item, std::move(finding));
  }
}

}  // namespace hookfilter::checks
