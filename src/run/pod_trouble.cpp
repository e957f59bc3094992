#include "run/pod_trouble.hpp"

#include <fmt/format.h>

#include "cluster/status.hpp"

namespace hookfilter {
namespace {

std::string trouble_of_container(const Node& container) {
  const std::string& name = container["name"].text;
  const Node& waiting = container["state"]["waiting"];
  const std::string_view reason = waiting["reason"].string();
  if (!reason.empty() && reason != "ContainerCreating" && reason != "PodInitializing") {
    return fmt::format("container {}: {}", name, reason_of(waiting));
  }
  const Node& end = container["state"]["terminated"];
  if (const std::int64_t code = number(end["exitCode"]); code != 0) {
    const std::string_view why = end["reason"].string();
    return fmt::format("container {} exited with {}{}", name, code,
                       why.empty() || why == "Error" ? "" : fmt::format(" ({})", why));
  }
  return "";
}

}  // namespace

std::string trouble_of(const Node& live) {
  for (const Node* refusal :
       {condition(live, "PodScheduled", "False"), condition(live, "ReplicaFailure")}) {
    if (refusal != nullptr) {
      return reason_of(*refusal);
    }
  }
  for (const char* list : {"initContainerStatuses", "containerStatuses"}) {
    for (const NodePtr& container : live["status"][list].items) {
      if (std::string trouble = trouble_of_container(*container); !trouble.empty()) {
        return trouble;
      }
    }
  }
  return "";
}

}  // namespace hookfilter
