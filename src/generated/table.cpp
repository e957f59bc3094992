#include "generated/table.hpp"

#include <algorithm>
#include <set>

#include "base/base64.hpp"
#include "base/crypto.hpp"
#include "base/text.hpp"

namespace hookfilter {
namespace {

/// The one of `candidates` that the previous text has in this place. All that comes before it is
/// compared first, then its line, and then only its last few characters.
std::optional<std::string> as_before(const std::set<std::string>& candidates,
                                     std::string_view previous, std::string_view before,
                                     std::string_view after) {
  constexpr std::size_t kShortestLead = 8;
  // No template writes a NUL, so it can mark both ends.
  const std::string text = '\0' + std::string(previous) + '\0';
  const std::string lead = '\0' + std::string(before);
  const char next = after.empty() ? '\0' : after.front();
  const std::size_t line = lead.rfind('\n');
  for (const std::size_t from : {std::size_t{0}, line == std::string::npos ? 0 : line,
                                 lead.size() - std::min(lead.size(), kShortestLead)}) {
    std::vector<std::string> present;
    std::ranges::copy_if(candidates, std::back_inserter(present), [&](const std::string& one) {
      return contains(text, lead.substr(from) + one + next);
    });
    if (present.size() == 1) {
      return present.front();
    }
  }
  return std::nullopt;
}

}  // namespace

SourceTable::SourceTable(const Explanation& terms, History& history, Passwords passwords)
    : terms_(terms), history_(history), passwords_(std::move(passwords)) {}

void SourceTable::renew(TermId source, Fate fate) {
  renewed_.try_emplace(source, fate);
  values_.clear();
}

Fate SourceTable::fate_of(TermId source) {
  if (const auto renewed = renewed_.find(source); renewed != renewed_.end()) {
    return renewed->second;
  }
  const Former& former = history_.of(source);
  if (former.is_found()) {
    return value_of(source) == former.text ? Fate::kept : Fate::follows;
  }
  // Nothing is lost with a time, nor with the seconds of one in a form that is not known.
  const Term& term = terms_[source];
  if (term.kind == Part::Kind::time ||
      (term.text().size() <= 2 && std::ranges::all_of(term.text(), is_digit))) {
    return Fate::follows;
  }
  return former.state == Former::State::lost ? Fate::lost : Fate::added;
}

const std::string& SourceTable::value_of(TermId source) {
  const auto [known, is_new] = values_.try_emplace(source, terms_[source].text());
  if (is_new && terms_[source].kind == Part::Kind::bcrypt) {
    known->second = hash_for(source);
  } else if (is_new && !renewed_.contains(source) && history_.of(source).is_found()) {
    known->second = history_.of(source).text;
  }
  return known->second;
}

std::string SourceTable::hash_for(TermId hash) {
  const std::string& rendered = terms_[hash].text();
  const Former& former = history_.of(hash);
  const bool may_stay = former.is_found() && !renewed_.contains(hash);
  const auto [known, is_new] = found_passwords_.try_emplace(hash);
  for (const Password& candidate : is_new ? passwords_(hash) : std::vector<Password>()) {
    if (password_hash(candidate.text, rendered) == rendered) {
      known->second = candidate;
      break;
    }
  }
  if (!known->second) {
    return may_stay ? former.text : rendered;
  }
  const auto& [term, text] = *known->second;
  const std::string password = term ? text_of(*term, history_.of(*term).text).value_or(text) : text;
  if (may_stay && password_hash(password, former.text) == former.text) {
    return former.text;
  }
  return password == text ? rendered : password_hash(password, rendered);
}

std::optional<std::string> SourceTable::text_of(TermId id, std::string_view previous) {
  const Term& term = terms_[id];
  if (term.is_source()) {
    return term.kind == Part::Kind::random
               ? spelling_for({Part::Kind::copy, term.texts, id}, value_of(id), {previous})
               : value_of(id);
  }
  std::string text;
  for (std::size_t i = 0; i < term.parts.size(); ++i) {
    const std::string_view after =
        i + 1 < term.parts.size() ? term.parts[i + 1].text() : std::string_view();
    const std::optional<std::string> part = text_of(term.parts[i], {previous, text, after});
    if (!part) {
      return std::nullopt;
    }
    text += *part;
  }
  return text;
}

std::optional<std::string> SourceTable::text_of(const Part& part, const Context& context) {
  if (part.is_fixed()) {
    return part.text();
  }
  const Term& term = terms_[part.term];
  std::optional<std::string> value =
      term.is_source() ? value_of(part.term) : text_of(part.term, history_.of(part.term).text);
  if (!value || *value == term.text()) {
    return value ? std::optional(part.text()) : std::nullopt;
  }
  switch (part.kind) {
    case Part::Kind::base64:
      return to_base64(*value);
    case Part::Kind::pem:
      return replace_all(*value, "\n", pem_line_break(part.text()));
    case Part::Kind::bcrypt:
    case Part::Kind::time:
      return value;
    default:
      return spelling_for(part, *value, context);
  }
}

// The value is encoded as one more sample. So each encoding that fits the renders shows its result.
std::optional<std::string> SourceTable::spelling_for(const Part& copy, const std::string& value,
                                                     const Context& context) {
  Samples samples = terms_[copy.term].texts;
  if (value == samples.front()) {
    return copy.text();
  }
  if (copy.texts == samples && context.previous == value && context.before.empty() &&
      context.after.empty()) {
    return value;
  }
  samples.push_back(value);
  const auto [known, is_new] = spellings_.try_emplace(samples);
  if (is_new) {
    known->second = spellings_of(samples);
  }
  const std::size_t size = copy.kind == Part::Kind::digest ? copy.text().size() : std::string::npos;
  std::set<std::string> candidates;
  for (const auto& [texts, is_digest] : known->second) {
    if (std::equal(copy.texts.begin(), copy.texts.end(), texts.begin(),
                   [&](std::string_view ours, std::string_view one) {
                     return one.substr(0, size) == ours;
                   })) {
      candidates.insert(texts.back().substr(0, size));
    }
  }
  return candidates.size() == 1
             ? *candidates.begin()
             : as_before(candidates, context.previous, context.before, context.after);
}

}  // namespace hookfilter
