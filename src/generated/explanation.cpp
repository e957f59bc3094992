#include "generated/explanation.hpp"

#include <algorithm>

#include "base/base64.hpp"
#include "base/text.hpp"

namespace hookfilter {

std::string term_text(const Part& part, std::string_view text) {
  if (part.kind == Part::Kind::pem && !pem_line_break(text).empty()) {
    return replace_all(text, pem_line_break(text), "\n");
  }
  return part.kind == Part::Kind::base64 ? from_base64(text) : std::string(text);
}

Explanation::Explanation(std::span<const Samples* const> values) {
  for (const Samples* value : values) {
    intern(*value);
  }
  const std::size_t wholes = terms_.size();
  for (TermId id = 0; id < wholes; ++id) {
    index_.add(id, terms_[id].texts);
  }
  for (TermId id = 0; id < terms_.size(); ++id) {
    explain(id);
  }
  // What stands only inside texts can have copies too.
  for (TermId id = wholes; id < terms_.size(); ++id) {
    index_.add(id, terms_[id].texts);
  }
  if (terms_.size() > wholes) {
    find_copies_among_sources();
  }
}

TermId Explanation::intern(const Samples& texts) {
  const auto [known, is_new] = ids_.try_emplace(texts, terms_.size());
  if (is_new) {
    terms_.push_back({texts});
  }
  return known->second;
}

void Explanation::explain(TermId id) {
  Term& term = terms_[id];
  std::vector<Part> parts = parts_of(term.texts, index_, id);
  if (is_opaque(parts)) {
    return;
  }
  for (Part& part : parts) {
    if (!part.is_fixed() && part.kind != Part::Kind::copy && part.kind != Part::Kind::digest) {
      Samples inner;
      for (const std::string& text : part.texts) {
        inner.push_back(term_text(part, text));
      }
      part.term = intern(inner);
    }
  }
  if (parts.size() == 1 && parts.front().term == id) {
    term.kind = parts.front().kind;
  } else {
    term.parts = std::move(parts);
  }
}

void Explanation::find_copies_among_sources() {
  for (TermId id = 0; id < terms_.size(); ++id) {
    if (!terms_[id].is_source() || terms_[id].kind != Part::Kind::random) {
      continue;
    }
    std::vector<Part> parts = parts_of(terms_[id].texts, index_, id);
    const Part::Kind kind = parts.front().kind;
    if (parts.size() == 1 && (kind == Part::Kind::copy || kind == Part::Kind::digest) &&
        !sources_of(parts.front().term).contains(id)) {
      terms_[id].parts = std::move(parts);
    }
  }
}

std::set<TermId> Explanation::sources_of(TermId id, bool through_digests) const {
  if (terms_[id].is_source()) {
    return {id};
  }
  std::set<TermId> sources;
  for (const Part& part : terms_[id].parts) {
    if (!part.is_fixed() && (through_digests || part.kind != Part::Kind::digest)) {
      sources.merge(sources_of(part.term, through_digests));
    }
  }
  return sources;
}

}  // namespace hookfilter
