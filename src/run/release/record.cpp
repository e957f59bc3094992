#include "run/release/record.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <array>
#include <map>

#include "base/base64.hpp"
#include "base/error.hpp"
#include "base/text.hpp"
#include "manifest/secret.hpp"
#include "manifest/to_json.hpp"

namespace hookfilter {
namespace {

constexpr int kFormat = 1;
constexpr std::string_view kNamePrefix = "hookfilter.release.";

constexpr std::array kRunStates{RunState::running, RunState::finished, RunState::failed,
                                RunState::interrupted};

/// The one of `values` that has this name. A later version's counts as the last.
template <class Values>
auto named(const Values& values, const std::string& name) {
  return *std::find_if(values.begin(), values.end() - 1,
                       [&](auto value) { return name_of(value) == name; });
}

Json written(const ReleaseStatus& release_status) {
  const ProcessId& process = release_status.process;
  return {{"installed", release_status.is_installed},
          {"emptying", release_status.is_emptying},
          {"objects", release_status.objects},
          {"event", name_of(release_status.event)},
          {"state", name_of(release_status.state)},
          {"host", process.host},
          {"scope", process.scope},
          {"pid", process.pid},
          {"nonce", process.nonce},
          {"updated", release_status.updated.time_since_epoch().count()},
          {"chart", release_status.chart.name},
          {"chartVersion", release_status.chart.version}};
}

ReleaseStatus status_in(const Json& json) {
  return {.is_installed = json.at("installed"),
          .is_emptying = json.at("emptying"),
          .objects = json.at("objects"),
          .event = named(kEvents, json.at("event")),
          .state = named(kRunStates, json.at("state")),
          .process = {json.at("host"), json.at("scope"), json.at("pid"), json.at("nonce")},
          .updated = Moment(std::chrono::seconds(json.at("updated").get<std::int64_t>())),
          .chart = {json.value("chart", ""), json.value("chartVersion", "")}};
}

}  // namespace

std::string_view name_of(RunState state) {
  constexpr std::array kNames{"running", "finished", "failed", "interrupted"};
  return kNames.at(static_cast<std::size_t>(state));
}

std::string secret_name(std::string_view release) {
  return fmt::format("{}{}", kNamePrefix, release);
}

std::string place_of(const Owner& owner) {
  return fmt::format("Secret/{} in the namespace {}", secret_name(owner.release), owner.ns);
}

std::string as_secret(const Record& record) {
  return dump({{"apiVersion", "v1"},
               {"kind", "Secret"},
               {"metadata",
                {{"name", secret_name(record.owner.release)},
                 {"namespace", record.owner.ns},
                 {"resourceVersion", record.version}}},
               {"type", kRecordType},
               {"data",
                {{"format", to_base64(std::to_string(kFormat))},
                 {"standing", to_base64(dump(written(record.release_status)))},
                 {"size", to_base64(std::to_string(record.contents.size))},
                 {"contents", to_base64(record.contents.bytes)}}}});
}

Record record_in(const Node& secret) {
  const Node& metadata = secret["metadata"];
  const std::string& name = metadata["name"].text;
  const std::string place =
      fmt::format("Secret/{} in the namespace {}", name, metadata["namespace"].text);
  if (secret["type"].text != kRecordType || !name.starts_with(kNamePrefix)) {
    throw Error(place + " is not the record of a release");
  }
  std::map<std::string, std::string> data = text_data(secret);
  const auto format = parse_integer<int>(data["format"]);
  if (format > kFormat) {
    throw Error(fmt::format("{} has format {}, and this hookfilter knows only {}; use a newer one",
                            place, format.value_or(0), kFormat));
  }
  try {
    return {{metadata["namespace"].text, name.substr(kNamePrefix.size())},
            metadata["resourceVersion"].text,
            status_in(Json::parse(format ? data["standing"] : "")),
            {std::move(data["contents"]), parse_integer<std::size_t>(data["size"]).value_or(0)}};
  } catch (const Json::exception&) {
    throw Error(place + " is damaged: it does not say where the release stands");
  }
}

}  // namespace hookfilter
