#pragma once

#include <map>
#include <string>
#include <vector>

namespace hookfilter {

/// One text as each of several renders has it.
using Samples = std::vector<std::string>;

/// Each form in which a template can write a value: as it is, or in up to two encodings, such as
/// those of URLs, JSON, the shell, base64 and SHA. Each form comes with whether it is a digest.
///
/// Two encodings that agree on every sample give one form.
[[nodiscard]] std::map<Samples, bool> spellings_of(const Samples& value);

}  // namespace hookfilter
