#include "run/crd_loss.hpp"

#include <doctest/doctest.h>
#include <fmt/format.h>

#include "base/text.hpp"
#include "manifest/parse.hpp"

namespace hookfilter {
namespace {

std::string crd_version(std::string_view name, std::string_view schema,
                        std::string_view flags = "served: true, storage: true") {
  return fmt::format("{{name: {}, {}, schema: {{openAPIV3Schema: {{{}}}}}}}", name, flags, schema);
}

std::string losses_between(std::string_view before, std::string_view after,
                           std::string_view more = "") {
  const auto crd = [&](std::string_view versions) {
    return parse(fmt::format("spec: {{versions: [{}], {}}}", versions, more)).root;
  };
  return join(crd_losses(*crd(before), *crd(after)), "; ");
}

}  // namespace

TEST_CASE("a field is lost if the new schema would have the server remove it") {
  struct Case {
    std::string_view before;
    std::string_view after;
    std::string lost;
  };
  constexpr std::string_view kAnything = "x-kubernetes-preserve-unknown-fields: true";
  for (const Case& c : std::initializer_list<Case>{
           {"properties: {a: {}}", "properties: {a: {}, b: {}}", ""},
           {"properties: {a: {}, b: {}}", "properties: {a: {}}", "b"},
           {"properties: {metadata: {}, kind: {}}", "", ""},
           {"properties: {a: {items: {properties: {b: {}}}}}", "properties: {a: {items: {}}}",
            "a[].b"},
           {"properties: {a: {properties: {b: {}}}}", "properties: {a: {type: string}}", "a.b"},
           {"properties: {a: {}}", "additionalProperties: {type: string}", ""},
           {"additionalProperties: {properties: {b: {}}}", "additionalProperties: {}", "*.b"},
           {"additionalProperties: {type: string}", "properties: {a: {}}", "*"},
           {"properties: {a: {properties: {b: {}}}}", kAnything, ""},
           {kAnything, kAnything, ""},
           {kAnything, "properties: {a: {}}", "*"},
       }) {
    CAPTURE(std::string(c.before));
    CHECK(losses_between(crd_version("v1", c.before), crd_version("v1", c.after)) ==
          (c.lost.empty() ? "" : "the field " + c.lost + " of v1"));
  }
}

TEST_CASE("a version is lost once it is not served, and a field if the new storage lacks it") {
  const std::string v1 = crd_version("v1", "properties: {a: {}}");
  const std::string served = v1 + "," + crd_version("v2", "", "served: true");
  const std::string unserved = v1 + "," + crd_version("v2", "", "served: false");
  CHECK(losses_between(served, unserved) == "the version v2");
  CHECK(losses_between(unserved, v1).empty());

  const std::string moved =
      crd_version("v1", "properties: {a: {}}", "served: true") + "," + crd_version("v2", "");
  CHECK(losses_between(v1, moved) == "the field a of v1");
  CHECK(losses_between(v1, moved, "conversion: {strategy: Webhook}").empty());
}

}  // namespace hookfilter
