#include "run/kubectl.hpp"

#include <fmt/format.h>
#include <fmt/ranges.h>

#include <algorithm>
#include <iterator>
#include <tuple>

#include "base/text.hpp"
#include "manifest/edit.hpp"
#include "manifest/emit.hpp"
#include "manifest/json.hpp"
#include "manifest/parse.hpp"
#include "run/ownership.hpp"

namespace hookfilter {
namespace {

using namespace std::chrono_literals;

/// For the calls that only explain a failure.
constexpr std::chrono::milliseconds kShortPatience = 10s;
constexpr const char* kFieldManager = "--field-manager=hookfilter";

NodePtr json_in(const std::string& output) {
  try {
    if (json_objects(output).size() == 1) {
      return parse(json_as_yaml(output).value_or(output), Detail::without_bulk).root;
    }
  } catch (const SyntaxError&) {
    // Reported below, like any other answer that is not JSON.
  }
  throw ClusterError("kubectl get did not print JSON");
}

/// The objects in the output of `kubectl get --output=json`: none, one, or a List.
std::vector<NodePtr> objects_in(const std::string& output) {
  if (trim(output).empty()) {
    return {};
  }
  const NodePtr root = json_in(output);
  return (*root)["kind"].text == "List" ? (*root)["items"].items : std::vector{root};
}

std::string stub(std::string_view api_version, std::string_view kind, std::string_view ns,
                 std::string_view name) {
  return fmt::format("---\napiVersion: {}\nkind: {}\nmetadata:\n  name: {}\n  namespace: {}\n",
                     quote(api_version), quote(kind), quote(name), quote(ns));
}

/// Whether the kind could be cluster-scoped though the input does not show it, as a custom one can.
bool has_unknown_scope(const Item& item) {
  const std::string_view group = item.object.group();
  return item.is_namespaced && contains(group, ".") && group != kRbacGroup;
}

/// Whether creating the object anew would get past the error. kubectl lists several causes with a
/// star each.
bool is_only_immutable(std::string_view message) {
  constexpr std::string_view kPhrase = "field is immutable";
  return contains(message, kPhrase) &&
         std::ranges::all_of(split(message, '\n'), [&](std::string_view line) {
           return !line.starts_with("* ") || contains(line, kPhrase);
         });
}

}  // namespace

Kubectl::Kubectl(const Connection& connection, const Inventory& inventory,
                 std::chrono::milliseconds timeout, bool force_conflicts)
    : ns_(connection.ns),
      inventory_(inventory),
      force_conflicts_(force_conflicts),
      process_(connection, timeout, redactor_) {
  for (const Item& item : inventory.items) {
    if (item.object.is_secret()) {
      redactor_.learn(*parse(item.object.text).root);
    }
  }
}

const std::string& Kubectl::namespace_of(const Item& item) const {
  return item.object.ns.empty() || !item.is_namespaced ? ns_ : item.object.ns;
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

Steps Kubectl::discover(Steps steps, Patience patience) {
  Discovery discovery([&](const std::string& path) {
    return json_in(process_.run({.words = {"get", "--raw=" + path}, .patience = patience}));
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
    process_.run({.words = {"get", "--raw=/readyz"}, .patience = patience});
  }
  return steps;
}

std::string Kubectl::run_on(const Steps& steps, std::vector<std::string> words,
                            std::string_view input, Patience patience) {
  words.insert(words.end(), {"-f", "-"});
  // With this flag kubectl refuses an object of another namespace.
  if (std::ranges::all_of(steps,
                          [&](const Step* step) { return namespace_of(*step->item) == ns_; })) {
    words.push_back("--namespace=" + ns_);
  }
  return process_.run({std::move(words), input, steps.size(), patience});
}

std::string Kubectl::run_on_served(const Steps& steps, const std::vector<std::string>& words,
                                   Patience patience) {
  const std::string asked = stubs(steps);
  try {
    return run_on(steps, words, asked, patience);
  } catch (const ClusterError& error) {
    if (error.cause() != ClusterError::Cause::other) {
      throw;
    }
    // kubectl fails for a kind or a version that is not served. The server knows whether it was
    // that.
    Steps served;
    try {
      served = discover(steps, patience);
    } catch (const ClusterError&) {
      throw ClusterError(error);
    }
    const std::string corrected = stubs(served);
    if (corrected == asked) {
      throw;
    }
    return served.empty() ? "" : run_on(served, words, corrected, patience);
  }
}

std::vector<NodePtr> Kubectl::fetch(const Steps& steps, Patience patience) {
  using Key = std::tuple<std::string_view, std::string_view, std::string_view, std::string_view>;
  const std::vector<NodePtr> answer =
      objects_in(run_on_served(steps, {"get", "--ignore-not-found", "--output=json"}, patience));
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

std::vector<NodePtr> Kubectl::get(const Steps& steps, Patience patience) {
  std::vector<NodePtr> live = fetch(steps, patience);
  // For hours after a version has been removed, kubectl's cache may still have it, and its objects
  // then seem absent. An apply would fail on that, but a delete would succeed and leave them.
  Steps doubtful;
  std::ranges::copy_if(steps, std::back_inserter(doubtful), [&](const Step* step) {
    return step->event == Event::remove && known_serving(*step) == nullptr &&
           step->object().api_version != "v1";
  });
  const bool has_moved = std::ranges::any_of(discover(doubtful, patience), [&](const Step* step) {
    return version_of(*step) != step->object().api_version;
  });
  return has_moved ? fetch(steps, patience) : live;
}

void Kubectl::apply(std::span<const Manifest> manifests) {
  Steps steps;
  std::ranges::transform(manifests, std::back_inserter(steps), &Manifest::step);
  Steps unknown;
  std::ranges::copy_if(steps, std::back_inserter(unknown), [&](const Step* step) {
    return has_unknown_scope(*step->item) && known_serving(*step) == nullptr;
  });
  const bool lacks_kind = discover(unknown, {}).size() < unknown.size();

  const bool spans_namespaces = std::ranges::any_of(
      steps, [&](const Step* step) { return namespace_of(*step->item) != ns_; });
  std::vector<Text> documents;
  for (const Manifest& manifest : manifests) {
    const Step* step = manifest.step;
    Changes changes = manifest.changes;
    const Serving* serving = known_serving(*step);
    const bool is_namespaced =
        serving == nullptr ? step->item->is_namespaced : serving->is_namespaced;
    if (is_namespaced && spans_namespaces && step->object().ns.empty()) {
      changes.push_back({{"metadata", "namespace"}, ns_});
    } else if (!is_namespaced && can_be_owned(step->object())) {
      changes.push_back(set_annotation(kReleaseNamespaceKey, ns_));
    }
    documents.push_back(edit(step->object(), changes));
  }
  // A server-side apply refuses unknown fields by itself, and kubectl takes longer to load the
  // schemas for its own validation than to apply.
  std::vector<std::string> words{"apply", "--server-side", kFieldManager, "--validate=false"};
  if (force_conflicts_ || manifests.front().is_forced) {
    words.emplace_back("--force-conflicts");
  }
  try {
    run_on(steps, std::move(words), stream_text(documents));
  } catch (const ClusterError& error) {
    // These two phrases are the API server's, and its status code for them is not specific.
    if (lacks_kind || contains(error.what(), "failed calling webhook")) {
      throw ClusterError(error.what(), ClusterError::Cause::too_early);
    }
    if (is_only_immutable(error.what())) {
      throw ClusterError(error.what(), ClusterError::Cause::immutable);
    }
    throw;
  }
}

void Kubectl::take_over(const Steps& steps) {
  run_on_served(
      steps,
      {"annotate", "--overwrite", kFieldManager, fmt::format("{}={}", kReleaseNamespaceKey, ns_),
       fmt::format("{}-", kHelmReleaseNamespaceKey), fmt::format("{}-", kHelmReleaseNameKey)});
}

void Kubectl::remove(const Steps& steps) {
  run_on_served(steps, {"delete", "--ignore-not-found", "--wait=false", "--cascade=background"});
}

void Kubectl::restore_ttl(const Step& job) {
  const auto seconds = parse_integer<std::int64_t>(job.object().spec.ttl);
  if (!seconds) {
    throw ClusterError(fmt::format("the TTL of {} is not an integer", job.label()));
  }
  try {
    run_on({&job},
           {"patch", "--type=merge",
            fmt::format(R"(--patch={{"spec":{{"ttlSecondsAfterFinished":{}}}}})", *seconds)},
           stubs({&job}));
  } catch (const ClusterError& error) {
    if (error.cause() == ClusterError::Cause::silence || get({&job}, {}).front()) {
      throw;
    }
  }
}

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
  // kubectl prints those that the user may read, even if it fails for others.
  const CommandResult result =
      process_.attempt({.words = {"get", "--ignore-not-found", "--output=json", "-f", "-"},
                        .input = wanted,
                        .patience = kShortPatience});
  for (const NodePtr& secret : objects_in(json_objects(result.out).size() == 1 ? result.out : "")) {
    redactor_.learn(*secret);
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
       .patience = kShortPatience});
  return redactor_.redacted(trim(result.out).empty() ? result.err : result.out);
}

std::string Kubectl::latest_events(const Step& step) {
  constexpr std::size_t kShown = 5;
  const CommandResult result = process_.attempt(
      {.words = {"get", "events", "--no-headers", "--sort-by=.lastTimestamp",
                 "--output=custom-columns=T:.type,R:.reason,M:.message",
                 fmt::format("--field-selector=involvedObject.kind={},involvedObject.name={}",
                             step.object().kind, step.name()),
                 "--namespace=" + namespace_of(*step.item)},
       .patience = kShortPatience});
  const std::vector<std::string_view> lines = split(trim(result.out), '\n');
  return redactor_.redacted(
      fmt::format("{}", fmt::join(std::span(lines).last(std::min(lines.size(), kShown)), "\n")));
}

}  // namespace hookfilter
