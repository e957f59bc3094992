#include "manifest/helm_report.hpp"

#include <re2/re2.h>

#include <algorithm>

#include "base/text.hpp"
#include "manifest/object.hpp"

namespace hookfilter {

std::optional<SyntaxError> as_helm_report(std::string_view text) {
  // The heading of the report as a table, in JSON and in YAML; and the sections that are left of it
  // when someone has cut the heading off.
  static const RE2 sign(R"((?m)^(NAME: .*\n(?:[A-Z][A-Z_ ]*: .*\n)*REVISION: )"
                        R"(|\{"name":"[^"]*","info":\{)"
                        R"(|info:\r?\n(?:  .*\n|\r?\n)*manifest: )"
                        R"(|(?:HOOKS|MANIFEST|NOTES):\r?$))");
  re2::StringPiece found;
  if (!RE2::PartialMatch(text, sign, &found)) {
    return std::nullopt;
  }
  return SyntaxError(
      static_cast<std::size_t>(std::count(text.data(), found.data(), '\n')),
      "this is Helm's report on a release, as `helm get all` and `helm install --dry-run` print "
      "it, and not only manifests; pipe `helm template NAME CHART` instead, or for an installed "
      "release `{ helm get hooks NAME; helm get manifest NAME; }`");
}

std::optional<SyntaxError> as_split_list(std::string_view text, const SyntaxError& fault) {
  if (!contains(fault.what(), kUndefinedAlias) || !contains(text, kHelmFilenameKey)) {
    return std::nullopt;
  }
  return SyntaxError(fault.line(),
                     std::string(kUndefinedAlias) +
                         ": Helm 4 splits a List into documents for any post-renderer, so an alias "
                         "cannot reach the anchor of another item; repeat the value in the "
                         "template, or pipe `helm template` to hookfilter");
}

}  // namespace hookfilter
