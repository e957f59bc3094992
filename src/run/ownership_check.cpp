#include "run/ownership_check.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <iterator>
#include <map>
#include <set>

#include "base/text.hpp"

namespace hookfilter {
namespace {

using Tool = Holder::Tool;

/// The objects that are someone else's, by holder.
using Foreign = std::map<Holder, Steps>;

bool is_foreign(const Step& step, const Holder& holder, const Claim& claim) {
  const Owner& owner = claim.owner;
  if (!owner.has_record()) {
    const bool has_record = holder.tool == Tool::hookfilter && holder.owner.has_record();
    return (!holder.owner.ns.empty() && holder.owner.ns != owner.ns) ||
           (has_record && step.event != Event::test);
  }
  if (holder.is(owner) || holder.is_unrecorded_in(owner.ns)) {
    return false;
  }
  // A task or an operator may have made one of ours anew. Unlike a delete, an apply cannot harm
  // that without a conflict.
  return holder.tool != Tool::other || !step.is_lasting() || !claim.is_recorded ||
         !claim.is_recorded(step);
}

/// An object with nothing but a name, as many a ServiceAccount is, does not show who wrote it. It
/// is adopted only together with others that do.
bool is_blank(const Node& live, const Holder& holder) {
  return holder.tool == Tool::other && live["metadata"]["managedFields"].items.empty();
}

std::string whose(const Holder& holder, const Owner& us) {
  const auto& [ns, release] = holder.owner;
  if (holder.tool == Tool::other) {
    return "someone else";
  }
  if (ns.empty()) {
    return holder.tool == Tool::helm ? "Helm" : "the release " + release;
  }
  if (release.empty() || (!us.has_record() && ns != us.ns)) {
    return "a release in the namespace " + ns;
  }
  return fmt::format("the {}release {} in the namespace {}",
                     holder.tool == Tool::helm ? "Helm " : "", release, ns);
}

std::string error_for(const Foreign& foreign, const Owner& us) {
  std::string message;
  for (const auto& [holder, steps] : foreign) {
    const std::vector<std::string> labels = labels_of(steps);
    const std::set<std::string> sorted(labels.begin(), labels.end());
    message += fmt::format("{} {} to {}\n", some_of(std::vector(sorted.begin(), sorted.end()), 4),
                           sorted.size() == 1 ? "belongs" : "belong", whose(holder, us));
  }
  if (us.has_record()) {
    return fmt::format("{}to move such objects to the release {}, give --take-ownership", message,
                       us.release);
  }
  const Owner& meant = foreign.begin()->first.owner;
  return fmt::format(
      "{}this run is for the namespace {}; if you meant that release, give {}; to go on all the "
      "same, give --take-ownership",
      message, us.ns,
      meant.ns == us.ns ? "--release " + shell_word(meant.release) : "-n " + shell_word(meant.ns));
}

/// Nobody owns a Namespace or a CRD, but Helm has to let go of the fields of this chart's.
void take_shared(const Plan& plan, const Foreign& foreign, const Owner& us, Survey& survey) {
  for (const Step& step : plan.steps) {
    const Node* live = survey.find(step);
    if (live == nullptr || can_be_owned(step.object()) || helm_managers(*live).empty()) {
      continue;
    }
    const Holder holder = holder_of(*live);
    if (holder.owner == Owner{} || holder.owner == us || foreign.contains(holder)) {
      survey.taken_over.push_back(&step);
    }
  }
}

void take(const Foreign& foreign, Survey& survey) {
  for (const auto& [holder, steps] : foreign) {
    survey.taken_over.insert(survey.taken_over.end(), steps.begin(), steps.end());
    if (const auto& [ns, name] = holder.owner; holder.tool == Tool::helm && !name.empty()) {
      survey.warnings.push_back(fmt::format(
          "Helm still has its record of {0}, so `helm uninstall {0}` would delete what this run "
          "takes over; remove that record with: kubectl delete secret -n {1} -l {2}",
          name, shell_word(ns), shell_word("owner=helm,name=" + name)));
    }
  }
}

}  // namespace

void settle_ownership(const Plan& plan, const Claim& claim, Survey& survey) {
  const Owner& us = claim.owner;
  Foreign foreign;
  Steps blank;
  const auto consider = [&](const Step& step, bool is_bystander) {
    const Node* live = survey.find(step);
    if (live == nullptr || !can_be_owned(step.object())) {
      return;
    }
    const Holder holder = holder_of(*live);
    // Under a record, a bystander is a hook of another event, which only Helm's takeover concerns.
    const bool matters =
        !is_bystander || !us.has_record() || (claim.takes_ownership && holder.tool == Tool::helm);
    if (matters && is_foreign(step, holder, claim)) {
      (is_blank(*live, holder) ? blank : foreign[holder]).push_back(&step);
    } else if (us.has_record() && deploys(plan.event) && holder.is_unrecorded_in(us.ns)) {
      survey.adopted.push_back(&step);
    }
  };
  for (const Step& step : plan.steps) {
    consider(step, false);
  }
  for (const Step& step : survey.bystanders) {
    consider(step, true);
  }
  if (!blank.empty()) {
    std::ranges::copy(
        blank, std::back_inserter(survey.adopted.empty() ? foreign[Holder{}] : survey.adopted));
  }
  if (!claim.takes_ownership && !foreign.empty()) {
    survey.refusals.push_back(error_for(foreign, us));
  } else if (claim.takes_ownership && deploys(plan.event)) {
    take(foreign, survey);
    if (us.has_record()) {
      take_shared(plan, foreign, us, survey);
    }
  }
}

bool looks_installed(const Plan& plan, const Survey& survey) {
  return std::ranges::any_of(plan.steps, [&](const Step& step) {
    const Node* live = survey.find(step);
    const Object& object = step.object();
    return live != nullptr && !step.item->hook && !object.holds_data() && !object.is_kept() &&
           !asks_to_be_kept(*live) &&
           (holder_of(*live).tool != Tool::other || object.spec.is_workload());
  });
}

}  // namespace hookfilter
