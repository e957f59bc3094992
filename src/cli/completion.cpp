#include "cli/completion.hpp"

#include <array>

#include "base/error.hpp"
#include "cli/command_line.hpp"
#include "cli/values.hpp"
#include "cli/verbs.hpp"

namespace hookfilter {
namespace {

constexpr std::string_view kBash = R"sh(_hookfilter() {
  local line word words=()
  COMPREPLY=()
  # Bash makes three words of --event=install.
  for word in "${COMP_WORDS[@]:1:COMP_CWORD}"; do
    [[ $word == = ]] || words+=("$word")
  done
  [[ ${COMP_WORDS[COMP_CWORD]} != = ]] || words+=("")
  while IFS= read -r line; do
    [[ $line == :* ]] || COMPREPLY+=("$line")
  done < <(hookfilter __complete "${words[@]}")
}
complete -o default -F _hookfilter hookfilter
)sh";

constexpr std::string_view kZsh = R"sh(#compdef hookfilter
_hookfilter() {
  local -a lines
  lines=("${(@f)$(hookfilter __complete "${(@)words[2,CURRENT]}")}")
  compadd -- "${(@)lines[1,-2]}"
  [[ $lines[-1] == :4 ]] || _files
}
if [[ $funcstack[1] == _hookfilter ]]; then
  _hookfilter "$@"
else
  compdef _hookfilter hookfilter
fi
)sh";

constexpr std::string_view kFish = R"sh(function __hookfilter_complete
    set -l words (commandline -opc)
    set -l current (commandline -ct)
    hookfilter __complete $words[2..-1] "$current" | string match -v -- ':*'
end
complete -c hookfilter -a '(__hookfilter_complete)'
)sh";

std::vector<std::string> shells() { return {"bash", "zsh", "fish"}; }

struct Candidates {
  std::vector<std::string> words;
  bool or_file = false;
};

Candidates values_of(const Option& option, Verb verb, std::string_view prefix) {
  Candidates candidates{.or_file = option.value_name == "FILE" || option.value_name == "PATH"};
  if (option.choices != nullptr) {
    for (const std::string& choice : option.choices(verb)) {
      candidates.words.push_back(std::string(prefix) + choice);
    }
  }
  return candidates;
}

Candidates candidates_for(std::span<const std::string> before, std::string_view current) {
  const CommandLine line = read_command_line(before);
  const Verb verb = line.verb;
  if (const Option* option = before.empty() ? nullptr : option_named(before.back());
      option != nullptr && !option->is_switch()) {
    return values_of(*option, verb, "");
  }
  if (const std::size_t equals = current.find('='); equals != std::string_view::npos) {
    const Option* option = option_named(current.substr(0, equals));
    return option == nullptr ? Candidates{}
                             : values_of(*option, verb, current.substr(0, equals + 1));
  }
  if (verb == Verb::completion) {
    return {shells()};
  }
  Candidates candidates{.or_file = !current.starts_with('-')};
  if (current.starts_with('-')) {
    candidates.words = long_flags(verb);
  } else if (!line.verb_position) {
    for (const VerbInfo& info : all_verbs().subspan(1)) {
      candidates.words.emplace_back(info.name);
    }
  }
  return candidates;
}

}  // namespace

std::string completion_script(std::span<const std::string> operands) {
  if (operands.size() != 1) {
    throw Error("name one shell: bash, zsh or fish");
  }
  return std::string(std::array{kBash, kZsh, kFish}.at(values::choice(operands.front(), shells())));
}

std::string completions(std::span<const std::string> words) {
  const std::string current = words.empty() ? "" : words.back();
  const Candidates candidates =
      candidates_for(words.first(words.empty() ? 0 : words.size() - 1), current);
  std::string text;
  for (const std::string& word : candidates.words) {
    if (word.starts_with(current)) {
      text += word + "\n";
    }
  }
  return text + (candidates.or_file ? ":0\n" : ":4\n");
}

}  // namespace hookfilter
