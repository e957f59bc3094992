#include "run/managed_fields.hpp"

#include <algorithm>
#include <map>
#include <optional>

#include "base/base64.hpp"
#include "base/text.hpp"
#include "manifest/parse.hpp"

namespace hookfilter {
namespace {

/// Who has written one key of a Secret or a ConfigMap.
struct Authors {
  bool we = false;
  bool others = false;
};

std::map<std::string, Authors> authors_of_keys(const Node& live, const OurManagers& ours) {
  std::map<std::string, Authors> keys;
  for (const char* field : {"data", "binaryData"}) {
    for (const Entry& entry : live[field].entries) {
      keys.try_emplace(entry.key->text);
    }
  }
  for (const NodePtr& claim : live["metadata"]["managedFields"].items) {
    const bool is_ours = ours.contains((*claim)["manager"].text);
    // The server stores `stringData` as `data`, but notes its manager under the first name.
    for (const char* field : {"f:data", "f:binaryData", "f:stringData"}) {
      for (const Entry& entry : (*claim)["fieldsV1"][field].entries) {
        if (const auto key = keys.find(entry.key->text.substr(entry.key->text.find(':') + 1));
            key != keys.end()) {
          (is_ours ? key->second.we : key->second.others) = true;
        }
      }
    }
  }
  return keys;
}

/// Charts write a line break in base64 where an old API server refused an empty `caBundle`.
bool is_unfilled(const Node& value, const Path& path) {
  const bool is_blank_bundle =
      !path.empty() && path.back() == "caBundle" && trim(from_base64(value.text)).empty();
  return value.items.empty() && value.entries.empty() &&
         (value.string().empty() || is_blank_bundle);
}

/// The position of the item that `key` names, which is a part of it in JSON. The server adds
/// defaults to a key, such as a port's protocol.
std::optional<std::size_t> position_in(const Node& list, const std::string& key) {
  const NodePtr fields = parse(key).root;
  const auto found = std::ranges::find_if(list.items, [&](const NodePtr& item) {
    return std::ranges::all_of(fields->entries, [&](const Entry& field) {
      const Node& value = (*item)[field.key->text];
      return value.is_null() || value.text == field.value->text;
    });
  });
  return found == list.items.end() ? std::nullopt
                                   : std::optional<std::size_t>(found - list.items.begin());
}

/// Walks a manifest, its live object and the fields of one other manager side by side.
class FilledValues {
 public:
  void walk(const Node& fields, const Node& wanted, const Node& live) {
    // A mapping with keys of its own is shared, so an empty one claims none of them.
    if (fields.entries.empty()) {
      claim_whole(wanted, live, true);
    }
    for (const auto& [key, inner, end] : fields.entries) {
      const std::string name = key->text.substr(key->text.find(':') + 1);
      if (key->text.starts_with("f:") && wanted.find(name) != nullptr) {
        path_.push_back(name);
        walk(*inner, wanted[name], live[name]);
        path_.pop_back();
      } else if (key->text.starts_with("k:")) {
        const auto ours = position_in(wanted, name);
        if (const auto theirs = position_in(live, name); ours && theirs) {
          path_.push_back(std::to_string(*ours));
          walk(*inner, *wanted.items[*ours], *live.items[*theirs]);
          path_.pop_back();
        }
      }
    }
  }

  Changes take() { return std::move(changes_); }

 private:
  /// The other manager owns all of `live`. A field of its own can be left out. One within a value
  /// that only has an owner as a whole has to be repeated, or the two values would conflict.
  void claim_whole(const Node& wanted, const Node& live, bool is_own_field) {
    if (is_unfilled(wanted, path_) && !is_unfilled(live, path_)) {
      if (is_own_field) {
        changes_.push_back({path_, std::nullopt});
      } else if (live.is_scalar()) {
        changes_.push_back({path_, live.text});
      }
    }
    const auto descend = [&](const std::string& step, const Node& child) {
      if (const NodePtr theirs = child_of(live, step)) {
        path_.push_back(step);
        claim_whole(child, *theirs, false);
        path_.pop_back();
      }
    };
    for (std::size_t i = 0; i < wanted.items.size(); ++i) {
      descend(std::to_string(i), *wanted.items[i]);
    }
    for (const Entry& entry : wanted.entries) {
      descend(entry.key->text, *entry.value);
    }
  }

  Path path_;
  Changes changes_;
};

}  // namespace

std::set<std::string> foreign_keys(const Node& live, const OurManagers& ours) {
  std::set<std::string> keys;
  for (const auto& [key, authors] : authors_of_keys(live, ours)) {
    if (!authors.we || authors.others) {
      keys.insert(key);
    }
  }
  return keys;
}

bool has_foreign_values(const Node& live, const OurManagers& ours) {
  return std::ranges::any_of(authors_of_keys(live, ours), [](const auto& entry) {
    return entry.second.others && !entry.second.we;
  });
}

bool has_manager(const Node& live, const Path& path) {
  Path fields{"fieldsV1"};
  std::ranges::transform(path, std::back_inserter(fields),
                         [](const std::string& key) { return "f:" + key; });
  return std::ranges::any_of(live["metadata"]["managedFields"].items, [&](const NodePtr& claim) {
    return node_at(claim, fields) != nullptr;
  });
}

Changes yield_filled_values(const NodePtr& wanted, const Node& live, const OurManagers& ours) {
  FilledValues values;
  for (const NodePtr& claim : live["metadata"]["managedFields"].items) {
    if (!ours.contains((*claim)["manager"].text) && (*claim)["subresource"].is_null()) {
      values.walk((*claim)["fieldsV1"], *wanted, live);
    }
  }
  Changes changes = values.take();
  for (const std::string& key : foreign_keys(live, ours)) {
    for (const char* field : {"data", "stringData"}) {
      const Entry* entry = (*wanted)[field].find(key);
      if (entry != nullptr && entry->value->string().empty() && !live["data"][key].text.empty()) {
        changes.push_back({{field, key}, std::nullopt});
      }
    }
  }
  return changes;
}

}  // namespace hookfilter
