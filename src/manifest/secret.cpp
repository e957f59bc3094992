#include "manifest/secret.hpp"

#include <algorithm>

#include "base/base64.hpp"
#include "base/text.hpp"

namespace hookfilter {
namespace {

/// Adds the scalars of `node`. Without its quotes, the password `{abc}` is a key with no value.
void add_scalars(const Node& node, std::vector<std::string>& values) {
  values.emplace_back(node.string());
  for (const NodePtr& item : node.items) {
    add_scalars(*item, values);
  }
  for (const Entry& entry : node.entries) {
    add_scalars(entry.value->is_null() ? *entry.key : *entry.value, values);
  }
}

bool is_valid_key(std::string_view key) {
  return std::ranges::all_of(key,
                             [](char c) { return is_alphanumeric(c) || contains("-._", {&c, 1}); });
}

}  // namespace

SecretData secret_data(const Node& secret) {
  SecretData data;
  for (const Entry& entry : secret["data"].entries) {
    std::string& value = data[entry.key->text] = entry.value->string();
    std::erase_if(value, [](char c) { return c == '\n' || c == '\r'; });
  }
  for (const Entry& entry : secret["stringData"].entries) {
    data[entry.key->text] = to_base64(entry.value->string());
  }
  return data;
}

std::map<std::string, std::string> text_data(const Node& root) {
  const bool is_encoded = root["kind"].text == "Secret";
  std::map<std::string, std::string> data;
  for (const Entry& entry : root["data"].entries) {
    const std::string_view value = entry.value->string();
    data[entry.key->text] = is_encoded ? from_base64(value) : std::string(value);
  }
  for (const Entry& entry : root["stringData"].entries) {
    data[entry.key->text] = entry.value->string();
  }
  return data;
}

void set_secret_value(Changes& changes, const NodePtr& model, const std::string& key,
                      const std::string& bytes) {
  const bool is_text = model && (*model)["stringData"].find(key) != nullptr;
  changes.push_back({{is_text ? "stringData" : "data", key}, is_text ? bytes : to_base64(bytes)});
  changes.push_back({{is_text ? "data" : "stringData", key}, std::nullopt});
}

std::vector<std::string> differing_keys(const SecretData& a, const SecretData& b) {
  std::vector<std::string> keys;
  for (const auto& [key, value] : a) {
    if (const auto other = b.find(key); other != b.end() && other->second != value) {
      keys.push_back(key);
    }
  }
  return keys;
}

std::vector<std::string> secret_values(const Node& secret) {
  std::vector<std::string> values;
  for (const auto& [key, value] : secret_data(secret)) {
    values.insert(values.end(), {value, from_base64(value)});
    if (!is_valid_key(key)) {
      values.push_back(key);  // Such as `password:abc`, which lacks a space.
    }
  }
  for (const Node* field : {&secret["data"], &secret["stringData"]}) {
    if (!field->is_mapping()) {
      add_scalars(*field, values);
    }
    for (const Entry& entry : field->entries) {
      add_scalars(*entry.value, values);
    }
  }
  return values;
}

}  // namespace hookfilter
