#include "base/digraph.hpp"

#include <algorithm>
#include <numeric>
#include <utility>

namespace hookfilter {
namespace {

/// Calls `visit` with each vertex and its root, after all the vertices that it leads to.
template <class Visit>
void depth_first(const Digraph& graph, std::span<const std::size_t> roots, Visit visit) {
  std::vector<bool> seen(graph.size());
  std::vector<std::pair<std::size_t, std::size_t>> path;
  const auto enter = [&](std::size_t vertex) {
    if (!seen[vertex]) {
      seen[vertex] = true;
      path.emplace_back(vertex, 0);
    }
  };
  for (const std::size_t root : roots) {
    for (enter(root); !path.empty();) {
      const std::size_t vertex = path.back().first;
      if (const std::size_t next = path.back().second++; next < graph.leaving(vertex).size()) {
        enter(graph.arc(graph.leaving(vertex)[next]).to);
      } else {
        path.pop_back();
        visit(vertex, root);
      }
    }
  }
}

}  // namespace

Digraph::Digraph(std::size_t vertices, std::vector<Arc> arcs)
    : arcs_(std::move(arcs)), starts_(vertices + 2), by_start_(arcs_.size()) {
  for (const Arc& one : arcs_) {
    ++starts_[one.from + 2];
  }
  std::partial_sum(starts_.begin(), starts_.end(), starts_.begin());
  for (std::size_t i = 0; i < arcs_.size(); ++i) {
    by_start_[starts_[arcs_[i].from + 1]++] = i;
  }
}

Digraph Digraph::reversed() const {
  std::vector<Arc> arcs = arcs_;
  for (Arc& one : arcs) {
    std::swap(one.from, one.to);
  }
  return {size(), std::move(arcs)};
}

std::vector<std::size_t> Digraph::post_order(std::span<const std::size_t> roots) const {
  std::vector<std::size_t> order;
  depth_first(*this, roots, [&](std::size_t vertex, std::size_t) { order.push_back(vertex); });
  return order;
}

// Kosaraju's algorithm.
std::vector<std::size_t> Digraph::components() const {
  std::vector<std::size_t> roots = post_order(indices(size()));
  std::ranges::reverse(roots);
  std::vector<std::size_t> numbers(size());
  std::size_t count = 0;
  depth_first(reversed(), roots, [&](std::size_t vertex, std::size_t root) {
    numbers[vertex] = count;
    count += vertex == root ? 1 : 0;
  });
  return numbers;
}

std::vector<std::size_t> Digraph::find_cycle() const {
  const std::vector<std::size_t> numbers = components();
  const auto is_inner = [&](const Arc& one) { return numbers[one.from] == numbers[one.to]; };
  const auto arc_at = [&](std::size_t index) { return arcs_[index]; };
  const auto start = std::ranges::find_if(arcs_, is_inner);
  if (start == arcs_.end()) {
    return {};
  }
  std::vector<bool> seen(size());
  std::vector<std::size_t> path;
  std::size_t vertex = start->from;
  for (; !seen[vertex]; vertex = arcs_[path.back()].to) {
    seen[vertex] = true;
    const std::span<const std::size_t> out = leaving(vertex);
    path.push_back(*std::ranges::find_if(out, is_inner, arc_at));
  }
  return {std::ranges::find(path, vertex, [&](std::size_t i) { return arcs_[i].from; }),
          path.end()};
}

std::vector<std::size_t> indices(std::size_t count) {
  std::vector<std::size_t> all(count);
  std::iota(all.begin(), all.end(), 0);
  return all;
}

}  // namespace hookfilter
