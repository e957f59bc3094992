#include "base/buffer.hpp"

#include <sys/mman.h>

#include <algorithm>
#include <utility>

namespace hookfilter {
namespace {

constexpr std::size_t kBlock = std::size_t{128} << 10U;

std::shared_ptr<std::string> storage_for(std::size_t size) {
  auto storage = std::make_shared<std::string>();
  storage->reserve(size + 2);  // Seeing the end, or adding a line break to it, then copies nothing.

#ifdef MADV_HUGEPAGE
  // Page faults are most of the cost of reading a large input; huge pages have few of them.
  constexpr std::size_t kHugePage = std::size_t{2} << 20U;
  void* start = storage->data();
  if (std::align(kHugePage, kHugePage, start, size) != nullptr) {
    ::madvise(start, size, MADV_HUGEPAGE);
  }
#endif
  return storage;
}

}  // namespace

Buffer::Buffer(std::size_t expected_size)
    : storage_(storage_for(expected_size == 0 ? kBlock : expected_size)) {}

void Buffer::make_room(std::size_t size) {
  if (storage_->size() + size <= storage_->capacity()) {
    return;
  }
  // Growing by eight keeps copies rare, and pages that are never touched cost nothing. They do
  // count against a limit on the address space, so the steps stop growing.
  constexpr std::size_t kLargestStep = std::size_t{512} << 20U;
  const std::size_t step = std::clamp(storage_->size() * 7, kBlock, kLargestStep);
  auto larger = storage_for(storage_->size() + std::max(step, size));
  larger->append(pending());
  storage_ = std::move(larger);
  consumed_ = 0;
}

std::size_t Buffer::fill(const std::function<std::size_t(std::span<char>)>& read) {
  make_room(1);
  const std::size_t size = storage_->size();
  storage_->resize(std::min(size + kBlock, storage_->capacity()));
  const std::size_t got = read(std::span(*storage_).subspan(size));
  storage_->resize(size + got);
  return got;
}

void Buffer::append(std::string_view bytes) {
  make_room(bytes.size());
  storage_->append(bytes);
}

}  // namespace hookfilter
