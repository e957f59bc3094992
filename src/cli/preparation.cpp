#include "cli/preparation.hpp"

#include <fmt/format.h>

#include <set>

#include "base/text.hpp"
#include "cli/generated.hpp"
#include "generated/keep.hpp"
#include "manifest/stream.hpp"
#include "run/live_values.hpp"

namespace hookfilter {
namespace {

Target runner(const Options& options) {
  return target_named("apply").describe(options.target_options);
}

/// A piped render shows the name of its chart, but not the version.
ChartId chart_in(const Inventory& inventory) {
  std::set<std::string> names;
  for (const ChartScope& scope : inventory.scopes) {
    names.insert(scope.chart);
  }
  names.erase("");
  return {names.size() == 1 ? *names.begin() : ""};
}

bool has_own_objects(const Plan& plan, const Survey& survey) {
  return std::ranges::any_of(plan.steps, [&](const Step& step) {
    return survey.find(step) != nullptr && can_be_owned(step.object());
  });
}

std::function<bool(const Step&)> listed_in(const Lease& lease) {
  std::set<MemberKey> keys;
  for (const Member& member : lease.contents().members) {
    keys.insert(key_of(member));
  }
  return [keys = std::move(keys), ns = lease.owner().ns](const Step& step) {
    return keys.contains(key_of(member_of(step, ns)));
  };
}

}  // namespace

Preparation::Preparation(Request& request)
    : remote(request.options, request.log),
      session(remote.open(request.inventory)),
      request_(request) {
  const Options& options = request.options;
  if (!options.release.empty()) {
    remote.announce("release " + options.release);
    remote.read_record();
  }
  const std::optional<Event> event = known_event();
  if (options.release.empty()) {
    remote.announce(options.verb == Verb::diff ? "diff" : name_of(*event));
  }
  prepare(event);
}

std::optional<Event> Preparation::known_event() {
  const Options& options = request_.options;
  const Lease& lease = remote.lease();
  if (options.verb == Verb::remove || options.verb == Verb::test) {
    return options.verb == Verb::remove ? Event::remove : Event::test;
  }
  if (options.event) {
    return options.event;
  }
  if (lease.has_record()) {
    return lease.release_status().is_installed ? Event::upgrade : Event::install;
  }
  if (request_.helm && remote.is_reachable() && remote.store().has_helm_release(lease.owner())) {
    return Event::upgrade;
  }
  const bool is_guessed = options.verb == Verb::diff || !options.release.empty();
  return is_guessed ? std::nullopt : std::optional(Event::install);
}

void Preparation::prepare(std::optional<Event> event) {
  load(event.value_or(Event::install));
  make_survey();
  if (!event && looks_installed(plan, survey)) {
    if (!request_.options.release.empty()) {
      request_.log.info(
          "the release has no record, but its objects exist, so this is an upgrade; if their "
          "install never finished, give -e install");
    }
    request_.helm ? load(Event::upgrade) : make_plan(Event::upgrade);
    make_survey();
  } else if (request_.keeps_generated() && !has_kept_values_ && has_own_objects(plan, survey)) {
    keep_live_values(plan.event);
    make_survey();
  }
  request_.review(plan);
  for (const std::string& warning : survey.warnings) {
    request_.log.warning(warning);
  }
  if (!request_.options.release.empty()) {
    make_deploy();
  }
}

void Preparation::load(Event event) {
  const Options& options = request_.options;
  if (request_.helm) {
    request_.view = {event != Event::install, options.ns,
                     remote.is_reachable() ? &remote.connection() : nullptr};
    request_.read(request_.keeps_generated() && event != Event::install);
    refuse_filtered(request_.objects);
  }
  remote.learn_secrets(request_.take_inventory(runner(options)));
  make_plan(event);
  // At an install, a second render is of use only if the survey finds something.
  has_kept_values_ = false;
  if (request_.keeps_generated() &&
      (event != Event::install || !request_.helm || !options.rotations.empty() ||
       std::ranges::any_of(request_.inventory.items, may_lose_its_name))) {
    keep_live_values(event);
  }
}

void Preparation::make_deploy() {
  const Options& options = request_.options;
  const bool is_rendered = request_.helm.has_value();
  if (chart_.name.empty()) {
    chart_ = is_rendered ? request_.helm->identify(options.chart.reference)
                         : chart_in(request_.inventory);
  }
  const Plan deletion =
      hookfilter::make_plan(request_.inventory, request_.planning(Event::remove, plan.target));
  deploy.emplace(plan, survey, deletion, remote.lease(), session,
                 DeployOptions{options.target_options.wait, options.precheck, options.prune,
                               options.kinds, chart_, is_rendered});
  // Whatever else is refused, a wrong render is its likely cause.
  if (!deploy->refusal().empty() && !options.trust_render) {
    survey.refusals = {deploy->refusal()};
  }
}

void Preparation::define_kinds_of_chart() {
  std::vector<Manifest> definitions;
  for (const Step& step : plan.steps) {
    if (step.object().is_crd() && is_in_crds_folder(step.object().location.source) &&
        survey.find(step) == nullptr) {
      definitions.push_back({&step, step.repairs});
    }
  }
  if (!request_.helm || !deploy || session.is_dry_run() || definitions.empty()) {
    return;
  }
  deploy->precheck();
  session.progress().stage("crds");
  session.apply(definitions);
  deploy.reset();
  prepare(plan.event);
  require_consent(survey, "only the CRDs were created");
}

void Preparation::keep_live_values(Event event) {
  has_kept_values_ = true;
  const auto read = [&](std::span<const GeneratedObject> generated, Previous& previous) {
    remote.try_to(
        [&] { read_live_values(plan, generated, remote.lease().owner(), session, previous); });
  };
  if (keep_generated(request_, plan, read)) {
    remote.learn_secrets(request_.take_inventory(runner(request_.options)));
    make_plan(event);
  }
}

void Preparation::make_plan(Event event) {
  plan =
      hookfilter::make_plan(request_.inventory, request_.planning(event, runner(request_.options)));
  validate_names(plan);
}

void Preparation::make_survey() {
  const Options& options = request_.options;
  const Intent intent{
      .claim = {remote.lease().owner(), options.take_ownership, listed_in(remote.lease())},
      .secrets = options.secrets,
      .must_be_new = options.verb == Verb::apply && !options.event && options.release.empty(),
      .creates_namespace = options.create_namespace,
      .allows_crd_loss = options.allow_crd_loss};
  survey = {};
  remote.try_to([&] { survey = hookfilter::survey(plan, session, intent); });
}

void report_remains(const Sweep& sweep, Log& log) {
  for (const auto* remains : {&sweep.kept, &sweep.disowned}) {
    for (const auto& [reason, steps] : *remains) {
      log.info(fmt::format("{} (kept: {})", join(labels_of(steps), ", "), reason));
    }
  }
}

}  // namespace hookfilter
