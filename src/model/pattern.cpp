#include "model/pattern.hpp"

#include <fmt/format.h>
#include <re2/re2.h>

#include <algorithm>

#include "base/error.hpp"
#include "base/text.hpp"

namespace hookfilter {
namespace {

bool is_never_deployed(const Pattern::Match& match) {
  return match.item->hook && !match.item->hook->is_deployed();
}

}  // namespace

// A kind starts with a capital, so the colon in `ClusterRole/system:node` is no separator.
std::pair<std::string_view, std::string_view> split_namespace(std::string_view text) {
  const std::size_t end = text.find_first_not_of("abcdefghijklmnopqrstuvwxyz0123456789-");
  if (end == 0 || end == std::string_view::npos || text[end] != ':') {
    return {"", text};
  }
  return {text.substr(0, end), text.substr(end + 1)};
}

bool is_in_namespace(const Item& item, std::string_view ns, const Inventory& inventory) {
  const std::string& own = inventory.scope_of(item).ns;
  return item.is_namespaced && ns == (own.empty() ? "default" : std::string_view(own));
}

std::vector<std::string> labels_for(const Item& item) {
  static const RE2 hashed(R"((.+)-[a-f\d]{8})");
  std::vector<std::string> labels{item.object.label()};
  if (std::string stem; item.was_filtered() && RE2::FullMatch(labels.front(), hashed, &stem)) {
    labels.push_back(std::move(stem));
  }
  return labels;
}

Pattern::Pattern(std::string_view text)
    : text_(text),
      expression_(std::make_shared<const RE2>(split_namespace(text).second, RE2::Quiet)) {
  if (!expression_->ok()) {
    throw Error(fmt::format("'{}' is not a regular expression: {}", expression_->pattern(),
                            expression_->error()));
  }
}

std::vector<Pattern::Match> Pattern::matches(const Inventory& inventory) const {
  const std::string_view ns = split_namespace(text_).first;
  std::vector<Match> found;
  for (const Item& item : inventory.items) {
    if ((ns.empty() || is_in_namespace(item, ns, inventory)) &&
        std::ranges::any_of(labels_for(item), [&](const std::string& label) {
          return RE2::FullMatch(label, *expression_);
        })) {
      found.push_back({&item});
    }
  }
  const bool means_them = std::ranges::all_of(found, is_never_deployed);
  for (Match& match : found) {
    // No chart has the name qzx, so a pattern that takes it takes any.
    match.is_accidental =
        has_wildcard() && is_never_deployed(match) &&
        (!means_them || RE2::FullMatch(match.item->object.kind + "/qzx", *expression_));
  }
  return found;
}

std::pair<Pattern, std::string_view> parse_assignment(std::string_view text,
                                                      std::string_view form) {
  const std::size_t equals = text.rfind('=');
  if (equals == std::string_view::npos || equals == 0 || equals + 1 == text.size()) {
    throw Error(fmt::format("'{}' must have the form {}", text, form));
  }
  return {Pattern(text.substr(0, equals)), text.substr(equals + 1)};
}

std::string quotable_pattern(std::span<const std::string> labels) {
  static const RE2 special(R"([\\.^$|?*+()[\]{}])");
  std::vector<std::string> parts(labels.begin(), labels.end());
  for (std::string& part : parts) {
    RE2::GlobalReplace(&part, special, R"(\\\0)");
  }
  return replace_all(join(parts, "|"), "'", R"('\'')");
}

}  // namespace hookfilter
