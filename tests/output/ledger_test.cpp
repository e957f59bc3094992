#include "output/ledger.hpp"

#include <doctest/doctest.h>

#include "base/error.hpp"

namespace hookfilter {

TEST_CASE("a list of format 1 is read whole, without the paths that lead out") {
  const Ledger ledger{{"", {"a.yaml", "b/c.yaml"}}, {"cso x", {"x-main/Chart.yaml"}}};
  CHECK(
      parse_ledger("# hookfilter split, format 1: any words\r\na.yaml\r\nb/c.yaml\r\n../d\r\n/e\r\n"
                   "b/../../f\r\n.git/config\r\n[cso x]\r\nx-main/Chart.yaml\r\n",
                   "list") == ledger);
  CHECK(parse_ledger(ledger_text(ledger), "list") == ledger);
}

TEST_CASE("someone else's file and a later format are refused") {
  CHECK_THROWS_AS((void)parse_ledger("event: sync\n", "list"), Error);
  CHECK_THROWS_AS((void)parse_ledger("# hookfilter split, format 10:\n", "list"), Error);
}

}  // namespace hookfilter
