// For Carvel kapp: the config that lets the result of a task decide whether it runs again.

#include <algorithm>

#include "targets/kapp/kapp.hpp"

namespace hookfilter::kapp {
namespace {

// kapp orders and awaits only what changes, so the nonce makes a task change at each deploy. The
// rebase rule takes that back once the task has succeeded. If the config is lost, a failed task
// still holds main back. The other rule keeps dropped objects until the pre-upgrade tasks are done.
constexpr std::string_view kConfig = R"(# For kapp itself, which does not send it to the cluster.
apiVersion: kapp.k14s.io/v1alpha1
kind: Config
metadata:
  name: hookfilter
changeRuleBindings:
- rules: [delete after upserting hookfilter/before-deletes]
  resourceMatchers: [{allMatcher: {}}]
  ignoreIfCyclical: true
rebaseRules:
- resourceMatchers:
  - hasAnnotationMatcher:
      keys: [hookfilter/checksum, kapp.k14s.io/nonce]
  ytt:
    overlayContractV1:
      overlay.yml: |
        #@ load("@ytt:data", "data")
        #@ load("@ytt:overlay", "overlay")
        #@ load("@ytt:struct", "struct")
        #@ live = struct.decode(data.values.existing)
        #@ had = live["metadata"].get("annotations", {})
        #@ checksum = data.values.new.metadata.annotations["hookfilter/checksum"]
        #@ status = live.get("status", {})
        #@ states = [c["type"] for c in status.get("conditions", []) if c["status"] == "True"]
        #@ states.append(status.get("phase"))
        #@overlay/match by=overlay.all
        ---
        metadata:
          annotations:
            #@ if "Complete" in states or "Succeeded" in states:
            kapp.k14s.io/nonce: #@ had.get("kapp.k14s.io/nonce", "")
            #@ elif "Failed" in states or had.get("hookfilter/checksum") != checksum:
            kapp.k14s.io/update-strategy: always-replace
            #@ else:
            kapp.k14s.io/update-strategy: skip
            #@ end
)";

}  // namespace

std::string config(const Plan& plan) {
  const bool is_needed = std::ranges::any_of(plan.steps, [](const Step& step) {
    const Object& object = step.object();
    return step.is_rechecked ||
           (object.annotation(keys::kChecksum) && object.annotation(keys::kKappNonce));
  });
  return std::string(is_needed ? kConfig : "");
}

bool is_config(const Object& object) {
  return object.is("kapp.k14s.io", "Config") && object.name == "hookfilter";
}

}  // namespace hookfilter::kapp
