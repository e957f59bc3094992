#include "plan/hints.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <array>
#include <unordered_map>

#include "base/error.hpp"
#include "base/text.hpp"
#include "kinds/custom.hpp"
#include "plan/schedule.hpp"
#include "plan/words.hpp"

namespace hookfilter {
namespace {

constexpr std::array kGivenRoles{Role::task, Role::support, Role::durable, Role::ordinary};

/// One value for one item.
struct Said {
  std::string_view value;
  const Hint* flag = nullptr;  ///< nullptr for an annotation.
};

/// By the index of the item.
using AllSaid = std::vector<std::vector<Said>>;

/// Calls `read`, and says in an Error that it throws where `said` came from.
template <class Read>
void locating(const Item& item, const Said& said, std::string_view key, Read read) {
  try {
    read();
  } catch (const Error& error) {
    const Object& object = item.object;
    throw Error(said.flag == nullptr
                    ? fmt::format("{}: the annotation {} of {}: {}", object.location.str(), key,
                                  object.label(), error.what())
                    : fmt::format("{}: for {} at {}: {}", said.flag->origin, object.label(),
                                  object.location.str(), error.what()));
  }
}

class HintReader {
 public:
  HintReader(Inventory& inventory, const Hints& hints) : inventory_(inventory), hints_(hints) {}

  void read() {
    for_each_said(keys::kIgnore, hints_.ignores, &HintReader::ignore);
    for_each_said(keys::kNeeds, hints_.needs, &HintReader::need);
    refuse_cycles();
    for_each_said(keys::kRole, hints_.roles, &HintReader::give_role);
  }

 private:
  [[nodiscard]] AllSaid said_by_flags(std::string_view key, std::span<const Hint> flags) {
    const std::string_view name = key.substr(key.find('/') + 1);
    AllSaid all(flags.empty() ? 0 : inventory_.items.size());
    for (const Hint& flag : flags) {
      const std::vector<Pattern::Match> matches = flag.pattern.matches(inventory_);
      if (matches.empty()) {
        inventory_.warnings.push_back(
            fmt::format("--{} pattern '{}' matches nothing", name, flag.pattern.text()));
      }
      for (const auto& [item, is_accidental] : matches) {
        if (is_accidental && key == keys::kRole && parse_role(flag.value) == Role::ordinary) {
          inventory_.warnings.push_back(fmt::format(
              "--role pattern '{}' leaves {} as it is: a {} hook is made ordinary only by its name",
              flag.pattern.text(), item->object.label(), item->as_hook().events_text));
        } else {
          all[inventory_.index_of(item)].push_back({flag.value, &flag});
        }
      }
    }
    return all;
  }

  void for_each_said(std::string_view key, std::span<const Hint> flags,
                     void (HintReader::*take)(Item&, const Said&)) {
    const AllSaid by_flags = said_by_flags(key, flags);
    for (Item& item : inventory_.items) {
      std::vector<Said> all;
      if (!by_flags.empty()) {
        all = by_flags[inventory_.index_of(&item)];
      }
      const auto written = item.object.annotation(key);
      if (key == keys::kRole && !all.empty()) {
        all = {all.back()};
      } else if (key == keys::kRole && written) {
        all = {{trim(*written)}};
      } else if (written && (all.empty() || key == keys::kIgnore)) {
        for (const std::string_view value : split(*written, ',')) {
          all.push_back({trim(value)});
        }
      }
      for (const Said& said : all) {
        if (!said.value.empty()) {  // A template's condition can leave a value empty.
          locating(item, said, key, [&] { (this->*take)(item, said); });
        }
      }
    }
  }

  void ignore(Item& item, const Said& said) {
    if (!holds(hints_.rule_names, said.value)) {
      throw Error(fmt::format("'{}' is no rule; `hookfilter rules` lists them", said.value));
    }
    item.ignored.emplace_back(said.value);
  }

  /// Those with that label: of the namespace if it is given, and else the nearest to `user`.
  std::vector<const Item*> candidates(const Item& user, std::string_view text) {
    if (by_label_.empty()) {
      for (const Item& item : inventory_.items) {
        by_label_[item.object.label()].push_back(&item);
      }
    }
    const std::string_view ns = split_namespace(text).first;
    const std::vector<const Item*>& all = by_label_[std::string(split_namespace(text).second)];
    std::vector<const Item*> near;
    std::ranges::copy_if(all, std::back_inserter(near), [&](const Item* item) {
      return ns.empty() ? inventory_.release_of(*item).ns == inventory_.release_of(user).ns
                        : is_in_namespace(*item, ns, inventory_);
    });
    return near.empty() && ns.empty() ? all : near;
  }

