#include "cluster/kubectl.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <iterator>
#include <set>
#include <tuple>

#include "base/text.hpp"
#include "cluster/takeover.hpp"
#include "manifest/emit.hpp"
#include "manifest/parse.hpp"

namespace hookfilter {

Kubectl::Kubectl(const Connection& connection, const Inventory& inventory, KubectlOptions options)
    : owner_{connection.ns, std::move(options.release)},
      inventory_(inventory),
      force_conflicts_(options.force_conflicts),
      process_(connection, options.timeout, redactor_, std::move(options.guard)) {
  learn_secrets();
}

void Kubectl::learn_secrets() {
  for (const Item& item : inventory_.items) {
    if (item.object.is_secret()) {
      redactor_.learn(*parse(item.object.text).root);
    }
  }
}

std::string Kubectl::stub(std::string_view api_version, std::string_view kind, std::string_view ns,
                          std::string_view name) {
  return fmt::format("---\napiVersion: {}\nkind: {}\nmetadata:\n  name: {}\n  namespace: {}\n",
                     quote(api_version), quote(kind), quote(name), quote(ns));
}

const std::string& Kubectl::namespace_of(const Item& item) const {
  return item.object.ns.empty() || !item.is_namespaced ? owner_.ns : item.object.ns;
}

const Serving* Kubectl::known_serving(const Step& step) const {
  const auto found = servings_.find({step.object().api_version, step.object().kind});
  return found == servings_.end() ? nullptr : &found->second;
}

const std::string& Kubectl::version_of(const Step& step) const {
  const Serving* serving = known_serving(step);
  return serving == nullptr ? step.object().api_version : serving->api_version;
}

std::string Kubectl::stubs(const Steps& steps) const {
  std::string text;
  for (const Step* step : steps) {
    text += stub(version_of(*step), step->object().kind, namespace_of(*step->item), step->name());
  }
  return text;
}

Steps Kubectl::discover(Steps steps, RetryPolicy time_limit) {
  Discovery discovery([&](const std::string& path) {
    return json_in(process_.run({.words = {"get", "--raw=" + path}, .time_limit = time_limit}));
  });
  bool lacks_expected_kind = false;
  std::erase_if(steps, [&](const Step* step) {
    const std::optional<Serving> serving = discovery.find(step->object());
    if (serving) {
      servings_[{step->object().api_version, step->object().kind}] = *serving;
    } else {
      lacks_expected_kind |= known_serving(*step) != nullptr || step->object().is_crd() ||
                             !contains(step->object().group(), ".");
    }
    return !serving;
  });
  // A server that is still starting lists only some of its kinds, and then this call fails.
  if (lacks_expected_kind) {
    process_.run({.words = {"get", "--raw=/readyz"}, .time_limit = time_limit});
  }
  return steps;
}

KubectlCall Kubectl::about(const Steps& steps, KubectlCall call) const {
  call.objects = steps.size();
  call.words.insert(call.words.end(), {"-f", "-"});
  // With this flag kubectl refuses an object of another namespace.
  if (std::ranges::all_of(
          steps, [&](const Step* step) { return namespace_of(*step->item) == owner_.ns; })) {
    call.words.push_back("--namespace=" + owner_.ns);
  }
  return call;
}

std::string Kubectl::run_on_served(const Steps& steps, KubectlCall call) {
  const std::string asked = stubs(steps);
  try {
    call.input = asked;
    return process_.run(about(steps, call));
  } catch (const ClusterError& error) {
    if (error.cause() != ClusterError::Cause::other) {
      throw;
    }
    // kubectl fails for a kind or a version that is not served. The server knows whether it was
    // that.
    Steps served;
    try {
      served = discover(steps, call.time_limit);
    } catch (const ClusterError&) {
      throw ClusterError(error);
    }
    const std::string corrected = stubs(served);
    if (corrected == asked) {
      throw;
    }
    call.input = corrected;
    return served.empty() ? "" : process_.run(about(served, call));
  }
}

std::vector<NodePtr> Kubectl::match(const Steps& steps, const std::string& output) {
  using Key = std::tuple<std::string_view, std::string_view, std::string_view, std::string_view>;
  const std::vector<NodePtr> answer = objects_in(output);
  std::map<Key, NodePtr> found;
  for (const NodePtr& live : answer) {
    const Node& metadata = (*live)["metadata"];
    found[{(*live)["apiVersion"].text, (*live)["kind"].text, metadata["namespace"].text,
           metadata["name"].text}] = live;
  }
  std::vector<NodePtr> result;
  for (const Step* step : steps) {
    const Object& object = step->object();
    const std::string& version = version_of(*step);
    const NodePtr namespaced =
        found[{version, object.kind, namespace_of(*step->item), step->name()}];
    const NodePtr live = namespaced ? namespaced : found[{version, object.kind, "", step->name()}];
    if (live) {
      servings_.try_emplace({object.api_version, object.kind},
                            Serving{version, namespaced != nullptr});
    }
    if (live && object.is_secret()) {
      redactor_.learn(*live);
    }
    result.push_back(live);
  }
  return result;
}

std::vector<NodePtr> Kubectl::get(const Steps& steps, Depth depth, RetryPolicy time_limit) {
  KubectlCall call{.words = {"get", "--ignore-not-found", "--output=json"},
                   .time_limit = time_limit};
  if (depth == Depth::with_managers) {
    call.words.emplace_back("--show-managed-fields");
  }
  std::vector<NodePtr> live = match(steps, run_on_served(steps, call));
  // For hours after a version has been removed, kubectl's cache may still have it, and its objects
  // then seem absent. An apply would fail on that, but a delete would succeed and leave them.
  Steps doubtful;
  std::ranges::copy_if(steps, std::back_inserter(doubtful), [&](const Step* step) {
    return step->event == Event::remove && known_serving(*step) == nullptr &&
           step->object().api_version != "v1";
  });
  const bool has_moved = std::ranges::any_of(discover(doubtful, time_limit), [&](const Step* step) {
    return version_of(*step) != step->object().api_version;
  });
  return has_moved ? match(steps, run_on_served(steps, call)) : live;
}

std::vector<NodePtr> Kubectl::list_like(const Step& step) {
  if (discover({&step}, {}).empty()) {
    return {};
  }
  const Object& object = step.object();
  const std::string type =
      object.group().empty() ? object.kind : fmt::format("{}.{}", object.kind, object.group());
  std::vector<NodePtr> live =
      objects_in(process_.run({.words = {"get", "--output=json", "--show-managed-fields",
                                         "--namespace=" + namespace_of(*step.item), lower(type)}}));
  for (const NodePtr& one : live) {
    if (object.is_secret()) {
      redactor_.learn(*one);
    }
  }
  return live;
}

bool Kubectl::lacks_namespace() {
  const CommandResult result =
      process_.answer({.words = {"get", "--ignore-not-found", "--output=name", "-f", "-"},
                       .input = stub("v1", "Namespace", "", owner_.ns)});
  return result.status == 0 && trim(result.out).empty();
}

void Kubectl::create_namespace() {
  process_.run({.words = {"apply", "--server-side", fmt::format("--field-manager={}", kOurManager),
                          "--validate=false", "-f", "-"},
                .input = stub("v1", "Namespace", "", owner_.ns),
                .writes = true});
}

void Kubectl::take_over(const Steps& steps) {
  const std::vector<NodePtr> live = get(steps, Depth::with_managers, {});
  std::set<std::string> helm;
  for (const NodePtr& object : live) {
    if (object && owner_.has_record()) {
      helm.merge(helm_managers(*object));
    }
  }
  std::map<std::string, Steps> by_patch;
  for (std::size_t i = 0; i < steps.size(); ++i) {
    if (live[i]) {
      by_patch[takeover_patch(steps[i]->object(), *live[i], owner_, helm)].push_back(steps[i]);
    }
  }
  for (const auto& [patch, group] : by_patch) {
    run_on_served(group, {.words = {"patch", "--type=json", "--patch=" + patch,
                                    fmt::format("--field-manager={}", kOurManager)},
                          .writes = true});
  }
}

void Kubectl::remove(const Steps& steps) {
  run_on_served(steps,
                {.words = {"delete", "--ignore-not-found", "--wait=false", "--cascade=background"},
                 .writes = true});
}

void Kubectl::restore_ttl(const Step& job) {
  const auto seconds = parse_integer<std::int64_t>(job.object().spec.ttl);
  if (!seconds) {
    throw ClusterError(fmt::format("the TTL of {} is not an integer", job.label()));
  }
  const std::string patch = fmt::format(R"({{"spec":{{"ttlSecondsAfterFinished":{}}}}})", *seconds);
  try {
    process_.run(about({&job}, {.words = {"patch", "--type=merge", "--patch=" + patch},
                                .input = stubs({&job}),
                                .writes = true}));
  } catch (const ClusterError& error) {
    if (error.cause() == ClusterError::Cause::silence || get({&job}, Depth::fields, {}).front()) {
      throw;
    }
  }
}

}  // namespace hookfilter
