#include "cli/config.hpp"

#include <fmt/format.h>

#include "base/error.hpp"
#include "base/text.hpp"
#include "manifest/emit.hpp"

namespace hookfilter {
namespace {

const Option& option_for(const std::string& key, const std::string& place) {
  std::vector<std::string> keys;
  for (const Option& option : all_options()) {
    if (option.set == nullptr) {
      continue;
    }
    if (option.name == key) {
      return option;
    }
    keys.emplace_back(option.name);
  }
  throw Error(
      fmt::format("{}: unknown key '{}'; did you mean '{}'?", place, key, nearest(key, keys)));
}

Settings settings_in(const Node& root, const Location& location) {
  const auto place_of = [&](const Node& node) {
    return fmt::format("{}:{}", location.file, location.line + node.begin.line);
  };
  if (!root.is_mapping() && !root.is_null()) {
    throw Error(
        fmt::format("{}: expected a mapping of options, such as `event: sync`", place_of(root)));
  }
  Settings settings;
  for (const Entry& entry : root.entries) {
    const Option& option = option_for(entry.key->text, place_of(*entry.key));
    const bool is_list = option.repeats && (entry.value->is_sequence() || entry.value->is_null());
    for (const NodePtr& value : is_list ? entry.value->items : std::vector{entry.value}) {
      std::string origin = fmt::format("{}: {}", place_of(*value), option.name);
      if (option.takes_mapping && value->is_mapping()) {
        settings.push_back({&option, emit(*value), std::move(origin)});
        continue;
      }
      if (!value->is_scalar() || value->is_null()) {
        throw Error(fmt::format("{}: expected {}", origin,
                                option.repeats ? "a string or a list of them" : "one value"));
      }
      std::string text = option.is_switch() ? switch_value(value->text, origin) : value->text;
      settings.push_back({&option, std::move(text), std::move(origin)});
    }
  }
  return settings;
}

}  // namespace

Settings read_config(InputFile file) {
  const auto [root, location] = read_document(std::move(file));
  return settings_in(*root, location);
}

Settings read_function_config(const FunctionInput& function) {
  const Node& config = *function.config;
  Settings settings =
      settings_in(config[config["kind"].text == "ConfigMap" ? "data" : "spec"], function.location);
  for (const Setting& setting : settings) {
    if (setting.option->name == "output") {
      throw Error(fmt::format("{}: a function answers on stdout", setting.origin));
    }
  }
  return settings;
}

std::string switch_value(std::string_view text, std::string_view origin) {
  if (plain_type(text) != ScalarType::boolean) {
    throw Error(fmt::format("{}: '{}' is not true or false", origin, text));
  }
  return Node{.text = std::string(text)}.is_true() ? "true" : "false";
}

}  // namespace hookfilter
