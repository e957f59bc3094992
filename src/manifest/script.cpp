#include "manifest/script.hpp"

#include <algorithm>
#include <array>
#include <optional>

#include "base/text.hpp"

namespace hookfilter {
namespace {

constexpr std::size_t kEnd = std::string_view::npos;

constexpr auto kShells = std::to_array<std::string_view>({"sh", "bash", "ash", "dash", "zsh"});
constexpr auto kWrappers = std::to_array<std::string_view>(
    {"!", "{", "}", "do", "done", "then", "else", "exec", "eval", "env", "time", "timeout", "sudo",
     "nohup", "tini", "dumb-init", "export", "local"});
constexpr auto kLoops = std::to_array<std::string_view>({"while", "until", "for"});

bool is_blank(char c) { return c == ' ' || c == '\t' || c == '\r'; }

std::string_view base_name(std::string_view path) { return path.substr(path.rfind('/') + 1); }

bool is_assignment(std::string_view word) {
  const std::size_t equals = word.find('=');
  return equals != kEnd && std::ranges::all_of(word.substr(0, equals), [](char c) {
           return is_alphanumeric(c) || c == '_';
         });
}

std::size_t comment_in(std::string_view line) {
  if (trim(line).starts_with("//")) {
    return 0;
  }
  char quote = 0;
  for (std::size_t at = 0; at < line.size(); ++at) {
    const char c = line[at];
    if (c == '\\' && quote != '\'') {
      ++at;
    } else if (quote != 0) {
      quote = c == quote ? '\0' : quote;
    } else if (c == '"' || c == '\'') {
      quote = c;
    } else if (c == '#' && (at == 0 || is_blank(line[at - 1]) || line[at - 1] == ';')) {
      return at;
    }
  }
  return kEnd;
}

}  // namespace

std::string without_comments(std::string_view text) {
  std::string kept;
  kept.reserve(text.size());
  while (!text.empty()) {
    const std::string_view line = first_line(text);
    text.remove_prefix(line.size());
    const std::string_view code = line.substr(0, comment_in(line));
    if (code.size() == line.size()) {
      kept += line;
    } else if (!trim(code).empty()) {
      kept.append(code.substr(0, code.find_last_not_of(" \t") + 1));
      kept.append(line.ends_with('\n') ? "\n" : "");
    }
  }
  return kept;
}

bool ends_in_comment(std::string_view before) {
  constexpr std::size_t kLongestLine = 400;
  const std::string_view end = before.substr(before.size() - std::min(before.size(), kLongestLine));
  const std::string_view line = end.substr(end.rfind('\n') + 1);
  return line.size() < kLongestLine && comment_in(line) != kEnd;
}

std::string_view ShellCommand::program() const {
  return words.empty() ? "" : base_name(words.front());
}

bool ShellCommand::prints() const {
  constexpr auto kPrinters =
      std::to_array<std::string_view>({"echo", "printf", "print", "log", "info", "warn"});
  return holds(kPrinters, program());
}

/// Reads one level of a script. What is nested in it gets a reader of its own.
class ShellScript::Reader {
 public:
  Reader(ShellScript& script, std::string_view text) : script_(script), text_(text) {}

  /// Reads up to `closer` or the end, and returns how far that is.
  std::size_t read(char closer = 0) {
    while (at_ < text_.size() && (closer == 0 || text_[at_] != closer || brackets_ > 0)) {
      const char c = text_[at_];
      if (is_blank(c)) {
        ++at_;
      } else if (rest().starts_with("\\\n")) {
        at_ += 2;
      } else if (contains("\n;|&()", text_.substr(at_, 1))) {
        read_separator();
      } else {
        read_word(closer);
      }
    }
    return at_;
  }

 private:
  [[nodiscard]] std::string_view rest() const { return text_.substr(at_); }

  std::size_t read_nested(std::string_view text, char closer = 0) {
    constexpr int kDeepest = 16;
    if (depth_ == kDeepest) {
      return 0;
    }
    Reader inner(script_, text);
    inner.depth_ = depth_ + 1;
    inner.branches_ = branches_;
    inner.is_in_test_ = is_in_test_;
    return inner.read(closer);
  }

  void read_separator() {
    if (rest().starts_with("||") && command_) {
      ShellCommand& command = script_.commands_[*command_];
      command.is_test = command.is_conditional = true;
    }
    const char c = text_[at_++];
    brackets_ += c == '(' ? 1 : c == ')' && brackets_ > 0 ? -1 : 0;
    command_.reset();
    is_wrapped_ = false;
    if (c == '\n' && !delimiter_.empty()) {
      read_here_document();
    }
  }

  /// It may be a script itself, or prose whose quotes do not close.
  void read_here_document() {
    const std::size_t begin = at_;
    while (at_ < text_.size() && trim(first_line(rest())) != delimiter_) {
      at_ += first_line(rest()).size();
    }
    delimiter_ = {};
    read_nested(text_.substr(begin, at_ - begin));
  }

