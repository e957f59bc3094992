#include "targets/cso/stage.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <span>

#include "base/error.hpp"
#include "base/text.hpp"
#include "output/cel.hpp"

namespace hookfilter {
namespace {

/// CEL limits the length of an expression.
constexpr std::size_t kMostAwaited = 300;

NodePtr condition_on(std::span<const Step* const> awaited, std::string_view ns) {
  std::vector<NodePtr> objects;
  std::vector<std::string> conditions;
  for (const Step* step : awaited) {
    const Object& object = step->object();
    const std::string key =
        step->is_task() ? "task"
                        : fmt::format("{}{}", object.is_crd() ? "crd" : "need", objects.size());
    yaml::Fields fields{{"key", yaml::word(key)},
                        {"apiVersion", yaml::word(object.api_version)},
                        {"kind", yaml::word(object.kind)},
                        {"name", yaml::word(step->name())}};
    if (step->item->is_namespaced) {
      fields.emplace_back("namespace", yaml::word(ns));
    }
    objects.push_back(yaml::mapping(fields));
    conditions.push_back(cel::is_done(*step, key));
  }
  return yaml::mapping({{"objects", yaml::sequence(std::move(objects))},
                        {"conditions", yaml::string(join(conditions, " && "))}});
}

}  // namespace

void CsoStage::apply(const StepChart& chart) {
  const std::span awaited(chart.awaited);
  yaml::Fields fields{{"name", yaml::word(chart.name)}, {"action", yaml::word("apply")}};
  if (!overflow_.empty()) {
    fields.emplace_back("waitForPreCondition", overflow_.front());
    overflow_.pop_front();
  }
  for (std::size_t begin = 0; begin < awaited.size(); begin += kMostAwaited) {
    const NodePtr condition =
        condition_on(awaited.subspan(begin, std::min(kMostAwaited, awaited.size() - begin)), ns_);
    if (begin == 0) {
      fields.emplace_back("waitForPostCondition", condition);
    } else {
      overflow_.push_back(condition);
    }
    waits_ = true;
  }
  steps_.push_back(yaml::mapping(fields));
}

std::vector<NodePtr> CsoStage::steps() const {
  if (!overflow_.empty()) {
    throw Error(
        fmt::format("a step of the operator can wait for {} objects, and there are too few steps "
                    "for all the CRDs; add {} to --slots",
                    kMostAwaited, overflow_.size()));
  }
  return steps_;
}

}  // namespace hookfilter
