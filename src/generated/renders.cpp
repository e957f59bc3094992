#include "generated/renders.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <array>
#include <list>
#include <map>
#include <tuple>

#include "base/base64.hpp"
#include "base/text.hpp"
#include "generated/counterpart.hpp"
#include "manifest/parse.hpp"

namespace hookfilter {
namespace {

constexpr std::string_view kPemInBase64 = "LS0tLS1CRUdJTi";

/// No chart generates these, so a difference in one shows that the input was another.
constexpr auto kTellingKeys = std::to_array<std::string_view>(
    {"apiVersion", "image", "replicas", "namespace", "chart", "helm.sh/chart", "release",
     "app.kubernetes.io/instance", "app.kubernetes.io/version"});

[[noreturn]] void refuse_second(const std::string& second_name, const std::string& difference) {
  throw Error(fmt::format(
      "--keep-generated: {} is not a second render of the same chart with the same values: {}",
      second_name, difference));
}

/// Whether two names could be one template's. A random word has a fixed length, and more than the
/// one or two characters by which `web-1` and `web-2` differ.
bool could_be_one_name(const std::string& name, const std::string& other) {
  return name == other || (name.size() == other.size() &&
                           std::ranges::any_of(blanks_in(name, other),
                                               [](GeneratedSpan blank) { return blank.size > 2; }));
}

/// For each object of `first`, the one that the same template gave in `second`.
std::vector<const Object*> partners_in(std::span<const Object> first,
                                       std::span<const Object> second,
                                       const std::string& second_name) {
  using Key = std::tuple<std::string_view, std::string_view, std::string_view, std::string_view>;
  std::vector<const Object*> partners(first.size());
  std::vector<bool> is_taken(second.size());
  // Objects with equal names are paired first. The others have random names, and are paired by
  // their template and their order.
  for (const bool by_name : {true, false}) {
    const auto key_of = [&](const Object& object) {
      return Key(object.group(), object.kind, object.ns,
                 by_name ? object.given_name() : object.location.source);
    };
    std::map<Key, std::list<std::size_t>> waiting;
    for (std::size_t i = 0; i < second.size(); ++i) {
      if (!is_taken[i]) {
        waiting[key_of(second[i])].push_back(i);
      }
    }
    for (std::size_t i = 0; i < first.size(); ++i) {
      if (partners[i] != nullptr) {
        continue;
      }
      std::list<std::size_t>& others = waiting[key_of(first[i])];
      const auto found = std::ranges::find_if(others, [&](std::size_t other) {
        return could_be_one_name(first[i].name, second[other].name);
      });
      if (found != others.end()) {
        partners[i] = &second[*found];
        is_taken[*found] = true;
        others.erase(found);
      }
    }
  }
  if (const auto lone = std::ranges::find(partners, nullptr); lone != partners.end()) {
    refuse_second(second_name,
                  "it has no " + first[static_cast<std::size_t>(lone - partners.begin())].label());
  }
  if (const auto lone = std::find(is_taken.begin(), is_taken.end(), false);
      lone != is_taken.end()) {
    refuse_second(
        second_name,
        "only it has " + second[static_cast<std::size_t>(lone - is_taken.begin())].label());
  }
  return partners;
}

/// Collects the scalars in which two renders of one object differ.
class ValueFinder {
 public:
  ValueFinder(GeneratedObject& found, const std::string& second_name)
      : found_(found), second_name_(second_name) {}

  void compare(const NodePtr& ours, const NodePtr& theirs, const std::string& field) {
    if (!theirs || ours->shape != theirs->shape || ours->items.size() != theirs->items.size() ||
        ours->entries.size() != theirs->entries.size()) {
      refuse(field);
    }
    if (same_values(*ours, *theirs)) {
      return;
    }
    if (ours->is_scalar()) {
      add(ours, *theirs, field);
    }
    const auto descend = [&](const std::string& step, const std::string& inner_field) {
      path_.push_back(step);
      compare(child_of(*ours, step), counterpart(*ours, step, *theirs), inner_field);
      path_.pop_back();
    };
    for (const Entry& entry : ours->entries) {
      descend(entry.key->text, field.empty() ? entry.key->text : field + "." + entry.key->text);
    }
    for (std::size_t i = 0; i < ours->items.size(); ++i) {
      const std::string& name = (*ours->items[i])["name"].text;
      descend(std::to_string(i),
              fmt::format("{}[{}]", field, name.empty() ? std::to_string(i) : name));
    }
  }

 private:
  [[noreturn]] void refuse(const std::string& field) const {
    refuse_second(second_name_, fmt::format("{} differs in {}", found_.object.label(),
                                            field.empty() ? "its fields" : field));
  }

  void add(const NodePtr& ours, const Node& theirs, const std::string& field) {
    const bool is_data = found_.object.holds_values() && path_.front() != "metadata";
    if (type_of(*ours) == ScalarType::boolean && type_of(theirs) == ScalarType::boolean) {
      refuse(field);
    }
    if (!is_data && holds(kTellingKeys, path_.back())) {
      refuse(field);
    }
    const bool is_base64 = path_.front() == (found_.object.is_secret() ? "data" : "binaryData") ||
                           ours->text.starts_with(kPemInBase64);
    const auto text_of = [&](const Node& scalar) {
      return is_base64 ? from_base64(scalar.text) : scalar.text;
    };
    GeneratedValue value{path_, field, ours, is_base64, text_of(*ours)};
    value.blanks = blanks_in(value.text, text_of(theirs));
    if (!value.blanks.empty()) {
      found_.values.push_back(std::move(value));
    }
  }

  GeneratedObject& found_;
  const std::string& second_name_;
  Path path_;
};

}  // namespace

const GeneratedValue* GeneratedObject::name() const {
  const auto found = std::ranges::find_if(values, &GeneratedValue::is_name);
  return found == values.end() ? nullptr : &*found;
}

std::vector<GeneratedObject> compare_renders(std::span<const Object> first,
                                             std::span<const Object> second,
                                             const std::string& second_name) {
  const std::vector<const Object*> partners = partners_in(first, second, second_name);
  std::vector<GeneratedObject> generated;
  for (std::size_t i = 0; i < first.size(); ++i) {
    if (first[i].text == partners[i]->text) {
      continue;
    }
    GeneratedObject found{i, first[i], parse(first[i].text).root};
    ValueFinder(found, second_name).compare(found.root, parse(partners[i]->text).root, "");
    if (!found.values.empty()) {
      generated.push_back(std::move(found));
    }
  }
  return generated;
}

}  // namespace hookfilter
