#include "run/adjust.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <array>
#include <map>

#include "base/error.hpp"
#include "base/text.hpp"
#include "manifest/parse.hpp"
#include "manifest/secret.hpp"

namespace hookfilter {
namespace {

/// A list of a Pod spec that may repeat a key, unless it is applied server-side.
struct KeyedList {
  std::string_view name;
  std::string_view key;
  std::string_view noun;
};

constexpr std::array kKeyedLists{KeyedList{"env", "name", "variable"},
                                 KeyedList{"ports", "containerPort", "port"},
                                 KeyedList{"imagePullSecrets", "name", "pull secret"},
                                 KeyedList{"hostAliases", "ip", "host alias"}};

std::string key_of(const Node& item, const KeyedList& list) {
  const std::string_view protocol = item["protocol"].string();
  return fmt::format("{}{}{}", item[list.key].string(),
                     protocol.empty() || protocol == "TCP" ? "" : "/",
                     protocol == "TCP" ? "" : protocol);
}

/// The last variable of a name wins, but `$(NAME)` stands for the last one before it.
bool is_superseded(std::span<const NodePtr> first_to_last, const KeyedList& list) {
  if (list.name != "env") {
    return canonical(*first_to_last.front()) == canonical(*first_to_last.back());
  }
  const std::string use = fmt::format("$({})", (*first_to_last.front())["name"].text);
  return std::ranges::none_of(first_to_last.subspan(1), [&](const NodePtr& variable) {
    return contains((*variable)["value"].text, use);
  });
}

class Repeats {
 public:
  explicit Repeats(const Object& object) : object_(object) {}

  void search(const Node& node) {
    for (std::size_t i = 0; i < node.items.size(); ++i) {
      descend(std::to_string(i), *node.items[i]);
    }
    for (const Entry& entry : node.entries) {
      descend(entry.key->text, *entry.value);
    }
  }

  Adjustment take() { return std::move(result_); }

 private:
  void descend(const std::string& step, const Node& child) {
    path_.push_back(step);
    const auto* list = std::ranges::find(kKeyedLists, step, &KeyedList::name);
    if (list == kKeyedLists.end()) {
      search(child);
    } else {
      remove_from(child.items, *list);
    }
    path_.pop_back();
  }

  // Backwards, so that a removal leaves the remaining indexes true.
  void remove_from(std::span<const NodePtr> items, const KeyedList& list) {
    std::map<std::string, std::size_t> next;
    for (std::size_t i = items.size(); i-- > 0;) {
      const std::string key = key_of(*items[i], list);
      if (const auto later = next.find(key); later != next.end()) {
        const std::string fault =
            fmt::format("repeats the {} {}, which a server-side apply refuses", list.noun, key);
        if (!is_superseded(items.subspan(i, later->second - i + 1), list)) {
          throw Error(fmt::format("{}: {} {}, and leaving one out would change the Pod",
                                  object_.location.str(), object_.label(), fault));
        }
        result_.changes.push_back({path_, std::nullopt});
        result_.changes.back().path.push_back(std::to_string(i));
        result_.warnings.push_back(fault + "; only the last is sent, which is the one that counts");
      }
      next[key] = i;
    }
  }

  const Object& object_;
  Path path_;
  Adjustment result_;
};

}  // namespace

Adjustment adjust_for_server(const Object& object) {
  if (object.is(kRbacGroup, "ClusterRole") &&
      !(*parse(object.text).root)["aggregationRule"].is_null()) {
    return {.changes = {{{"rules"}, std::nullopt}}};  // They are the controller's to write.
  }
  Repeats repeats(object);
  if (object.spec.is_workload() && !object.is_custom_resource()) {
    repeats.search(*parse(object.text).root);
  }
  return repeats.take();
}

Changes as_data(const Node& secret) {
  const Node& texts = secret["stringData"];
  const bool is_sound = std::ranges::all_of(texts.entries, [](const Entry& entry) {
    return entry.value->is_scalar() &&
           (entry.value->is_null() || type_of(*entry.value) == ScalarType::string);
  });
  if (!texts.is_mapping() || !is_sound ||
      !(secret["data"].is_mapping() || secret["data"].is_null())) {
    return {};  // The server will say what is wrong.
  }
  const SecretData data = secret_data(secret);
  Changes changes{{{"stringData"}, std::nullopt}};
  for (const Entry& entry : texts.entries) {
    changes.push_back({{"data", entry.key->text}, data.at(entry.key->text)});
  }
  return changes;
}

}  // namespace hookfilter
