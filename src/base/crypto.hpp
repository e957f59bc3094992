#pragma once

#include <string>
#include <string_view>

namespace hookfilter {

/// The digests as bytes.
[[nodiscard]] std::string sha1(std::string_view bytes);
[[nodiscard]] std::string sha256(std::string_view bytes);
[[nodiscard]] std::string sha512(std::string_view bytes);

/// The hash of `password` with the method, the cost and the salt of the hash `model`. So it equals
/// `model` if that is a hash of this password. Empty if `model` is no hash.
[[nodiscard]] std::string password_hash(const std::string& password, const std::string& model);

/// To be called before any other use of libcrypto.
void start_libcrypto();

}  // namespace hookfilter
