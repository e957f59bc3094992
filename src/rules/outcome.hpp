#pragma once

#include <concepts>
#include <functional>
#include <string>
#include <utility>
#include <variant>
#include <vector>

#include "plan/plan.hpp"
#include "rules/fixes.hpp"

namespace hookfilter {

// What several rules say.
constexpr std::string_view kCannotChange = "cannot be applied again once it changes";
constexpr std::string_view kReplaced = "it is then deleted and created anew";
constexpr std::string_view kSpared = "it is deleted only before it is created again";

/// The changes that a rule can ask for, beside adding a Step.
namespace edits {

struct Remove {
  StepId step = 0;
};

/// Makes a step belong to a phase.
struct Join {
  StepId step = 0;
  Phase phase = Phase::main;
};

/// Keeps the solver from moving a step.
struct Pin {
  StepId step = 0;
  std::string why;
};

struct SetLifetime {
  StepId step = 0;
  Lifetime lifetime = Lifetime::release;
};

/// Sets one of the flags in which a step asks something of the target.
struct Ask {
  StepId step = 0;
  bool Step::* flag = nullptr;
};

struct Rename {
  StepId step = 0;
  std::string name;
};

struct Rewrite {
  StepId step = 0;
  Change change;
};

/// Makes the change wherever the plan has the item, even among the hooks of other events.
struct RewriteItem {
  const Item* item = nullptr;
  Change change;
};

}  // namespace edits

using Edit = std::variant<Step, edits::Remove, edits::Join, edits::Pin, edits::SetLifetime,
                          edits::Ask, edits::Rename, edits::Rewrite, edits::RewriteItem>;

/// What one check has found in a plan, and what it wants changed. Findings and edits are dropped
/// for the objects to which the rule does not apply.
class Outcome {
 public:
  explicit Outcome(std::function<bool(const Item&)> is_exempt) : is_exempt_(std::move(is_exempt)) {}

  /// For a check in which one object has a bearing on others.
  [[nodiscard]] bool applies_to(const Item& item) const { return !is_exempt_(item); }

  void report(const Item& item, Finding finding) {
    finding.item = &item;
    findings_.push_back(std::move(finding));
  }

  void change(std::convertible_to<Edit> auto edit) { edits_.emplace_back(std::move(edit)); }

  /// Records the findings under `rule`, and makes the edits. Returns whether there were any.
  bool apply_to(Plan& plan, std::string_view rule) &&;

 private:
  std::function<bool(const Item&)> is_exempt_;
  std::vector<Finding> findings_;
  std::vector<Edit> edits_;
};

}  // namespace hookfilter
