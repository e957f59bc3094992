#include "generated/explanation.hpp"

#include <doctest/doctest.h>

#include <array>

#include "generated/recall.hpp"

namespace hookfilter {
namespace {

/// The parts of `texts` beside a password. Fixed text stands as it is.
std::string explained(const Samples& texts) {
  constexpr std::array kKinds{"",      "<copy>",   "<digest>", "<base64>",
                              "<pem>", "<bcrypt>", "<time>",   "<random>"};
  const Samples password{"a&b c9Xq/Lm2", "Zr7?kP0=w\"Yt"};
  const Explanation terms(std::array{&password, &texts});
  std::string result;
  for (const Part& part : terms[terms.id_of(texts)].parts) {
    result += part.is_fixed() ? part.text() : kKinds.at(static_cast<std::size_t>(part.kind));
  }
  return result;
}

/// What `previous` had for each random word of `texts`: the word, "new" or "lost".
std::vector<std::string> recalled(const Samples& texts, std::string_view previous) {
  const std::vector<Part> parts = parts_of(texts, {});
  const std::vector<Former> formers = recall(parts, previous);
  std::vector<std::string> words;
  for (std::size_t i = 0; i < parts.size(); ++i) {
    if (!parts[i].is_fixed()) {
      words.push_back(formers[i].is_found()                     ? formers[i].text
                      : formers[i].state == Former::State::lost ? "lost"
                                                                : "new");
    }
  }
  return words;
}

TEST_CASE("a text is explained only by what gives every render") {
  CHECK(explained({"db://app:a%26b+c9Xq%2FLm2@db", "db://app:Zr7%3FkP0%3Dw%22Yt@db"}) ==
        "db://app:<copy>@db");
  CHECK(explained({R"({"p":"a\u0026b c9Xq/Lm2"})", R"({"p":"Zr7?kP0=w\"Yt"})"}) ==
        R"({"p":"<copy>"})");
  // Only the first render has the password here.
  CHECK(explained({"db://app:a%26b+c9Xq%2FLm2@db", "db://app:Qw8n3HxVb1Ce@db"}) ==
        "db://app:<random>@db");
  CHECK(explained({"at 2026-01-02T03:04:05Z", "at 2026-01-02T03:04:06Z"}) == "at <time>");
}

TEST_CASE("characters that two random words share by chance belong to them") {
  CHECK(explained({"key=aB3dE6gH9x;", "key=aB7kE2mN1x;"}) == "key=<random>;");
}

TEST_CASE("a random word is found again only under its own key or user") {
  using Words = std::vector<std::string>;
  const Samples users{"- {name: guest, key: Aq1Sw2De}\n- {name: writer, key: Fr4Gt5Hy}\n",
                      "- {name: guest, key: Ju7Ki8Lo}\n- {name: writer, key: Zx9Cv0Bn}\n"};
  CHECK(recalled(users, "- {name: writer, key: Old1Old1}\n- {name: reader, key: Old2Old2}\n") ==
        Words{"new", "Old1Old1"});
  const Samples url{"db://app:Aq1Sw2De@new/app", "db://app:Ju7Ki8Lo@new/app"};
  CHECK(recalled(url, "db://app:Old1Old1@old/app") == Words{"Old1Old1"});
  CHECK(recalled(url, "db://app:Old%2FOld1@new/app") == Words{"Old%2FOld1"});
  CHECK(recalled(url, "db://root:Old1Old1@new/app") == Words{"lost"});
}

}  // namespace
}  // namespace hookfilter
