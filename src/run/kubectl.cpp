#include "run/kubectl.hpp"

#include <fmt/format.h>
#include <fmt/ranges.h>
#include <re2/re2.h>

#include <algorithm>
#include <map>
#include <tuple>

#include "base/text.hpp"
#include "manifest/edit.hpp"
#include "manifest/emit.hpp"
#include "manifest/json.hpp"
#include "manifest/parse.hpp"
#include "manifest/secret.hpp"

namespace hookfilter {
namespace {

/// Whether kubectl complains only that objects, or the CRDs of their kinds, do not exist.
bool is_only_absence(std::string_view errors) {
  static const RE2 absent(R"(no matches for kind|\(NotFound\))");
  static const RE2 remark(R"(^(ensure CRDs|Warning:|[EWI]\d{4} |$))");
  const std::vector<std::string_view> lines = split(errors, '\n');
  return RE2::PartialMatch(errors, absent) && std::ranges::all_of(lines, [](std::string_view line) {
           return RE2::PartialMatch(line, absent) || RE2::PartialMatch(line, remark);
         });
}

bool is_refusal(std::string_view errors) {
  static const RE2 refusal("(?i)forbidden|unauthorized|must be logged in|provide credentials");
  return RE2::PartialMatch(errors, refusal);
}

/// The objects in the output of `kubectl get --output=json`: none, one, or a List.
std::vector<NodePtr> objects_in(const std::string& json) {
  if (trim(json).empty()) {
    return {};
  }
  try {
    if (json_objects(json).size() == 1) {
      const NodePtr root = parse(json_as_yaml(json).value_or(json), Detail::without_schemas).root;
      return (*root)["kind"].text == "List" ? (*root)["items"].items : std::vector{root};
    }
  } catch (const SyntaxError&) {
    // Reported below, like any other answer that is not JSON.
  }
  throw ClusterError("kubectl get did not print JSON", false);
}

}  // namespace

Kubectl::Kubectl(Connection connection, const Inventory& inventory,
                 std::chrono::milliseconds time_limit, bool force_conflicts)
    : connection_(std::move(connection)),
      inventory_(inventory),
      time_limit_(time_limit),
      force_conflicts_(force_conflicts) {}

const std::string& Kubectl::namespace_of(const Step& step) const {
  return step.object().ns.empty() || !step.item->is_namespaced ? connection_.ns : step.object().ns;
}

std::string Kubectl::stubs(const Steps& steps) const {
  std::string text;
  for (const Step* step : steps) {
    text += fmt::format("---\napiVersion: {}\nkind: {}\nmetadata:\n  name: {}\n  namespace: {}\n",
                        quote(step->object().api_version), quote(step->object().kind),
                        quote(step->name()), quote(namespace_of(*step)));
  }
  return text;
}

CommandResult Kubectl::call(std::vector<std::string> words, std::string_view input) const {
  const bool is_read = words.front() == "get";  // Always first, so a login prompt comes here.
  const std::vector<std::string> start = connection_.command();
  words.insert(words.begin(), start.front());
  words.insert(words.end(), start.begin() + 1, start.end());
  return run_command({.arguments = std::move(words),
                      .input = input,
                      .time_limit = time_limit_,
                      .may_prompt = is_read});
}

std::string Kubectl::call_on(const Steps& steps, std::vector<std::string> words,
                             std::string_view input) {
  const std::string verb = words.front();
  words.insert(words.end(), {"-f", "-"});
  // With this flag kubectl refuses an object of another namespace.
  if (std::ranges::all_of(
          steps, [&](const Step* step) { return namespace_of(*step) == connection_.ns; })) {
    words.push_back("--namespace=" + connection_.ns);
  }
  CommandResult result = call(std::move(words), input);
  if (result.exceeded_limit) {
    throw ClusterError(fmt::format("kubectl {} did not answer in time", verb), false);
  }
  if (result.status != 0 && !(verb != "apply" && is_only_absence(result.err))) {
    throw ClusterError(
        fmt::format("kubectl {} failed:\n{}", verb, redacted(std::string(trim(result.err)))),
        is_refusal(result.err));
  }
  return std::move(result.out);
}

std::vector<NodePtr> Kubectl::get(const Steps& steps) {
  using Key = std::tuple<std::string_view, std::string_view, std::string_view, std::string_view>;
  std::map<Key, NodePtr> found;
  for (const NodePtr& live :
       objects_in(call_on(steps, {"get", "--ignore-not-found", "--output=json"}, stubs(steps)))) {
    const Node& metadata = (*live)["metadata"];
    found[{(*live)["apiVersion"].text, (*live)["kind"].text, metadata["namespace"].text,
           metadata["name"].text}] = live;
  }
  std::vector<NodePtr> result;
  for (const Step* step : steps) {
    const Object& object = step->object();
    const NodePtr& namespaced =
        found[{object.api_version, object.kind, namespace_of(*step), step->name()}];
    result.push_back(namespaced ? namespaced
                                : found[{object.api_version, object.kind, "", step->name()}]);
  }
  return result;
}

void Kubectl::apply(std::span<const Manifest> manifests) {
  Steps steps;
  std::ranges::transform(manifests, std::back_inserter(steps), &Manifest::step);
  const bool spans_namespaces = std::ranges::any_of(
      steps, [&](const Step* step) { return namespace_of(*step) != connection_.ns; });
  std::vector<Text> documents;
  for (auto [step, changes] : manifests) {
    if (spans_namespaces && step->object().ns.empty() && step->item->is_namespaced) {
      changes.push_back({{"metadata", "namespace"}, connection_.ns});
    }
    documents.push_back(edit(step->object(), changes));
  }
  // A server-side apply refuses unknown fields by itself, and kubectl takes longer to load the
  // schemas for its own validation than to apply.
  std::vector<std::string> words{"apply", "--server-side", "--field-manager=hookfilter",
                                 "--validate=false"};
  if (force_conflicts_) {
    words.emplace_back("--force-conflicts");
  }
  call_on(steps, std::move(words), stream_text(documents));
}

void Kubectl::remove(const Steps& steps) {
  call_on(steps, {"delete", "--ignore-not-found", "--wait=false", "--cascade=background"},
          stubs(steps));
}

void Kubectl::restore_ttl(const Step& job) {
  const auto seconds = parse_integer<std::int64_t>(job.object().spec.ttl);
  if (!seconds) {
    throw ClusterError(fmt::format("the TTL of {} is not an integer", job.label()), true);
  }
  call_on({&job},
          {"patch", "--type=merge",
           fmt::format(R"(--patch={{"spec":{{"ttlSecondsAfterFinished":{}}}}})", *seconds)},
          stubs({&job}));
}

std::string Kubectl::log_tail(const Step& task) {
  const CommandResult result =
      call({"logs", fmt::format("{}/{}", lower(task.object().kind), task.name()),
            "--all-containers", "--tail=20", "--ignore-errors", "--pod-running-timeout=2s",
            "--namespace=" + namespace_of(task)},
           "");
  return redacted(trim(result.out).empty() ? result.err : result.out);
}

std::string Kubectl::latest_events(const Step& step) {
  constexpr std::size_t kShown = 5;
  const CommandResult result =
      call({"get", "events", "--no-headers", "--sort-by=.lastTimestamp",
            "--output=custom-columns=T:.type,R:.reason,M:.message",
            fmt::format("--field-selector=involvedObject.kind={},involvedObject.name={}",
                        step.object().kind, step.name()),
            "--namespace=" + namespace_of(step)},
           "");
  const std::vector<std::string_view> lines = split(trim(result.out), '\n');
  return redacted(
      fmt::format("{}", fmt::join(std::span(lines).last(std::min(lines.size(), kShown)), "\n")));
}

std::string Kubectl::redacted(std::string text) const {
  constexpr std::size_t kShortestSecret = 4;  // Blanking every "1" would hide the message instead.
  std::vector<std::string> values;
  for (const Item& item : inventory_.items) {
    if (item.object.is_secret()) {
      std::ranges::move(secret_spellings(*parse(item.object.text).root),
                        std::back_inserter(values));
    }
  }
  std::ranges::sort(values, std::greater<>(), &std::string::size);
  for (const std::string& value : values) {
    if (trim(value).size() >= kShortestSecret) {
      text = replace_all(text, trim(value), "[secret]");
    }
  }
  return text;
}

}  // namespace hookfilter
