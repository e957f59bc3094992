#include "run/readiness.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <array>

#include "base/text.hpp"
#include "kinds/custom.hpp"

namespace hookfilter {
namespace {

using State = Readiness::State;

Readiness done() { return {State::done}; }

Readiness pending(std::string reason) { return {State::pending, std::move(reason)}; }

std::int64_t number(const Node& node, std::int64_t fallback = 0) {
  return parse_integer<std::int64_t>(node.text).value_or(fallback);
}

/// The condition of this type if it has this status, else nullptr.
const Node* condition(const Node& live, std::string_view type, std::string_view status = "True") {
  for (const NodePtr& item : live["status"]["conditions"].items) {
    if ((*item)["type"].text == type && (*item)["status"].text == status) {
      return item.get();
    }
  }
  return nullptr;
}

std::string reason_of(const Node& status) {
  const std::string_view message = status["message"].string();
  return fmt::format("{}{}{}", status["reason"].string(), message.empty() ? "" : ": ", message);
}

Readiness of_job(const Node& live) {
  if (const Node* failed = condition(live, "Failed")) {
    return {State::failed, reason_of(*failed)};
  }
  if (condition(live, "Complete") != nullptr) {
    return done();
  }
  return pending(fmt::format("{} active, {} failed", number(live["status"]["active"]),
                             number(live["status"]["failed"])));
}

Readiness of_finishing_pod(const Node& live) {
  const Node& status = live["status"];
  const std::string_view phase = status["phase"].string();
  if (phase != "Failed") {
    return phase == "Succeeded" ? done() : pending(fmt::format("phase {}", phase));
  }
  for (const char* list : {"initContainerStatuses", "containerStatuses"}) {
    for (const NodePtr& container : status[list].items) {
      if (const auto code = number((*container)["state"]["terminated"]["exitCode"]); code != 0) {
        return {State::failed,
                fmt::format("container {} exited with {}", (*container)["name"].text, code)};
      }
    }
  }
  return {State::failed, status["reason"].is_null() ? "phase Failed" : reason_of(status)};
}

Readiness of_pod(const Node& live) {
  return condition(live, "Ready") != nullptr ? done() : of_finishing_pod(live);
}

Readiness of_crd(const Node& live) {
  if (condition(live, "Established") != nullptr) {
    return done();
  }
  const Node* refused = condition(live, "NamesAccepted", "False");
  return refused == nullptr ? pending("not established")
                            : Readiness{State::failed, reason_of(*refused)};
}

Readiness of_counts(const Node& live, std::int64_t wanted, std::int64_t updated,
                    std::int64_t ready) {
  if (number(live["status"]["observedGeneration"]) < number(live["metadata"]["generation"])) {
    return pending("its controller has not seen the change");
  }
  if (updated < wanted) {
    return pending(fmt::format("{} of {} Pods updated", updated, wanted));
  }
  return ready < wanted ? pending(fmt::format("{} of {} Pods ready", ready, wanted)) : done();
}

Readiness of_deployment(const Node& live) {
  if (live["spec"]["paused"].is_true()) {
    return done();
  }
  const Node& status = live["status"];
  const std::int64_t updated = number(status["updatedReplicas"]);
  const Readiness counts = of_counts(live, number(live["spec"]["replicas"], 1), updated,
                                     number(status["availableReplicas"]));
  return counts.state == State::done && number(status["replicas"]) > updated
             ? pending("Pods of the previous version remain")
             : counts;
}

bool updates_on_delete(const Node& live) {
  return live["spec"]["updateStrategy"]["type"].text == "OnDelete";
}

Readiness of_stateful_set(const Node& live) {
  const std::int64_t wanted = number(live["spec"]["replicas"], 1);
  const std::int64_t held_back =
      updates_on_delete(live)
          ? wanted
          : number(live["spec"]["updateStrategy"]["rollingUpdate"]["partition"]);
  return of_counts(live, wanted, held_back + number(live["status"]["updatedReplicas"]),
                   number(live["status"]["readyReplicas"]));
}

Readiness of_daemon_set(const Node& live) {
  const Node& status = live["status"];
  const std::int64_t wanted = number(status["desiredNumberScheduled"]);
  return of_counts(live, wanted,
                   updates_on_delete(live) ? wanted : number(status["updatedNumberScheduled"]),
                   number(status["numberReady"]));
}

Readiness of_replica_set(const Node& live) {
  const std::int64_t wanted = number(live["spec"]["replicas"], 1);
  return of_counts(live, wanted, wanted, number(live["status"]["readyReplicas"]));
}

bool shows(const Node& live, const Sign& sign) {
  return sign.is_condition() ? condition(live, sign.key, sign.value) != nullptr
                             : std::ranges::any_of(nodes_at(live, sign.key), [&](const Node* node) {
                                 return node->text == sign.value;
                               });
}

Readiness of_custom(const Node& live, const CustomKind& row) {
  const auto is_shown = [&](const Sign& sign) { return shows(live, sign); };
  if (const auto sign = std::ranges::find_if(row.failed, is_shown); sign != row.failed.end()) {
    const Node& status =
        sign->is_condition() ? *condition(live, sign->key, sign->value) : live["status"];
    const std::string_view message = status["message"].string();
    return {State::failed, fmt::format("{} is {}{}{}", sign->key, sign->value,
                                       message.empty() ? "" : ": ", message)};
  }
  return row.done.empty() || std::ranges::any_of(row.done, is_shown)
             ? done()
             : pending(
                   fmt::format("{} is not {} yet", row.done.front().key, row.done.front().value));
}

using Check = Readiness (*)(const Node&);

Check check_for(const Step& step) {
  switch (step.object().traits.ready) {
    case Kind::Ready::established:
      return of_crd;
    case Kind::Ready::deployment:
      return of_deployment;
    case Kind::Ready::stateful_set:
      return of_stateful_set;
    case Kind::Ready::daemon_set:
      return of_daemon_set;
    case Kind::Ready::replica_set:
      return of_replica_set;
    case Kind::Ready::pod:
      return step.is_task() ? of_finishing_pod : of_pod;
    case Kind::Ready::job:
      return of_job;
    case Kind::Ready::at_once:
      break;
  }
  return nullptr;
}

}  // namespace

bool has_readiness(const Step& step) {
  const CustomKind* row = step.object().traits.custom;
  return row == nullptr ? check_for(step) != nullptr : !row->done.empty();
}

Readiness readiness(const Step& step, const Node* live) {
  if (live == nullptr) {
    return {State::failed, "it was deleted while it was being waited for"};
  }
  if (const CustomKind* row = step.object().traits.custom) {
    return of_custom(*live, *row);
  }
  const Check check = check_for(step);
  return check == nullptr ? done() : check(*live);
}

Readiness absence(const Step& /*step*/, const Node* live) {
  if (live == nullptr) {
    return done();
  }
  std::vector<std::string> finalizers;
  for (const NodePtr& finalizer : (*live)["metadata"]["finalizers"].items) {
    finalizers.push_back(finalizer->text);
  }
  if (holds(finalizers, "kubernetes.io/pvc-protection")) {
    return pending(
        "held by kubernetes.io/pvc-protection while any Pod uses it, even a finished "
        "hook's, which a delete leaves");
  }
  return pending(finalizers.empty() ? "still terminating" : "held by " + join(finalizers, ", "));
}

}  // namespace hookfilter
