#include "model/hook.hpp"

#include <doctest/doctest.h>

#include "support.hpp"

namespace hookfilter {
namespace {

std::optional<Hook> read(std::string_view annotations, ArgoHooks argo = ArgoHooks::translated) {
  const std::string text =
      test::document("v1", "Pod", "a", fmt::format("annotations: {{{}}}", annotations));
  return read_hook(test::objects_of(text).front(), argo);
}

Hook hook_of(std::string_view annotations, ArgoHooks argo = ArgoHooks::translated) {
  const std::optional<Hook> hook = read(annotations, argo);
  REQUIRE(hook.has_value());
  return hook.value_or(Hook{});
}

}  // namespace

TEST_CASE("events are trimmed and lower-cased, and one unknown event drops them all") {
  CHECK(hook_of("helm.sh/hook: ' Pre-Install , test-success'").bundles ==
        std::vector<Bundle>{{Event::install, Phase::pre}, {Event::test, Phase::post}});
  for (const char* events : {"'pre-install,pre-sync'", "'pre-install,'", "~"}) {
    CAPTURE(events);
    CHECK(hook_of(fmt::format("helm.sh/hook: {}", events)).bundles.empty());
  }
  CHECK_FALSE(read("helm.sh/hook: crd-install").has_value());
  CHECK_FALSE(read("helm.sh/hook-weight: '1'").has_value());
}

TEST_CASE("any delete policy displaces the default") {
  CHECK(hook_of("helm.sh/hook: test").policy == DeletePolicy{true, false, false});
  CHECK(hook_of("helm.sh/hook: test, helm.sh/hook-delete-policy: Hook-Failed").policy ==
        DeletePolicy{false, false, true});
  CHECK(hook_of("helm.sh/hook: test, helm.sh/hook-delete-policy: never").policy ==
        DeletePolicy{false, false, false});
}

TEST_CASE("Argo CD's annotations count as far as the target knows them") {
  const std::string argo = "argocd.argoproj.io/hook: PostDelete";
  CHECK_FALSE(read(argo, ArgoHooks::ignored).has_value());
  CHECK(hook_of(argo).lists(Event::remove));
  CHECK(hook_of(argo + ", helm.sh/hook: test").lists(Event::test));
  CHECK(hook_of(argo + ", helm.sh/hook: test", ArgoHooks::native).lists(Event::remove));
}

}  // namespace hookfilter
