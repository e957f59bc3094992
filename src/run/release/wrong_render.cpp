#include "run/release/wrong_render.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <map>

#include "base/text.hpp"

namespace hookfilter {
namespace {

/// Fewer objects than this are a component, however small the release is.
constexpr std::size_t kFewestToDoubt = 3;

/// Hooks come and go, and no upgrade prunes a Namespace or a CRD. So neither says much.
bool counts(const Member& member) {
  return member.role == Role::ordinary && !object_of(member).is_setup();
}

/// How a render differs from the release, in the members that count.
struct Shortfall {
  const PruningFacts& facts;
  std::vector<const Observed*> lacked;  ///< They exist, and the render lacks them.
  std::vector<const Observed*> pruned;  ///< Those of them that would be deleted.
  std::size_t staying = 0;              ///< How many the record and the render share.

  [[nodiscard]] std::size_t total() const { return staying + lacked.size(); }
};

Shortfall shortfall_of(const PruningFacts& facts, std::span<const Ruling> rulings) {
  Shortfall shortfall{facts};
  std::set<MemberKey> current;
  for (const Member& member : facts.recorded) {
    if (!member.is_dropped) {
      current.insert(key_of(member));
    }
  }
  for (const Observed& one : facts.rendered) {
    shortfall.staying += counts(one.member) && current.contains(key_of(one.member)) ? 1U : 0U;
  }
  for (std::size_t i = 0; i < rulings.size(); ++i) {
    const Observed& one = facts.dropped[i];
    const bool is_pruned = rulings[i].action == Ruling::Action::remove;
    // What an earlier upgrade has kept is no news.
    const bool is_newly_kept =
        rulings[i].action == Ruling::Action::keep && current.contains(key_of(one.member));
    if (counts(one.member) && (is_pruned || is_newly_kept)) {
      shortfall.lacked.push_back(&one);
    }
    if (counts(one.member) && is_pruned) {
      shortfall.pruned.push_back(&one);
    }
  }
  return shortfall;
}

/// A chart can move an object on purpose. It then seldom moves all that name their namespace, and
/// seldom to Helm's default.
std::string other_namespace(const Shortfall& shortfall) {
  const PruningFacts& facts = shortfall.facts;
  const std::string& ns = facts.owner.ns;
  std::map<MemberKey, std::string> elsewhere;  // By the key that it would have in `ns`.
  for (const Observed& one : facts.rendered) {
    if (Member at_home = one.member; !at_home.ns.empty() && at_home.ns != ns) {
      at_home.ns = ns;
      elsewhere[key_of(at_home)] = one.member.ns;
    }
  }
  const bool names_it = std::ranges::any_of(facts.render.items,
                                            [&](const Item& item) { return item.object.ns == ns; });
  for (const Observed* one : shortfall.lacked) {
    const auto moved = elsewhere.find(key_of(one->member));
    if (moved != elsewhere.end() && (!names_it || moved->second == "default")) {
      return fmt::format(
          "it has {} in the namespace {}, and the release is in {}; was Helm run without -n {}?",
          object_of(one->member).label(), moved->second, ns, shell_word(ns));
    }
  }
  return "";
}

std::string other_chart(const Shortfall& shortfall) {
  const auto add_chart = [](const Member& member, std::set<std::string>& charts) {
    if (const std::size_t slash = member.source.find('/');
        slash != std::string::npos && !member.is_dropped) {
      charts.insert(member.source.substr(0, slash));
    }
  };
  std::set<std::string> before;
  std::set<std::string> now;
  for (const Member& member : shortfall.facts.recorded) {
    add_chart(member, before);
  }
  for (const Observed& one : shortfall.facts.rendered) {
    add_chart(one.member, now);
  }
  if (now.empty() || std::ranges::includes(now, before)) {
    return "";
  }
  return fmt::format(
      "it is of the chart {}, and the release is of {}; is it another chart's render?",
      join(std::vector(now.begin(), now.end()), " and "),
      join(std::vector(before.begin(), before.end()), " and "));
}

std::string nothing_in_common(const Shortfall& shortfall) {
  const bool matters = shortfall.pruned.size() >= kFewestToDoubt ||
                       std::ranges::any_of(shortfall.pruned, [](const Observed* one) {
                         return object_of(one->member).is_secret();
                       });
  return shortfall.staying == 0 && matters && shortfall.total() > 1
             ? "it has none of them; is it of another chart, or of another release name? Or has "
               "the chart renamed its objects?"
             : "";
}

std::string one_template(const Shortfall& shortfall) {
  std::set<std::string_view> rendered;
  for (const Item& item : shortfall.facts.render.items) {
    rendered.insert(item.object.location.source);
  }
  // A record of an earlier version names no templates, so each object may have one of its own.
  std::set<std::string> lacked;
  for (const Observed* one : shortfall.lacked) {
    const Member& member = one->member;
    if (!rendered.contains(member.source)) {
      lacked.insert(member.source.empty() ? object_of(member).label() : member.source);
    }
  }
  if (rendered.size() != 1 || rendered.contains("") || lacked.size() < 2 ||
      shortfall.pruned.empty()) {
    return "";
  }
  return fmt::format("all of it comes from {}; was Helm run with --show-only?", *rendered.begin());
}

constexpr std::string_view kPartial = "was the stream cut off, or Helm run with --show-only?";

std::string most_objects(const Shortfall& shortfall) {
  const std::size_t pruned = shortfall.pruned.size();
  return pruned >= kFewestToDoubt && 2 * pruned > shortfall.total()
             ? fmt::format("that is more than half; {} Or has the chart renamed its objects?",
                           shortfall.facts.is_whole_render ? "are some values missing?" : kPartial)
             : "";
}

/// Helm prints workloads after what they use, and after their Services.
std::string missing_workloads(const Shortfall& shortfall) {
  const std::vector<Item>& items = shortfall.facts.render.items;
  const auto is_workload = [](const Item& item) {
    return !item.hook && item.object.spec.is_workload();
  };
  const auto has_backend = [&](const Object& service) {
    return std::ranges::any_of(items, [&](const Item& item) {
      return is_selected(item.object.spec.pod_labels, service.spec.selector);
    });
  };
  for (const Observed* one : shortfall.pruned) {
    const Object workload = object_of(one->member);
    const Spec spec = read_spec(workload.traits, *one->live);
    if (!spec.is_workload() || !workload.is_active() || workload.runs_to_completion()) {
      continue;
    }
    for (const Item& item : items) {
      if (is_selected(spec.pod_labels, item.object.spec.selector) && !has_backend(item.object)) {
        return fmt::format("it has {}, but not {} behind it; {}", item.object.label(),
                           workload.label(), kPartial);
      }
    }
    if (shortfall.pruned.size() > 1 && shortfall.staying > 0 &&
        std::ranges::none_of(items, is_workload)) {
      return fmt::format("it has no workload left; {}", kPartial);
    }
  }
  return "";
}

/// Helm prints the ordinary objects in its order of kinds, and then the hooks.
std::string missing_end(const Shortfall& shortfall) {
  const std::vector<Item>& items = shortfall.facts.render.items;
  const bool had_hooks = std::ranges::any_of(shortfall.facts.recorded, [](const Member& member) {
    return member.role != Role::ordinary && !member.is_dropped && !member.source.empty();
  });
  if (!had_hooks || shortfall.pruned.empty() || items.empty() ||
      std::ranges::any_of(items, [](const Item& item) { return item.hook.has_value(); })) {
    return "";
  }
  const bool lacks_only_the_end = std::ranges::all_of(shortfall.lacked, [&](const Observed* one) {
    return object_of(one->member).traits.install_rank >= items.back().object.traits.install_rank;
  });
  return lacks_only_the_end
             ? fmt::format("it ends after {}, and has no hook left; was the stream cut off?",
                           items.back().object.label())
             : "";
}

}  // namespace

std::string fault_of_render(const PruningFacts& facts, std::span<const Ruling> rulings) {
  const Shortfall shortfall = shortfall_of(facts, rulings);
  const std::vector signs =
      facts.is_whole_render
          ? std::vector{other_chart, nothing_in_common, most_objects}
          : std::vector{other_namespace, other_chart,       nothing_in_common, one_template,
                        most_objects,    missing_workloads, missing_end};
  for (const auto sign : signs) {
    if (const std::string cause = sign(shortfall); !cause.empty()) {
      std::vector<std::string> labels;
      labels.reserve(shortfall.pruned.size());
      for (const Observed* one : shortfall.pruned) {
        labels.push_back(object_of(one->member).label());
      }
      return fmt::format(
          "the render looks wrong: it lacks {} of the release's {}, and would prune {}{}\n{}\n"
          "if the render is right, add --trust-render",
          shortfall.lacked.size(), count_of(shortfall.total(), "object"), labels.size(),
          labels.empty() ? "" : fmt::format(" ({})", some_of(labels, 4)), cause);
    }
  }
  return "";
}

}  // namespace hookfilter
