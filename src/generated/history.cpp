#include "generated/history.hpp"

#include <algorithm>

#include "base/text.hpp"

namespace hookfilter {

History::History(const Explanation& terms, std::span<const Home> homes)
    : terms_(terms),
      homes_(terms.size()),
      places_(terms.size()),
      is_in_name_(terms.size()),
      formers_(terms.size()) {
  for (const Home& home : homes) {
    homes_[home.term].push_back(&home);
    if (home.rank == Home::Rank::name) {
      mark_name(home.term);
    }
  }
  for (TermId id = 0; id < terms.size(); ++id) {
    for (std::size_t i = 0; i < terms[id].parts.size(); ++i) {
      const Part& part = terms[id].parts[i];
      const bool is_encoded =
          part.kind == Part::Kind::digest ||
          (part.kind == Part::Kind::copy && part.texts != terms[part.term].texts);
      if (!part.is_fixed() && !is_encoded) {
        places_[part.term].push_back({id, i});
      }
    }
  }
}

void History::mark_name(TermId id) {
  is_in_name_[id] = true;
  for (const Part& part : terms_[id].parts) {
    if (!part.is_fixed() && part.kind != Part::Kind::digest) {
      mark_name(part.term);
    }
  }
}

const Former& History::of(TermId id) {
  if (formers_[id]) {
    return *formers_[id];
  }
  Former former = in_homes(id);
  for (const Place& place : places_[id]) {
    if (!former.is_found() && (!is_in_name_[id] || is_in_name_[place.whole])) {
      if (Former other = in_place(id, place); other.state > former.state) {
        former = std::move(other);
      }
    }
  }
  const Term& term = terms_[id];
  if (former.is_found() && term.is_source() && term.kind == Part::Kind::random &&
      !has_same_ends(term.texts, former.text)) {
    former.state = Former::State::lost;
  }
  return formers_[id].emplace(std::move(former));
}

// Two homes may differ in an escape that no sample shows. An escape only makes a text longer.
Former History::in_homes(TermId id) const {
  const auto rank = [](const Home* home) {
    return std::tuple(!home->former.is_found(), home->rank, home->former.text.size());
  };
  std::vector<const Home*> homes = homes_[id];
  if (is_in_name_[id] && std::ranges::count(homes, Home::Rank::secret, &Home::rank) == 0) {
    std::erase_if(homes, [](const Home* home) { return home->rank != Home::Rank::name; });
  }
  return homes.empty() ? Former{} : std::ranges::min(homes, {}, rank)->former;
}

Former History::in_place(TermId id, Place place) {
  const Former& whole = of(place.whole);
  if (!whole.is_found()) {
    return {whole.state};
  }
  const std::vector<Part>& parts = terms_[place.whole].parts;
  const auto [known, is_new] = recalled_.try_emplace(place.whole);
  if (is_new) {
    known->second = recall(parts, whole.text);
  }
  Former former = known->second[place.part];
  const Part& part = parts[place.part];
  if (!former.is_found()) {
    return former;
  }
  // A copy that looks plain in the samples may have been escaped.
  if (part.kind == Part::Kind::copy && terms_[id].is_source() &&
      former.text.size() != part.text().size() &&
      !std::ranges::all_of(former.text, is_alphanumeric)) {
    return {Former::State::lost};
  }
  former.text = term_text(part, former.text);
  return former;
}

}  // namespace hookfilter
