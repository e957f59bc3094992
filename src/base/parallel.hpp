#pragma once

#include <algorithm>
#include <atomic>
#include <exception>
#include <system_error>
#include <thread>
#include <type_traits>
#include <vector>

namespace hookfilter {

/// Returns {f(0), ..., f(count - 1)}, computed on up to `threads` threads.
///
/// If calls throw, the exception of the lowest index is rethrown, so neither the result nor the
/// error depends on the number of threads. This is the only place in the program that starts one.
template <class F>
[[nodiscard]] auto parallel_map(std::size_t count, unsigned threads, const F& f) {
  std::vector<std::invoke_result_t<F, std::size_t>> results(count);
  std::vector<std::exception_ptr> errors(count);
  std::atomic<std::size_t> next = 0;
  std::atomic<bool> failed = false;

  // Indexes are handed out in order and always finished, so all below a failed one have run.
  const auto work = [&] {
    while (!failed) {
      const std::size_t i = next++;
      if (i >= count) {
        return;
      }
      try {
        results[i] = f(i);
      } catch (...) {
        errors[i] = std::current_exception();
        failed = true;
      }
    }
  };

  {
    std::vector<std::jthread> helpers;
    for (std::size_t started = 1; started < std::min<std::size_t>(threads, count); ++started) {
      try {
        helpers.emplace_back(work);
      } catch (const std::system_error&) {
        break;  // A container may cap the number of threads; fewer do the same work.
      }
    }
    work();
  }
  for (const auto& error : errors) {
    if (error) {
      std::rethrow_exception(error);
    }
  }
  return results;
}

}  // namespace hookfilter
