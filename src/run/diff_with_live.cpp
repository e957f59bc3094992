#include "run/diff_with_live.hpp"

#include <unordered_map>
#include <unordered_set>

#include "base/text.hpp"
#include "manifest/parse.hpp"

namespace hookfilter {
namespace {

/// An object without what names it, and without what the server keeps for itself.
NodePtr comparable(NodePtr object) {
  for (const char* key : {"apiVersion", "kind", "status"}) {
    object = changed(object, Change{{key}, std::nullopt});
  }
  for (const char* key : {"name", "namespace", "uid", "resourceVersion", "generation",
                          "creationTimestamp", "managedFields"}) {
    object = changed(object, Change{{"metadata", key}, std::nullopt});
  }
  return changed(object, remove_annotation(kLastAppliedKey));  // It has the values of a Secret.
}

/// A value to show: strings in their plainest style, and without anything secret.
NodePtr masked(const NodePtr& value, bool is_secret, const LiveObjects& cluster) {
  if (!value) {
    return nullptr;
  }
  Node copy{.shape = value->shape};
  for (const NodePtr& item : value->items) {
    copy.items.push_back(masked(item, is_secret, cluster));
  }
  for (const Entry& entry : value->entries) {
    copy.entries.push_back(
        {.key = is_secret ? masked(entry.key, false, cluster) : yaml::word(entry.key->text),
         .value = masked(entry.value, is_secret, cluster)});
  }
  if (value->is_scalar()) {
    const bool is_text = type_of(*value) == ScalarType::string;
    const bool may_be_password = is_text || type_of(*value) == ScalarType::number;
    copy.text = is_secret         ? "[secret]"
                : may_be_password ? cluster.redacted(value->text)
                                  : value->text;
    if (contains(copy.text, "\n")) {
      copy.style = Node::Style::literal;
    } else if (is_text && plain_type(copy.text) != ScalarType::string) {
      copy.style = Node::Style::double_quoted;
    }
  }
  return std::make_shared<const Node>(std::move(copy));
}

void mask(Effect& effect, const LiveObjects& cluster) {
  for (auto& [path, before, after] : effect.fields) {
    const bool is_secret = effect.step->object().is_secret() && !path.starts_with("metadata") &&
                           path != "type" && path != "immutable";
    before = masked(before, is_secret, cluster);
    after = masked(after, is_secret, cluster);
  }
}

NodePtr tree_of(const Manifest& manifest) {
  return comparable(changed(parse(manifest.step->object().text).root, manifest.changes));
}

/// The server's word on updates.
struct Answers {
  std::unordered_map<const Step*, NodePtr> results;
  std::unordered_set<const Step*> immutable;
};

Answers ask_about(std::span<const Manifest> updates, LiveObjects& cluster) {
  Answers answers;
  const auto [results, refusals] = cluster.try_out(updates);
  for (const Refusal& refusal : refusals) {
    if (refusal.diagnosis == Refusal::Diagnosis::unpermitted && refusal.step->is_lasting()) {
      throw ClusterError(refusal.in_brief() + "\na dry run needs the same permissions as the run");
    }
    if (refusal.diagnosis == Refusal::Diagnosis::immutable) {
      answers.immutable.insert(refusal.step);
    }
  }
  for (std::size_t i = 0; i < results.size(); ++i) {
    answers.results[updates[i].step] = results[i];
  }
  return answers;
}

/// Where the server has no answer, the manifest shows what changes, though not what goes.
Effect effect_of(const Manifest& manifest, const NodePtr& live, Answers& answers) {
  const Step* step = manifest.step;
  if (!live) {
    NodePtr tree = tree_of(manifest);
    if ((*tree)["metadata"].entries.empty()) {
      tree = changed(tree, Change{{"metadata"}, std::nullopt});
    }
    return {Effect::Kind::create, step, differences(yaml::mapping({}), tree, Absence::no_opinion)};
  }
  if (const NodePtr& result = answers.results[step]) {
    return {Effect::Kind::change, step,
            differences(comparable(live), comparable(result), Absence::removal)};
  }
  const bool is_replaced = manifest.is_replaceable && answers.immutable.contains(step);
  return {is_replaced ? Effect::Kind::replace : Effect::Kind::change, step,
          differences(comparable(live), tree_of(manifest), Absence::no_opinion)};
}

}  // namespace

Preview diff_with_live(std::span<const Action> actions, const Survey& survey,
                       const TaskHistory& history, LiveObjects& cluster) {
  Preview preview;
  std::vector<Manifest> compared;
  std::vector<Manifest> updates;
  std::unordered_set<Identity> seen;
  for (const Action& action : actions) {
    for (const Manifest& manifest : action.manifests) {
      const Step& step = *manifest.step;
      if (step.is_lasting() ? seen.insert(step.item->identity).second : step.is_task()) {
        compared.push_back(manifest);
        if (survey.find(step) != nullptr) {
          updates.emplace_back(manifest).is_forced = true;
        }
      }
    }
  }
  Answers answers = ask_about(updates, cluster);
  for (const Manifest& manifest : compared) {
    const Step& step = *manifest.step;
    const NodePtr live =
        survey.find(step) == nullptr ? nullptr : survey.live.at(step.item->identity);
    Effect effect = effect_of(manifest, live, answers);
    mask(effect, cluster);
    if (!step.is_lasting()) {
      const bool differs = live && (!effect.fields.empty() || answers.immutable.contains(&step));
      DueTask& task = preview.tasks.emplace_back(DueTask{&step, history(step).value_or(differs)});
      if (task.has_changed && live) {
        task.fields = std::move(effect.fields);
      }
    } else if (effect.kind == Effect::Kind::change && effect.fields.empty()) {
      ++preview.unchanged;
    } else {
      preview.effects.push_back(std::move(effect));
    }
  }
  return preview;
}

}  // namespace hookfilter
