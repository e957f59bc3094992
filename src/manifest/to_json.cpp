#include "manifest/to_json.hpp"

namespace hookfilter {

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
