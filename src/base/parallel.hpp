#pragma once

#include <algorithm>
#include <condition_variable>
#include <cstdint>
#include <deque>
#include <exception>
#include <functional>
#include <mutex>
#include <system_error>
#include <thread>
#include <type_traits>
#include <utility>
#include <vector>

namespace hookfilter {

/// Maps inputs to outputs on other threads, while the caller goes on adding inputs.
///
/// If calls throw, the exception of the earliest input is rethrown, so neither the result nor the
/// error depends on the number of threads. This is the only place in the program that starts one.
template <class Input, class Output>
class ParallelMap {
 public:
  explicit ParallelMap(std::function<Output(const Input&)> map) : map_(std::move(map)) {}
  ParallelMap(const ParallelMap&) = delete;
  ParallelMap& operator=(const ParallelMap&) = delete;
  ~ParallelMap() { enter(State::abandoned); }

  /// Starts helpers until there are `count` threads, the caller's included.
  void use_threads(std::size_t count) {
    try {
      while (helpers_.size() + 1 < count) {
        helpers_.emplace_back([this] { work(); });
      }
    } catch (const std::system_error&) {
      // A container may cap the number of threads; fewer do the same work.
    }
  }

  void add(Input input) {
    {
      const std::scoped_lock lock(mutex_);
      slots_.push_back({std::move(input)});
    }
    changed_.notify_one();
  }

  /// Helps with what is left, and returns the outputs in the order of their inputs.
  [[nodiscard]] std::vector<Output> finish() {
    enter(State::closed);
    work();
    helpers_.clear();
    std::vector<Output> outputs;
    outputs.reserve(slots_.size());
    for (; !slots_.empty(); slots_.pop_front()) {
      if (slots_.front().error) {
        std::rethrow_exception(slots_.front().error);
      }
      outputs.push_back(std::move(slots_.front().output));
    }
    return outputs;
  }

 private:
  enum class State : std::uint8_t { open, closed, abandoned };

  struct Slot {
    Input input;
    Output output{};
    std::exception_ptr error;
  };

  void enter(State state) {
    {
      const std::scoped_lock lock(mutex_);
      state_ = std::max(state_, state);
    }
    changed_.notify_all();
  }

  /// Waits for a slot to work on. Returns nullptr if none will come.
  Slot* next_slot() {
    std::unique_lock lock(mutex_);
    changed_.wait(lock, [&] { return state_ != State::open || taken_ < slots_.size(); });
    return state_ != State::abandoned && taken_ < slots_.size() ? &slots_[taken_++] : nullptr;
  }

  // Slots are taken in order and always finished, so all before a failed one have run.
  void work() {
    while (Slot* slot = next_slot()) {
      try {
        slot->output = map_(slot->input);
      } catch (...) {
        slot->error = std::current_exception();
        enter(State::abandoned);
      }
    }
  }

  std::function<Output(const Input&)> map_;
  std::mutex mutex_;
  std::condition_variable changed_;
  State state_ = State::open;
  std::deque<Slot> slots_;  ///< Adding to a deque moves none of its elements.
  std::size_t taken_ = 0;
  std::vector<std::jthread> helpers_;  ///< Last, so that they are joined before the rest goes.
};

/// Returns {f(0), ..., f(count - 1)}, computed on up to `threads` threads.
template <class F>
[[nodiscard]] auto parallel_map(std::size_t count, unsigned threads, const F& f) {
  ParallelMap<std::size_t, std::invoke_result_t<F, std::size_t>> map(std::cref(f));
  for (std::size_t i = 0; i < count; ++i) {
    map.add(i);
  }
  map.use_threads(std::min<std::size_t>(threads, count));
  return map.finish();
}

}  // namespace hookfilter
