#pragma once

#include "generated/secret_choices.hpp"
#include "run/survey.hpp"

// What an update must not destroy in the objects that exist. Each function adds to the survey's
// adjustments what avoids that, or else a refusal.
namespace hookfilter {

/// Whether it is a Secret whose values a run changes in place.
[[nodiscard]] bool is_updated_secret(const Step& step);

/// The values of Secrets, and what belongs with those that are kept.
void guard_secret_values(const Plan& plan, const SecretChoices& choices, Survey& survey);

/// The values that the chart leaves empty and someone else has filled in.
void guard_filled_values(const Plan& plan, Survey& survey);

/// The versions and the fields of CRDs.
void guard_schemas(const Plan& plan, Survey& survey);

/// The role of a binding cannot change. To delete the binding could lock out whoever runs this.
void refuse_changed_roles(const Plan& plan, Survey& survey);

/// An object that is being deleted takes an update, and then vanishes.
void refuse_vanishing_objects(const Plan& plan, Survey& survey);

}  // namespace hookfilter
