#pragma once

#include <span>
#include <string>
#include <string_view>
#include <vector>

// What we have to know about the words that go to Helm.
namespace hookfilter {

/// One word for Helm, or a flag and the next word if that is its value.
struct HelmArgument {
  std::string_view flag;  ///< Such as `--set` or `-f`; empty if the word is no flag.
  std::string_view value;
  std::span<const std::string> words;
};

/// Only the values of the flags that matter to us are told from other words.
[[nodiscard]] std::vector<HelmArgument> helm_arguments(std::span<const std::string> words);

/// Whether the flag says where or how to fetch the chart, so that `helm show` takes it too.
[[nodiscard]] bool locates_chart(const HelmArgument& argument);

/// Whether its value may be a password.
[[nodiscard]] bool is_confidential(const HelmArgument& argument);

/// The values that `--set` and its like give, each as it is typed and as the chart gets it.
[[nodiscard]] std::vector<std::string> confidential_values(std::span<const std::string> words);

/// Throws an Error for a flag that would make Helm render a part, or for another cluster or
/// release.
void refuse_reserved_flags(std::span<const std::string> words);

/// The namespace that `words` give to Helm, or "".
[[nodiscard]] std::string_view namespace_in(std::span<const std::string> words);

}  // namespace hookfilter
