#pragma once

#include <deque>
#include <map>

#include "base/text.hpp"
#include "manifest/parse.hpp"
#include "run/session.hpp"

namespace hookfilter::test {

/// An API server in memory, with the time and the listener of a run.
struct FakeCluster final : Cluster, Clock, Progress {
  std::map<std::string, NodePtr> objects;  ///< By "Kind/name".
  /// Each batch of writes, as "apply ConfigMap/a ConfigMap/b".
  std::vector<std::string> writes;
  /// May answer a request in place of `objects`.
  std::function<std::optional<Answer>(const ApiRequest&)> intercept = [](const ApiRequest&) {
    return std::nullopt;
  };
  /// Each wait for a change takes the next of these as the state of its object.
  std::deque<std::string> changes;
  Duration time{};

  Redactor redactor;
  LiveObjects live{*this, {"shop", ""}, redactor, false, [](bool /*writes*/) {}};

  static Answer refusal(ApiError::Reason reason) { return {.error = ApiError{reason, "refused"}}; }
  static std::string label_of(const Address& address) {
    return address.resource.kind + "/" + address.name;
  }
  static bool is_dry_run(const ApiRequest& request) {
    return holds(request.parameters, std::pair<std::string, std::string>("dryRun", "All"));
  }

  Session session(const Inventory& inventory) {
    return {{live, inventory, *this, *this, std::chrono::minutes(5)}, false};
  }

  std::optional<Resource> find(std::string_view api_version, std::string_view kind,
                               const CallOptions& /*options*/) override {
    return Resource{std::string(api_version), std::string(kind), lower(kind) + "s"};
  }
  std::vector<Answer> send(std::span<const ApiRequest> requests,
                           const CallOptions& /*options*/) override {
    std::vector<Answer> answers;
    std::string written;
    for (const ApiRequest& request : requests) {
      std::optional<Answer> intercepted = intercept(request);
      answers.push_back(intercepted ? *std::move(intercepted) : carry_out(request, written));
    }
    if (!written.empty()) {
      writes.push_back((requests.front().verb == ApiRequest::Verb::remove ? "delete" : "apply") +
                       written);
    }
    return answers;
  }
  bool await_change(const Address& address, Duration at_most) override {
    time += at_most;
    if (changes.empty()) {
      return false;
    }
    objects[label_of(address)] = parse(changes.front()).root;
    changes.pop_front();
    return true;
  }

  Duration now() override { return time; }
  void sleep(Duration pause) override { time += pause; }

  void wave(const Step& /*step*/) override {}
  void stage(std::string_view /*title*/) override {}
  void hindered(const std::string& /*cause*/) override {}
  void act(Act /*act*/, const Steps& /*steps*/) override {}
  void waiting(const std::string& /*status*/) override {}
  void verdict(const Step& /*task*/, TestResult /*verdict*/) override {}

 private:
  Answer carry_out(const ApiRequest& request, std::string& written) {
    using Verb = ApiRequest::Verb;
    const std::string label = label_of(request.address);
    if (request.verb == Verb::list) {
      return {yaml::sequence({})};
    }
    if (request.verb == Verb::create && objects.contains(label)) {
      return refusal(ApiError::Reason::already_exists);
    }
    if (is_dry_run(request)) {
      return {parse(request.body).root};
    }
    if (request.verb != Verb::apply && !objects.contains(label)) {
      return refusal(ApiError::Reason::not_found);
    }
    if (request.verb == Verb::apply) {
      objects[label] = parse(request.body).root;
    }
    Answer answer{objects[label]};
    if (request.verb == Verb::remove) {
      objects.erase(label);
    }
    written += request.verb == Verb::get ? "" : " " + label;
    return answer;
  }
};

}  // namespace hookfilter::test
