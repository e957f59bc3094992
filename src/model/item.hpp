#pragma once

#include <algorithm>
#include <cstddef>
#include <cstdint>
#include <optional>
#include <stdexcept>
#include <string>
#include <string_view>
#include <vector>

#include "manifest/object.hpp"
#include "model/hook.hpp"

namespace hookfilter {

enum class Role : std::uint8_t {
  ordinary,  ///< Not a hook.
  task,      ///< A hook that runs to completion, such as a Job.
  support,   ///< Any other hook that lives for one event.
  durable,   ///< A hook that must outlive its event.
};

[[nodiscard]] std::string_view name_of(Role role);

/// Stands for one (group, kind, namespace, name). Twins share it. Numbered densely from zero.
using Identity = std::size_t;

/// Stands for one of an inventory's chart scopes. Numbered densely from zero.
using ScopeId = std::size_t;

/// Objects of one wave may be applied together. Main is 0.
using Wave = std::int64_t;

/// That one object uses another.
struct Use {
  Identity identity = 0;
  bool optional = false;  ///< The user starts without it.
  bool granted = false;   ///< RBAC that is bound to the user's ServiceAccount.
};

struct Item;

/// That a workload waits for a Job or a task.
struct Wait {
  const Item* job = nullptr;
  std::string place;  ///< Where the workload names it.
};

/// That a workload seems to create a Secret or a ConfigMap which the input lacks.
struct Creation {
  std::string_view name;
  std::string place;
};

/// That a workload has the address of a Service.
struct Call {
  enum class Certainty : std::uint8_t {
    mention,  ///< It may well do without.
    setting,  ///< It is set up to use it.
    command,  ///< It runs a command that connects to it.
  };

  const Item* service = nullptr;  ///< Or the custom resource that provides it.
  Certainty certainty = Certainty::mention;
  bool is_to_store = false;      ///< It is a database or the like, and not the application itself.
  bool is_before_start = false;  ///< An init container runs the command.
  bool is_optional = false;      ///< A command tests whether it answers, and goes on if not.
  std::string place;             ///< Where the workload names it.

  [[nodiscard]] bool is_real() const { return certainty != Certainty::mention; }
  [[nodiscard]] bool is_to_application() const { return is_real() && !is_to_store; }
};

/// That a workload gives an object to kubectl.
struct Handling {
  const Item* object = nullptr;
  bool is_required = false;  ///< The workload fails or waits until the object is ready.
  std::string place;
};

/// One object of the input, with all that is known about it before an event is chosen.
struct Item {
  Object object;
  std::optional<Hook> hook;
  std::optional<Wave> stored_wave;  ///< The wave that an earlier run wrote.
  Role role = Role::ordinary;
  Identity identity = 0;
  ScopeId scope = 0;
  std::size_t kind_rank = 0;  ///< Orders the kinds of one input for an install.
  bool is_namespaced = true;  ///< Also for a kind whose scope is unknown.
  bool is_used = false;       ///< By a workload or a task.
  std::vector<Use> uses;      ///< What it names itself, each once, the optional ones last.
  /// The Namespace that it is in, if the input has that, and it is not the release's own.
  std::optional<Identity> home;
  /// For each reference of its spec, the item that it means, or nullptr.
  std::vector<const Item*> referents;
  /// The Secrets and ConfigMaps that it needs, and that the input neither has nor provides.
  std::vector<std::string_view> lacks;
  bool has_definition = false;  ///< The input has the CRD of its kind.

  // What its commands and settings show.
  std::vector<Wait> waits;
  bool is_awaited = false;  ///< It is among the `waits` of another.
  std::vector<Creation> creates;
  std::vector<Call> calls;
  std::vector<Handling> handles;
  /// For a Service, what answers its calls. For a database, the resources that set up its users
  /// and the like.
  std::vector<const Item*> backends;

  // What the user or the chart's author has said.
  std::optional<Role> given_role;
  std::vector<Identity> needs;
  bool is_needed = false;            ///< Another item `needs` it, or a pre task presumes it.
  std::vector<std::string> ignored;  ///< Names of rules.
  std::size_t volatile_suffix_length =
      0;  ///< The length of a date or random part that ends its name.

  /// For an item of any role but `ordinary`.
  [[nodiscard]] const Hook& as_hook() const {
    if (!hook) {
      throw std::logic_error(object.label() + " is not a hook");
    }
    return *hook;
  }
  [[nodiscard]] bool is_task() const { return role == Role::task; }
  [[nodiscard]] bool waits_for(const Item& job) const {
    return std::ranges::find(waits, &job, &Wait::job) != waits.end();
  }
  /// Its first phase at an install, or else at an upgrade. Setup for a hook of neither.
  [[nodiscard]] Phase usual_phase() const;

  /// Whether it is an ordinary object that has been given the role of a hook.
  [[nodiscard]] bool is_made_hook() const { return hook && hook->dialect == Dialect::given; }
  [[nodiscard]] bool is_installed_or_upgraded() const {
    return !hook || hook->with_main || hook->lists_install_or_upgrade();
  }
  /// Whether its author has made it a hook with Argo CD's annotation.
  [[nodiscard]] bool is_argo_hook() const { return hook && hook->dialect == Dialect::argocd; }
  /// The part of its name that is the same at each render.
  [[nodiscard]] std::string_view stable_name() const {
    const std::string_view name = object.given_name();
    return name.substr(0, name.size() - volatile_suffix_length);
  }
  /// Whether an earlier run has marked it, and so has placed and repaired it.
  [[nodiscard]] bool was_filtered() const {
    return hook ? hook->dialect == Dialect::filtered : stored_wave.has_value();
  }
};

}  // namespace hookfilter
