#include "run/live_objects.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <map>
#include <set>
#include <tuple>

#include "base/text.hpp"
#include "manifest/parse.hpp"
#include "manifest/to_json.hpp"
#include "run/takeover.hpp"

namespace hookfilter {
namespace {

Address address_of_namespace(const std::string& name) {
  return {{"v1", "Namespace", "namespaces", false}, "", name};
}

}  // namespace

std::size_t independent_prefix(std::span<const Step* const> steps) {
  std::set<StepId> earlier;
  const auto end = std::ranges::find_if(steps, [&](const Step* step) {
    const Step& first = *steps.front();
    const bool has_to_wait =
        first.item->hook || step->item->hook || step->object().kind != first.object().kind ||
        std::ranges::any_of(step->follows, [&](StepId id) { return earlier.contains(id); });
    earlier.insert(step->id);
    return step != &first && has_to_wait;
  });
  return static_cast<std::size_t>(end - steps.begin());
}

const std::string& LiveObjects::namespace_of(const Item& item) const {
  return item.object.ns.empty() || !item.is_namespaced ? owner_.ns : item.object.ns;
}

CallOptions LiveObjects::call_options(bool writes, TimeLimit time_limit) const {
  return {time_limit, [this, writes] { guard_(writes); }};
}

LiveObjects::Addresses LiveObjects::addresses_of(const Steps& steps, TimeLimit time_limit) {
  std::map<std::pair<std::string_view, std::string_view>, std::optional<Resource>> resources;
  Addresses addresses;
  for (const Step* step : steps) {
    const Object& object = step->object();
    const auto [known, is_new] = resources.try_emplace({object.api_version, object.kind});
    if (is_new) {
      known->second =
          cluster_.find(object.api_version, object.kind, call_options(false, time_limit));
    }
    addresses.emplace_back();
    if (known->second) {
      addresses.back() = {*known->second, namespace_of(*step->item), step->name()};
    }
  }
  return addresses;
}

std::vector<NodePtr> LiveObjects::send_about(const Steps& steps, const ApiRequest& pattern,
                                             std::string_view action, TimeLimit time_limit) {
  const CallOptions options = call_options(pattern.verb != ApiRequest::Verb::get, time_limit);
  const Addresses addresses = addresses_of(steps, time_limit);
  std::vector<ApiRequest> requests;
  std::vector<std::size_t> positions;
  for (std::size_t i = 0; i < steps.size(); ++i) {
    if (addresses[i]) {
      requests.emplace_back(pattern).address = *addresses[i];
      positions.push_back(i);
    }
  }
  std::vector<Answer> answers = cluster_.send(requests, options);
  std::vector<NodePtr> objects(steps.size());
  for (std::size_t i = 0; i < answers.size(); ++i) {
    const Step& step = *steps[positions[i]];
    if (answers[i].is(ApiError::Reason::unknown_kind)) {  // Its CRD has changed during the run.
      const std::optional<Address> moved = addresses_of({&step}, time_limit).front();
      if (!moved) {
        continue;
      }
      requests[i].address = *moved;
      answers[i] = cluster_.ask(requests[i], options);
    }
    if (!answers[i].is_absent()) {
      objects[positions[i]] = object_in(answers[i], fmt::format("{} {}", action, step.label()));
    }
    if (answers[i].object && step.object().is_secret()) {
      redactor_.learn(*answers[i].object);
    }
  }
  return objects;
}

std::vector<NodePtr> LiveObjects::get(const Steps& steps, TimeLimit time_limit) {
  return send_about(steps, {}, "read", time_limit);
}

std::vector<NodePtr> LiveObjects::list_like(const Step& step) {
  const std::optional<Address> address = addresses_of({&step}).front();
  if (!address) {
    return {};
  }
  const Answer answer = cluster_.ask({ApiRequest::Verb::list, *address}, call_options(false));
  const std::vector<NodePtr>& live = object_in(answer, "list " + address->resource.plural)->items;
  for (const NodePtr& one : live) {
    if (step.object().is_secret()) {
      redactor_.learn(*one);
    }
  }
  return live;
}

bool LiveObjects::serves(const Object& crd) {
  const NodePtr root = parse(crd.text, Detail::without_bulk).root;
  const Node& spec = (*root)["spec"];
  return std::ranges::all_of(spec["versions"].items, [&](const NodePtr& version) {
    return !(*version)["served"].is_true() ||
           cluster_.find(spec["group"].text + "/" + (*version)["name"].text,
                         spec["names"]["kind"].text, call_options(false));
  });
}

bool LiveObjects::lacks_namespace() {
  return cluster_.ask({.address = address_of_namespace(owner_.ns)}, call_options(false))
      .is_absent();
}

bool LiveObjects::await_change(const Step& step, std::chrono::milliseconds at_most) {
  guard_(false);
  const std::optional<Address> address = addresses_of({&step}, at_most).front();
  return !address || cluster_.await_change(*address, at_most);
}

std::vector<Answer> LiveObjects::inquire(std::span<const ApiRequest> requests) {
  return cluster_.send(requests, call_options(false, std::chrono::seconds(10)));
}

void LiveObjects::create_namespace() {
  const Json manifest{
      {"apiVersion", "v1"}, {"kind", "Namespace"}, {"metadata", {{"name", owner_.ns}}}};
  const ApiRequest request{ApiRequest::Verb::apply, address_of_namespace(owner_.ns),
                           manifest.dump()};
  std::ignore =
      object_in(cluster_.ask(request, call_options(true)), "create the namespace " + owner_.ns);
}

void LiveObjects::take_over(const Steps& steps) {
  const std::vector<NodePtr> live = get(steps);
  const Addresses addresses = addresses_of(steps);
  std::set<std::string> helm;
  for (const NodePtr& object : live) {
    if (object && owner_.has_record()) {
      helm.merge(helm_managers(*object));
    }
  }
  std::vector<ApiRequest> requests;
  for (std::size_t i = 0; i < steps.size(); ++i) {
    if (live[i] && addresses[i]) {
      requests.push_back({ApiRequest::Verb::json_patch, *addresses[i],
                          takeover_patch(steps[i]->object(), *live[i], owner_, helm)});
    }
  }
  const std::vector<Answer> answers = cluster_.send(requests, call_options(true));
  for (std::size_t i = 0; i < answers.size(); ++i) {
    const Address& address = requests[i].address;
    std::ignore =
        object_in(answers[i], fmt::format("take over {}/{}", address.resource.kind, address.name));
  }
}

void LiveObjects::remove(const Steps& steps) {
  const ApiRequest pattern{.verb = ApiRequest::Verb::remove,
                           .parameters = {{"propagationPolicy", "Background"}}};
  for (std::span rest(steps); !rest.empty();) {
    const auto batch = rest.first(independent_prefix(rest));
    send_about({batch.begin(), batch.end()}, pattern, "delete");
    rest = rest.subspan(batch.size());
  }
}

void LiveObjects::restore_ttl(const Step& job) {
  const auto seconds = parse_integer<std::int64_t>(job.object().spec.ttl);
  if (!seconds) {
    throw ClusterError(fmt::format("the TTL of {} is not an integer", job.label()));
  }
  send_about({&job},
             {.verb = ApiRequest::Verb::merge_patch,
              .body = fmt::format(R"({{"spec":{{"ttlSecondsAfterFinished":{}}}}})", *seconds)},
             "set the TTL of");
}

}  // namespace hookfilter
