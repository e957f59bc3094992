#pragma once

#include <span>
#include <string>
#include <string_view>

#include "plan/consumer.hpp"
#include "plan/plan.hpp"

namespace hookfilter {

struct Context;

/// A check of an arranged plan and, where one is safe, its repair. It leaves the plan arranged.
struct Rule {
  std::string_view name;
  std::string_view explanation;  ///< The fault and its consequence.
  std::string_view repair;       ///< What the filter does about it.
  std::string_view fix;          ///< What the chart's author or the user can do.
  bool checks_deferred = false;  ///< It also runs on the hooks that are kept for other events.
  void (*run)(Context&) = nullptr;
};

/// All rules, in the order in which they run.
[[nodiscard]] std::span<const Rule> rules();

/// What a rule works on and reports to.
struct Context {
  Plan& plan;
  const Consumer& consumer;
  const Rule& rule;

  /// Whether the output is applied again and again.
  [[nodiscard]] bool is_reapplied() const {
    return deploys(plan.event) && (plan.event == Event::sync || consumer.reapplies);
  }

  /// Whether a consumer that runs Helm's hooks gets this hook as an ordinary object.
  [[nodiscard]] bool leaves_helm(const Step& step) const {
    return consumer.runs_helm_hooks && step.moved && step.phase() == Phase::main;
  }

  /// Whether the chart's author wrote this hook for this very consumer.
  [[nodiscard]] bool is_authors(const Step& step) const {
    return consumer.argo_hooks == ArgoHooks::native && step.object().annotation(keys::kArgoHook);
  }

  void report(Severity severity, const Item& item, std::string message, std::string repair = {}) {
    plan.findings.push_back(
        {rule.name, severity, &item, std::move(message), std::move(repair), rule.fix});
  }

  void warn(const Item& item, std::string message, std::string repair = {}) {
    report(Severity::warning, item, std::move(message), std::move(repair));
  }
};

}  // namespace hookfilter
