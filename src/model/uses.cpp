#include "model/uses.hpp"

#include "base/text.hpp"
#include "manifest/parse.hpp"
#include "model/words.hpp"

namespace hookfilter {

std::vector<Use> UseWalk::next(const Item& user) {
  std::vector<Use> uses = user.uses;
  for (std::size_t i = 0; i < uses.size() && user.object.is_user(); ++i) {
    const Use use = uses[i];
    // A use can be granted or not, and optional or not: four sorts, with a bit each. Following a
    // required use also covers the optional one.
    const unsigned required = use.granted ? 1U : 2U;
    const unsigned sort = use.optional ? required << 2U : required;
    std::uint8_t& followed = followed_[use.identity];
    if ((followed & (required | sort)) != 0) {
      continue;
    }
    followed |= static_cast<std::uint8_t>(sort);
    for (const Use& further : inventory_->leads_to[use.identity]) {
      uses.push_back(
          {further.identity, use.optional || further.optional, use.granted || further.granted});
    }
  }
  return uses;
}

std::vector<Identity> NeedSearch::among_needs_of(const Item& user) {
  // The longest real chain leads through Certificates and their Issuers. This also ends a loop.
  constexpr int kDeepest = 6;
  return among(user.uses, false, user.object.is_user() ? kDeepest : 0);
}

std::vector<Identity> NeedSearch::among(const std::vector<Use>& uses, bool granted, int depth) {
  std::vector<Identity> found;
  const auto add = [&](Identity identity) {
    if (found.size() < kMost && !holds(found, identity)) {
      found.push_back(identity);
    }
  };
  for (const Use& use : uses) {
    if (!use.optional && accepts_({use.identity, false, granted || use.granted})) {
      add(use.identity);
    }
  }
  for (const Use& use : uses) {
    const std::vector<Use>& further = inventory_->leads_to[use.identity];
    if (use.optional || depth == 0 || further.empty()) {
      continue;
    }
    const bool is_granted = granted || use.granted;
    const std::size_t key = 2 * use.identity + (is_granted ? 1 : 0);
    if (beyond_.try_emplace(key).second) {
      beyond_[key] = among(further, is_granted, depth - 1);
    }
    std::ranges::for_each(beyond_[key], add);
  }
  return found;
}

void add_names_in(const Object& object, std::set<std::string, std::less<>>& names) {
  for_each_value(*parse(object.text).root, [&](std::string_view value) {
    for_each_name(value, [&](std::string_view name) { names.emplace(name); });
  });
}

}  // namespace hookfilter
