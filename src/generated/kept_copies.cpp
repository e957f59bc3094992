#include "generated/kept_copies.hpp"

#include <fmt/format.h>

#include <algorithm>

#include "base/base64.hpp"
#include "base/text.hpp"
#include "generated/counterpart.hpp"
#include "manifest/parse.hpp"
#include "manifest/secret.hpp"

namespace hookfilter {
namespace {

/// A shorter value may well be a word that stands elsewhere by chance.
constexpr std::size_t kShortestCopy = 8;

bool has_certificate(std::string_view text) { return contains(text, "-----BEGIN CERTIFICATE"); }

/// One scalar of an object that is about to be written.
struct Scalar {
  const Replacement& object;
  const NodePtr& root;
  const Path& path;
  const Node& parent;
  const Node& node;

  [[nodiscard]] bool is_bundle() const { return path.back() == "caBundle"; }
  [[nodiscard]] bool is_variable() const { return path.back() == "value" && holds(path, "env"); }
  [[nodiscard]] bool is_secret_value() const {
    return object.item->object.is_secret() && path.size() == 2 && path[0] != "metadata";
  }
  [[nodiscard]] bool is_base64() const {
    return is_bundle() || path[0] == "binaryData" || (is_secret_value() && path[0] == "data");
  }
  [[nodiscard]] std::string text_of(const Node& value) const {
    return is_base64() ? from_base64(value.text) : value.text;
  }
  /// What the stored object has in its place, decoded; empty if it has nothing there.
  [[nodiscard]] std::string stored() const {
    if (object.stored && is_secret_value()) {
      return text_data(*object.stored)[path[1]];
    }
    const NodePtr value = counterpart(root, path, object.stored);
    return value ? text_of(*value) : "";
  }
};

class CopyKeeper {
 public:
  CopyKeeper(const Inventory& inventory, std::span<const KeptValue> kept, SecretRuling& ruling)
      : inventory_(inventory), kept_(kept), ruling_(ruling) {
    for (const KeptValue& value : kept) {
      if (has_certificate(value.stored)) {
        certificates_.insert(value.secret);
      }
    }
  }

  void visit(const Replacement& object) {
    const NodePtr root = parse(object.item->object.text).root;
    Path path;
    walk(object, root, *root, path);
  }

  void finish() {
    if (!unproved_.empty()) {
      ruling_.refusals.push_back(fmt::format(
          "--secrets keeps a value, but {} may have been made from the new one, and would not "
          "match; use --keep-generated, which keeps all that belongs together, or overwrite that "
          "Secret",
          some_of(unproved_, 6)));
    }
  }

 private:
  void walk(const Replacement& object, const NodePtr& root, const Node& parent, Path& path) {
    const auto descend = [&](std::string step, const Node& child) {
      path.push_back(std::move(step));
      if (child.is_scalar()) {
        settle({object, root, path, parent, child});
      } else {
        walk(object, root, child, path);
      }
      path.pop_back();
    };
    for (std::size_t i = 0; i < parent.items.size(); ++i) {
      descend(std::to_string(i), *parent.items[i]);
    }
    for (const Entry& entry : parent.entries) {
      descend(entry.key->text, *entry.value);
    }
  }

  void settle(const Scalar& field) {
    const std::string text = field.text_of(field.node);
    std::string restored = text;
    bool is_whole_copy = false;
    for (const KeptValue& value : kept_) {
      if (const std::string_view part = trim(value.rendered);
          part.size() >= kShortestCopy && contains(text, part)) {
        restored = replace_all(restored, part, trim(value.stored));
        is_whole_copy |= trim(text) == part;
      }
    }
    const bool may_be_their_ca =
        field.is_bundle() && !certificates_.empty() && has_certificate(text);
    if (restored == text && !may_be_their_ca) {
      return;
    }
    const std::string stored = field.stored();
    // `--secrets` has decided on each value that a guarded Secret has stored.
    if (stored == text || (field.is_secret_value() && field.object.is_guarded && !stored.empty())) {
      return;
    }
    const bool is_place_for_copy =
        field.is_secret_value() || field.is_variable() || contains(text, "-----BEGIN ");
    if (restored != text && (restored == stored || (is_whole_copy && is_place_for_copy))) {
      set(field, restored);
    } else if (may_be_their_ca && !stored.empty() && serves_kept_certificate(field)) {
      set(field, stored);
    } else if (restored != text || !is_in_a_secret(text)) {
      unproved_.push_back(
          fmt::format("{} ({})", field.object.item->object.label(), join(field.path, ".")));
    }
  }

  void set(const Scalar& field, const std::string& text) {
    Changes& changes = ruling_.changes[field.object.item];
    if (field.is_secret_value()) {
      set_secret_value(changes, field.object.stored, field.path[1], text);
    } else {
      changes.push_back({field.path, field.is_base64() ? to_base64(text) : text});
    }
  }

  /// Whether the Pods behind the Service that stands beside `bundle` use a kept certificate.
  [[nodiscard]] bool serves_kept_certificate(const Scalar& bundle) const {
    const auto service = std::ranges::find_if(inventory_.items, [&](const Item& item) {
      return item.object.is_service() && item.object.name == bundle.parent["service"]["name"].text;
    });
    if (service == inventory_.items.end()) {
      return false;
    }
    return std::ranges::any_of(inventory_.items, [&](const Item& workload) {
      return is_selected(workload.object.spec.pod_labels, service->object.spec.selector) &&
             std::ranges::any_of(workload.referents,
                                 [&](const Item* used) { return certificates_.contains(used); });
    });
  }

  /// Whether `bundle` comes with a certificate of its own, in a Secret that is written as it is.
  [[nodiscard]] bool is_in_a_secret(std::string_view bundle) const {
    return std::ranges::any_of(inventory_.items, [&](const Item& item) {
      return item.object.is_secret() && !certificates_.contains(&item) &&
             std::ranges::any_of(text_data(*parse(item.object.text).root), [&](const auto& entry) {
               return contains(entry.second, trim(bundle));
             });
    });
  }

  const Inventory& inventory_;
  std::span<const KeptValue> kept_;
  SecretRuling& ruling_;
  std::set<const Item*> certificates_;  ///< The Secrets that keep one.
  std::vector<std::string> unproved_;
};

}  // namespace

void keep_copies(const Inventory& inventory, std::span<const Replacement> replacements,
                 std::span<const KeptValue> kept, SecretRuling& ruling) {
  CopyKeeper keeper(inventory, kept, ruling);
  for (const Replacement& replacement : replacements) {
    keeper.visit(replacement);
  }
  keeper.finish();
}

}  // namespace hookfilter
