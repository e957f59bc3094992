#include "run/release/pruning.hpp"

#include <doctest/doctest.h>

#include <map>

#include "base/text.hpp"
#include "manifest/parse.hpp"
#include "run/release/revision.hpp"
#include "support.hpp"

namespace hookfilter {
namespace {

using namespace test;

struct Decided {
  std::string rulings;  ///< "Kind/name: what becomes of it", for each dropped object.
  std::string refusal;
};

/// The upgrade of a release in the namespace `app` from one render to another. The UID of each
/// live object is its label.
Decided upgrade_from(std::string before, std::string after) {
  const Owner owner{"app", "app"};
  const Planned old(std::move(before), "apply", Event::install);
  const Planned next(std::move(after), "apply", Event::upgrade);
  std::map<MemberKey, NodePtr> live;
  for (const Step& step : old.plan.steps) {
    Changes marks = marks_of(owner, step.object(), true);
    marks.push_back({{"metadata", "uid"}, step.label()});
    live[key_of(member_of(step, owner.ns))] = changed(parse(step.object().text).root, marks);
  }
  const auto observed = [&](const std::vector<Member>& members) {
    std::vector<Observed> all;
    std::ranges::transform(members, std::back_inserter(all), [&](const Member& member) {
      return Observed{member, live[key_of(member)]};
    });
    return all;
  };
  const std::vector<Member> recorded = revise({}, old.plan, {}, owner.ns, {}).contents.members;
  const Revision revision = revise(recorded, next.plan, {}, owner.ns, {});
  const Pruning pruning =
      decide_pruning({owner, next.inventory, recorded, observed(revision.contents.members),
                      observed(revision.dropped)});
  std::vector<std::string> lines;
  for (std::size_t i = 0; i < pruning.rulings.size(); ++i) {
    const auto& [action, reason] = pruning.rulings[i];
    lines.push_back(fmt::format("{}: {}", object_of(revision.dropped[i]).label(),
                                action == Ruling::Action::remove ? "pruned" : reason));
  }
  return {join(lines, "; "), pruning.refusal};
}

/// ConfigMaps, each named by one letter.
std::string config_maps(std::string_view letters, std::string_view metadata = "") {
  std::string text;
  for (const char& letter : letters) {
    text += document("v1", "ConfigMap", {&letter, 1}, metadata);
  }
  return text;
}

/// Gives each document of `text` the template `source`.
std::string from_template(std::string_view source, std::string_view text) {
  return replace_all(text, "---\n", fmt::format("---\n# Source: {}\n", source));
}

}  // namespace

TEST_CASE("a dropped object is pruned only if no data goes with it") {
  struct Case {
    std::string dropped;
    std::string staying;
    std::string rulings;
  };
  const std::string key = document("v1", "Secret", "key");
  const std::string with_claims =
      document("apps/v1", "StatefulSet", "db", "",
               "spec: {volumeClaimTemplates: [{}], template: {spec: {containers: [{envFrom: "
               "[{secretRef: {name: key}}]}]}}}");
  for (const Case& c : std::initializer_list<Case>{
           {key, "", "Secret/key: pruned"},
           {key + with_claims, "",
            "Secret/key: it may be the key to data that stays; StatefulSet/db: pruned"},
           {document("v1", "Secret", "cipher") +
                document(
                    "apps/v1", "Deployment", "web", "",
                    pod("volumes: [{secret: {secretName: key}}, {secret: {secretName: cipher}}]")),
            key + with_claims,
            "Secret/cipher: it may be the key to data that stays; Deployment/web: pruned"},
           {document("external-secrets.io/v1", "ExternalSecret", "key"), with_claims,
            "ExternalSecret/key: it may be the key to data that stays"},
           {key, document("example.com/v1", "Ledger", "l", "", "spec: {login: key}"),
            "Secret/key: it may be the key to data that stays"},
           {key,
            document("networking.k8s.io/v1", "Ingress", "i", "",
                     "spec: {tls: [{secretName: key}]}"),
            "Secret/key: Ingress/i still uses it"},
           {document("v1", "Secret", "key", "namespace: other"), with_claims, "Secret/key: pruned"},
           {workload("web"),
            document("v1", "PersistentVolumeClaim", "c",
                     "ownerReferences: [{uid: Deployment/web}]"),
            "Deployment/web: deleting it would delete PersistentVolumeClaim/c"},
           {document("example.com/v1", "Service", "s"), "", "Service/s: its kind may hold data"},
           {document("argoproj.io/v1alpha1", "Workflow", "w"), "", "Workflow/w: pruned"},
       }) {
    CHECK(upgrade_from(config_maps("a") + c.staying + c.dropped, config_maps("a") + c.staying)
              .rulings == c.rulings);
  }
}

TEST_CASE("a wrong render is told from an upgrade") {
  struct Case {
    std::string before;
    std::string after;
    std::string cause;  ///< Empty for an upgrade.
  };
  const std::string home = config_maps("abc", "namespace: app");
  const std::string served = document("v1", "Service", "web", "", "spec: {selector: {app: web}}");
  const std::string web =
      document("apps/v1", "Deployment", "web", "",
               "spec: {template: {metadata: {labels: {app: web}}, spec: {containers: [{}]}}}");
  const std::string first = from_template("shop/templates/1.yaml", config_maps("abcd"));
  const std::string second = from_template("shop/templates/2.yaml", config_maps("e"));
  const std::string third = from_template("shop/templates/3.yaml", config_maps("f"));
  const std::string hooks = from_template("shop/templates/4.yaml", task("t", "pre-install"));
  const std::vector<Case> cases = {
      {config_maps("abcdef"), config_maps("abc"), ""},
      {config_maps("abcde"), config_maps("ab"), "more than half"},
      {config_maps("ab"), config_maps("c"), ""},
      {config_maps("a") + document("v1", "Secret", "s"), config_maps("c"), "none of them"},
      {home + config_maps("d"), home + config_maps("d", "namespace: monitoring"), ""},
      {home + config_maps("d"), home + config_maps("d", "namespace: default"), "without -n app"},
      {config_maps("abcd"), config_maps("abc") + config_maps("d", "namespace: dev"),
       "without -n app"},
      {first, replace_all(first, "shop/", "wiki/"), "of the chart wiki"},
      {first + second, first, ""},
      {first + second + third, first, "--show-only"},
      {first + second + third + hooks, first + second, "no hook left"},
      {first + second + third + hooks, first + second + hooks, ""},
      {home + served + web + workload("b"), home + served + workload("b"),
       "not Deployment/web behind it"},
      {home + served + web + workload("b"), home + workload("b"), ""},
      {home + served + web, home, "no workload left"},
  };
  for (const Case& c : cases) {
    const std::string refusal = upgrade_from(c.before, c.after).refusal;
    CAPTURE(c.after);
    CAPTURE(refusal);
    CHECK((c.cause.empty() ? refusal.empty() : contains(refusal, c.cause)));
  }
}

}  // namespace hookfilter
