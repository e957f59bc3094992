#pragma once

#include <deque>
#include <map>
#include <set>
#include <span>
#include <vector>

#include "generated/parts.hpp"

namespace hookfilter {

/// A text that differs between the renders: a whole value, or a part of one.
struct Term {
  Samples texts;
  /// Empty for a *source*, which is made from no other term. Otherwise they give each of `texts`.
  std::vector<Part> parts;
  Part::Kind kind = Part::Kind::random;  ///< Of a source: `pem`, `bcrypt`, `time` or `random`.

  [[nodiscard]] bool is_source() const { return parts.empty(); }
  [[nodiscard]] const std::string& text() const { return texts.front(); }
};

/// How the generated values of a chart are made from a few sources.
class Explanation {
 public:
  explicit Explanation(std::span<const Samples* const> values);

  [[nodiscard]] std::size_t size() const { return terms_.size(); }
  [[nodiscard]] const Term& operator[](TermId id) const { return terms_[id]; }
  /// The term of one of the values.
  [[nodiscard]] TermId id_of(const Samples& value) const { return ids_.at(value); }

  /// The sources that a term is made from, which is itself if it is one.
  [[nodiscard]] std::set<TermId> sources_of(TermId id, bool through_digests = true) const;

 private:
  TermId intern(const Samples& texts);
  void explain(TermId id);
  void find_copies_among_sources();

  std::deque<Term> terms_;
  std::map<Samples, TermId> ids_;
  SpellingIndex index_;
};

/// The text of a part's term, from a text that stands in the part's place. This does not undo the
/// encoding of a copy.
[[nodiscard]] std::string term_text(const Part& part, std::string_view text);

}  // namespace hookfilter
