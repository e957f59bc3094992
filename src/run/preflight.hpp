#pragma once

#include "generated/secret_choices.hpp"
#include "run/ownership_check.hpp"
#include "run/session.hpp"
#include "run/survey.hpp"

namespace hookfilter {

/// What the user wants of a run, as far as it depends on what exists.
struct Intent {
  Claim claim;
  SecretChoices secrets;
  bool must_be_new = false;
  bool creates_namespace = false;
  bool allows_crd_loss = false;
};

/// Throws an Error if the input has been filtered, and so has lost what a run needs.
void refuse_filtered(std::span<const Object> objects);

/// Throws an Error for a name that the API server would refuse halfway through the run.
void validate_names(const Plan& plan);

/// Reads the cluster. The result has refusals if the run would go beyond `intent`: an object is
/// someone else's, the release exists already, the namespace does not, or something stored would be
/// lost.
[[nodiscard]] Survey survey(const Plan& plan, Session& session, const Intent& intent);

/// Throws a Failure if there are refusals.
void require_consent(const Survey& survey, std::string_view consequence = "nothing was changed");

/// The step of the Namespace `ns`, if the plan has one; else nullptr.
[[nodiscard]] const Step* namespace_step(const Plan& plan, std::string_view ns);

}  // namespace hookfilter
