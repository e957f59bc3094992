#pragma once

#include <concepts>
#include <string>
#include <utility>
#include <variant>
#include <vector>

#include "plan/plan.hpp"

namespace hookfilter {

/// The changes that a rule can ask for, beside adding an Edge or a Step.
namespace edits {

struct Remove {
  StepId step = 0;
};

/// Makes a step belong to a phase.
struct Join {
  StepId step = 0;
  Phase phase = Phase::main;
};

/// Takes a step out of its stage, so that it comes as late as its edges allow.
struct Float {
  StepId step = 0;
  bool is_move = true;  ///< False if that is where it was.
};

struct SetLifetime {
  StepId step = 0;
  Lifetime lifetime = Lifetime::release;
};

/// Sets one of the flags in which a step asks something of the consumer.
struct Ask {
  StepId step = 0;
  bool Step::*flag = nullptr;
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

using Edit = std::variant<Edge, Step, edits::Remove, edits::Join, edits::Float, edits::SetLifetime,
                          edits::Ask, edits::Rename, edits::Rewrite, edits::RewriteItem>;

/// What one check has found in a plan, and what it wants changed.
class Outcome {
 public:
  explicit Outcome(const Plan& plan) : next_id_(plan.ids) {}

  void report(Severity severity, const Item& item, std::string message, std::string repair = {}) {
    findings_.push_back({.severity = severity,
                         .item = &item,
                         .message = std::move(message),
                         .repair = std::move(repair)});
  }
  void warn(const Item& item, std::string message, std::string repair = {}) {
    report(Severity::warning, item, std::move(message), std::move(repair));
  }
  void note(const Item& item, std::string message, std::string repair = {}) {
    report(Severity::note, item, std::move(message), std::move(repair));
  }

  /// Says of the last finding whether it is mild.
  void mark_mild_if(bool condition) { findings_.back().is_mild = condition; }

  /// Gives the last finding a fix of its own, in place of the rule's. `fix` has to be a constant.
  void advise(std::string_view fix) { findings_.back().fix = fix; }

  void change(std::convertible_to<Edit> auto edit) { edits_.emplace_back(std::move(edit)); }

  /// Adds a step, and returns the id that it will have.
  StepId add(Step step) {
    change(std::move(step));
    return next_id_++;
  }

  /// Records the findings under `rule` and makes the edits. A finding about an object that
  /// ignores the rule is dropped; a check that repairs has to skip such objects itself. If the
  /// graph has changed, `plan` is arranged again.
  void apply_to(Plan& plan, std::string_view rule, std::string_view fix) &&;

 private:
  std::vector<Finding> findings_;
  std::vector<Edit> edits_;
  StepId next_id_;
};

}  // namespace hookfilter
