// The rule about Secrets and ConfigMaps that get their values in the cluster.

#include <fmt/format.h>

#include <algorithm>
#include <map>
#include <set>

#include "manifest/content.hpp"
#include "manifest/parse.hpp"
#include "manifest/secret.hpp"
#include "model/container_text.hpp"
#include "model/permissions.hpp"
#include "model/words.hpp"
#include "targets/flux/flux.hpp"

namespace hookfilter::flux {
namespace {

/// Finds the workloads that may write to the objects of one kind.
class Writers {
 public:
  Writers(const Plan& plan, std::string_view resource) {
    Permitted updates(*plan.inventory, "update", "", resource);
    Permitted patches(*plan.inventory, "patch", "", resource);
    for (const Step& step : plan.steps) {
      const Item& item = *step.item;
      if (!item.object.spec.is_workload()) {
        continue;
      }
      const std::vector<ContainerText> texts = texts_.of(item);
      const bool runs_kubectl = std::ranges::any_of(texts, [](const ContainerText& piece) {
        return piece.is_run() && contains(piece.text, "kubectl") &&
               has_term(piece.text, {"apply", "patch", "replace"});
      });
      if (runs_kubectl || updates.has(item) || patches.has(item)) {
        any_.try_emplace(item.scope, &item);
        // An operator writes under a name of its own, and Flux leaves such keys alone.
        if (runs_kubectl || item.object.runs_to_completion()) {
          add_script(item, texts);
        }
      }
    }
  }

  /// One of the release that may run kubectl, and has `word` in its commands or its variables; or
  /// nullptr. Each has the empty word.
  [[nodiscard]] const Item* naming(ScopeId release, std::string_view word) const {
    const auto found = by_word_.find({release, word});
    return found == by_word_.end() ? nullptr : found->second;
  }

  /// Whether the commands of `writer` have `key`, which unlike a name may hold an underscore.
  [[nodiscard]] bool names_key(const Item& writer, std::string_view key) {
    return std::ranges::any_of(texts_.of(writer), [&](const ContainerText& piece) {
      return piece.is_run() && contains(piece.text, key);
    });
  }

  /// Any one of the release, or nullptr.
  [[nodiscard]] const Item* any(ScopeId release) const {
    const auto found = any_.find(release);
    return found == any_.end() ? nullptr : found->second;
  }

 private:
  void add_script(const Item& writer, std::span<const ContainerText> texts) {
    const auto note = [&](std::string_view word) {
      by_word_.try_emplace({writer.scope, word}, &writer);
    };
    note("");
    for (const ContainerText& piece : texts) {
      if (piece.is_run() ||
          (piece.form == ContainerText::Form::variable && piece.source == nullptr)) {
        for_each_name(piece.text, note);
      }
    }
  }

  ContainerTexts texts_;
  std::map<ScopeId, const Item*> any_;
  std::map<std::pair<ScopeId, std::string_view>, const Item*> by_word_;
};

using Keys = std::set<std::pair<const Item*, std::string_view>>;

/// The keys without which a container does not start.
Keys required_keys(const Plan& plan) {
  Keys keys;
  for (const Step& step : plan.steps) {
    const Spec& spec = step.object().spec;
    for (const Container& container : spec.containers) {
      for (const Variable& variable : container.environment) {
        if (variable.source && !spec.references[*variable.source].optional) {
          keys.emplace(step.item->referents[*variable.source], variable.value);
        }
      }
    }
  }
  return keys;
}

/// For an object that has real values too. Returns the filled keys that have to stay in it.
std::vector<std::string> leave_out_filled_keys(const Step& step, const Item& writer,
                                               Writers& writers, const Keys& required,
                                               Outcome& outcome) {
  std::vector<std::string> staying;
  for (const auto& [key, value] : text_data(*parse(step.object().text).root)) {
    if (!value.empty() || !writers.names_key(writer, key)) {
      continue;
    }
    if (required.contains({step.item, key})) {
      staying.push_back(key);
      continue;
    }
    for (const char* field : {"data", "stringData"}) {
      outcome.change(edits::Rewrite{step.id, {{field, key}, std::nullopt}});
    }
  }
  return staying;
}

}  // namespace

void filled_value(const Plan& plan, Outcome& outcome) {
  if (!deploys(plan.event)) {
    return;
  }
  Writers of_secrets(plan, "secrets");
  Writers of_config_maps(plan, "configmaps");
  const Keys required = required_keys(plan);
  for (const Step& step : plan.steps) {
    const Item& item = *step.item;
    Writers& writers = item.object.is_secret() ? of_secrets : of_config_maps;
    if (!item.object.holds_values() || item.object.spec.is_token ||
        writers.any(item.scope) == nullptr || step.lifetime == Lifetime::create_once) {
      continue;
    }
    const Values values = values_of(item.object);
    const Item* writer = writers.naming(item.scope, item.object.name);
    // An object without values has no other purpose than to be filled.
    if (writer == nullptr && values != Values::some) {
      writer = values == Values::blank ? writers.any(item.scope) : writers.naming(item.scope, "");
    }
    if (writer == nullptr) {
      continue;
    }
    Finding finding{.message = "would lose values at each reconcile",
                    .evidence = {fmt::format("It may get them from {}.", writer->object.label())}};
    if (values == Values::blank) {
      outcome.change(edits::SetLifetime{step.id, Lifetime::create_once});
      finding.repair = "it is created once";
    } else {
      outcome.change(edits::Ask{step.id, &Step::is_merged});
      const auto keys = leave_out_filled_keys(step, *writer, writers, required, outcome);
      if (keys.empty()) {
        finding.severity = values == Values::none ? Severity::warning : Severity::note;
        finding.repair = "the keys that others write stay";
      } else {
        finding.evidence.push_back(
            fmt::format("A Pod needs the empty {} to start.", join(keys, ", ")));
      }
    }
    outcome.report(item, std::move(finding));
  }
}

}  // namespace hookfilter::flux
