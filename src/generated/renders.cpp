#include "generated/renders.hpp"

#include <fmt/format.h>
#include <re2/re2.h>

#include <algorithm>
#include <array>
#include <list>
#include <map>
#include <set>
#include <tuple>

#include "base/base64.hpp"
#include "base/text.hpp"
#include "generated/counterpart.hpp"
#include "generated/parts.hpp"
#include "manifest/parse.hpp"

namespace hookfilter {
namespace {

constexpr std::string_view kPemInBase64 = "LS0tLS1CRUdJTi";

/// No chart generates these, so a difference in one shows that the input was another.
constexpr auto kTellingKeys = std::to_array<std::string_view>(
    {"apiVersion", "image", "replicas", "namespace", "chart", "helm.sh/chart", "release",
     "app.kubernetes.io/instance", "app.kubernetes.io/version"});

[[noreturn]] void refuse_second(const std::string& second_name, const std::string& difference) {
  throw Error(fmt::format("{} is not a second render of the same chart with the same values: {}",
                          second_name, difference));
}

/// Whether two names could be one template's. A random word has a fixed length, and more than the
/// one or two characters by which `web-1` and `web-2` differ.
bool could_be_one_name(const std::string& name, const std::string& other) {
  return name == other || (name.size() == other.size() &&
                           std::ranges::any_of(parts_of({name, other}, {}), [](const Part& part) {
                             return !part.is_fixed() && part.text().size() > 2;
                           }));
}

/// Whether two texts have the same words in another order, as Helm's `keys` gives them.
bool is_shuffled(std::string_view a, std::string_view b) {
  const auto words_of = [](std::string_view text) {
    static const RE2 word("([[:alnum:]]+)", RE2::Latin1);
    std::multiset<std::string> words;
    re2::StringPiece rest(text);
    for (std::string one; RE2::FindAndConsume(&rest, word, &one);) {
      words.insert(one);
    }
    return words;
  };
  return a.size() == b.size() && words_of(a).size() > 1 && words_of(a) == words_of(b);
}

/// Whether two renders of a list have some item in different places.
bool is_reordered(const Node& ours, const Node& theirs) {
  const auto key_of = [](const Node& item) {
    return item["name"].text.empty() ? canonical(item) : item["name"].text;
  };
  std::set<std::string> ours_changed;
  std::vector<std::string> theirs_changed;
  for (std::size_t i = 0; i < ours.items.size(); ++i) {
    if (std::string key = key_of(*theirs.items[i]); key != key_of(*ours.items[i])) {
      ours_changed.insert(key_of(*ours.items[i]));
      theirs_changed.push_back(std::move(key));
    }
  }
  return std::ranges::any_of(theirs_changed,
                             [&](const auto& key) { return ours_changed.contains(key); });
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

/// Collects the scalars in which the renders of one object differ.
class ValueFinder {
 public:
  ValueFinder(GeneratedObject& found, const std::string& second_name)
      : found_(found), second_name_(second_name) {}

  /// `nodes` has one for each render.
  void compare(const std::vector<NodePtr>& nodes, const std::string& field, std::string_view key) {
    const Node& ours = *nodes.front();
    std::vector<bool> is_moved;
    for (const NodePtr& theirs : nodes) {
      if (!theirs || ours.shape != theirs->shape || ours.items.size() != theirs->items.size() ||
          ours.entries.size() != theirs->entries.size()) {
        refuse(field);
      }
      is_moved.push_back(theirs.get() != &ours && is_reordered(ours, *theirs));
    }
    if (std::ranges::all_of(nodes, [&](const NodePtr& one) { return same_values(ours, *one); })) {
      return;
    }
    if (ours.is_scalar()) {
      add(nodes, field, key);
    }
    std::vector<NodePtr> children(nodes.size());
    for (std::size_t i = 0; i < ours.entries.size(); ++i) {
      const std::string step = path_.emplace_back(ours.entries[i].key->text);
      std::ranges::transform(nodes, children.begin(), [&](const NodePtr& one) {
        return one->entries[i].key->text == step ? one->entries[i].value : child_of(*one, step);
      });
      compare(children, field.empty() ? step : fmt::format("{}.{}", field, step),
              step == "value" && !ours["name"].text.empty() ? ours["name"].text
                                                            : ours.entries[i].key->text);
      path_.pop_back();
    }
    for (std::size_t i = 0; i < ours.items.size(); ++i) {
      const std::string step = path_.emplace_back(std::to_string(i));
      for (std::size_t j = 0; j < nodes.size(); ++j) {
        children[j] = is_moved[j] ? counterpart(ours, step, *nodes[j], true) : nodes[j]->items[i];
      }
      const std::string& name = (*ours.items[i])["name"].text;
      compare(children, fmt::format("{}[{}]", field, name.empty() ? step : name), step);
      path_.pop_back();
    }
  }

 private:
  [[noreturn]] void refuse(const std::string& field) const {
    refuse_second(second_name_, fmt::format("{} differs in {}", found_.object.label(),
                                            field.empty() ? "its fields" : field));
  }

  void add(const std::vector<NodePtr>& scalars, const std::string& field, std::string_view key) {
    const NodePtr& ours = scalars.front();
    const bool is_data = found_.object.holds_values() && path_.front() != "metadata";
    if (std::ranges::all_of(
            scalars, [](const NodePtr& one) { return type_of(*one) == ScalarType::boolean; })) {
      refuse(field);
    }
    if (!is_data && holds(kTellingKeys, path_.back())) {
      refuse(field);
    }
    const bool is_base64 = path_.front() == (found_.object.is_secret() ? "data" : "binaryData") ||
                           ours->text.starts_with(kPemInBase64);
    GeneratedValue value{path_, field, std::string(key), ours, is_base64};
    for (const NodePtr& scalar : scalars) {
      value.texts.push_back(is_base64 ? from_base64(scalar->text) : scalar->text);
    }
    if (std::ranges::any_of(value.texts, [&](const std::string& other) {
          return other != value.text() && !is_shuffled(value.text(), other);
        })) {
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
                                             std::span<const std::vector<Object>> others,
                                             const std::string& name) {
  std::vector<std::vector<const Object*>> partners;
  for (const std::vector<Object>& other : others) {
    partners.push_back(partners_in(first, other, name));
  }
  std::vector<GeneratedObject> generated;
  for (std::size_t i = 0; i < first.size(); ++i) {
    if (std::ranges::all_of(partners,
                            [&](const auto& all) { return all[i]->text == first[i].text; })) {
      continue;
    }
    GeneratedObject found{i, first[i], parse(first[i].text).root};
    std::vector roots{found.root};
    for (const std::vector<const Object*>& all : partners) {
      roots.push_back(parse(all[i]->text).root);
    }
    ValueFinder(found, name).compare(roots, "", "");
    if (!found.values.empty()) {
      generated.push_back(std::move(found));
    }
  }
  return generated;
}

}  // namespace hookfilter
