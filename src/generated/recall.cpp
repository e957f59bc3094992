#include "generated/recall.hpp"

#include <fmt/format.h>
#include <re2/re2.h>

#include <algorithm>
#include <optional>
#include <set>

#include "base/text.hpp"
#include "generated/counterpart.hpp"
#include "manifest/graft.hpp"
#include "manifest/parse.hpp"

namespace hookfilter {
namespace {

using Parts = std::span<const Part>;

Former found_text(std::string_view text) { return {Former::State::found, std::string(text)}; }

bool is_word(std::string_view text) { return std::ranges::all_of(text, is_alphanumeric); }

/// Whether it has only the characters of base64, UUIDs and URL-encoding.
bool is_tame(std::string_view text) {
  return std::ranges::all_of(
      text, [](char c) { return is_alphanumeric(c) || contains("+/=._-%~", {&c, 1}); });
}

/// The length of what stood for `part` at the start of `rest`. `next` has to follow it; if that is
/// empty, the text has to end there.
std::optional<std::size_t> former_size(const Part& part, std::string_view rest,
                                       std::string_view next) {
  constexpr std::size_t kLongestTameByChance = 16;
  const auto ends_at = [&](std::size_t size) {
    return size > 0 && size <= rest.size() &&
           (next.empty() ? size == rest.size() : rest.substr(size).starts_with(next));
  };
  if (part.kind == Part::Kind::pem) {
    return ends_at(pem_size(rest)) ? std::optional(pem_size(rest)) : std::nullopt;
  }
  const std::string_view line = rest.substr(0, rest.find('\n'));
  const std::size_t size = part.text().size();
  const bool has_one_size = have_one_size(part.texts);
  const bool are_tame = std::ranges::all_of(part.texts, is_tame);
  if (has_one_size && size <= line.size() && ends_at(size) &&
      (!are_tame || size <= kLongestTameByChance || is_tame(line.substr(0, size)))) {
    return size;
  }
  const std::size_t end = next.empty() ? rest.size() : rest.find(next, 1);
  if (!ends_at(end) || (end > line.size() && !contains(part.text(), "\n"))) {
    return std::nullopt;
  }
  // A random part of another length must not take in the text that followed it.
  const std::string_view text = rest.substr(0, end);
  const bool may_be_escaped = !has_one_size ||
                              part.text().find_first_of("\\'&") != std::string::npos ||
                              contains(text, "\\");
  // Samples that need no escape do not show that there is one.
  const bool is_in_url = is_tame(text) && std::ssize(text) - (2 * std::ranges::count(text, '%')) ==
                                              std::ssize(part.text());
  const bool fits = part.kind != Part::Kind::random || is_in_url ? true
                    : std::ranges::all_of(part.texts, is_word)   ? is_word(text)
                    : are_tame                                   ? is_tame(text)
                                                                 : may_be_escaped;
  return fits ? std::optional(end) : std::nullopt;
}

/// If all the fixed text is as it was.
std::optional<std::vector<Former>> by_position(Parts parts, std::string_view rest) {
  std::vector<Former> formers;
  for (std::size_t i = 0; i < parts.size(); ++i) {
    std::optional<std::size_t> size = parts[i].text().size();
    if (parts[i].is_fixed() && !rest.starts_with(parts[i].text())) {
      return std::nullopt;
    }
    if (!parts[i].is_fixed() && (i + 1 == parts.size() || parts[i + 1].is_fixed())) {
      size = former_size(parts[i], rest,
                         i + 1 == parts.size() ? std::string_view() : parts[i + 1].text());
    }
    if (!size || *size > rest.size()) {
      return std::nullopt;
    }
    formers.push_back(found_text(rest.substr(0, *size)));
    rest.remove_prefix(*size);
  }
  return rest.empty() ? std::optional(formers) : std::nullopt;
}

/// The position after the only `key` of `text` that starts a word.
std::optional<std::size_t> after_only(std::string_view key, std::string_view text) {
  std::optional<std::size_t> found;
  for (std::size_t at = text.find(key); at != std::string::npos; at = text.find(key, at + 1)) {
    if (!is_alphanumeric(key.front()) || contains(" \t\n;&,?'\"", text.substr(at - 1, 1))) {
      if (found) {
        return std::nullopt;
      }
      found = at + key.size();
    }
  }
  return found;
}

/// Finds parts by what introduces them: the start of their line, a URL's user, or `key=`.
class KeyedRecall {
 public:
  KeyedRecall(Parts parts, std::string_view previous)
      : parts_(parts), previous_(fmt::format("\n{}\n", previous)) {
    for (const Part& part : parts) {
      begins_.push_back(current_.size());
      current_ += part.text();
    }
    current_ += "\n";
  }

