#pragma once

#include <map>
#include <optional>
#include <span>
#include <vector>

#include "generated/explanation.hpp"
#include "generated/recall.hpp"

namespace hookfilter {

/// A field whose whole value is one term.
struct Home {
  /// The first counts most: a reference has to agree with a name, and a copy with a Secret.
  enum class Rank : std::uint8_t { name, secret, other };

  TermId term = 0;
  Rank rank = Rank::other;
  Former former;
};

/// What each term was in the last output.
class History {
 public:
  History(const Explanation& terms, std::span<const Home> homes);

  [[nodiscard]] const Former& of(TermId id);
  /// Whether it is an object's name, or stands in one.
  [[nodiscard]] bool is_in_name(TermId id) const { return is_in_name_[id]; }

 private:
  /// A part of another term that shows this one without loss.
  struct Place {
    TermId whole = 0;
    std::size_t part = 0;
  };

  void mark_name(TermId id);
  [[nodiscard]] Former in_homes(TermId id) const;
  [[nodiscard]] Former in_place(TermId id, Place place);

  const Explanation& terms_;
  std::vector<std::vector<const Home*>> homes_;
  std::vector<std::vector<Place>> places_;
  std::vector<bool> is_in_name_;
  std::vector<std::optional<Former>> formers_;
  std::map<TermId, std::vector<Former>> recalled_;  ///< For each part of a term.
};

}  // namespace hookfilter
