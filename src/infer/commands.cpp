#include <map>
#include <unordered_map>

#include "base/text.hpp"
#include "infer/sources.hpp"
#include "model/words.hpp"

namespace hookfilter {
namespace {

/// `TYPE/NAME` or `TYPE NAME` among the arguments of kubectl.
struct Operand {
  std::string type;
  std::string_view name;
  bool must_run = false;  ///< The command fails or waits unless the object is running.
};

/// Whether kubectl takes `type` for `kind`.
bool means_kind(std::string_view type, std::string_view kind) {
  static const std::map<std::string_view, std::string_view> short_names{
      {"cm", "ConfigMap"}, {"deploy", "Deployment"}, {"ds", "DaemonSet"},
      {"po", "Pod"},       {"sts", "StatefulSet"},   {"svc", "Service"}};
  const auto known = short_names.find(type);
  return known == short_names.end() ? type == lower(kind) || type == usual_plural(kind)
                                    : known->second == kind;
}

std::vector<Operand> operands_in(std::string_view script) {
  constexpr std::size_t kMost = 256;
  constexpr std::size_t kLongest = 400;
  // A script with conditions may well expect that the object is absent.
  const bool is_careful = has_term(script, {"if"}) || contains(script, "||");
  std::vector<Operand> operands;
  for (std::size_t at = script.find("kubectl ");
       at != std::string_view::npos && operands.size() < kMost;
       at = script.find("kubectl ", at + 1)) {
    std::string_view command = script.substr(at, kLongest);
    command = command.substr(0, std::min(command.find_first_of("\n;|&#"), command.find(" -- ")));
    std::vector<std::string_view> words;
    for_each_name(command, [&](std::string_view word) { words.push_back(word); });
    const auto has = [&](std::string_view word) { return holds(words, word); };
    const bool must_run =
        !is_careful && (has("exec") || has("wait") || (has("rollout") && has("status")));
    for (std::size_t i = 2; i < words.size() && !has("delete"); ++i) {
      const std::string_view type = words[i - 1];
      operands.push_back({lower(type.substr(0, type.find('.'))), words[i], must_run});
    }
  }
  return operands;
}

Strength strength_of(const Item& user, const ContainerText& text, const Operand& operand) {
  if (!operand.must_run || !(text.is_of_init_container() || user.object.runs_to_completion())) {
    return Strength::habit;
  }
  // A task for upgrades alone is meant to find the old version, so the new one stays behind it.
  const bool wants_old_version =
      user.hook && !user.hook->lists(Event::install) && user.usual_phase() == Phase::pre;
  return wants_old_version ? Strength::doubt : Strength::seen;
}

Dependency dependency_on(const Item& needed, const Item& user, const ContainerText& text,
                         const Operand& operand) {
  const Strength strength = strength_of(user, text, operand);
  return {.user = {&user},
          .needed = {&needed},
          .reason = Reason::calls,
          .strength = strength,
          .until = strength == Strength::seen ? Until::ready : Until::applied,
          .is_for_install = true,
          .rule = strength == Strength::doubt ? "sync-phase" : "late-service",
          .evidence = text.place()};
}

}  // namespace

void sources::commands(const Inventory& inventory, ContainerTexts& texts, Dependencies& found) {
  std::map<std::pair<ScopeId, std::string_view>, std::vector<const Item*>> by_name;
  std::unordered_map<const char*, std::vector<Operand>> operands;  // Many Pods can share a script.
  const auto named = [&](const Item& user, std::string_view name) -> std::vector<const Item*>& {
    if (by_name.empty()) {
      for (const Item& item : inventory.items) {
        by_name[{item.scope, item.object.name}].push_back(&item);
      }
    }
    return by_name[{user.scope, name}];
  };
  for (const Item& user : inventory.items) {
    for (const ContainerText& text : texts.of(user)) {
      if (!text.is_run()) {
        continue;
      }
      const auto [entry, is_new] = operands.try_emplace(text.text.data());
      if (is_new) {
        entry->second = operands_in(text.text);
      }
      for (const Operand& operand : entry->second) {
        for (const Item* needed : named(user, operand.name)) {
          if (needed->identity != user.identity && !needed->object.runs_to_completion() &&
              means_kind(operand.type, needed->object.kind)) {
            found.add(dependency_on(*needed, user, text, operand));
          }
        }
      }
    }
  }
}

}  // namespace hookfilter
