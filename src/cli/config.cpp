#include "cli/config.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <filesystem>

#include "base/error.hpp"
#include "base/file.hpp"
#include "base/text.hpp"
#include "manifest/emit.hpp"

namespace hookfilter {
namespace {

namespace fs = std::filesystem;

constexpr std::string_view kExtends = "extends";

/// The files that are being read, each extending the next.
using Chain = std::vector<std::string>;

Settings settings_of_file(const std::string& path, Chain chain);

const Option& option_for(const std::string& key, const std::string& place) {
  std::vector<std::string> keys{std::string(kExtends)};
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

/// The settings of the file that the value of `extends` names.
Settings extended_settings(const Node& value, const std::string& place, const Chain& chain) {
  try {
    if (value.string().empty()) {
      throw Error("expected the path of one file");
    }
    const fs::path folder = chain.empty() ? fs::path() : fs::path(chain.back()).parent_path();
    const std::string path = folder / value.text;
    for (const std::string& other : chain) {
      if (std::error_code missing; fs::equivalent(path, other, missing)) {
        throw Error(
            fmt::format("the files form a loop: {} extends {}", join(chain, " extends "), path));
      }
    }
    return settings_of_file(path, chain);
  } catch (const Error& error) {
    throw Error(fmt::format("{}: {}: {}", place, kExtends, error.what()));
  }
}

/// `base` without what `own` replaces, and then `own`.
Settings on_top_of(Settings base, const Settings& own) {
  std::erase_if(base, [&](const Setting& setting) {
    return !setting.option->repeats &&
           std::ranges::count(own, setting.option, &Setting::option) > 0;
  });
  base.insert(base.end(), own.begin(), own.end());
  return base;
}

Settings settings_in(const Node& root, const Location& location, const Chain& chain) {
  const auto place_of = [&](const Node& node) {
    return fmt::format("{}:{}", location.file, location.line + node.begin.line);
  };
  if (!root.is_mapping() && !root.is_null()) {
    throw Error(
        fmt::format("{}: expected a mapping of options, such as `event: sync`", place_of(root)));
  }
  Settings base;
  Settings settings;
  for (const Entry& entry : root.entries) {
    if (entry.key->text == kExtends) {
      base = extended_settings(*entry.value, place_of(*entry.key), chain);
      continue;
    }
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
  return on_top_of(std::move(base), settings);
}

Settings settings_of_file(const std::string& path, Chain chain) {
  constexpr std::size_t kLargest = std::size_t{1} << 20U;
  auto bytes = read_file(path, kLargest);
  if (!bytes) {
    throw Error(fmt::format("{}: a config file may have at most 1 MiB", path));
  }
  const auto [root, location] = read_document({path, *std::move(bytes)});
  chain.push_back(path);
  return settings_in(*root, location, chain);
}

}  // namespace

Settings read_config(const std::string& path) { return settings_of_file(path, {}); }

Settings read_function_config(const FunctionInput& function) {
  const Node& config = *function.config;
  Settings settings = settings_in(config[config["kind"].text == "ConfigMap" ? "data" : "spec"],
                                  function.location, {});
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
