// The calls that only explain a slow or failed object.

#include <fmt/format.h>

#include <algorithm>
#include <functional>
#include <set>

#include "base/text.hpp"
#include "cluster/kubectl.hpp"
#include "cluster/pod_trouble.hpp"
#include "cluster/status.hpp"
#include "manifest/json.hpp"

namespace hookfilter {
namespace {

constexpr std::chrono::seconds kShortTimeLimit{10};

/// What a `get` has printed, even if it then failed for some other object.
std::vector<NodePtr> whatever_in(const CommandResult& result) {
  return objects_in(json_objects(result.out).size() == 1 ? result.out : "");
}

}  // namespace

// A task sees the live values, which an earlier run may have kept, and Secrets that the input
// lacks.
void Kubectl::learn_secrets_of(const Step& task) {
  std::string wanted;
  for (const Item& item : inventory_.items) {
    if (item.object.is_secret() && !item.object.name.empty()) {
      wanted += stub("v1", "Secret", namespace_of(item), item.object.name);
    }
  }
  for (const Reference& reference : task.object().spec.references) {
    if (reference.target.kind == "Secret") {
      wanted += stub("v1", "Secret", namespace_of(*task.item), reference.target.name);
    }
  }
  if (wanted.empty()) {
    return;
  }
  const CommandResult result =
      process_.attempt({.words = {"get", "--ignore-not-found", "--output=json", "-f", "-"},
                        .input = wanted,
                        .time_limit = kShortTimeLimit});
  for (const NodePtr& secret : whatever_in(result)) {
    redactor_.learn(*secret);
  }
}

void Kubectl::learn_secrets_in(const std::string& ns) {
  std::set<std::string_view> named;
  for (const Item& item : inventory_.items) {
    if (item.object.is_secret()) {
      named.insert(item.object.name);
    }
    for (const Reference& reference : item.object.spec.references) {
      if (reference.target.kind == "Secret") {
        named.insert(reference.target.name);
      }
    }
  }
  const CommandResult result = process_.attempt(
      {.words = {"get", "secrets", "--output=json", "--show-managed-fields", "--namespace=" + ns,
                 "--field-selector=type!=helm.sh/release.v1,type!=hookfilter/release"}});
  for (const NodePtr& secret : whatever_in(result)) {
    // Helm leaves no mark on a hook, and without a record we leave none at all.
    if (may_be_of(owner_, *secret) || holder_of(*secret) == Holder{Holder::Tool::helm} ||
        (!owner_.has_record() && holder_of(*secret).tool != Holder::Tool::other) ||
        named.contains((*secret)["metadata"]["name"].text)) {
      redactor_.learn(*secret);
    }
  }
}

std::string Kubectl::log_tail(const Step& task) {
  if (task.object().traits.custom != nullptr) {
    return "";  // kubectl cannot find the Pods of a custom kind.
  }
  learn_secrets_of(task);
  const CommandResult result = process_.attempt(
      {.words = {"logs", fmt::format("{}/{}", lower(task.object().kind), task.name()),
                 "--all-containers", "--tail=20", "--ignore-errors", "--pod-running-timeout=2s",
                 "--namespace=" + namespace_of(*task.item)},
       .time_limit = kShortTimeLimit});
  return redactor_.redacted(trim(result.out).empty() ? result.err : result.out);
}

std::vector<std::string> Kubectl::events_of(const Node& live) const {
  const Node& metadata = live["metadata"];
  const CommandResult result = process_.attempt(
      {.words = {"get", "events", "--no-headers", "--sort-by=.lastTimestamp",
                 "--output=custom-columns=U:.involvedObject.uid,T:.type,R:.reason,M:.message",
                 fmt::format("--field-selector=involvedObject.kind={},involvedObject.name={}",
                             live["kind"].text, metadata["name"].text),
                 "--namespace=" +
                     (metadata["namespace"].is_null() ? "default" : metadata["namespace"].text)},
       .time_limit = kShortTimeLimit});
  std::vector<std::string> events;
  for (const std::string_view line : split(result.out, '\n')) {
    const std::string_view uid = line.substr(0, line.find(' '));
    if (!uid.empty() && (uid == metadata["uid"].text || uid == "<none>")) {
      events.push_back(redacted(std::string(trim(line.substr(uid.size())))));
    }
  }
  return events;
}

std::string Kubectl::latest_events(const Node& live) {
  constexpr std::size_t kShown = 5;
  const std::vector<std::string> events = events_of(live);
  return join(std::span(events).last(std::min(events.size(), kShown)), "\n");
}

std::vector<NodePtr> Kubectl::pods_of(const Step& step, const Node& live) const {
  std::vector<std::string> labels;
  for (const auto& [key, value] : labels_in(live["spec"]["selector"]["matchLabels"])) {
    labels.push_back(fmt::format("{}={}", key, value));
  }
  if (labels.empty() || !step.object().spec.is_workload()) {
    return {};
  }
  std::vector<NodePtr> pods = whatever_in(
      process_.attempt({.words = {"get", "pods", "--output=json", "--selector=" + join(labels, ","),
                                  "--namespace=" + namespace_of(*step.item)},
                        .time_limit = kShortTimeLimit}));
  std::ranges::stable_sort(pods, std::greater<>(), [](const NodePtr& pod) {
    return (*pod)["metadata"]["creationTimestamp"].string();
  });
  return pods;
}

std::string Kubectl::hindrance(const Step& step, const Node& live) {
  const auto of_pod = [&](const Node& pod, const std::string& cause) {
    return &pod == &live ? cause : fmt::format("Pod {}: {}", pod["metadata"]["name"].text, cause);
  };
  const std::vector<NodePtr> pods = pods_of(step, live);
  std::vector<const Node*> candidates;
  for (const NodePtr& pod : pods) {
    if (condition(*pod, "Ready") == nullptr) {
      candidates.push_back(pod.get());
    }
  }
  candidates.push_back(&live);
  for (const Node* object : candidates) {
    if (const std::string trouble = trouble_of(*object); !trouble.empty()) {
      return redacted(of_pod(*object, trouble));
    }
  }
  // A volume that does not mount, a probe that fails and a Pod that is refused show only in events.
  constexpr std::string_view kWarning = "Warning";
  const std::vector<std::string> events = events_of(*candidates.front());
  return events.empty() || !events.back().starts_with(kWarning)
             ? ""
             : of_pod(*candidates.front(),
                      std::string(trim(events.back().substr(kWarning.size()))));
}

}  // namespace hookfilter
