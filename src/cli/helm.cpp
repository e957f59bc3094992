#include "cli/helm.hpp"

#include <fmt/format.h>
#include <unistd.h>

#include <algorithm>
#include <filesystem>
#include <set>

#include "base/child.hpp"
#include "base/output.hpp"
#include "base/parallel.hpp"
#include "base/text.hpp"
#include "cli/helm_arguments.hpp"
#include "cli/input.hpp"

namespace hookfilter {
namespace {

constexpr std::string_view kRenderName = "<helm template>";

bool has_flag(std::span<const std::string> words, std::string_view flag) {
  return std::ranges::count(helm_arguments(words), flag, &HelmArgument::flag) > 0;
}

/// The path that an argument has Helm read, if that gives its bytes only once.
std::optional<std::string> stream_in(const HelmArgument& argument) {
  const bool is_values = argument.flag == "-f" || argument.flag == "--values";
  const std::string path(is_values ? argument.value
                                   : argument.value.substr(argument.value.rfind('=') + 1));
  return (is_values || argument.flag == "--set-file") && (path == "-" || is_stream(path))
             ? std::optional(path)
             : std::nullopt;
}

/// All that Helm has written below `directory`, as one stream.
std::string files_below(const std::string& directory) {
  std::set<std::string> paths;
  for (const auto& entry : std::filesystem::recursive_directory_iterator(directory)) {
    if (entry.is_regular_file()) {
      paths.insert(entry.path());
    }
  }
  std::string text;
  for (const std::string& path : paths) {
    text += read_whole(path) + "\n";
  }
  return text;
}

void add_passwords(const Node& node, bool is_password, std::vector<std::string>& passwords) {
  if (is_password && !node.text.empty()) {
    passwords.push_back(node.text);
  }
  for (const NodePtr& item : node.items) {
    add_passwords(*item, is_password, passwords);
  }
  for (const Entry& entry : node.entries) {
    add_passwords(*entry.value, contains(lower(entry.key->text), "pass"), passwords);
  }
}

}  // namespace

Helm::Helm(std::vector<std::string> arguments, const Options& options, Log& log)
    : log_(log), program_(environment("HELM_BIN")), arguments_(std::move(arguments)) {
  program_ = program_.empty() ? "helm" : program_;
  for (const std::string& value : confidential_values(arguments_)) {
    if (value != options.ns && value != options.chart.release) {
      log.hide(value);
    }
  }
  if (has_flag(arguments_, "--output-dir")) {
    throw Error("--output-dir would write the render unfiltered; use `hookfilter split` instead");
  }
  for (const HelmArgument& argument : helm_arguments(arguments_)) {
    if (const std::optional<std::string> path = stream_in(argument)) {
      const auto index = static_cast<std::size_t>(&argument.words.back() - arguments_.data());
      streams_[index] = read_whole(*path);
      arguments_[index].resize(arguments_[index].size() - path->size());
    }
  }
}

CommandResult Helm::run(Command command) const {
  command.arguments.insert(command.arguments.begin(), program_);
  command.output_limit = kMaxInput;
  command.on_prompt = [this](std::string_view said) { log_.relay(said); };
  return run_command(command);
}

std::string Helm::output_of(CommandResult result, std::string_view verb) {
  const std::string_view said = trim(result.err);
  if (result.exceeded_limit) {
    refuse_size(kRenderName);
  }
  if (result.status != 0) {
    throw Error(fmt::format("`helm {}` failed with exit code {}{}{}", verb, result.status,
                            said.empty() ? "" : ":\n", said));
  }
  if (!said.empty()) {
    for (const std::string_view line : split(said, '\n')) {
      log_.warning(fmt::format("Helm says: {}", line));
    }
  }
  return std::move(result.out);
}

Command Helm::template_command(const RenderView& view) {
  Command command{.arguments = {"template", "--include-crds"}};
  std::vector<std::string>& words = command.arguments;
  if (view.is_upgrade) {
    words.emplace_back("--is-upgrade");
  }
  if (!view.ns.empty()) {
    words.push_back("--namespace=" + view.ns);  // A later one of the user's wins.
  }
  if (view.cluster != nullptr) {
    if (!is_helm3_) {
      is_helm3_ =
          output_of(run({.arguments = {"version", "--short"}}), "version").starts_with("v3");
    }
    // Helm 3 takes the server's capabilities only under --validate, which Helm 4 refuses here.
    if (*is_helm3_) {
      words.emplace_back("--validate");
    }
    words.insert(words.end(), {"--dry-run=server", "--disable-openapi-validation",
                               "--kube-context=" + view.cluster->context});
    if (!view.cluster->kubeconfig.empty()) {
      words.push_back("--kubeconfig=" + view.cluster->kubeconfig);
    }
  }
  for (const auto& [index, bytes] : streams_) {
    command.files[1 + words.size() + index] = bytes;  // The program's name will come first.
  }
  words.insert(words.end(), arguments_.begin(), arguments_.end());
  return command;
}

// With a cluster, Helm checks what it prints as it would for an install. That takes most of its
// time, and fails for a kind whose CRD is yet to come. It does not check what it writes to a
// directory, but there Helm 3 skips a post-renderer.
CommandResult Helm::run_template(Command command, const RenderView& view) const {
  if (view.cluster == nullptr || has_flag(arguments_, "--post-renderer")) {
    return run(std::move(command));
  }
  const PrivateDirectory directory;
  command.arguments.push_back("--output-dir=" + directory.path());
  CommandResult result = run(std::move(command));
  result.out = files_below(directory.path());
  return result;
}

std::vector<InputFile> Helm::render(const RenderView& view, std::size_t count) {
  constexpr unsigned kMostAtOnce = 4;
  const Command command = template_command(view);
  const bool may_ask = view.cluster != nullptr && view.cluster->has_credential_plugin;
  std::vector<InputFile> renders;
  for (CommandResult& result : parallel_map(count, may_ask ? 1 : kMostAtOnce, [&](std::size_t) {
         return run_template(command, view);
       })) {
    renders.push_back({std::string(kRenderName), output_of(std::move(result), "template")});
  }
  return renders;
}

std::vector<std::string> Helm::passwords() const {
  std::vector<std::string> passwords = confidential_values(arguments_);
  std::vector<std::string> texts;
  for (const HelmArgument& argument : helm_arguments(arguments_)) {
    const bool is_values = argument.flag == "-f" || argument.flag == "--values";
    const std::string path = std::string(argument.value) + (is_values ? "" : "/values.yaml");
    if (std::error_code missing;
        (is_values || argument.flag.empty()) && std::filesystem::is_regular_file(path, missing)) {
      texts.push_back(read_whole(path));
    }
  }
  for (const auto& [index, bytes] : streams_) {
    texts.push_back(bytes);
  }
  for (std::string& text : texts) {
    try {
      add_passwords(*read_document({"", std::move(text)}).first, false, passwords);
    } catch (const Error&) {
      // Helm takes more than one document, and `--set-file` any text.
    }
  }
  return passwords;
}

ChartId Helm::identify(const std::string& chart) {
  Command command{.arguments = {"show", "chart", chart}};
  for (const HelmArgument& argument : helm_arguments(arguments_)) {
    if (locates_chart(argument)) {
      std::ranges::copy(argument.words, std::back_inserter(command.arguments));
    }
  }
  std::error_code unreadable;
  const std::string text = std::filesystem::is_directory(chart, unreadable)
                               ? read_whole(chart + "/Chart.yaml")
                               : output_of(run(command), "show chart");
  const NodePtr root = read_document({"Chart.yaml", text}).first;
  return {(*root)["name"].text, (*root)["version"].text};
}

}  // namespace hookfilter