  [[nodiscard]] std::vector<Former> formers() const {
    std::vector<Former> formers;
    std::string kept;
    for (std::size_t i = 0; i < parts_.size(); ++i) {
      const Former& former = formers.emplace_back(parts_[i].is_fixed() ? Former{} : former_of(i));
      kept += former.is_found() ? former.text : parts_[i].text();
    }
    // If every previous line is still there, no value is lost, and the others are new.
    const std::vector<std::string_view> lines = split(kept, '\n');
    const std::set<std::string_view> distinct(lines.begin(), lines.end());
    const bool has_only_grown = std::ranges::all_of(
        split(previous_, '\n'), [&](auto line) { return line.empty() || distinct.contains(line); });
    for (Former& former : formers) {
      former.state = former.is_found() || has_only_grown ? former.state : Former::State::lost;
    }
    return formers;
  }

 private:
  [[nodiscard]] Former former_of(std::size_t index) const {
    static const RE2 short_key(R"((://[^\s:/@]*:|[\w.-]+ ?= ?['"]?)$)");
    const std::string_view text = current_;
    const std::size_t begin = begins_[index];
    const std::size_t line = text.rfind('\n', begin - 1);
    const std::string_view start = text.substr(line, begin - line);
    std::vector<std::string_view> keys;
    if (std::ranges::any_of(start, is_alphanumeric)) {
      keys.push_back(start);
    }
    if (re2::StringPiece key; RE2::PartialMatch(start, short_key, &key)) {
      keys.emplace_back(key.data(), key.size());
    }
    for (const std::string_view key : keys) {
      const std::optional<std::size_t> place = after_only(key, previous_);
      if (!place || !after_only(key, text)) {
        continue;
      }
      const std::string_view rest = std::string_view(previous_).substr(*place);
      if (const auto size = former_size(parts_[index], rest, what_follows(index))) {
        return found_text(rest.substr(0, *size));
      }
    }
    return {};
  }

  /// One character ends a tame part. Any other may hold that character itself.
  [[nodiscard]] std::string_view what_follows(std::size_t index) const {
    const Part& part = parts_[index];
    const std::string_view rest =
        std::string_view(current_).substr(begins_[index] + part.text().size());
    return first_line(rest).substr(0, std::ranges::all_of(part.texts, is_tame) ? 1 : 3);
  }

  Parts parts_;
  std::string previous_;  ///< Both texts have a line break at each end.
  std::string current_ = "\n";
  std::vector<std::size_t> begins_;
};

std::vector<Former> in_plain_text(Parts parts, std::string_view previous) {
  std::optional<std::vector<Former>> formers = by_position(parts, previous);
  return formers ? *std::move(formers) : KeyedRecall(parts, previous).formers();
}

NodePtr collection_in(std::string_view text) {
  try {
    NodePtr root = parse(text).root;
    return root->is_scalar() ? nullptr : root;
  } catch (const SyntaxError&) {
    return nullptr;
  }
}

/// Finds the parts of a text in YAML or JSON by their path.
class StructuredRecall {
 public:
  StructuredRecall(Parts parts, std::string_view previous)
      : parts_(parts), previous_(previous), formers_(parts.size(), {Former::State::lost}) {
    for (std::size_t i = 0; i < parts.size(); ++i) {
      marked_ += parts[i].is_fixed() ? parts[i].text() : fmt::format("{}{}_", kMark, i);
    }
  }

  /// nullopt if the texts are neither.
  std::optional<std::vector<Former>> formers() {
    const NodePtr ours = collection_in(marked_);
    const NodePtr theirs = ours ? collection_in(previous_) : nullptr;
    if (!theirs) {
      return std::nullopt;
    }
    our_spellings_.emplace(marked_);
    walk(*ours, theirs.get(), Former::State::lost);
    return std::move(formers_);
  }

 private:
  static constexpr std::string_view kMark = "_hookfilter_part_";

