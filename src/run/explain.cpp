#include "run/explain.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <functional>
#include <set>

#include "base/text.hpp"
#include "cluster/status.hpp"
#include "run/pod_trouble.hpp"

namespace hookfilter {
namespace {

/// `selector` is the name of a parameter, and its value.
std::vector<NodePtr> listed(LiveObjects& cluster, Resource resource, const std::string& ns,
                            std::pair<std::string, std::string> selector) {
  const ApiRequest request{
      ApiRequest::Verb::list, {std::move(resource), ns}, "", {std::move(selector)}};
  const NodePtr list = cluster.inquire({&request, 1}).front().object;
  return list ? list->items : std::vector<NodePtr>();
}

/// The newest first.
std::vector<NodePtr> pods_of(LiveObjects& cluster, const Step& step, const Node& live) {
  std::vector<std::string> labels;
  for (const auto& [key, value] : labels_in(live["spec"]["selector"]["matchLabels"])) {
    labels.push_back(fmt::format("{}={}", key, value));
  }
  if (labels.empty() || !step.object().spec.is_workload()) {
    return {};
  }
  std::vector<NodePtr> pods =
      listed(cluster, core_resource("Pod", "pods"), cluster.namespace_of(*step.item),
             {"labelSelector", join(labels, ",")});
  std::ranges::stable_sort(pods, std::greater<>(), [](const NodePtr& pod) {
    return (*pod)["metadata"]["creationTimestamp"].string();
  });
  return pods;
}

/// The latest last.
std::vector<NodePtr> events_of(LiveObjects& cluster, const Node& live) {
  const Node& metadata = live["metadata"];
  std::vector<NodePtr> events =
      listed(cluster, core_resource("Event", "events"),
             metadata["namespace"].is_null() ? "default" : metadata["namespace"].text,
             {"fieldSelector", fmt::format("involvedObject.kind={},involvedObject.name={}",
                                           live["kind"].text, metadata["name"].text)});
  std::erase_if(events, [&](const NodePtr& event) {
    const Node& uid = (*event)["involvedObject"]["uid"];
    return !uid.is_null() && uid.text != metadata["uid"].text;
  });
  std::ranges::stable_sort(events, {},
                           [](const NodePtr& event) { return (*event)["lastTimestamp"].string(); });
  return events;
}

// A task sees the live values, which an earlier run may have kept, and Secrets that the input
// lacks.
void learn_secrets_of(LiveObjects& cluster, const Inventory& inventory, const Step& task) {
  std::vector<ApiRequest> requests;
  const auto add = [&](const Item& beside, const std::string& name) {
    requests.push_back(
        {.address = {core_resource("Secret", "secrets"), cluster.namespace_of(beside), name}});
  };
  for (const Item& item : inventory.items) {
    if (item.object.is_secret() && !item.object.name.empty()) {
      add(item, item.object.name);
    }
  }
  for (const Reference& reference : task.object().spec.references) {
    if (reference.target.kind == "Secret") {
      add(*task.item, reference.target.name);
    }
  }
  for (const Answer& answer : cluster.inquire(requests)) {
    if (answer.object) {
      cluster.learn_secret(*answer.object);
    }
  }
}

}  // namespace

std::string log_tail(LiveObjects& cluster, const Inventory& inventory, const Step& task,
                     const NodePtr& live) {
  if (!live || task.object().traits.custom != nullptr) {
    return "";
  }
  const std::vector<NodePtr> pods =
      task.object().is_pod() ? std::vector{live} : pods_of(cluster, task, *live);
  if (pods.empty()) {
    return "";
  }
  learn_secrets_of(cluster, inventory, task);
  const Node& pod = *pods.front();
  const Address address{core_resource("Pod", "pods"), cluster.namespace_of(*task.item),
                        pod["metadata"]["name"].text};
  std::vector<ApiRequest> requests;
  for (const char* list : {"initContainers", "containers"}) {
    for (const NodePtr& container : pod["spec"][list].items) {
      requests.push_back({ApiRequest::Verb::log,
                          address,
                          "",
                          {{"container", (*container)["name"].text}, {"tailLines", "20"}}});
    }
  }
  std::string log;
  std::string trouble;
  for (const Answer& answer : cluster.inquire(requests)) {
    if (answer.object && !answer.object->text.empty()) {
      log.append(trim(answer.object->text)).append("\n");
    } else if (answer.is(ApiError::Reason::forbidden)) {
      trouble = answer.error->message;
    }
  }
  return cluster.redacted(log.empty() ? trouble : log);
}

std::string latest_events(LiveObjects& cluster, const Node& live) {
  constexpr std::size_t kShown = 5;
  const std::vector<NodePtr> events = events_of(cluster, live);
  std::vector<std::string> lines;
  for (const NodePtr& event : std::span(events).last(std::min(events.size(), kShown))) {
    lines.push_back(fmt::format("{} {}", (*event)["type"].text, reason_of(*event)));
  }
  return cluster.redacted(join(lines, "\n"));
}

std::string hindrance(LiveObjects& cluster, const Step& step, const Node& live) {
  const auto of_pod = [&](const Node& pod, const std::string& cause) {
    return cluster.redacted(
        &pod == &live ? cause : fmt::format("Pod {}: {}", pod["metadata"]["name"].text, cause));
  };
  const std::vector<NodePtr> pods = pods_of(cluster, step, live);
  std::vector<const Node*> candidates;
  for (const NodePtr& pod : pods) {
    if (condition(*pod, "Ready") == nullptr) {
      candidates.push_back(pod.get());
    }
  }
  candidates.push_back(&live);
  for (const Node* object : candidates) {
    if (const std::string trouble = trouble_of(*object); !trouble.empty()) {
      return of_pod(*object, trouble);
    }
  }
  // A volume that does not mount, a probe that fails and a Pod that is refused show only in events.
  const std::vector<NodePtr> events = events_of(cluster, *candidates.front());
  return events.empty() || (*events.back())["type"].text != "Warning"
             ? ""
             : of_pod(*candidates.front(), reason_of(*events.back()));
}

void learn_secrets_in(LiveObjects& cluster, const Inventory& inventory, const std::string& ns) {
  std::set<std::string_view> named;
  for (const Item& item : inventory.items) {
    if (item.object.is_secret()) {
      named.insert(item.object.name);
    }
    for (const Reference& reference : item.object.spec.references) {
      if (reference.target.kind == "Secret") {
        named.insert(reference.target.name);
      }
    }
  }
  const Owner& owner = cluster.owner();
  for (const NodePtr& secret :
       listed(cluster, core_resource("Secret", "secrets"), ns,
              {"fieldSelector", "type!=helm.sh/release.v1,type!=hookfilter/release"})) {
    // Helm leaves no mark on a hook, and without a record we leave none at all.
    if (may_be_of(owner, *secret) || holder_of(*secret) == Holder{Holder::Tool::helm} ||
        (!owner.has_record() && holder_of(*secret).tool != Holder::Tool::other) ||
        named.contains((*secret)["metadata"]["name"].text)) {
      cluster.learn_secret(*secret);
    }
  }
}

}  // namespace hookfilter
