#include "generated/parts.hpp"

#include <re2/re2.h>

#include <algorithm>
#include <ranges>
#include <set>
#include <tuple>

#include "base/base64.hpp"
#include "base/text.hpp"

namespace hookfilter {
namespace {

/// What is left of each render's text.
using Rests = std::vector<std::string_view>;

constexpr std::size_t kKeySize = 4;
constexpr std::size_t kShortestCutDigest = 7;
constexpr std::string_view kPemStart = "-----BEGIN ";

/// With `%` and `+`, a URL-encoded password is one word.
bool is_in_word(char c) { return is_alphanumeric(c) || c == '%' || c == '+'; }

bool is_in_base64(char c) { return is_alphanumeric(c) || c == '+' || c == '/'; }

bool is_text(std::string_view bytes) {
  return std::ranges::all_of(bytes, [](char c) { return (c >= ' ' && c <= '~') || c == '\n'; });
}

std::size_t match_size(const RE2& pattern, std::string_view text) {
  re2::StringPiece rest(text);
  return RE2::Consume(&rest, pattern) ? text.size() - rest.size() : 0;
}

Rests after(Rests rests, std::size_t count) {
  for (std::string_view& rest : rests) {
    rest.remove_prefix(std::min(count, rest.size()));
  }
  return rests;
}

bool are_equal(const Rests& rests) {
  return std::ranges::all_of(rests, [&](std::string_view rest) { return rest == rests.front(); });
}

std::vector<SpellingIndex::Spelling> findable_spellings(TermId term, const Samples& value) {
  std::vector<SpellingIndex::Spelling> spellings;
  for (const auto& [texts, is_digest] : spellings_of(value)) {
    // A very short text would be found by chance.
    if (const Rests rests(texts.begin(), texts.end());
        texts.front().size() >= kKeySize && !are_equal(rests)) {
      spellings.push_back({term, value.front().size(), texts, shared_start(rests), is_digest});
    }
  }
  return spellings;
}

std::string key_of(const SpellingIndex::Spelling& spelling) {
  return spelling.texts.front().substr(spelling.shared, kKeySize);
}

/// A part that is not fixed, and how much fixed text comes before it.
struct Found {
  std::size_t begin = 0;
  Part part;
};

/// Finds the part that covers the first byte in which some texts differ.
class PartFinder {
 public:
  PartFinder(const Rests& rests, const SpellingIndex& index, std::optional<TermId> self)
      : rests_(rests), index_(index), self_(self), shared_(shared_start(rests)) {}

  [[nodiscard]] Found any() const {
    std::optional<Found> found = known();
    return found ? *std::move(found) : random();
  }

  [[nodiscard]] std::optional<Found> known() const {
    for (const auto finder : {&PartFinder::pem, &PartFinder::bcrypt, &PartFinder::base64,
                              &PartFinder::copy, &PartFinder::time}) {
      if (auto found = (this->*finder)()) {
        return found;
      }
    }
    return std::nullopt;
  }

 private:
  [[nodiscard]] std::string_view before() const { return rests_.front().substr(0, shared_); }

  /// The part that starts at `begin`, if `size_of` finds one in each render.
  template <class Size>
  [[nodiscard]] std::optional<Found> at(std::size_t begin, Part::Kind kind, Size size_of) const {
    if (begin > shared_) {
      return std::nullopt;
    }
    Found found{begin, {kind}};
    for (const std::string_view rest : after(rests_, begin)) {
      if (found.part.texts.emplace_back(rest.substr(0, size_of(rest))).size() <= shared_ - begin) {
        return std::nullopt;
      }
    }
    return found;
  }

  [[nodiscard]] std::optional<Found> pem() const {
    return at(before().rfind(kPemStart), Part::Kind::pem, pem_size);
  }

  [[nodiscard]] std::optional<Found> bcrypt() const {
    static const RE2 hash(R"(\$2[aby]\$\d\d\$[./A-Za-z0-9]{53})");
    return at(before().rfind("$2"), Part::Kind::bcrypt,
              [](std::string_view rest) { return match_size(hash, rest); });
  }

  [[nodiscard]] std::optional<Found> time() const {
    constexpr std::size_t kLongest = 64;
    static const RE2 moment(R"(2\d{3}[-/.]?\d\d[-/.]?\d\d[T _-]?\d\d[:.-]?\d\d[:.-]?\d\d(?:\.\d+)?)"
                            R"((?: [+-]\d{4} \w+(?: m=\+[\d.]+)?)?(?:Z|\b))");
    for (std::size_t begin = shared_ - std::min(shared_, kLongest); begin < shared_; ++begin) {
      if (auto found = at(begin, Part::Kind::time,
                          [](std::string_view rest) { return match_size(moment, rest); })) {
        return found;
      }
    }
    return std::nullopt;
  }