  /// Without `theirs`, the parts below `ours` get the state `otherwise`.
  void walk(const Node& ours, const Node* theirs, Former::State otherwise) {
    if (theirs != nullptr && theirs->shape != ours.shape) {
      theirs = nullptr;
      otherwise = Former::State::lost;
    }
    if (ours.is_scalar() && contains(ours.text, kMark)) {
      recall_in(ours, theirs, otherwise);
    }
    // A key that has gone may have been renamed, while an item with another name is another one.
    const bool has_lost_key =
        theirs != nullptr && std::ranges::any_of(theirs->entries, [&](const Entry& entry) {
          return ours.find(entry.key->text) == nullptr;
        });
    const auto descend = [&](const std::string& step, const Node& child, bool is_doubtful) {
      const NodePtr other = theirs == nullptr ? nullptr : counterpart(ours, step, *theirs);
      const auto state = is_doubtful ? Former::State::lost : Former::State::absent;
      walk(child, other.get(), theirs == nullptr ? otherwise : state);
    };
    for (const Entry& entry : ours.entries) {
      descend(entry.key->text, *entry.value, has_lost_key);
    }
    for (std::size_t i = 0; i < ours.items.size(); ++i) {
      descend(std::to_string(i), *ours.items[i], false);
    }
  }

  void recall_in(const Node& ours, const Node* theirs, Former::State otherwise) {
    static const RE2 marked(fmt::format(R"((?s)(.*?){}(\d+)_)", kMark));
    std::vector<Part> parts;
    std::vector<std::optional<std::size_t>> indexes;
    const auto add_fixed = [&](std::string text) {
      if (!text.empty()) {
        parts.push_back({Part::Kind::fixed, {std::move(text)}});
        indexes.emplace_back();
      }
    };
    re2::StringPiece rest(without_quotes(ours, our_spellings_->of(ours)));
    std::string fixed;
    for (std::size_t index = 0; RE2::Consume(&rest, marked, &fixed, &index);) {
      add_fixed(fixed);
      parts.push_back(parts_[index % parts_.size()]);
      indexes.emplace_back(index % parts_.size());
    }
    add_fixed({rest.data(), rest.size()});
    const std::vector<Former> formers =
        theirs == nullptr ? std::vector<Former>(parts.size(), {otherwise})
        : theirs->style != ours.style
            ? std::vector<Former>(parts.size(), {Former::State::lost})
            : in_plain_text(parts, without_quotes(*theirs, their_spellings_.of(*theirs)));
    for (std::size_t i = 0; i < parts.size(); ++i) {
      if (indexes[i]) {
        formers_[*indexes[i]] = formers[i];
      }
    }
  }

  static std::string_view without_quotes(const Node& scalar, std::string_view spelling) {
    const bool is_quoted =
        scalar.style == Node::Style::double_quoted || scalar.style == Node::Style::single_quoted;
    return is_quoted ? spelling.substr(1, spelling.size() - 2) : spelling;
  }

  Parts parts_;
  std::string_view previous_;
  std::string marked_;  ///< The text, with a word for each part that is not fixed.
  std::optional<Spellings> our_spellings_;
  Spellings their_spellings_{previous_};
  std::vector<Former> formers_;
};

}  // namespace

std::vector<Former> recall(Parts parts, std::string_view previous) {
  if (auto formers = by_position(parts, previous)) {
    return *std::move(formers);
  }
  if (auto formers = StructuredRecall(parts, previous).formers()) {
    return *std::move(formers);
  }
  return KeyedRecall(parts, previous).formers();
}

bool has_same_ends(const Samples& samples, std::string_view previous) {
  constexpr std::size_t kLongestCoincidence = 2;
  const auto has_same_start = [](const Samples& texts, std::string_view other) {
    const std::vector<std::string_view> views(texts.begin(), texts.end());
    const std::string_view start = views.front().substr(0, shared_start(views));
    return start.size() <= kLongestCoincidence || !is_word(start) ||
           std::ranges::all_of(start, is_digit) || other.starts_with(start);
  };
  Samples backwards;
  for (const std::string& text : samples) {
    backwards.emplace_back(text.rbegin(), text.rend());
  }
  return has_same_start(samples, previous) &&
         has_same_start(backwards, std::string(previous.rbegin(), previous.rend()));
}

}  // namespace hookfilter
