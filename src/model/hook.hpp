#pragma once

#include <cstdint>
#include <optional>
#include <string>
#include <vector>

#include "manifest/object.hpp"
#include "model/event.hpp"

namespace hookfilter {

/// When a hook is deleted.
struct DeletePolicy {
  bool before_creation = true;
  bool on_success = false;
  bool on_failure = false;

  bool operator==(const DeletePolicy&) const = default;
};

/// Whose annotations make an object a hook.
enum class Dialect : std::uint8_t {
  helm,
  argocd,
  filtered,  ///< Our own: an earlier run has settled it, and its policies are gone.
  given,     ///< Nobody's: an ordinary object has been given the role of a hook.
};

/// What Argo CD's hook annotations mean to a target.
enum class ArgoHooks : std::uint8_t {
  ignored,
  translated,  ///< They count where there are no others.
  native,      ///< The target runs them, and they win over Helm's.
};

/// One hook as its author wrote it.
struct Hook {
  Dialect dialect = Dialect::helm;
  std::string events_text;       ///< The events as written, for messages.
  std::vector<Bundle> bundles;   ///< Empty if any event is unknown: Helm then drops the object.
  bool with_main = false;        ///< It runs with the ordinary objects of every event.
  bool expects_failure = false;  ///< Helm 2's `test-failure`, which later versions never run.
  std::int64_t weight = 0;
  DeletePolicy policy;

  std::vector<std::string> unknown_events;
  std::vector<std::string> unknown_policies;
  std::optional<std::string> bad_weight;

  [[nodiscard]] bool lists(Bundle bundle) const;
  [[nodiscard]] bool lists(Event event) const;
  /// The phases that it lists for `event`, in order.
  [[nodiscard]] std::vector<Phase> phases(Event event) const;
  /// Whether some install, upgrade, rollback or sync takes it.
  [[nodiscard]] bool is_deployed() const;
  [[nodiscard]] bool lists_install_or_upgrade() const {
    return lists(Event::install) || lists(Event::upgrade);
  }
  [[nodiscard]] bool is_install_only() const;
  /// Whether it first runs in one phase at an install, and in the other at an upgrade.
  [[nodiscard]] bool has_two_phases() const {
    return lists(Event::install) && lists(Event::upgrade) &&
           phases(Event::install).front() != phases(Event::upgrade).front();
  }
};

/// Returns nullopt for an ordinary object.
[[nodiscard]] std::optional<Hook> read_hook(const Object& object, ArgoHooks argo);

/// Whether a plan can stand for this value of Argo CD's hook annotation. It cannot for `Skip`, for
/// `SyncFail`, or for `Sync` beside another phase of a sync.
[[nodiscard]] bool can_plan_argo_phases(std::string_view phases);

/// The values that the hook annotation of `dialect` may list, for suggestions.
[[nodiscard]] std::vector<std::string> event_names(Dialect dialect);
[[nodiscard]] std::vector<std::string> policy_names(Dialect dialect);

/// `policy` as the value of the annotation of `dialect`.
[[nodiscard]] std::string policy_text(DeletePolicy policy, Dialect dialect);

}  // namespace hookfilter
