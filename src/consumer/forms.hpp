#pragma once

#include "consumer/consumer.hpp"

/// The functions of the consumers, each in the file of its consumer. table.cpp puts them together.
namespace hookfilter::forms {

std::vector<Output> plain(const Plan& plan, const ConsumerOptions& options);
std::vector<Output> argocd(const Plan& plan, const ConsumerOptions& options);
std::vector<Output> helm(const Plan& plan, const ConsumerOptions& options);

std::vector<Output> kapp(const Plan& plan, const ConsumerOptions& options);
std::optional<std::string> kapp_refusal(const Plan& plan, const ConsumerOptions& options);
std::string_view kapp_config(const Plan& plan);
/// Whether kapp_config() wrote it. It is no part of a release, and each run writes its own.
bool is_kapp_config(const Object& object);

/// The annotation that keeps Flux from pruning an object.
constexpr std::string_view kFluxPruneKey = "kustomize.toolkit.fluxcd.io/prune";
std::vector<Output> flux(const Plan& plan, const ConsumerOptions& options);

/// The upgrade stage for `upgrade`. For the other events that deploy, cso_both_stages().
Plan cso_plan(const Inventory& inventory, const PlanOptions& options);
/// The install, with the upgrade's hooks as its other event, and the findings of both.
Plan cso_both_stages(Plan install, const Plan& upgrade);
std::optional<std::string> cso_refusal(const Plan& plan, const ConsumerOptions& options);

}  // namespace hookfilter::forms
