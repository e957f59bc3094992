#include "infer/kubectl.hpp"

#include <array>
#include <map>

#include "model/words.hpp"

namespace hookfilter {
namespace {

constexpr auto kOptionsWithValues = std::to_array<std::string_view>(
    {"-n", "--namespace", "-o", "--output", "-l", "--selector", "-f", "--filename", "-c",
     "--container", "-p", "--patch", "--for", "--timeout", "--type", "--context", "--kubeconfig"});

bool is_kubectl(std::string_view word) {
  word = word.substr(word.rfind('/') + 1);
  return word == "kubectl" || word == "oc" || word == "$KUBECTL" || word == "${KUBECTL}";
}

/// The words after kubectl. An image of kubectl may be given nothing else.
std::span<const std::string_view> arguments_of(const ShellCommand& command,
                                               const Container& container) {
  const auto program = std::ranges::find_if(command.words, is_kubectl);
  if (program != command.words.end() && !command.prints()) {
    return {std::next(program), command.words.end()};
  }
  const bool is_entry_point = command.words.front().data() == container.command_line.data() &&
                              has_term(container.image, {"kubectl"});
  return std::span(command.words).first(is_entry_point ? command.words.size() : 0);
}

KubectlCommand::Operand operand(std::string_view type, std::string_view name) {
  return {lower(type.substr(0, type.find('.'))), name};
}

}  // namespace

std::optional<KubectlCommand> kubectl_call(const ShellCommand& command,
                                           const Container& container) {
  const std::span<const std::string_view> words = arguments_of(command, container);
  KubectlCommand call;
  std::string_view type;
  bool awaits_absence = false;
  for (std::size_t i = 0; i < words.size(); ++i) {
    const std::string_view word = words[i];
    const std::size_t slash = word.find('/');
    if (word.starts_with('-')) {
      const std::string_view option = word.substr(0, word.find('='));
      const bool is_apart = holds(kOptionsWithValues, word) && i + 1 < words.size();
      const std::string_view value = is_apart ? words[++i] : word.substr(word.find('=') + 1);
      awaits_absence |= option == "--for" && value == "delete";
      if ((option == "-n" || option == "--namespace") && !value.starts_with('-') &&
          std::ranges::all_of(value, [](char c) { return c == '-' || is_alphanumeric(c); }) &&
          lower(value) == value) {
        call.ns = value;
      }
    } else if (call.verb.empty() || call.verb == "rollout") {
      call.verb = word;
    } else if (slash != std::string_view::npos) {
      call.operands.push_back(operand(word.substr(0, slash), word.substr(slash + 1)));
    } else {
      call.operands.push_back(type.empty() ? operand(type = word, "") : operand(type, word));
    }
  }
  call.verb = awaits_absence ? "delete" : call.verb;
  return call.verb.empty() ? std::nullopt : std::optional(call);
}

bool means_kind(std::string_view type, std::string_view kind) {
  static const std::map<std::string_view, std::string_view> short_names{
      {"cm", "ConfigMap"},      {"crd", "CustomResourceDefinition"},
      {"deploy", "Deployment"}, {"ds", "DaemonSet"},
      {"ns", "Namespace"},      {"po", "Pod"},
      {"sts", "StatefulSet"},   {"svc", "Service"}};
  const auto known = short_names.find(type);
  return known == short_names.end() ? type == lower(kind) || type == usual_plural(kind)
                                    : known->second == kind;
}

}  // namespace hookfilter