  /// A slash may belong to base64, or to the text before it.
  [[nodiscard]] std::optional<Found> base64() const {
    static const RE2 run("[A-Za-z0-9+/]+={0,2}");
    std::size_t begin = shared_;
    while (begin > 0 && is_in_base64(before()[begin - 1])) {
      --begin;
    }
    for (; begin <= shared_; begin = std::min(before().find('/', begin), shared_) + 1) {
      std::optional<Found> found = at(begin, Part::Kind::base64,
                                      [](std::string_view rest) { return match_size(run, rest); });
      if (found && has_structure(found->part.texts)) {
        return found;
      }
    }
    return std::nullopt;
  }

  [[nodiscard]] bool has_structure(const Samples& in_base64) const {
    Samples decoded;
    for (const std::string& text : in_base64) {
      if (to_base64(decoded.emplace_back(from_base64(text))) != text || !is_text(decoded.back())) {
        return false;
      }
    }
    const std::vector<Part> parts = parts_of(decoded, index_, self_);
    return !is_opaque(parts) && (parts.size() > 1 || parts.front().kind != Part::Kind::copy);
  }

  [[nodiscard]] std::optional<Found> copy_of(const SpellingIndex::Spelling& spelling) const {
    if (spelling.shared > shared_) {
      return std::nullopt;
    }
    Found found{shared_ - spelling.shared,
                {spelling.is_digest ? Part::Kind::digest : Part::Kind::copy, spelling.texts,
                 spelling.term}};
    const Rests rests = after(rests_, found.begin);
    std::size_t size = std::string::npos;
    bool is_whole = true;
    for (std::size_t i = 0; i < rests.size(); ++i) {
      size = std::min(size, shared_start(Rests{rests[i], spelling.texts[i]}));
      is_whole &= rests[i].starts_with(spelling.texts[i]);
    }
    if (!is_whole && (!spelling.is_digest || size < kShortestCutDigest)) {
      return std::nullopt;
    }
    for (std::string& text : found.part.texts) {
      text.resize(is_whole ? text.size() : size);
    }
    return found;
  }

  /// The shortest term is the nearest to a source. Of its spellings, a shorter one may be a part of
  /// a longer one.
  [[nodiscard]] std::optional<Found> copy() const {
    std::optional<Found> best;
    std::tuple<std::size_t, std::ptrdiff_t, TermId> best_rank;
    for (const SpellingIndex::Spelling* spelling :
         index_.at(rests_.front().substr(shared_), self_)) {
      if (std::optional<Found> found = copy_of(*spelling)) {
        std::ptrdiff_t size = 0;
        for (const std::string& text : found->part.texts) {
          size += std::ssize(text);
        }
        if (const std::tuple rank(spelling->term_size, -size, spelling->term);
            !best || rank < best_rank) {
          best = std::move(found);
          best_rank = rank;
        }
      }
    }
    return best;
  }

  /// Whether fixed text starts here. Two random texts may have a few characters in common.
  [[nodiscard]] bool is_anchor(const Rests& rests, std::size_t shortest) const {
    std::string_view run = rests.front().substr(0, shared_start(rests));
    if (are_equal(rests) || contains(run, "\n")) {
      return true;
    }
    if (run.empty()) {
      return false;
    }
    while (!run.empty() && is_in_word(run.back())) {
      run.remove_suffix(1);
    }
    return run.size() >= shortest || PartFinder(rests, index_, self_).known();
  }

  /// What follows a random part that ends at `end` in the first render, if one can end there. An
  /// escaped one has another length in each.
  [[nodiscard]] std::optional<Rests> rests_after(std::size_t end) const {
    constexpr std::size_t kShortestInPlace = 3;
    constexpr std::size_t kShortestElsewhere = 6;
    Rests rests = after(rests_, end);
    if (is_anchor(rests, kShortestInPlace)) {
      return rests;
    }
    const std::string_view ours = rests.front();
    const std::string_view start = first_line(ours).substr(0, kShortestElsewhere);
    for (std::size_t i = 1; i < rests.size(); ++i) {
      const std::string_view line = first_line(rests_[i].substr(shared_));
      const bool ends_line = start.size() < kShortestElsewhere || start.ends_with('\n');
      const std::size_t at = !ends_line              ? line.find(start)
                             : line.ends_with(start) ? line.size() - start.size()
                                                     : std::string_view::npos;
      if (at == std::string_view::npos) {
        return std::nullopt;
      }
      rests[i] = rests_[i].substr(shared_ + at);
    }
    return is_anchor(rests, kShortestElsewhere) ? std::optional(rests) : std::nullopt;
  }

