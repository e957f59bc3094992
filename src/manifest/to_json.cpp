#include "manifest/to_json.hpp"

namespace hookfilter {
namespace {

NodePtr node_of(const nlohmann::json& json) {
  Node node;
  if (json.is_object()) {
    node.shape = Node::Shape::mapping;
    for (const auto& [key, value] : json.items()) {
      node.entries.push_back({.key = yaml::string(key), .value = node_of(value)});
    }
  } else if (json.is_array()) {
    node.shape = Node::Shape::sequence;
    std::ranges::transform(json, std::back_inserter(node.items), node_of);
  } else if (json.is_string()) {
    return yaml::string(json.get_ref<const std::string&>());
  } else {
    node.text = json.dump();
  }
  return std::make_shared<const Node>(std::move(node));
}

}  // namespace

NodePtr tree_of_json(std::string_view text) {
  const auto json = nlohmann::json::parse(text, nullptr, false);
  return json.is_discarded() ? nullptr : node_of(json);
}

Json json_of(const Node& node) {
  if (!node.is_scalar()) {
    Json json = node.is_sequence() ? Json::array() : Json::object();
    for (const NodePtr& item : node.items) {
      json.push_back(json_of(*item));
    }
    for (const Entry& entry : node.entries) {
      json[entry.key->text] = json_of(*entry.value);
    }
    return json;
  }
  switch (type_of(node)) {
    case ScalarType::null:
      return nullptr;
    case ScalarType::boolean:
      return node.is_true();
    case ScalarType::number:
      return Json::accept(node.text) ? Json::parse(node.text) : Json(node.text);
    case ScalarType::string:
      break;
  }
  return node.text;
}

std::string dump(const Json& json) {
  return json.dump(2, ' ', false, Json::error_handler_t::replace) + "\n";
}

}  // namespace hookfilter
