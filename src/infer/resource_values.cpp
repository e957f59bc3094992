#include "infer/resource_values.hpp"

#include "manifest/parse.hpp"
#include "model/words.hpp"

namespace hookfilter {
namespace {

bool may_be_part_of_store(const Object& object) {
  return object.is_custom_resource() &&
         has_term(object.kind, {"user", "role", "grant", "permission", "database", "schema",
                                "topic", "queue", "exchange", "vhost"});
}

}  // namespace

void ResourceValues::add(const Item& item, const Node& values) {
  constexpr std::size_t kLongestName = 253;
  for_each_value(values, [&](std::string_view value) {
    if (value.size() <= kLongestName) {
      auto& items = index_[{std::string(value), inventory_->scope_of(item).ns}];
      if (items.empty() || items.back() != &item) {
        items.push_back(&item);
      }
    }
  });
}

std::span<const Item* const> ResourceValues::naming(const Item& near, std::string_view name) {
  if (!std::exchange(is_read_, true)) {
    for (const Item& item : inventory_->items) {
      const bool is_part = may_be_part_of_store(item.object);
      if (is_part || item.object.is_of_unknown_kind()) {
        const NodePtr root = parse(item.object.text).root;
        add(item, (*root)["spec"]);
        add(item, is_part ? (*root)["metadata"]["labels"] : Node());
      }
    }
  }
  return index_[{std::string(name), inventory_->scope_of(near).ns}];
}

const Item* ResourceValues::likely_writer(const Item& user, std::string_view name) {
  const std::span<const Item* const> items = naming(user, name);
  const auto found = std::ranges::find_if(items, [&](const Item* item) {
    return item->object.is_of_unknown_kind() &&
           may_be_one_chart(inventory_->scope_of(*item), inventory_->scope_of(user));
  });
  return found == items.end() ? nullptr : *found;
}

std::vector<const Item*> ResourceValues::parts_of(const Item& store) {
  std::vector<const Item*> parts;
  if (!may_be_part_of_store(store.object)) {
    std::ranges::copy_if(
        naming(store, store.object.name), std::back_inserter(parts), [&](const Item* item) {
          return item->object.group() == store.object.group() &&
                 may_be_part_of_store(item->object) && item->is_installed_or_upgraded();
        });
  }
  return parts;
}

}  // namespace hookfilter
