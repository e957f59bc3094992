#include "base/compress.hpp"

#include <zlib.h>

#include <new>

namespace hookfilter {

std::string compressed(std::string_view bytes) {
  uLongf size = ::compressBound(bytes.size());
  std::string result(size, '\0');
  if (::compress(reinterpret_cast<Bytef*>(result.data()), &size,
                 reinterpret_cast<const Bytef*>(bytes.data()), bytes.size()) != Z_OK) {
    throw std::bad_alloc();
  }
  result.resize(size);
  return result;
}

std::optional<std::string> uncompressed(std::string_view bytes, std::size_t size) {
  std::string result(size, '\0');
  uLongf written = size;
  const int outcome = ::uncompress(reinterpret_cast<Bytef*>(result.data()), &written,
                                   reinterpret_cast<const Bytef*>(bytes.data()), bytes.size());
  return outcome == Z_OK && written == size ? std::optional(std::move(result)) : std::nullopt;
}

}  // namespace hookfilter
