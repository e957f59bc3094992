#include "run/session.hpp"

#include <algorithm>
#include <utility>

#include "cluster/status.hpp"

namespace hookfilter {
namespace {

using namespace std::chrono_literals;

/// Those of `manifests` whose results are being deleted.
std::vector<Manifest> vanishing(std::span<const Manifest> manifests,
                                std::span<const NodePtr> results) {
  std::vector<Manifest> found;
  for (std::size_t i = 0; i < results.size(); ++i) {
    if (results[i] && is_being_deleted(*results[i])) {
      found.push_back(manifests[i]);
    }
  }
  return found;
}

/// Someone else may have created the object anew by the time that a wait looks.
Readiness end_of_deletion(const Step& step, const Node* live) {
  return absence(step, live != nullptr && is_being_deleted(*live) ? live : nullptr);
}

}  // namespace

void Session::create_namespace(std::string_view name) const {
  const Item item{.object = {.kind = "Namespace", .name = std::string(name)}};
  const Step step{.item = &item};
  progress().act(Act::apply, {&step});
  if (!dry_run_) {
    cluster().create_namespace();
  }
}

void Session::apply(std::span<const Manifest> manifests) {
  if (manifests.empty()) {
    return;
  }
  Steps steps = steps_of(manifests);
  progress().act(Act::apply, steps);
  // A task may have begun to delete an object. That takes the update, and then vanishes.
  for (std::vector<Manifest> rest(manifests.begin(), manifests.end());
       !dry_run_ && !rest.empty();) {
    rest = vanishing(rest, send(rest));
    if (!rest.empty()) {
      progress().act(Act::await_absence, steps_of(rest));
      await(context_, Act::await_absence, steps_of(rest), end_of_deletion);
      progress().act(Act::apply, steps_of(rest));
    }
  }
  std::erase_if(steps, [](const Step* step) { return !step->object().is_crd(); });
  await_ready(steps);
  await_kinds(steps);
}

// The server lists a kind a moment after it has called its CRD established.
void Session::await_kinds(const Steps& crds) {
  const Clock::Duration deadline =
      context_.clock.now() + std::min<Clock::Duration>(context_.timeout, 10s);
  for (const Step* crd : crds) {
    while (!dry_run_ && !cluster().serves(crd->object()) && context_.clock.now() < deadline) {
      context_.clock.sleep(20ms);
    }
  }
}

std::vector<NodePtr> Session::send(std::span<const Manifest> manifests) {
  const Manifest& first = manifests.front();
  const Clock::Duration deadline = context_.clock.now() + context_.timeout;
  for (bool may_replace = first.is_replaceable;;) {
    Applied applied = cluster().apply(manifests);
    if (applied.refusals.empty()) {
      return std::move(applied.objects);
    }
    const Refusal& refusal = applied.refusals.front();
    if (refusal.diagnosis == Refusal::Diagnosis::immutable && std::exchange(may_replace, false)) {
      remove({first.step});
      progress().act(Act::apply, {first.step});
    } else if (refusal.is_too_early() && first.is_retried && context_.clock.now() < deadline) {
      progress().waiting(refusal.in_brief());
      context_.clock.sleep(1s);
    } else {
      throw stop_for(applied.refusals);
    }
  }
}

void Session::take_over(Act act, const Steps& steps) const {
  progress().act(act, steps);
  // It fails if a controller writes to an object at the same moment.
  for (int tries_left = 2; !dry_run_; --tries_left) {
    try {
      cluster().take_over(steps);
      return;
    } catch (const ClusterError& error) {
      if (tries_left == 0 || error.reason() == ApiError::Reason::forbidden ||
          error.reason() == ApiError::Reason::unreachable) {
        throw;
      }
    }
  }
}

void Session::remove(const Steps& steps) {
  if (steps.empty()) {
    return;
  }
  progress().act(Act::remove, steps);
  if (!dry_run_) {
    cluster().remove(steps);
    await(context_, Act::await_absence, steps, absence);
  }
}

void Session::restore_ttl(const Step& job) const {
  if (!dry_run_) {
    cluster().restore_ttl(job);
  }
}

void Session::await_ready(const Steps& steps, Goal check) {
  if (steps.empty()) {
    return;
  }
  progress().act(Act::await_ready, steps);
  if (!dry_run_) {
    await(context_, Act::await_ready, steps, check);
  }
}

}  // namespace hookfilter
