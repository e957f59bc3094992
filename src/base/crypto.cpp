#include "base/crypto.hpp"

#include <crypt.h>
#include <openssl/crypto.h>
#include <openssl/evp.h>

#include <array>
#include <memory>

namespace hookfilter {
namespace {

std::string digest_by(const EVP_MD* method, std::string_view bytes) {
  start_libcrypto();
  std::array<unsigned char, EVP_MAX_MD_SIZE> result{};
  unsigned size = 0;
  EVP_Digest(bytes.data(), bytes.size(), result.data(), &size, method, nullptr);
  return {result.begin(), result.begin() + size};
}

}  // namespace

// The system's configuration may name modules, which a static binary cannot load.
void start_libcrypto() { OPENSSL_init_crypto(OPENSSL_INIT_NO_LOAD_CONFIG, nullptr); }

std::string sha1(std::string_view bytes) { return digest_by(EVP_sha1(), bytes); }
std::string sha256(std::string_view bytes) { return digest_by(EVP_sha256(), bytes); }
std::string sha512(std::string_view bytes) { return digest_by(EVP_sha512(), bytes); }

std::string password_hash(const std::string& password, const std::string& model) {
  const auto data = std::make_unique<crypt_data>();
  const char* hash = crypt_rn(password.c_str(), model.c_str(), data.get(), sizeof *data);
  return hash == nullptr ? "" : hash;
}

}  // namespace hookfilter
