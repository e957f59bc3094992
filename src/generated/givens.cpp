#include "generated/givens.hpp"

#include <algorithm>
#include <set>

#include "base/text.hpp"
#include "manifest/parse.hpp"
#include "manifest/secret.hpp"

namespace hookfilter {

std::vector<Password> likely_passwords(TermId hash, const Explanation& terms, const Drafts& drafts,
                                       const Inventory& inventory,
                                       std::span<const std::string> given) {
  constexpr std::size_t kMostTried = 64;
  constexpr std::size_t kLongestPassword = 72;
  std::map<std::string, TermId> generated;
  std::multimap<int, std::string> texts;  // By how unlikely they are.
  for (TermId id = 0; id < terms.size(); ++id) {
    generated.emplace(terms[id].text(), id);
    if (terms[id].is_source() && terms[id].kind == Part::Kind::random) {
      texts.emplace(4, terms[id].text());
    }
  }
  for (const std::string& text : given) {
    texts.emplace(2, text);
  }
  for (const Item& item : inventory.items) {
    if (!item.object.is_secret()) {
      continue;
    }
    const auto draft = drafts.find(&item);
    const bool has_hash =
        draft != drafts.end() && std::ranges::any_of(draft->second.slots, [&](const Slot& slot) {
          return terms.sources_of(slot.term).contains(hash);
        });
    for (const auto& [key, text] : text_data(*parse(item.object.text).root)) {
      texts.emplace(contains(lower(key), "pass") ? (has_hash ? 0 : 1) : (has_hash ? 3 : 5), text);
    }
  }
  std::vector<Password> passwords;
  std::set<std::string> seen;
  for (const auto& [rank, text] : texts) {
    if (passwords.size() < kMostTried && text.size() <= kLongestPassword &&
        !contains(text, terms[hash].text()) && seen.insert(text).second) {
      const auto term = generated.find(text);
      passwords.push_back(
          {term == generated.end() ? std::nullopt : std::optional(term->second), text});
    }
  }
  return passwords;
}

std::vector<std::string> given_certificates(const Explanation& terms, const Inventory& inventory) {
  std::set<std::string> blocks;
  for (const Item& item : inventory.items) {
    if (item.object.is_secret()) {
      for (const auto& [key, text] : text_data(*parse(item.object.text).root)) {
        if (text.starts_with("-----BEGIN CERTIFICATE")) {
          blocks.insert(text.substr(0, pem_size(text)));
        }
      }
    }
  }
  for (TermId id = 0; id < terms.size(); ++id) {
    blocks.erase(terms[id].text());
  }
  return {blocks.begin(), blocks.end()};
}

}  // namespace hookfilter
