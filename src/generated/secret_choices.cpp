#include "generated/secret_choices.hpp"

#include <fmt/format.h>

#include <algorithm>

#include "base/error.hpp"

namespace hookfilter {

void SecretChoices::add(std::string_view text) {
  const std::size_t equals = text.rfind('=');
  const bool is_usual = equals == std::string_view::npos;
  const std::string_view choice = is_usual ? text : text.substr(equals + 1);
  std::string_view subject = is_usual ? "" : text.substr(0, equals);
  const auto slashes = std::ranges::count(subject, '/');
  if ((choice != "keep" && choice != "overwrite") ||
      (!is_usual && (slashes == 0 || subject.ends_with('/')))) {
    throw Error(fmt::format(
        "'{}' is not keep or overwrite, alone or after Secret/NAME= or Secret/NAME/KEY=", text));
  }
  const SecretPolicy policy = choice == "keep" ? SecretPolicy::keep : SecretPolicy::overwrite;
  if (is_usual) {
    usual = policy;
  } else if (slashes == 1) {
    exceptions.push_back({Pattern(subject), "", policy});
  } else {
    const std::size_t slash = subject.rfind('/');
    exceptions.push_back(
        {Pattern(subject.substr(0, slash)), std::string(subject.substr(slash + 1)), policy});
  }
}

bool SecretChoices::names_as_kept(const Inventory& inventory, const Item& secret,
                                  std::string_view key) const {
  return std::ranges::any_of(exceptions, [&](const Exception& one) {
    return one.policy == SecretPolicy::keep && (one.key.empty() || one.key == key) &&
           std::ranges::count(one.secrets.matches(inventory), &secret, &Pattern::Match::item) > 0;
  });
}

bool SecretChoices::has(SecretPolicy policy) const {
  return usual == policy || std::ranges::count(exceptions, policy, &Exception::policy) > 0;
}

}  // namespace hookfilter
