#include "cluster/api_server.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <array>
#include <list>
#include <tuple>

#include "base/process.hpp"
#include "base/text.hpp"
#include "cluster/discovery.hpp"
#include "kinds/kinds.hpp"
#include "manifest/change.hpp"
#include "manifest/object.hpp"
#include "manifest/to_json.hpp"

namespace hookfilter {
namespace {

using namespace std::chrono_literals;
using std::chrono::milliseconds;
using Parameters = std::vector<std::pair<std::string, std::string>>;

constexpr std::size_t kMostAtOnce = 16;
constexpr milliseconds kTick = 100ms;
/// A server that has just started forbids everything until it has loaded the roles.
constexpr milliseconds kLongestStart = 20s;

constexpr const char* kSilence = "the server did not answer in time";

auto now() { return std::chrono::steady_clock::now(); }

std::string target_of(const Address& address, std::string_view rest, const Parameters& parameters) {
  std::string target = path_of_version(address.resource.api_version);
  if (address.resource.is_namespaced && !address.ns.empty()) {
    target += "/namespaces/" + percent_encoded(address.ns);
  }
  target += fmt::format("/{}{}", address.resource.plural, rest);
  char separator = '?';
  for (const auto& [key, value] : parameters) {
    target += fmt::format("{}{}={}", std::exchange(separator, '&'), key, percent_encoded(value));
  }
  return target;
}

HttpRequest http_request(const ApiRequest& request) {
  using Verb = ApiRequest::Verb;
  // The method and the type of the body, in the order of the verbs.
  constexpr auto kForms = std::to_array<std::pair<const char*, const char*>>({
      {"GET", ""},
      {"GET", ""},
      {"GET", ""},
      {"POST", "application/yaml"},
      {"PUT", "application/yaml"},
      {"PATCH", "application/apply-patch+yaml"},
      {"PATCH", "application/merge-patch+json"},
      {"PATCH", "application/json-patch+json"},
      {"DELETE", ""},
  });
  const auto& [method, content_type] = kForms.at(static_cast<std::size_t>(request.verb));
  Parameters parameters = request.parameters;
  if (!request.body.empty()) {
    // An apply always refuses unknown fields. Validation would only add a check for repeated keys.
    parameters.insert(parameters.end(),
                      {{"fieldManager", std::string(kOurManager)}, {"fieldValidation", "Ignore"}});
  }
  const std::string rest =
      request.verb == Verb::list || request.verb == Verb::create
          ? ""
          : "/" + percent_encoded(request.address.name) + (request.verb == Verb::log ? "/log" : "");
  return {method, target_of(request.address, rest, parameters), content_type, request.body};
}

bool has_succeeded(const HttpResponse& response) { return response.code / 100 == 2; }

Answer answer_in(const HttpResponse& response, bool is_text) {
  if (!has_succeeded(response)) {
    return {.error = api_error(response.code, response.body)};
  }
  NodePtr object = is_text ? yaml::string(response.body) : tree_of_json(response.body);
  return object ? Answer{std::move(object)}
                : Answer{.error = api_error(0, "the answer is not JSON")};
}

/// The items of a list lack their kind.
NodePtr with_kinds(const Node& list, const Resource& resource) {
  std::vector<NodePtr> items;
  items.reserve(list["items"].items.size());
  for (const NodePtr& item : list["items"].items) {
    items.push_back(
        changed(item, {{{"apiVersion"}, resource.api_version}, {{"kind"}, resource.kind}}));
  }
  return yaml::sequence(std::move(items));
}

}  // namespace

/// One request, until it has its last response.
struct ApiServer::Call {
  const HttpRequest& request;
  HttpResponse& result;
  Time deadline;
  Time next_attempt;
  std::shared_ptr<HttpResponse> attempt;  ///< nullptr during a pause.
};

ApiServer::ApiServer(const Connection& connection, milliseconds timeout)
    : proxy_(connection), timeout_(std::max<milliseconds>(timeout, 5s)) {}

std::optional<Resource> ApiServer::find(std::string_view api_version, std::string_view kind,
                                        const CallOptions& options) {
  const Type type(api_version, kind);
  if (const auto known = resources_.find(type); known != resources_.end()) {
    return known->second;
  }
  const auto get = [&](const std::string& path, bool is_text) {
    return answer_in(exchange(std::array{HttpRequest{"GET", path}}, options).front(), is_text);
  };
  std::optional<Resource> resource =
      discover(api_version, kind, [&](const std::string& path) { return get(path, false); });
  if (resource) {
    resources_[type] = *resource;
    once_served_.insert(type);
  } else if (once_served_.contains(type) || last_outage_ ||
             !is_custom_group(Object{.api_version = type.first}.group())) {
    // A server that is still starting lists only some of its kinds.
    if (const Answer health = get("/readyz", true); health.error) {
      throw ClusterError("the server is not ready", ApiError::Reason::unreachable);
    }
  }
  return resource;
}

std::vector<Answer> ApiServer::send(std::span<const ApiRequest> requests,
                                    const CallOptions& options) {
  std::vector<HttpRequest> wire;
  std::ranges::transform(requests, std::back_inserter(wire), http_request);
  std::vector<Answer> answers;
  for (const HttpResponse& response : exchange(wire, options)) {
    const ApiRequest& request = requests[answers.size()];
    const Resource& resource = request.address.resource;
    Answer& answer =
        answers.emplace_back(answer_in(response, request.verb == ApiRequest::Verb::log));
    if (answer.is(ApiError::Reason::unknown_kind)) {
      std::erase_if(resources_, [&](const auto& one) { return one.second.kind == resource.kind; });
    } else if (answer.object && request.verb == ApiRequest::Verb::list) {
      answer.object = with_kinds(*answer.object, resource);
    }
  }
  return answers;
}

std::vector<HttpResponse> ApiServer::exchange(std::span<const HttpRequest> requests,
                                              const CallOptions& options) {
  milliseconds time_limit = options.time_limit.value_or(timeout_);
  if (proxy_.may_prompt() && !has_answered_) {
    time_limit = std::max<milliseconds>(time_limit, 1min);  // A person gets time to log in.
  }
  std::vector<HttpResponse> results(requests.size());
  HttpClient client;
  std::list<Call> calls;
  for (std::size_t next = 0; next < requests.size() || !calls.empty();) {
    for (; next < requests.size() && calls.size() < kMostAtOnce; ++next) {
      calls.push_back({requests[next], results[next], now() + time_limit});
    }
    bool has_given_up = false;
    const std::size_t ended = calls.remove_if([&](Call& call) {
      const bool is_over = advance(call, client, options);
      has_given_up |= is_over && now() >= call.deadline && call.result.code == 0;
      return is_over;
    });
    // The rest would each take as long to find that the server is silent.
    for (; has_given_up && next < requests.size(); ++next) {
      results[next].body = kSilence;
    }
    client.advance(ended == 0 ? kTick : 0ms);
    throw_if_interrupted();
    proxy_.relay_prompts();
  }
  return results;
}

bool ApiServer::advance(Call& call, HttpClient& client, const CallOptions& options) {
  if (options.on_tick) {
    options.on_tick();
  }
  if (!call.attempt && now() >= call.next_attempt) {
    call.attempt = client.start(proxy_.socket(timeout_), call.request);
  } else if (call.attempt && call.attempt->is_over) {
    call.result = std::move(*std::exchange(call.attempt, nullptr));
    const auto pause = pause_after(call.result);
    call.next_attempt = now() + pause.value_or(0ms);
    return !pause || call.next_attempt >= call.deadline;
  } else if (call.attempt && now() >= call.deadline) {
    call.result = {.body = kSilence};
    return true;
  }
  return false;
}

std::optional<milliseconds> ApiServer::pause_after(const HttpResponse& response) {
  using Reason = ApiError::Reason;
  if (has_succeeded(response)) {
    has_answered_ = true;
    return std::nullopt;
  }
  const Reason reason = api_error(response.code, response.body).reason;
  const bool is_away = reason == Reason::unreachable && has_answered_;
  const bool may_be_starting = last_outage_ && now() - *last_outage_ < kLongestStart &&
                               (reason == Reason::forbidden || reason == Reason::internal);
  has_answered_ |= reason != Reason::unreachable;
  if (is_away) {
    last_outage_ = now();
  }
  if (is_away || may_be_starting || reason == Reason::throttled || response.retry_after > 0s) {
    return std::max<milliseconds>(response.retry_after, 250ms);
  }
  return std::nullopt;
}

// The events are not read: each only says that the object is worth a look. So the watch may start
// at any resource version, and whatever ends or refuses it, the caller misses nothing.
bool ApiServer::await_change(const Address& address, milliseconds at_most) {
  const Time deadline = now() + at_most;
  const std::string target = target_of(address, "",
                                       {{"watch", "true"},
                                        {"resourceVersion", "0"},
                                        {"fieldSelector", "metadata.name=" + address.name}});
  if (watch_.target != target) {
    watch_ = {.target = target, .since = now()};
  }
  for (; now() < deadline; throw_if_interrupted()) {
    const auto tick = std::min(kTick, std::chrono::ceil<milliseconds>(deadline - now()));
    if (!watch_.client && now() < watch_.next_attempt) {
      sleep_for(std::min(tick, std::chrono::ceil<milliseconds>(watch_.next_attempt - now())));
      continue;
    }
    if (!watch_.client) {
      watch_.client = std::make_unique<HttpClient>();
      watch_.stream = watch_.client->start(proxy_.socket(timeout_), {"GET", target});
      watch_.is_open = false;
    }
    watch_.client->advance(tick);
    proxy_.relay_prompts();
    HttpResponse& stream = *watch_.stream;
    if (stream.is_over) {
      // Without the right to watch, this is a poll: quick for short waits, and light for long ones.
      const auto pause = std::chrono::ceil<milliseconds>((now() - watch_.since) / 20);
      watch_.next_attempt =
          now() +
          std::max<milliseconds>(std::clamp<milliseconds>(pause, 20ms, 2s), stream.retry_after);
      watch_.client.reset();
      return true;
    }
    if (has_succeeded(stream) && (!std::exchange(watch_.is_open, true) || !stream.body.empty())) {
      stream.body.clear();
      return true;
    }
  }
  return false;
}

}  // namespace hookfilter
