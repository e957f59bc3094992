#include "model/hints.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <array>
#include <unordered_map>

#include "base/digraph.hpp"
#include "base/error.hpp"
#include "base/text.hpp"
#include "kinds/custom.hpp"
#include "model/words.hpp"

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
  HintReader(Inventory& inventory, const Hints& hints)
      : inventory_(inventory),
        hints_(hints),
        is_filtered_(std::ranges::any_of(inventory.items, &Item::was_filtered)) {}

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
        for (std::string& label : labels_for(item)) {
          by_label_[std::move(label)].push_back(&item);
        }
      }
    }
    const std::string_view ns = split_namespace(text).first;
    const std::vector<const Item*>& all = by_label_[std::string(split_namespace(text).second)];
    std::vector<const Item*> near;
    std::ranges::copy_if(all, std::back_inserter(near), [&](const Item* item) {
      return ns.empty() ? inventory_.scope_of(*item).ns == inventory_.scope_of(user).ns
                        : is_in_namespace(*item, ns, inventory_);
    });
    return near.empty() && ns.empty() ? all : near;
  }

  void need(Item& item, const Said& said) {
    check_need(said.value);
    const std::vector<const Item*> found = candidates(item, said.value);
    if (found.empty() && is_filtered_) {
      return;  // The earlier run may have left it out.
    }
    if (found.empty()) {
      throw Error(fmt::format("{} is not in the input", said.value));
    }
    const Item& needed = *found.front();
    if (std::ranges::any_of(found, [&](const Item* other) {
          return inventory_.scope_of(*other).ns != inventory_.scope_of(needed).ns;
        })) {
      throw Error(fmt::format("several namespaces have {0}; write NAMESPACE:{0}", said.value));
    }
    const bool is_itself_by_chance = needed.identity == item.identity && said.flag != nullptr &&
                                     said.flag->pattern.has_wildcard();
    if (!is_itself_by_chance && !holds(item.needs, needed.identity)) {
      item.needs.push_back(needed.identity);
      edges_.push_back({item.identity, needed.identity});
      sources_.emplace_back(&item, said);
    }
  }

  void refuse_cycles() const {
    const std::vector<std::size_t> cycle =
        edges_.empty() ? std::vector<std::size_t>()
                       : Digraph(inventory_.identities(), edges_).find_cycle();
    if (cycle.empty()) {
      return;
    }
    std::vector<std::string> labels;
    labels.reserve(cycle.size());
    for (const std::size_t edge : cycle) {
      labels.push_back(inventory_.item_of(edges_[edge].to)->object.label());
    }
    const auto& source = sources_[cycle.front()];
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
      item.volatile_suffix_length =
          object.name.size() - without_volatile_suffix(object.name).size();
    }
  }

  Inventory& inventory_;
  const Hints& hints_;
  bool is_filtered_;
  std::unordered_map<std::string, std::vector<const Item*>> by_label_;
  std::vector<Digraph::Arc> edges_;                    ///< Between identities.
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
