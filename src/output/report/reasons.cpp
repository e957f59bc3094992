#include "output/report/reasons.hpp"

#include <fmt/format.h>

#include <algorithm>

namespace hookfilter {
namespace {

/// A longer chain goes on under the step where it is cut, so the report stays linear.
constexpr std::size_t kLongestChain = 6;

std::string edge_text(Reason why, const std::string& first, const std::string& then) {
  switch (why) {
    case Reason::prepares:
    case Reason::initialises:
      return fmt::format("{} seems to prepare what {} needs", first, then);
    case Reason::may_call:
      return fmt::format("{} may call {}", then, first);
    case Reason::waits:
      return fmt::format("{} waits for {}", then, first);
    case Reason::helm_order:
      return fmt::format("Helm runs {} before {}", first, then);
    case Reason::calls:
      return fmt::format("{} calls {}", then, first);
    case Reason::admits:
    case Reason::answers:
    case Reason::defines:
      return fmt::format("{} works only once {} does", then, first);
    case Reason::scales:
      return fmt::format("{} scales {}", then, first);
    case Reason::needs:
      return fmt::format("{} is said to need {}", then, first);
    default:
      return fmt::format("{} uses {}", then, first);
  }
}

std::string own_place(const Step& step) {
  if (step.is_placed_by_user()) {
    return fmt::format("is in {} by --move", name_of(step.phase));
  }
  if (step.placement == Placement::earlier_run) {
    return "has its wave from an earlier run";
  }
  if (step.is_postponed) {
    return "has to follow what it depends on";
  }
  if (step.placement == Placement::repair) {
    return "has been moved here by a repair";
  }
  if (step.phase == Phase::setup) {
    return "is a Namespace or a CRD, and those come first";
  }
  const std::optional<Wave> wave = step.authors_wave;
  if (step.item->hook) {
    return fmt::format("is a {} hook with the {} {}", step.item->hook->events_text,
                       wave ? "sync-wave" : "weight", wave.value_or(step.item->hook->weight));
  }
  return wave && step.phase == Phase::main ? fmt::format("has the sync-wave {}", *wave)
                                           : "takes the place of a hook with the same name";
}

}  // namespace

Reasons::Reasons(std::span<const Step> steps) : steps_(steps) {
  for (const Step& step : steps) {
    by_id_[step.id] = &step;
  }
}

const Step* Reasons::served_by(const Step& step) const {
  const auto found = by_id_.find(step.cause->step);
  return found == by_id_.end() ? nullptr : found->second;
}

std::vector<std::string> Reasons::of(const Step& step) const {
  std::vector<std::string> chain;
  if (step.is_postponed && !step.preconditions.empty()) {
    const Link& last = step.preconditions.back();
    return {edge_text(last.reason, last.item->object.label(), step.label())};
  }
  const Step* link = &step;
  for (; link != nullptr && link->cause; link = served_by(*link)) {
    if (chain.size() == kLongestChain) {
      chain.push_back(fmt::format("so on; see {}", link->label()));
      return chain;
    }
    const Step* served = served_by(*link);  // The report may leave that out.
    chain.push_back(
        edge_text(link->cause->reason, link->label(),
                  served != nullptr ? served->label() : link->cause->item->object.label()));
  }
  if (link != nullptr && (link->wave != 0 || link->moved)) {
    chain.push_back(fmt::format("{} {}{}", link->label(), own_place(*link), neighbour(*link)));
  }
  return chain;
}

/// Names a step of the next wave towards main.
std::string Reasons::neighbour(const Step& step) const {
  if (!step.in_hook_phase()) {
    return "";
  }
  const auto wave = std::ranges::equal_range(steps_, step.wave, {}, &Step::wave);
  const bool is_pre = step.phase == Phase::pre;
  if (is_pre ? wave.end() == steps_.end() : wave.begin() == steps_.begin()) {
    return "";
  }
  const Step& other = is_pre ? *wave.end() : *(wave.begin() - 1);
  return fmt::format(", which puts it {} {}", is_pre ? "before" : "after",
                     other.phase == Phase::main ? "main" : other.label());
}

}  // namespace hookfilter
