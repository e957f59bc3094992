#include "generated/spans.hpp"

#include <re2/re2.h>

#include <algorithm>
#include <set>

#include "base/line_diff.hpp"
#include "base/text.hpp"

namespace hookfilter {
namespace {

using Tokens = std::vector<std::string_view>;

/// A PEM block, a time, a long word with base64's padding, a word, or else one byte.
std::string_view first_token(std::string_view text) {
  static const RE2 token(R"((?s)-----BEGIN [A-Z ]+-----[^-]*-----END [A-Z ]+-----)"
                         R"(|\d{4}-\d\d-\d\d[T _-]\d\d[:.-]\d\d[:.-]\d\d(?:\.\d+)?)"
                         R"((?: [+-]\d{4} \w+(?: m=\+[\d.]+)?)?)"
                         R"(|[[:alnum:]]{64,}=*|[[:alnum:]]+|.)",
                         RE2::Latin1);
  re2::StringPiece rest(text);
  RE2::Consume(&rest, token);
  return text.substr(0, text.size() - rest.size());
}

Tokens tokens_of(std::string_view text) {
  Tokens tokens;
  for (; !text.empty(); text.remove_prefix(tokens.back().size())) {
    tokens.push_back(first_token(text));
  }
  return tokens;
}

bool has_word(std::string_view text) { return std::ranges::any_of(text, is_alphanumeric); }

/// Whether `text` has only the characters of base64, UUIDs and password hashes.
bool is_tame(std::string_view text) {
  return std::ranges::all_of(
      text, [](char c) { return is_alphanumeric(c) || contains("+/=._-", {&c, 1}); });
}

/// Adds the runs of `ours` that `theirs` lacks. Our tokens point into `text`.
void add_blanks(std::span<const std::string_view> ours, std::span<const std::string_view> theirs,
                std::string_view text, std::vector<GeneratedSpan>& blanks) {
  // Two random texts may well have a few characters in common.
  constexpr std::size_t kLongestCoincidence = 3;
  if (ours.empty()) {
    return;
  }
  const auto add = [&, earlier = blanks.size()](GeneratedSpan blank) {
    if (blanks.size() > earlier && blank.begin - blanks.back().end() <= kLongestCoincidence &&
        !has_pem(blank.in(text))) {
      blanks.back().size = blank.end() - blanks.back().begin;
      blanks.back().is_wild |= blank.is_wild;
    } else {
      blanks.push_back(blank);
    }
  };
  auto offset = static_cast<std::size_t>(ours.front().data() - text.data());
  const auto is_alike = [](std::string_view a, std::string_view b) {
    return a == b || (has_word(a) && has_word(b));
  };
  // A minified file is too long to search, but mostly differs only word for word.
  if (ours.size() > 1000 && std::ranges::equal(ours, theirs, is_alike)) {
    for (std::size_t i = 0; i < ours.size(); offset += ours[i++].size()) {
      if (ours[i] != theirs[i]) {
        add({offset, ours[i].size()});
      }
    }
    return;
  }
  for (const auto& [side, token] : diff_lines(ours, theirs)) {
    const std::size_t size = side == DiffLine::Side::after ? 0 : token.size();
    if (side != DiffLine::Side::both) {
      add({offset, size, token.size() == 1 && !is_tame(token)});
    }
    offset += size;
  }
}

/// Two random texts may start or end with the same punctuation by chance, as `/ab` and `/cd` do. So
/// `blank` takes in the punctuation at its edges, but stays within `room`.
GeneratedSpan widened(GeneratedSpan blank, GeneratedSpan room, std::string_view text) {
  const auto may_belong = [&](std::size_t at, std::size_t beyond) {
    const bool touches_word = beyond < text.size() && is_alphanumeric(text[beyond]);
    if (blank.is_wild) {
      return text[at] != '\n' && !(is_alphanumeric(text[at]) && touches_word);
    }
    return text[at] == '+' ||
           (text[at] == '/' && !touches_word && (beyond >= text.size() || text[beyond] != '/'));
  };
  for (int step = 0; step < (blank.is_wild ? 2 : 1); ++step) {
    if (blank.begin > room.begin && may_belong(blank.begin - 1, blank.begin - 2)) {
      --blank.begin;
      ++blank.size;
    }
    blank.size += blank.end() < room.end() && may_belong(blank.end(), blank.end() + 1) ? 1U : 0U;
  }
  return blank;
}

/// Whether what stands around the blanks is too little to be the chart's own text.
bool is_all_generated(std::string_view text, std::span<const GeneratedSpan> blanks) {
  const auto is_slight = [](std::string_view gap) { return gap.size() <= 2 || !has_word(gap); };
  std::size_t begin = 0;
  for (const GeneratedSpan& blank : blanks) {
    if (!is_slight(text.substr(begin, blank.begin - begin))) {
      return false;
    }
    begin = blank.end();
  }
  return is_slight(text.substr(begin));
}

/// A blank, and the text on both sides of it. Neither side is empty.
struct Context {
  std::string_view before;
  std::string_view value;
  std::string_view after;
  bool is_wild = false;
};

/// What may have stood for a blank in the previous text.
struct Place {
  GeneratedSpan old;
  std::size_t agreement = 0;  ///< How many characters around it are the same.
};

/// The length of the blank's former value, if `rest` can start with that; and else 0.
std::size_t former_size(const Context& context, std::string_view rest) {
  const auto& [before, value, after, is_wild] = context;
  const std::string_view same = rest.substr(0, value.size());
  if (!has_pem(value) && rest.size() > value.size() &&
      (rest[value.size()] == after.front() || !is_alphanumeric(rest[value.size()])) &&
      (!is_wild && is_tame(value) ? is_tame(same) : !contains(same, "\n"))) {
    return value.size();
  }
  const std::string_view token = first_token(rest);
  const bool fits = first_token(value) == value && has_word(token) &&
                    has_pem(token) == has_pem(value) &&
                    rest.substr(token.size()).starts_with(after.front());
  return fits ? token.size() : 0;
}

std::optional<Place> place_at(const Context& context, std::string_view previous,
                              std::size_t begin) {
  const auto& [before, value, after, is_wild] = context;
  const GeneratedSpan old{begin, former_size(context, previous.substr(begin))};
  const std::string_view head = previous.substr(0, begin);
  const std::string_view left(
      std::mismatch(before.rbegin(), before.rend(), head.rbegin(), head.rend()).first.base(),
      before.end());
  const std::string_view line = first_line(after);
  const std::string_view right(line.begin(),
                               std::ranges::mismatch(line, previous.substr(old.end())).in1);
  // A value of another length has to be under the very same key: `use_password=true` is no
  // password.
  const bool has_same_key = contains(left, "\n") && (has_word(left) || left == before);
  // One of the same length needs only a word beside it, or the marks of a URL's password.
  const auto has_long_word = [](std::string_view text) {
    return std::ranges::count_if(text, is_alphanumeric) > 2;
  };
  const bool is_in_url = left.ends_with(':') && right.starts_with('@');
  const bool is_plausible =
      has_same_key ||
      (old.size == value.size() && (has_long_word(left) || has_long_word(right) || is_in_url));
  return old.size > 0 && is_plausible ? std::optional(Place{old, left.size() + right.size()})
                                      : std::nullopt;
}

std::optional<Place> best_place(const Context& context, std::string_view previous,
                                std::string_view current) {
  std::optional<Place> best;
  for (std::size_t begin = 1; begin < previous.size(); ++begin) {
    if (previous[begin - 1] != context.before.back()) {
      continue;
    }
    const auto place = place_at(context, previous, begin);
    if (!place || (best && place->agreement <= best->agreement)) {
      continue;
    }
    // What the chart still renders there is not a former value of this blank.
    const std::size_t line = previous.rfind('\n', begin - 1);
    if (!contains(current, previous.substr(line, place->old.end() + 1 - line)) ||
        place->old.in(previous) == context.value) {
      best = place;
    }
  }
  return best;
}

}  // namespace

std::vector<GeneratedSpan> blanks_in(std::string_view text, std::string_view second) {
  const Tokens ours = tokens_of(text);
  const Tokens theirs = tokens_of(second);
  if (std::multiset(ours.begin(), ours.end()) == std::multiset(theirs.begin(), theirs.end())) {
    return {};
  }
  std::vector<GeneratedSpan> blanks;
  const bool goes_by_lines = std::ranges::count(ours, "\n") == std::ranges::count(theirs, "\n");
  const auto take_line = [&](std::span<const std::string_view>& rest) {
    const auto end = goes_by_lines ? std::ranges::find(rest, "\n") : rest.end();
    const std::span line(rest.begin(), end == rest.end() ? end : end + 1);
    rest = rest.subspan(line.size());
    return line;
  };
  for (std::span our_rest(ours), their_rest(theirs); !our_rest.empty();) {
    add_blanks(take_line(our_rest), take_line(their_rest), text, blanks);
  }
  std::erase_if(blanks, [](const GeneratedSpan& blank) { return blank.size == 0; });
  for (std::size_t i = 0; i < blanks.size(); ++i) {
    const std::size_t begin = i == 0 ? 0 : blanks[i - 1].end();
    const std::size_t end = i + 1 == blanks.size() ? text.size() : blanks[i + 1].begin;
    blanks[i] = widened(blanks[i], {begin, end - begin}, text);
  }
  return !blanks.empty() && is_all_generated(text, blanks)
             ? std::vector{GeneratedSpan{0, text.size()}}
             : blanks;
}

std::vector<std::optional<std::string>> recall(std::string_view text,
                                               std::span<const GeneratedSpan> blanks,
                                               std::string_view previous) {
  if (blanks.front().size == text.size()) {
    return {std::string(previous)};
  }
  // With a line break at each end, every blank has a character on both sides.
  const std::string current = "\n" + std::string(text) + "\n";
  const std::string earlier = "\n" + std::string(previous) + "\n";
  std::vector<std::optional<Place>> places;
  std::string before = "\n";  // It holds the former values, as `previous` does.
  std::size_t done = 0;
  for (const GeneratedSpan& blank : blanks) {
    before += text.substr(done, blank.begin - done);
    done = blank.end();
    const auto& place = places.emplace_back(best_place(
        {before, blank.in(text), std::string_view(current).substr(done + 1), blank.is_wild},
        earlier, current));
    before += place ? place->old.in(earlier) : blank.in(text);
  }

  // If two blanks have found the same place, it belongs to the one that fits it better.
  std::vector<std::optional<std::string>> values;
  for (const auto& place : places) {
    const auto is_rival = [&](const std::optional<Place>& other) {
      return other && other->old.begin == place->old.begin && other->agreement > place->agreement;
    };
    values.push_back(place && std::ranges::none_of(places, is_rival)
                         ? std::optional(std::string(place->old.in(earlier)))
                         : std::nullopt);
  }
  return values;
}

std::size_t find_whole(std::string_view text, std::string_view part) {
  const auto joins = [&](std::size_t at) {
    return at > 0 && at < text.size() && is_alphanumeric(text[at - 1]) && is_alphanumeric(text[at]);
  };
  std::size_t at = text.find(part);
  while (at != std::string_view::npos && (joins(at) || joins(at + part.size()))) {
    at = text.find(part, at + 1);
  }
  return at;
}

bool has_pem(std::string_view text) { return contains(text, "-----BEGIN "); }

}  // namespace hookfilter
