#include "run/readiness.hpp"

#include <fmt/format.h>

#include <algorithm>

#include "base/text.hpp"
#include "cluster/status.hpp"
#include "kinds/custom.hpp"
#include "kinds/rollouts.hpp"
#include "run/pod_trouble.hpp"

namespace hookfilter {
namespace {

using State = Readiness::State;

Readiness done() { return {State::done}; }

Readiness pending(std::string reason) { return {State::pending, std::move(reason)}; }

bool is_unseen(const Node& live, std::int64_t if_untold) {
  return number(live["status"]["observedGeneration"], if_untold) <
         number(live["metadata"]["generation"]);
}

constexpr const char* kUnseen = "its controller has not seen the change";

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
  if (std::string trouble = trouble_of(live); !trouble.empty()) {
    return {State::failed, std::move(trouble)};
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

const Node& field(const Node& live, std::string_view path) {
  const Node* node = &live;
  for (const std::string_view key : split(path, '.')) {
    node = &(*node)[key];
  }
  return *node;
}

bool updates_on_delete(const Node& live, const Rollout& row) {
  return field(live, row.strategy).text == "OnDelete";
}

Readiness of_counts(const Node& live, const Rollout& row) {
  // Only a spec leaves out a count of one.
  const std::int64_t wanted =
      number(field(live, row.wanted), row.wanted.starts_with("spec") ? 1 : 0);
  const std::int64_t ready = number(field(live, row.ready));
  const std::int64_t updated =
      row.updated.empty() || updates_on_delete(live, row)
          ? wanted
          : number(field(live, row.updated)) + number(field(live, row.partition));
  if (updated < wanted) {
    return pending(fmt::format("{} of {} Pods updated", updated, wanted));
  }
  if (ready < wanted) {
    return pending(fmt::format("{} of {} Pods ready", ready, wanted));
  }
  return number(field(live, row.all)) > updated ? pending("Pods of the previous version remain")
                                                : done();
}

Readiness of_workload(const Node& live, const Rollout& row) {
  if (field(live, row.paused).is_true()) {
    return done();
  }
  if (is_unseen(live, 0)) {
    return pending(kUnseen);
  }
  Readiness counts = of_counts(live, row);
  const Node* stalled = condition(live, "Progressing", "False");
  const bool has_given_up = counts.state == State::pending && stalled != nullptr &&
                            (*stalled)["reason"].text == "ProgressDeadlineExceeded";
  return has_given_up ? Readiness{State::failed, reason_of(*stalled)} : counts;
}

Readiness of_claim(const Node& live) {
  return live["status"]["phase"].text == "Bound" ? done() : pending("not bound to a volume");
}

Readiness of_service(const Node& live) {
  const bool lacks_address = live["spec"]["type"].text == "LoadBalancer" &&
                             live["spec"]["externalIPs"].items.empty() &&
                             live["status"]["loadBalancer"]["ingress"].items.empty();
  return lacks_address ? pending("the load balancer has no address") : done();
}

/// "Ready is False: Reason: the message".
std::string described(const Node& condition) {
  const std::string reason = reason_of(condition);
  return fmt::format("{} is {}{}{}", condition["type"].text, condition["status"].text,
                     reason.empty() ? "" : ": ", reason);
}

Readiness of_api_service(const Node& live) {
  if (condition(live, "Available") != nullptr) {
    return done();
  }
  const Node* unavailable = condition(live, "Available", "False");
  return pending(unavailable == nullptr ? "not available" : described(*unavailable));
}

/// Whether a condition is about an earlier spec.
bool is_stale(const Node& live, const Node* condition) {
  return condition != nullptr && number((*condition)["observedGeneration"], INT64_MAX) <
                                     number(live["metadata"]["generation"]);
}

/// The conventions of kstatus. An object that follows none of them is ready.
Readiness of_conditions(const Node& live) {
  if (is_unseen(live, INT64_MAX) || is_stale(live, condition(live, "Ready"))) {
    return pending(kUnseen);
  }
  if (const Node* stalled = condition(live, "Stalled")) {
    return {State::failed, described(*stalled)};
  }
  for (const Node* busy : {condition(live, "Reconciling"), condition(live, "Ready", "False"),
                           condition(live, "Ready", "Unknown")}) {
    if (busy != nullptr) {
      return pending(described(*busy));
    }
  }
  return done();
}

bool has_all_replicas(const Node* set) {
  return number((*set)["readyReplicas"]) >= std::max<std::int64_t>(number((*set)["replicas"]), 1);
}

bool shows(const Node& live, const Sign& sign) {
  if (sign.is_condition()) {
    const Node* found = condition(live, sign.key, sign.value);
    return found != nullptr && (sign.reason.empty() || (*found)["reason"].text == sign.reason);
  }
  const std::vector<const Node*> nodes = nodes_at(live, sign.key);
  return sign.counts_replicas() ? !nodes.empty() && std::ranges::all_of(nodes, has_all_replicas)
                                : std::ranges::any_of(nodes, [&](const Node* node) {
                                    return node->text == sign.value;
                                  });
}

std::string described(const Sign& sign) {
  return fmt::format("{} is {}{}{}", sign.key, sign.value, sign.reason.empty() ? "" : ": ",
                     sign.reason);
}

Readiness of_custom(const Node& live, const CustomKind& row) {
  const auto is_shown = [&](const Sign& sign) { return shows(live, sign); };
  if (const auto sign = std::ranges::find_if(row.failed, is_shown); sign != row.failed.end()) {
    const Node& status =
        sign->is_condition() ? *condition(live, sign->key, sign->value) : live["status"];
    const std::string_view message = status["message"].string();
    return {State::failed,
            fmt::format("{}{}{}", described(*sign), message.empty() ? "" : ": ", message)};
  }
  Readiness by_convention = of_conditions(live);
  if (row.done.empty()) {
    return by_convention;
  }
  if (const auto sign = std::ranges::find_if(row.done, is_shown); sign != row.done.end()) {
    const bool is_old =
        is_unseen(live, INT64_MAX) || is_stale(live, condition(live, sign->key, sign->value));
    return row.is_task || !is_old ? done() : pending(kUnseen);
  }
  if (by_convention.state != State::done) {
    return by_convention;
  }
  const Sign& sign = row.done.front();
  return pending(sign.counts_replicas() ? fmt::format("not all of {} are ready", sign.key)
                                        : fmt::format("{} is not {} yet", sign.key, sign.value));
}

using Probe = Readiness (*)(const Node&);

Probe probe_for(const Step& step) {
  switch (step.object().traits.ready) {
    case Kind::Ready::established:
      return of_crd;
    case Kind::Ready::pod:
      return step.is_task() ? of_finishing_pod : of_pod;
    case Kind::Ready::job:
      return of_job;
    case Kind::Ready::bound:
      return of_claim;
    case Kind::Ready::addressed:
      return of_service;
    case Kind::Ready::available:
      return of_api_service;
    default:
      break;
  }
  return step.object().is_custom_resource() ? of_conditions : nullptr;
}

bool keeps_pods_running(const Object& object) {
  return rollout_of(object.traits) != nullptr || object.traits.ready == Kind::Ready::pod;
}

}  // namespace

bool can_be_needed(const Step& step) {
  const Object& object = step.object();
  return object.traits.custom == nullptr
             ? keeps_pods_running(object) || object.is_job() || object.is_crd()
             : !object.traits.custom->done.empty();
}

bool is_part_of_rollout(const Step& step, WorkloadWait wait) {
  const Object& object = step.object();
  if (!step.is_lasting() || (wait == WorkloadWait::before_post && step.phase == Phase::post)) {
    return false;
  }
  const bool is_awaited_by_helm = !step.item->hook && !object.runs_to_completion() &&
                                  !object.is_crd() && probe_for(step) != nullptr;
  return keeps_pods_running(object) || (wait == WorkloadWait::before_post && is_awaited_by_helm);
}

Readiness readiness(const Step& step, const Node* live) {
  if (live == nullptr) {
    return {State::failed, "it was deleted while it was being waited for"};
  }
  if (!step.object().runs_to_completion() && is_being_deleted(*live)) {
    return {State::failed, "it is being deleted"};
  }
  if (const CustomKind* row = step.object().traits.custom) {
    return of_custom(*live, *row);
  }
  if (const Rollout* row = rollout_of(step.object().traits)) {
    return of_workload(*live, *row);
  }
  const Probe check = probe_for(step);
  return check == nullptr ? done() : check(*live);
}

Readiness rollout(const Step& step, const Node* live) {
  const Kind& kind = step.object().traits;
  const bool is_rolled_by_hand = live != nullptr && kind.ready == Kind::Ready::stateful_set &&
                                 updates_on_delete(*live, *rollout_of(kind));
  return is_rolled_by_hand ? done() : readiness(step, live);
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
        "hook's");
  }
  return pending(finalizers.empty() ? "still terminating" : "held by " + join(finalizers, ", "));
}

}  // namespace hookfilter
