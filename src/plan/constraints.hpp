#pragma once

#include <span>
#include <vector>

#include "base/digraph.hpp"
#include "plan/requirements.hpp"
#include "plan/stages.hpp"

namespace hookfilter {

/// A requirement as the solver sees it: `needed` comes at least `distance` slots before `user`.
struct Constraint : Requirement {
  Slot distance = 0;
  bool is_in_cycle = false;
};

/// The constraints of a plan, without contradictions: no cycle has a distance.
class Constraints {
 public:
  Constraints(const Plan& draft, const Requirements& requirements, std::span<const Slot> slots);

  [[nodiscard]] std::span<const Constraint> all() const { return all_; }

  /// Calls `pass` with each constraint of each vertex, users first. If that returns true, it has
  /// changed what the needed vertex passes on, so in a cycle that gets another turn.
  template <class Enter, class Pass>
  void from_users(Enter enter, Pass pass) const {
    sweep(order_.begin(), order_.end(), needs_, enter, pass);
  }

  /// The same the other way round: what is needed comes first.
  template <class Pass>
  void from_needs(Pass pass) const {
    sweep(order_.rbegin(), order_.rend(), users_, [](Vertex) {}, pass);
  }

  /// Raises the slot of each user that `follows` accepts until its constraints hold.
  template <class Follows>
  [[nodiscard]] std::vector<Slot> raised(std::vector<Slot> slots, Follows follows) const {
    from_needs([&](const Constraint& one) {
      const Slot slot = slots[one.needed] + one.distance;
      const bool raises = slot > slots[one.user] && follows(one.user);
      slots[one.user] = raises ? slot : slots[one.user];
      return raises;
    });
    return slots;
  }

 private:
  template <class Iterator, class Enter, class Pass>
  void sweep(Iterator next, const Iterator& end, const Digraph& graph, Enter enter,
             Pass pass) const {
    std::vector<Vertex> open;
    for (; next != end; ++next) {
      for (open.push_back(*next); !open.empty();) {
        const Vertex vertex = open.back();
        open.pop_back();
        enter(vertex);
        for (const std::size_t arc : graph.leaving(vertex)) {
          if (pass(all_[arc]) && all_[arc].is_in_cycle) {
            open.push_back(graph.arc(arc).to);
          }
        }
      }
    }
  }

  std::vector<Constraint> all_;
  Digraph needs_;  ///< From users to what they need. Its arcs are numbered as `all_` is.
  Digraph users_;
  std::vector<Vertex> order_;
};

}  // namespace hookfilter
