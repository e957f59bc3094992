#include "cli/helm_arguments.hpp"

#include <fmt/format.h>
#include <re2/re2.h>

#include <array>

#include "base/error.hpp"
#include "base/text.hpp"
#include "manifest/to_json.hpp"

namespace hookfilter {
namespace {

constexpr auto kConfidentialFlags = std::to_array<std::string_view>(
    {"--set", "--set-string", "--set-literal", "--set-json", "--password"});
constexpr auto kFileFlags = std::to_array<std::string_view>({"-f", "--values", "--set-file"});
constexpr auto kFetchFlags = std::to_array<std::string_view>(
    {"--repo", "--version", "--username", "--password", "--ca-file", "--cert-file", "--key-file",
     "--keyring", "--registry-config", "--repository-cache", "--repository-config"});
constexpr auto kFetchSwitches = std::to_array<std::string_view>(
    {"--devel", "--verify", "--plain-http", "--pass-credentials", "--insecure-skip-tls-verify"});

bool is_namespace(std::string_view flag) { return flag == "-n" || flag == "--namespace"; }

void add_scalars(const Node& node, std::vector<std::string>& values) {
  values.push_back(node.text);
  for (const NodePtr& item : node.items) {
    add_scalars(*item, values);
  }
  for (const Entry& entry : node.entries) {
    add_scalars(*entry.value, values);
  }
}

/// `a=1,b={2,3},c=4\,5`. Helm quotes a part without `=` when it refuses it, so that counts too.
void add_assigned(std::string_view text, std::vector<std::string>& values) {
  static const RE2 part(R"re((?s)(?:(?:[^\\=,]|\\.)*=)?\{?((?:[^\\,]|\\.)+?)\}?(?:,|$))re");
  static const RE2 escape(R"((?s)\\(.))");
  const std::string_view whole = text.substr(text.find('=') + 1);
  values.emplace_back(whole);
  if (const NodePtr json = tree_of_json(text.starts_with('{') ? text : whole)) {
    add_scalars(*json, values);
  }
  re2::StringPiece rest(text.data(), text.size());
  for (std::string value; RE2::FindAndConsume(&rest, part, &value);) {
    values.push_back(value);
    RE2::GlobalReplace(&value, escape, R"(\1)");
    values.push_back(value);
  }
}

}  // namespace

std::vector<HelmArgument> helm_arguments(std::span<const std::string> words) {
  std::vector<HelmArgument> arguments;
  while (!words.empty()) {
    const std::string_view word = words.front();
    const std::size_t length = word.starts_with("--")  ? word.find('=')
                               : word.starts_with('-') ? 2
                                                       : 0;
    HelmArgument argument{word.substr(0, length), "", words.first(1)};
    argument.value = word.substr(argument.flag.size());
    const bool takes_value = holds(kConfidentialFlags, argument.flag) ||
                             holds(kFileFlags, argument.flag) ||
                             holds(kFetchFlags, argument.flag) || is_namespace(argument.flag);
    if (argument.value.starts_with('=')) {
      argument.value.remove_prefix(1);
    } else if (argument.value.empty() && takes_value && words.size() > 1) {
      argument = {argument.flag, words[1], words.first(2)};
    }
    arguments.push_back(argument);
    words = words.subspan(argument.words.size());
  }
  return arguments;
}

std::string_view namespace_in(std::span<const std::string> words) {
  std::string_view ns;
  for (const HelmArgument& argument : helm_arguments(words)) {
    ns = is_namespace(argument.flag) ? argument.value : ns;
  }
  return ns;
}

bool locates_chart(const HelmArgument& argument) {
  return holds(kFetchFlags, argument.flag) || holds(kFetchSwitches, argument.flag);
}

bool is_confidential(const HelmArgument& argument) {
  return holds(kConfidentialFlags, argument.flag);
}

std::vector<std::string> confidential_values(std::span<const std::string> words) {
  std::vector<std::string> values;
  for (const HelmArgument& argument : helm_arguments(words)) {
    if (argument.flag == "--password") {
      values.emplace_back(argument.value);
    } else if (is_confidential(argument)) {
      add_assigned(argument.value, values);
    }
  }
  std::erase_if(values, [](const std::string& value) {
    return value == "true" || value == "false" || value == "null";
  });
  return values;
}

void refuse_reserved_flags(std::span<const std::string> words) {
  static const RE2 of_cluster(
      "--kube-(apiserver|as-.*|ca-file|context|insecure.*|tls.*|token)|"
      "--kubeconfig|--dry-run|--validate");
  for (const auto& [flag, value, typed] : helm_arguments(words)) {
    const std::string_view why = is_namespace(flag)       ? "give hookfilter's own -n"
                                 : flag == "--is-upgrade" ? "give --event upgrade"
                                 : flag == "-s" || flag == "--show-only" || flag == "--hide-secret"
                                     ? "it leaves out a part of the chart"
                                 : RE2::FullMatch(flag, of_cluster)
                                     ? "hookfilter decides which cluster Helm sees"
                                     : "";
    if (!why.empty()) {
      throw Error(fmt::format("--helm-arg: {} is not allowed; {}", flag, why));
    }
  }
}

}  // namespace hookfilter
