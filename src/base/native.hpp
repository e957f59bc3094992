#pragma once

#include <array>
#include <cstddef>

/// The calls that only Linux has. On other systems each one does nothing, and its caller makes do
/// with POSIX. The build option HOOKFILTER_POSIX_ONLY has Linux behave like those systems.
namespace hookfilter::native {

#if defined(__linux__) && !defined(HOOKFILTER_POSIX_ONLY)
#define HOOKFILTER_NATIVE
constexpr bool kIsAvailable = true;
#else
constexpr bool kIsAvailable = false;
#endif

/// Has the kernel kill this process when its parent ends.
void die_with_parent();

/// Opens a pipe whose ends close at exec. Returns false on failure.
[[nodiscard]] bool open_pipe(std::array<int, 2>& ends);

/// Lets a pipe hold 256 KiB. With the usual 64 KiB, its two ends mostly take turns waking each
/// other.
void widen_if_pipe(int fd);

/// Opens a file without a name in `folder`, for writing. Returns -1 on failure.
[[nodiscard]] int open_unnamed_file(const char* folder);

/// Waits until all that was written to the file system of `fd` is on the disk. Returns false on
/// failure.
[[nodiscard]] bool sync_file_system(int fd);

void prefer_huge_pages(void* start, std::size_t size);

}  // namespace hookfilter::native
