#pragma once

#include <cstddef>
#include <cstdint>
#include <optional>
#include <stdexcept>
#include <string_view>
#include <vector>

#include "hook/hook.hpp"
#include "manifest/object.hpp"

namespace hookfilter {

enum class Role : std::uint8_t {
  ordinary,  ///< Not a hook.
  task,      ///< A hook Job or Pod: it runs to completion.
  support,   ///< Any other hook that lives for one event.
  durable,   ///< A hook that must outlive its event.
};

[[nodiscard]] std::string_view name_of(Role role);

/// Stands for one (group, kind, namespace, name). Twins share it. Numbered densely from zero.
using Identity = std::size_t;

/// Stands for one of an inventory's releases. Numbered densely from zero.
using ReleaseId = std::size_t;

/// Objects of one wave may be applied together. Main is 0.
using Wave = std::int64_t;

/// That one object uses another.
struct Use {
  Identity identity = 0;
  bool optional = false;  ///< The user starts without it.
  bool granted = false;   ///< RBAC that is bound to the user's ServiceAccount.
};

/// One object of the input, with all that is known about it before an event is chosen.
struct Item {
  Object object;
  std::optional<Hook> hook;
  std::optional<Wave> stored_wave;  ///< The wave that an earlier run wrote.
  Role role = Role::ordinary;
  Identity identity = 0;
  ReleaseId release = 0;
  std::size_t kind_rank = 0;  ///< Orders the kinds of one input for an install.
  bool is_namespaced = true;  ///< Also for a kind whose scope is unknown.
  bool is_used = false;       ///< By a workload or a task.
  std::vector<Use> uses;      ///< What it names itself, each once, the optional ones last.
  /// The Namespace that it is in, if the input has that, and it is not the release's own.
  std::optional<Identity> home;

  /// For an item of any role but `ordinary`.
  [[nodiscard]] const Hook& as_hook() const {
    if (!hook) {
      throw std::logic_error(object.label() + " is not a hook");
    }
    return *hook;
  }
  [[nodiscard]] bool is_task() const { return role == Role::task; }
  /// Whether an earlier run has marked it, and so has placed and repaired it.
  [[nodiscard]] bool was_filtered() const {
    return hook ? hook->dialect == Dialect::filtered : stored_wave.has_value();
  }
};

}  // namespace hookfilter
