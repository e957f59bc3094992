#include "run/live_values.hpp"

#include <algorithm>
#include <map>
#include <tuple>

#include "run/managed_fields.hpp"

namespace hookfilter {
namespace {

PreviousObject as_previous(const NodePtr& live) {
  PreviousObject previous{describe(*live), live, foreign_keys(*live, {std::string(kOurManager)})};
  for (const NodePtr& claim : (*live)["metadata"]["managedFields"].items) {
    if ((*claim)["manager"].text == kOurManager) {
      previous.written = std::max(previous.written, (*claim)["time"].text);
    }
  }
  return previous;
}

}  // namespace

void read_live_values(const Plan& plan, std::span<const GeneratedObject> generated,
                      const Owner& owner, Session& session, Previous& previous) {
  std::map<const Item*, const GeneratedObject*> by_item;
  for (const GeneratedObject& object : generated) {
    by_item[&plan.inventory->items.at(object.index)] = &object;
  }
  // The event may not be known yet, so what this one leaves out counts too.
  std::vector<Step> steps = plan.steps;
  for (const Omission& omission : plan.omitted) {
    if (!omission.by_user()) {
      steps.push_back(step_for(*omission.item, plan.event, Phase::main));
    }
  }
  Steps named;
  std::map<std::tuple<std::string, std::string, std::string>, const Step*> searched;
  for (const Step& step : steps) {
    const Object& object = step.object();
    const auto found = by_item.find(step.item);
    if (found != by_item.end() &&
        (found->second->name() != nullptr || step.name() != object.name || object.name.empty())) {
      searched.try_emplace({object.api_version, object.kind, object.ns}, &step);
    } else if (found != by_item.end() || (object.holds_values() && !object.name.empty())) {
      named.push_back(&step);
    }
  }
  for (const NodePtr& live : session.cluster().get(named)) {
    if (live) {
      previous.add(as_previous(live));
    }
  }
  for (const auto& [place, step] : searched) {
    for (const NodePtr& live : session.cluster().list_like(*step)) {
      if (may_be_of(owner, *live)) {
        previous.add(as_previous(live));
      }
    }
  }
}

}  // namespace hookfilter
