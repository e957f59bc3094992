#pragma once

#include <cstddef>
#include <span>
#include <vector>

namespace hookfilter {

/// A directed graph whose vertices are numbered from zero. Nothing here recurses, since a path can
/// be as long as the input.
class Digraph {
 public:
  struct Arc {
    std::size_t from = 0;
    std::size_t to = 0;
  };

  Digraph(std::size_t vertices, std::vector<Arc> arcs);

  [[nodiscard]] std::size_t size() const { return starts_.size() - 2; }
  [[nodiscard]] const Arc& arc(std::size_t index) const { return arcs_[index]; }

  /// The indices of the arcs that start at `vertex`, in the order in which they were given.
  [[nodiscard]] std::span<const std::size_t> leaving(std::size_t vertex) const {
    return std::span(by_start_).subspan(starts_[vertex], starts_[vertex + 1] - starts_[vertex]);
  }

  /// The same arcs under the same indices, each turned round.
  [[nodiscard]] Digraph reversed() const;

  /// All that `roots` lead to, each after what it leads to itself, and else in the order of
  /// `roots`. Of a cycle, one arc is not followed.
  [[nodiscard]] std::vector<std::size_t> post_order(std::span<const std::size_t> roots) const;

  /// For each vertex, the number of its strongly connected component. No arc leads to a lower one.
  [[nodiscard]] std::vector<std::size_t> components() const;

  /// The indices of the arcs of one cycle, in order; or none.
  [[nodiscard]] std::vector<std::size_t> find_cycle() const;

 private:
  std::vector<Arc> arcs_;
  std::vector<std::size_t> starts_;
  std::vector<std::size_t> by_start_;
};

/// 0, 1, and so on, `count` in all.
[[nodiscard]] std::vector<std::size_t> indices(std::size_t count);

}  // namespace hookfilter
