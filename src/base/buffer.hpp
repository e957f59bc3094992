#pragma once

#include <cstddef>
#include <functional>
#include <memory>
#include <span>
#include <string>
#include <string_view>

namespace hookfilter {

/// Collects bytes as they arrive. Consumed bytes never move, so other threads may read them while
/// it goes on filling.
class Buffer {
 public:
  /// `expected_size` is 0 if it is not known.
  explicit Buffer(std::size_t expected_size);

  /// Lets `read` fill the start of some free space, and returns the number of bytes that it gives.
  std::size_t fill(const std::function<std::size_t(std::span<char>)>& read);
  void append(std::string_view bytes);

  /// What has arrived and has not been consumed. Filling and appending may move it.
  [[nodiscard]] std::string_view pending() const {
    return std::string_view(*storage_).substr(consumed_);
  }
  void consume(std::size_t size) { consumed_ += size; }

  /// Keeps alive what pending() now points into, and what was last consumed.
  [[nodiscard]] std::shared_ptr<const std::string> storage() const { return storage_; }

  /// Gives up all the bytes. None may have been consumed.
  [[nodiscard]] std::string release() { return std::move(*storage_); }

 private:
  void make_room(std::size_t size);

  std::shared_ptr<std::string> storage_;
  std::size_t consumed_ = 0;
};

}  // namespace hookfilter