  /// From the start of the word, up to where the renders agree again.
  [[nodiscard]] Found random() const {
    const std::string_view ours = rests_.front();
    Found found{shared_, {Part::Kind::random}};
    while (found.begin > 0 && is_in_word(ours[found.begin - 1])) {
      --found.begin;
    }
    std::optional<Rests> rests;
    const std::size_t last = std::min(ours.find('\n', shared_), ours.size());
    for (std::size_t end = shared_; end <= last && !rests; ++end) {
      if (end == ours.size() || !is_in_word(ours[end])) {
        rests = rests_after(end);
      }
    }
    for (std::size_t i = 0; i < rests_.size(); ++i) {
      const std::size_t end = rests_[i].size() - (rests ? (*rests)[i].size() : 0);
      found.part.texts.emplace_back(rests_[i].substr(found.begin, end - found.begin));
    }
    return found;
  }

  const Rests& rests_;
  const SpellingIndex& index_;
  std::optional<TermId> self_;
  std::size_t shared_;
};

}  // namespace

std::size_t shared_start(std::span<const std::string_view> texts) {
  std::string_view start = texts.front();
  for (const std::string_view text : texts.subspan(1)) {
    start = {start.begin(), std::ranges::mismatch(start, text).in1};
  }
  return start.size();
}

bool have_one_size(const Samples& texts) {
  return std::ranges::all_of(
      texts, [&](const std::string& text) { return text.size() == texts.front().size(); });
}

void SpellingIndex::add(TermId term, const Samples& value) {
  values_[term] = &value;
  std::set<std::string> keys;
  std::ranges::transform(findable_spellings(term, value), std::inserter(keys, keys.end()), key_of);
  for (const std::string& key : keys) {
    terms_.emplace(key, term);
  }
}

std::vector<const SpellingIndex::Spelling*> SpellingIndex::at(std::string_view rest,
                                                              std::optional<TermId> self) const {
  std::vector<const Spelling*> found;
  for (std::size_t size = 0; size <= std::min(kKeySize, rest.size()); ++size) {
    const auto [begin, end] = terms_.equal_range(std::string(rest.substr(0, size)));
    for (const auto& [key, term] : std::ranges::subrange(begin, end)) {
      if (term == self) {
        continue;
      }
      const auto [known, is_new] = spellings_.try_emplace(term);
      if (is_new) {
        known->second = findable_spellings(term, *values_.at(term));
      }
      for (const Spelling& spelling : known->second) {
        if (key_of(spelling) == key) {
          found.push_back(&spelling);
        }
      }
    }
  }
  return found;
}

std::vector<Part> parts_of(const Samples& texts, const SpellingIndex& index,
                           std::optional<TermId> self) {
  std::vector<Part> parts;
  Rests rests(texts.begin(), texts.end());
  const auto add_fixed = [&](std::size_t size) {
    if (size > 0) {
      parts.push_back({Part::Kind::fixed, {std::string(rests.front().substr(0, size))}});
    }
  };
  while (!are_equal(rests)) {
    auto [begin, part] = PartFinder(rests, index, self).any();
    add_fixed(begin);
    for (std::size_t i = 0; i < rests.size(); ++i) {
      rests[i].remove_prefix(begin + part.texts[i].size());
    }
    parts.push_back(std::move(part));
  }
  add_fixed(rests.front().size());
  return parts;
}

bool is_opaque(std::span<const Part> parts) {
  return std::ranges::all_of(parts, [](const Part& part) {
    return part.kind == Part::Kind::random ||
           (part.is_fixed() && std::ranges::none_of(part.text(), is_alphanumeric));
  });
}

std::size_t pem_size(std::string_view text) {
  static const RE2 block(R"(-----BEGIN [A-Z ]+-----[\s\\A-Za-z0-9+/=]+-----END [A-Z ]+-----)");
  return match_size(block, text);
}

std::string_view pem_line_break(std::string_view block) {
  static const RE2 line_break(R"((?:\s|\\+[nr])+)");
  const std::string_view body = block.substr(block.find("-----", kPemStart.size()) + 5);
  return body.substr(0, match_size(line_break, body));
}

}  // namespace hookfilter
