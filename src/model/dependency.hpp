#pragma once

#include <cstdint>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "model/item.hpp"

namespace hookfilter {

/// How far the needed object has to get. A task is ready once it has completed.
enum class Until : std::uint8_t { applied, ready };

/// What the user cannot do before that.
enum class Gate : std::uint8_t {
  start,   ///< It must not be applied.
  finish,  ///< It can be applied, but it does not become ready.
};

/// Of two dependencies that contradict each other, the weaker gives way.
enum class Strength : std::uint8_t {
  doubt,  ///< It is worth a finding, but no move.
  habit,  ///< It holds in Helm's order, so it is kept up when the user moves.
  guess,  ///< A name or a setting suggests it.
  seen,   ///< The manifests show it.
  user,   ///< The user or the chart's author says so.
};

enum class Reason : std::uint8_t {
  uses,         ///< The user names the needed object.
  presumes,     ///< The user is a task that may work in a Namespace, or with the kind of a CRD.
  scales,       ///< The user is an autoscaler, and this is its workload.
  provides,     ///< The needed object may create what the user names.
  binds,        ///< The user is a claim. Any one Pod that mounts it will do.
  waits,        ///< The user waits for a Job or a task, or for what that creates.
  prepares,     ///< The needed task has the looks of one that workloads wait for.
  initialises,  ///< The same, for a command that may wipe what is there if it runs again.
  calls,        ///< The user connects to a Service, or to a workload through kubectl.
  admits,       ///< A webhook has to accept the user, unless that comes before the webhook.
  answers,      ///< The user is a webhook or an APIService, and this is its backend.
  defines,      ///< The kind of the user exists only once the needed object runs.
  needs,        ///< `--needs` or `hookfilter/needs`.
  helm_order,   ///< Both are hooks, and Helm runs the needed one first.
  may_call,     ///< The user is a post task, and under Helm all of main is there for it.
};

/// One end of a dependency: an object, or a group. A group is ready once all that it depends on is,
/// so N users of M objects take N + M dependencies.
struct Party {
  const Item* item = nullptr;  ///< For a group, the object that a message names, if any.
  std::optional<std::size_t> group;
};

struct Dependency {
  Party user;
  Party needed;
  Reason reason = Reason::uses;
  Strength strength = Strength::seen;
  Until until = Until::ready;
  Gate gate = Gate::finish;
  bool is_for_install = false;  ///< Any later event finds it met.
  std::string_view rule;        ///< The name under which it is reported and turned off.
  std::string evidence;         ///< Where it shows, or what a guess rests on.
  bool is_mild = false;         ///< Most likely nothing fails if it is unmet.
  /// The earlier tasks that speak against a guess, since they take `user` to be running.
  std::vector<const Item*> objectors;

  /// The object that a finding is about, and that can ignore the rule; nullptr if there is none.
  [[nodiscard]] const Item* subject() const {
    const Party& party = rule == "wait-deadlock" || user.group ? needed : user;
    return party.group ? nullptr : party.item;
  }
};

/// What the objects of an input need of each other, whatever the event and the target.
struct Dependencies {
  std::vector<Dependency> all;
  std::size_t groups = 0;

  void add(Dependency dependency) { all.push_back(std::move(dependency)); }
  [[nodiscard]] Party new_group(const Item* head = nullptr) { return {head, groups++}; }
};

}  // namespace hookfilter
