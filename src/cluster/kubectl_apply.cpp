// Server-side applies, and their dry runs.

#include <fmt/format.h>

#include <algorithm>
#include <iterator>
#include <map>

#include "base/text.hpp"
#include "cluster/api_error.hpp"
#include "cluster/kubectl.hpp"
#include "manifest/edit.hpp"

namespace hookfilter {
namespace {

/// Whether the kind could be cluster-scoped though the input does not show it, as a custom one can.
bool has_unknown_scope(const Item& item) {
  const std::string_view group = item.object.group();
  return item.is_namespaced && contains(group, ".") && group != kRbacGroup;
}

/// What `--output=name` prints for its object, such as `deployment.apps/web`.
std::string printed_name(const Step& step) {
  const std::string_view group = step.object().group();
  return fmt::format("{}{}{}/{}", lower(step.object().kind), group.empty() ? "" : ".", group,
                     step.name());
}

}  // namespace

bool Kubectl::learn_scopes(const Steps& steps) {
  Steps unknown;
  std::ranges::copy_if(steps, std::back_inserter(unknown), [&](const Step* step) {
    return has_unknown_scope(*step->item) && known_serving(*step) == nullptr;
  });
  return discover(unknown, {}).size() == unknown.size();
}

std::string Kubectl::documents(std::span<const Manifest> manifests) const {
  const bool spans_namespaces = std::ranges::any_of(manifests, [&](const Manifest& manifest) {
    return namespace_of(*manifest.step->item) != owner_.ns;
  });
  std::vector<Text> texts;
  for (const Manifest& manifest : manifests) {
    const Step& step = *manifest.step;
    const Serving* serving = known_serving(step);
    const bool is_namespaced =
        serving == nullptr ? step.item->is_namespaced : serving->is_namespaced;
    Changes changes = manifest.changes;
    if (is_namespaced && spans_namespaces && step.object().ns.empty()) {
      changes.push_back({{"metadata", "namespace"}, owner_.ns});
    }
    std::ranges::move(marks_of(owner_, step.object(), is_namespaced), std::back_inserter(changes));
    texts.push_back(edit(step.object(), changes));
  }
  return stream_text(texts);
}

// A server-side apply refuses unknown fields by itself, and kubectl takes longer to load the
// schemas for its own validation than to apply.
std::vector<std::string> Kubectl::apply_words(const Manifest& first) const {
  std::vector<std::string> words{
      "apply", "--server-side", fmt::format("--field-manager={}", kOurManager), "--validate=false"};
  if (force_conflicts_ || first.is_forced) {
    words.emplace_back("--force-conflicts");
  }
  return words;
}

std::vector<NodePtr> Kubectl::apply(std::span<const Manifest> manifests) {
  using Cause = ClusterError::Cause;
  const Steps steps = steps_of(manifests);
  const bool has_kinds = learn_scopes(steps);
  std::vector<std::string> words = apply_words(manifests.front());
  words.emplace_back("--output=json");
  try {
    return match(
        steps,
        process_.run(about(
            steps, {.words = std::move(words), .input = documents(manifests), .writes = true})));
  } catch (const ClusterError& error) {
    const ApiError refusal = error_in(error.what());
    if (!has_kinds || refusal == ApiError::no_webhook) {
      throw ClusterError(error.what(), Cause::too_early);
    }
    if (refusal == ApiError::immutable) {
      throw ClusterError(error.what(), Cause::immutable);
    }
    if (refusal == ApiError::conflict) {
      const std::string conflicts = conflicts_among(manifests);
      throw ClusterError(conflicts.empty() ? error.what() : conflicts, Cause::conflict);
    }
    throw;
  }
}

// kubectl does not say which object a conflict is about, so each is tried alone.
std::string Kubectl::conflicts_among(std::span<const Manifest> manifests) {
  constexpr std::size_t kShown = 5;
  std::vector<std::string> lines;
  Steps others;
  for (const Manifest& suspect : suspects(manifests)) {
    if (lines.size() == kShown) {
      others.push_back(suspect.step);
    } else if (const std::string refusal = error_for(suspect); !refusal.empty()) {
      lines.push_back(in_brief(suspect.step->label(), refusal));
    }
  }
  if (!others.empty()) {
    lines.push_back("also refused: " + some_of(labels_of(others), kShown));
  }
  return join(lines, "\n");
}

CommandResult Kubectl::try_dry_run(std::span<const Manifest> manifests, const char* output) {
  const Steps steps = steps_of(manifests);
  learn_scopes(steps);
  std::vector<std::string> words = apply_words(manifests.front());
  words.insert(words.end(), {"--dry-run=server", fmt::format("--output={}", output)});
  return process_.answer(about(steps, {.words = std::move(words), .input = documents(manifests)}));
}

std::vector<Manifest> Kubectl::suspects(std::span<const Manifest> manifests) {
  std::vector<Manifest> found;
  for (const bool is_forced : {false, true}) {
    std::vector<Manifest> group;
    std::ranges::copy_if(manifests, std::back_inserter(group),
                         [&](const Manifest& one) { return one.is_forced == is_forced; });
    const CommandResult result = group.empty() ? CommandResult{} : try_dry_run(group, "name");
    if (result.status == 0) {
      continue;
    }
    // A name does not tell the namespace, so it clears its objects only if all of them passed.
    std::map<std::string, int> unanswered;
    for (const Manifest& manifest : group) {
      ++unanswered[printed_name(*manifest.step)];
    }
    for (const std::string_view name : split(result.out, '\n')) {
      --unanswered[std::string(name)];
    }
    std::ranges::copy_if(group, std::back_inserter(found), [&](const Manifest& one) {
      return unanswered[printed_name(*one.step)] > 0;
    });
  }
  return found;
}

std::string Kubectl::error_for(const Manifest& manifest) {
  const CommandResult result = try_dry_run({&manifest, 1}, "name");
  return result.status == 0 ? "" : redacted(result.err);
}

std::vector<NodePtr> Kubectl::results_of(std::span<const Manifest> manifests) {
  const CommandResult result = try_dry_run(manifests, "json");
  if (result.status != 0) {
    throw ClusterError("kubectl apply --dry-run failed:\n" +
                       redacted(std::string(trim(result.err))));
  }
  return match(steps_of(manifests), result.out);
}

}  // namespace hookfilter
