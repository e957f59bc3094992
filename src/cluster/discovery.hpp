#pragma once

#include <functional>
#include <optional>
#include <string>
#include <string_view>

#include "cluster/cluster.hpp"

namespace hookfilter {

/// Returns the server's answer to a GET of this path.
using Fetch = std::function<Answer(const std::string& path)>;

/// "/api/v1", or "/apis/GROUP/VERSION".
[[nodiscard]] std::string path_of_version(std::string_view api_version);

/// Asks the server what Cluster::find returns.
[[nodiscard]] std::optional<Resource> discover(std::string_view api_version, std::string_view kind,
                                               const Fetch& fetch);

}  // namespace hookfilter
