#include "cli/values.hpp"

#include <doctest/doctest.h>

#include "base/error.hpp"

namespace hookfilter {

TEST_CASE("a duration is Go's, or a number of seconds") {
  CHECK(values::duration("1h30m").count() == 5'400'000);
  CHECK(values::duration("1.5s").count() == 1500);
  CHECK(values::duration("250ms").count() == 250);
  CHECK(values::duration("90").count() == 90'000);
  for (const char* text : {"", "0", "-1s", "5 m", "1d"}) {
    CHECK_THROWS_AS((void)values::duration(text), Error);
  }
}

TEST_CASE("versions compare as numbers, and one without a patch is its latest") {
  CHECK(values::version("2.9") < values::version("v2.10"));
  CHECK(values::version("3.3.9") < values::version("3.3"));
  CHECK(values::version("99.0") < values::version("latest"));
  CHECK_THROWS_AS((void)values::version("3"), Error);
}

}  // namespace hookfilter