  void read_word(char closer) {
    const std::size_t start = at_;
    std::size_t begin = at_;
    char quote = 0;
    while (at_ < text_.size()) {
      const char c = text_[at_];
      const bool is_redirection = c == '&' && at_ > start && text_[at_ - 1] == '>';
      if (quote == 0 && !is_redirection && at_ > start &&
          (is_blank(c) || c == closer || contains("\n;|&()", text_.substr(at_, 1)))) {
        break;
      }
      if (quote != '\'' && (c == '`' || rest().starts_with("$("))) {
        add(text_.substr(begin, at_ - begin), begin > start);
        read_substitution();
        begin = at_;
        continue;
      }
      if (c == '"' || c == '\'') {
        quote = quote == 0 ? c : quote == c ? '\0' : quote;
      }
      at_ = std::min(at_ + (c == '\\' && quote != '\'' ? 2 : 1), text_.size());
    }
    add(text_.substr(begin, at_ - begin), begin > start);
  }

  /// Kubernetes writes a variable as `$(NAME)`, so one word alone there counts as an argument.
  void read_substitution() {
    const bool has_ticks = text_[at_] == '`';
    const std::size_t begin = at_ + (has_ticks ? 1 : 2);
    const std::string_view inside =
        text_.substr(begin, read_nested(text_.substr(begin), has_ticks ? '`' : ')'));
    at_ = std::min(begin + inside.size() + 1, text_.size());
    if (command_ && script_.words_.back().first.data() == inside.data() &&
        script_.words_.back().first.size() == inside.size()) {
      script_.words_.pop_back();
      script_.commands_.pop_back();
      add_to_command(inside);
    }
  }

  /// `continues` is true for the rest of a word that a nested command has interrupted.
  void add(std::string_view word, bool continues) {
    if (word.starts_with("<<") && !word.starts_with("<<<")) {
      word.remove_prefix(std::min(word.find_first_not_of("<-"), word.size()));
      delimiter_ = unquoted(word.empty() ? trim(first_line(rest())) : word);
      delimiter_ = delimiter_.substr(0, delimiter_.find_first_of(" \"'"));
      return;
    }
    const bool is_quoted = unquoted(word).size() < word.size();
    word = unquoted(word);
    if (word.empty() || (continues && !command_)) {
      return;
    }
    if (word == "--" || (command_ && holds(kShells, base_name(word)) && !is_quoted)) {
      command_.reset();  // What follows is a command of its own.
      is_wrapped_ = true;
    } else if (!command_ && is_wrapped_ && is_quoted && word.find_first_of(" \n") != kEnd) {
      read_nested(word);
    } else if (command_ || !is_prefix(word)) {
      add_to_command(word);
    }
  }

  static std::string_view unquoted(std::string_view word) {
    word.remove_prefix(word.starts_with('"') || word.starts_with('\'') ? 1 : 0);
    word.remove_suffix(word.ends_with('"') || word.ends_with('\'') ? 1 : 0);
    return word;
  }

  /// Whether `word` comes before the program. Takes note of what it means.
  bool is_prefix(std::string_view word) {
    is_in_test_ = word == "if" || word == "elif" || (is_in_test_ && word != "then");
    if (word == "if" || word == "case") {
      ++branches_;
    } else if (word == "fi" || word == "esac") {
      branches_ = std::max(branches_ - 1, 0);
    } else if (holds(kLoops, word)) {
      script_.may_insist_ = true;
    } else if (holds(kShells, base_name(word)) || holds(kWrappers, base_name(word))) {
      is_wrapped_ = true;
    } else {
      const bool is_option = word.starts_with('-') || is_digit(word.front()) || word == "pipefail";
      return word == "elif" || is_assignment(word) || (is_wrapped_ && is_option);
    }
    return true;
  }

  void add_to_command(std::string_view word) {
    if (!command_) {
      command_ = script_.commands_.size();
      script_.commands_.push_back({.is_test = is_in_test_, .is_conditional = branches_ > 0});
    }
    ShellCommand& command = script_.commands_[*command_];
    script_.may_insist_ |= command.program() == "exit" && word != "0";
    command.words.push_back(word);
    script_.words_.emplace_back(word, *command_);
  }

  ShellScript& script_;
  std::string_view text_;
  std::size_t at_ = 0;
  std::optional<std::size_t> command_;  ///< The one being read, once it has its program.
  std::string_view delimiter_;          ///< Of a here-document that starts on the next line.
  int depth_ = 0;
  int branches_ = 0;
  int brackets_ = 0;
  bool is_in_test_ = false;
  bool is_wrapped_ = false;
};

ShellScript::ShellScript(std::string_view text) { Reader(*this, text).read(); }

const ShellCommand* ShellScript::command_with(std::string_view part) const {
  const auto next = std::ranges::upper_bound(words_, part.data(), {},
                                             [](const auto& word) { return word.first.data(); });
  if (next == words_.begin()) {
    return nullptr;
  }
  const auto& [word, command] = *std::prev(next);
  return part.data() < std::to_address(word.end()) ? &commands_[command] : nullptr;
}

}  // namespace hookfilter
