// Server-side applies, their dry runs, and what their refusals mean.

#include <fmt/format.h>

#include <algorithm>
#include <iterator>

#include "base/text.hpp"
#include "manifest/edit.hpp"
#include "manifest/parse.hpp"
#include "manifest/to_json.hpp"
#include "run/live_objects.hpp"
#include "run/managed_fields.hpp"
#include "run/takeover.hpp"

namespace hookfilter {
namespace {

using Diagnosis = Refusal::Diagnosis;

/// Asks whether the user's roles allow `verb`. Every user may ask that.
ApiRequest access_review(const Address& address, std::string_view group, std::string_view verb) {
  const Resource review{"authorization.k8s.io/v1", "SelfSubjectAccessReview",
                        "selfsubjectaccessreviews", false};
  const Json attributes{{"verb", verb},
                        {"group", group},
                        {"resource", address.resource.plural},
                        {"namespace", address.resource.is_namespaced ? address.ns : ""},
                        {"name", address.name}};
  const Json body{{"apiVersion", review.api_version},
                  {"kind", review.kind},
                  {"spec", {{"resourceAttributes", attributes}}}};
  return {ApiRequest::Verb::create, {review}, body.dump(), {{"dryRun", "All"}}};
}

/// The fields that `error` is about, if the manifest sets none of them and nobody owns any. Then
/// they are defaults, such as `rollingUpdate` beside a strategy that has become `Recreate`.
std::vector<Path> leftover_defaults(const ApiError& error, const std::string& manifest,
                                    const NodePtr& live) {
  const NodePtr wanted = parse(manifest).root;
  std::vector<Path> paths;
  for (const ApiError::Cause& cause : error.causes) {
    const std::vector<std::string_view> keys = split(cause.field, '.');
    const Path& path = paths.emplace_back(keys.begin(), keys.end());
    if (!live || !node_at(live, path) || node_at(wanted, path) || has_manager(*live, path)) {
      return {};
    }
  }
  return paths;
}

}  // namespace

ApiRequest LiveObjects::request_for(const Manifest& manifest, const Address& address,
                                    bool is_dry_run) const {
  const Object& object = manifest.step->object();
  Changes changes = manifest.changes;
  std::ranges::move(marks_of(owner_, object, address.resource.is_namespaced),
                    std::back_inserter(changes));
  ApiRequest request{ApiRequest::Verb::apply, address, edit(object, changes).str()};
  if (force_conflicts_ || manifest.is_forced) {
    request.parameters.emplace_back("force", "true");
  }
  if (is_dry_run) {
    request.parameters.emplace_back("dryRun", "All");
  }
  return request;
}

Applied LiveObjects::apply(std::span<const Manifest> manifests) {
  const Steps steps = steps_of(manifests);
  Applied result;
  while (result.objects.size() < steps.size() && result.refusals.empty()) {
    const std::size_t done = result.objects.size();
    send_applies(manifests.subspan(done, independent_prefix(std::span(steps).subspan(done))), false,
                 result);
  }
  result.objects.resize(steps.size());
  return result;
}

Applied LiveObjects::try_out(std::span<const Manifest> manifests) {
  Applied result;
  send_applies(manifests, true, result);
  return result;
}

void LiveObjects::send_applies(std::span<const Manifest> manifests, bool is_dry_run,
                               Applied& result) {
  const Addresses addresses = addresses_of(steps_of(manifests));
  const std::size_t first = result.objects.size();
  result.objects.resize(first + manifests.size());
  std::vector<ApiRequest> requests;
  std::vector<std::size_t> positions;
  for (std::size_t i = 0; i < manifests.size(); ++i) {
    const Object& object = manifests[i].step->object();
    if (addresses[i] && addresses[i]->resource.api_version == object.api_version) {
      requests.push_back(request_for(manifests[i], *addresses[i], is_dry_run));
      positions.push_back(i);
    } else {
      result.refusals.push_back(
          {manifests[i].step,
           {ApiError::Reason::unknown_kind,
            fmt::format("the server has no kind {} in {}", object.kind, object.api_version)}});
    }
  }
  std::vector<Answer> answers = cluster_.send(requests, call_options(!is_dry_run));
  for (std::size_t i = 0; i < answers.size(); ++i) {
    const Step& step = *manifests[positions[i]].step;
    Answer answer = std::move(answers[i]);
    if (!is_dry_run) {
      answer = with_fields_taken(step, requests[i], std::move(answer));
    }
    if (answer.error && !answer.is(ApiError::Reason::unreachable)) {
      const Diagnosis diagnosis = diagnose(step, requests[i], *answer.error);
      answer.error->message = redactor_.refusal_of(step.object(), answer.error->message);
      result.refusals.push_back({&step, *answer.error, diagnosis});
    } else {
      result.objects[first + positions[i]] = object_in(answer, "apply " + step.label());
    }
  }
}

// The server gives a change to an immutable field the same reason as any invalid value, and RBAC
// the same as a quota. So it is asked again, in a way that tells them apart.
Diagnosis LiveObjects::diagnose(const Step& step, const ApiRequest& request,
                                const ApiError& error) {
  const CallOptions options = call_options(false);
  const std::string_view group = step.object().group();
  if (error.reason == ApiError::Reason::forbidden) {
    const auto forbids = [&](std::string_view verb) {
      const Answer review = cluster_.ask(access_review(request.address, group, verb), options);
      return review.object && !(*review.object)["status"]["allowed"].is_true();
    };
    return group == kRbacGroup || forbids("patch") || (forbids("create") && !get({&step}).front())
               ? Diagnosis::unpermitted
               : Diagnosis::none;
  }
  // A create finds that the name is taken only after it has found the manifest valid.
  const ApiRequest create{
      ApiRequest::Verb::create, request.address, request.body, {{"dryRun", "All"}}};
  if (error.reason != ApiError::Reason::invalid ||
      !cluster_.ask(create, options).is(ApiError::Reason::already_exists)) {
    return Diagnosis::none;
  }
  return leftover_defaults(error, request.body, get({&step}).front()).empty() ? Diagnosis::immutable
                                                                              : Diagnosis::leftover;
}

Answer LiveObjects::with_fields_taken(const Step& step, const ApiRequest& request, Answer answer) {
  std::string patch;
  if (answer.object) {
    patch = client_side_patch(*answer.object);
  } else if (answer.is(ApiError::Reason::invalid) &&
             diagnose(step, request, *answer.error) == Diagnosis::leftover) {
    const NodePtr live = get({&step}).front();
    patch = live ? claim_patch(*live, leftover_defaults(*answer.error, request.body, live)) : "";
  }
  const CallOptions options = call_options(true);
  const bool has_taken =
      !patch.empty() &&
      cluster_.ask({ApiRequest::Verb::json_patch, request.address, patch}, options).object;
  return has_taken ? cluster_.ask(request, options) : std::move(answer);
}

}  // namespace hookfilter
