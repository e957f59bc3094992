// The JSON here is format 1 of the record. Fields may be added, but never renamed or removed.

#include "run/release/contents.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <array>
#include <utility>

#include "base/compress.hpp"
#include "base/error.hpp"
#include "base/text.hpp"
#include "manifest/to_json.hpp"
#include "model/hints.hpp"

namespace hookfilter {
namespace {

/// A Secret holds 1 MiB, and needs a little for the rest of the record.
constexpr std::size_t kLargestPacked = 1'040'000;
constexpr std::size_t kLargestUnpacked = std::size_t{512} << 20U;

constexpr auto kMemberFlags = std::to_array<std::pair<const char*, bool Member::*>>({
    {"kept", &Member::is_kept},
    {"pinned", &Member::is_pinned},
    {"data", &Member::holds_data},
    {"noData", &Member::is_disposable},
    {"opensData", &Member::opens_data},
    {"test", &Member::is_test},
    {"dropped", &Member::is_dropped},
});

Json written(const Member& member) {
  Json json{{"apiVersion", member.api_version},
            {"kind", member.kind},
            {"namespace", member.ns},
            {"name", member.name},
            {"role", name_of(member.role)}};
  if (!member.source.empty()) {
    json["source"] = printable(member.source);
  }
  if (!member.digest.empty()) {
    json["digest"] = member.digest;
  }
  for (const auto& [key, flag] : kMemberFlags) {
    if (member.*flag) {
      json[key] = true;
    }
  }
  return json;
}

Member member_in(const Json& json) {
  Member member{json.at("apiVersion"),
                json.at("kind"),
                json.at("namespace"),
                json.at("name"),
                parse_role(json.at("role").get<std::string>()),
                json.value("source", "")};
  for (const auto& [key, flag] : kMemberFlags) {
    member.*flag = json.value(key, false);
  }
  member.digest = json.value("digest", "");
  return member;
}

Json written(const std::vector<Sign>& signs) {
  Json json = Json::array();
  for (const auto& [key, value, reason] : signs) {
    json.push_back(reason.empty() ? Json::array({key, value}) : Json::array({key, value, reason}));
  }
  return json;
}

std::vector<Sign> signs_in(const Json& json) {
  std::vector<Sign> signs;
  for (const Json& sign : json) {
    signs.push_back({sign.at(0), sign.at(1), sign.size() > 2 ? sign.at(2) : Json("")});
  }
  return signs;
}

Json written(const DeleteHook& hook) {
  return {{"manifest", hook.manifest},
          {"phase", name_of(hook.phase)},
          {"wave", hook.wave},
          {"task", hook.is_task},
          {"lasting", hook.is_lasting},
          {"deleteBefore", hook.policy.before_creation},
          {"deleteOnSuccess", hook.policy.on_success},
          {"deleteOnFailure", hook.policy.on_failure},
          {"needs", hook.needs},
          {"done", written(hook.done)},
          {"failed", written(hook.failed)}};
}

DeleteHook hook_in(const Json& json) {
  return {
      .manifest = json.at("manifest"),
      .phase = json.at("phase") == "pre" ? Phase::pre : Phase::post,
      .wave = json.at("wave"),
      .is_task = json.at("task"),
      .is_lasting = json.at("lasting"),
      .policy = {json.at("deleteBefore"), json.at("deleteOnSuccess"), json.at("deleteOnFailure")},
      .needs = json.at("needs"),
      .done = signs_in(json.at("done")),
      .failed = signs_in(json.at("failed"))};
}

}  // namespace

Object object_of(const Member& member) {
  Object object{
      .api_version = member.api_version, .kind = member.kind, .ns = member.ns, .name = member.name};
  object.traits = kind_of(object.group(), object.kind);
  return object;
}

MemberKey key_of(const Member& member) {
  const Object object{.api_version = member.api_version};
  return {std::string(current_group(object.group(), member.kind)), member.kind, member.ns,
          member.name};
}

Packed pack(const Contents& contents) {
  Json json{{"objects", Json::array()}, {"deleteHooks", Json::array()}};
  std::size_t hook_bytes = 0;
  for (const Member& member : contents.members) {
    json["objects"].push_back(written(member));
  }
  for (const DeleteHook& hook : contents.hooks) {
    json["deleteHooks"].push_back(written(hook));
    hook_bytes += hook.manifest.size();
  }
  const std::string text = json.dump();
  Packed packed{compressed(text), text.size()};
  if (packed.bytes.size() > kLargestPacked) {
    throw Failure(fmt::format(
        "the release does not fit in its record: the names of {} and {} KB of delete hooks take {} "
        "KB when compressed, and a Secret holds {} KB\nsplit the release, or leave out a large "
        "delete hook with --move 'Kind/name=drop'\nnothing was changed",
        count_of(contents.members.size(), "object"), hook_bytes / 1000, packed.bytes.size() / 1000,
        kLargestPacked / 1000));
  }
  return packed;
}

Contents unpack(const Packed& packed, std::string_view name) {
  const auto text = uncompressed(packed.bytes, std::min(packed.size, kLargestUnpacked));
  try {
    const Json json = Json::parse(text.value_or(""));
    Contents contents;
    std::ranges::transform(json.at("objects"), std::back_inserter(contents.members), member_in);
    std::ranges::transform(json.at("deleteHooks"), std::back_inserter(contents.hooks), hook_in);
    return contents;
  } catch (const Json::exception&) {
    throw Error(fmt::format("{} is damaged: its contents cannot be read", name));
  }
}

}  // namespace hookfilter
