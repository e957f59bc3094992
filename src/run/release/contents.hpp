#pragma once

#include <cstddef>
#include <string>
#include <string_view>
#include <tuple>
#include <vector>

#include "kinds/custom.hpp"
#include "model/item.hpp"

namespace hookfilter {

/// An object that a run of the release has applied, or may have.
struct Member {
  std::string api_version;
  std::string kind;
  std::string ns;  ///< Empty if it is known to be cluster-scoped.
  std::string name;
  Role role = Role::ordinary;
  std::string source;          ///< The template that has rendered it; empty if that is unknown.
  bool is_kept = false;        ///< By `helm.sh/resource-policy`.
  bool is_pinned = false;      ///< The user has called it durable.
  bool holds_data = false;     ///< Only the user's `--kinds` may say so, which a delete lacks.
  bool is_disposable = false;  ///< The same for a custom kind that holds none.
  bool opens_data = false;     ///< It is or provides a Secret that something with data has used.
  bool is_test = false;        ///< `test` may have created it without a mark.
  bool is_dropped = false;     ///< The latest render lacks it.
  std::string digest;  ///< Of a task, as the last finished run had it. Empty if that is unknown.
};

/// An object that has the member's names and its kind's traits, but no text.
[[nodiscard]] Object object_of(const Member& member);

/// Group, kind, namespace and name. It stays when the API version changes.
using MemberKey = std::tuple<std::string, std::string, std::string, std::string>;

[[nodiscard]] MemberKey key_of(const Member& member);

/// One step of a delete's hook phases, with all that the rules have decided about it.
struct DeleteHook {
  std::string manifest;
  Phase phase = Phase::pre;
  Wave wave = 0;
  bool is_task = false;
  bool is_lasting = false;
  DeletePolicy policy;
  std::vector<std::size_t> needs;  ///< The earlier hooks that have to be ready, by position.
  std::vector<Sign> done;          ///< For a custom kind, as its row has them.
  std::vector<Sign> failed;
};

/// What a release consists of.
struct Contents {
  std::vector<Member> members;
  std::vector<DeleteHook> hooks;
};

/// Contents as compressed JSON.
struct Packed {
  std::string bytes;
  std::size_t size = 0;  ///< Of the JSON.
};

/// Throws a Failure if the result would not fit in a Secret.
[[nodiscard]] Packed pack(const Contents& contents);

/// Throws an Error that calls the record `name` if it is damaged.
[[nodiscard]] Contents unpack(const Packed& packed, std::string_view name);

}  // namespace hookfilter