  void need(Item& item, const Said& said) {
    check_need(said.value);
    const std::vector<const Item*> found = candidates(item, said.value);
    if (found.empty()) {
      throw Error(fmt::format("{} is not in the input", said.value));
    }
    const Item& needed = *found.front();
    if (std::ranges::any_of(found, [&](const Item* other) {
          return inventory_.release_of(*other).ns != inventory_.release_of(needed).ns;
        })) {
      throw Error(fmt::format("several namespaces have {0}; write NAMESPACE:{0}", said.value));
    }
    const bool is_itself_by_chance = needed.identity == item.identity && said.flag != nullptr &&
                                     said.flag->pattern.has_wildcard();
    if (!is_itself_by_chance && !holds(item.needs, needed.identity)) {
      item.needs.push_back(needed.identity);
      edges_.push_back({.first = needed.identity, .then = item.identity});
      sources_.emplace_back(&item, said);
    }
  }

  void refuse_cycles() const {
    const std::vector<const Edge*> cycle = find_cycle(edges_, inventory_.identities());
    if (cycle.empty()) {
      return;
    }
    std::vector<std::string> labels;
    labels.reserve(cycle.size());
    for (const Edge* edge : cycle) {
      labels.push_back(inventory_.item_of(edge->first)->object.label());
    }
    const auto& source = sources_[static_cast<std::size_t>(cycle.front() - edges_.data())];
    locating(*source.first, source.second, keys::kNeeds, [&] {
      throw Error(fmt::format("the needs form a cycle: {} needs {}", labels.back(),
                              join(labels, ", which needs ")));
    });
  }

  // NOLINTNEXTLINE(readability-convert-member-functions-to-static): for_each_said takes a member.
  void give_role(Item& item, const Said& said) {
    const Role role = parse_role(said.value);
    Object& object = item.object;
    if (role == Role::task && !object.runs_to_completion()) {
      if (is_usually_installed(object.group()) || object.holds_data()) {
        throw Error(
            fmt::format("a {} does not run to completion, so it cannot be a task", object.kind));
      }
      const bool has_signs = object.traits.custom != nullptr && !object.traits.custom->done.empty();
      object.traits.custom = has_signs ? object.traits.custom : &any_task();
    }
    if (role == Role::support && object.holds_data() && (!item.hook || object.is_setup())) {
      throw Error("it holds data, and support is deleted each time that it runs");
    }
    // Whoever gives it a role that is deleted at each run knows that its kind holds no data.
    object.traits.is_disposable |=
        !object.holds_data() && (role == Role::task || role == Role::support);
    item.given_role = item.role = role;
    if (role == Role::ordinary) {
      item.hook.reset();
    } else if (!item.hook) {
      item.hook = Hook{.dialect = Dialect::given, .events_text = "main", .with_main = true};
      item.stored_wave.reset();
    }
    if (role == Role::task && !item.was_filtered()) {
      item.passing_ending = object.name.size() - without_passing_ending(object.name).size();
    }
  }

  Inventory& inventory_;
  const Hints& hints_;
  std::unordered_map<std::string, std::vector<const Item*>> by_label_;
  std::vector<Edge> edges_;                            ///< Between identities.
  std::vector<std::pair<const Item*, Said>> sources_;  ///< Of each of the edges.
};

}  // namespace

Role parse_role(std::string_view text) {
  const auto* role =
      std::ranges::find(kGivenRoles, text, [](Role candidate) { return name_of(candidate); });
  if (role == kGivenRoles.end()) {
    throw Error(fmt::format("'{}' is no role; use task, support, durable or ordinary", text));
  }
  return *role;
}

void check_need(std::string_view text) {
  const std::vector<std::string_view> parts = split(split_namespace(text).second, '/');
  if (parts.size() != 2 || parts[0].empty() || parts[1].empty()) {
    throw Error(fmt::format("'{}' must have the form Kind/name, or NAMESPACE:Kind/name", text));
  }
}

void apply_hints(Inventory& inventory, const Hints& hints) { HintReader(inventory, hints).read(); }

}  // namespace hookfilter
