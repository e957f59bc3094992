#include "base/native.hpp"

#ifdef HOOKFILTER_NATIVE

#include <fcntl.h>
#include <sys/mman.h>
#include <sys/prctl.h>
#include <sys/stat.h>
#include <unistd.h>

#include <csignal>

namespace hookfilter::native {

void die_with_parent() { ::prctl(PR_SET_PDEATHSIG, SIGKILL); }

bool open_pipe(std::array<int, 2>& ends) { return ::pipe2(ends.data(), O_CLOEXEC) == 0; }

void widen_if_pipe(int fd) { ::fcntl(fd, F_SETPIPE_SZ, 256 << 10); }

int open_unnamed_file(const char* folder) {
  return ::open(folder, O_TMPFILE | O_WRONLY | O_CLOEXEC, S_IRUSR | S_IWUSR);
}

bool sync_file_system(int fd) { return ::syncfs(fd) == 0; }

void prefer_huge_pages(void* start, std::size_t size) { ::madvise(start, size, MADV_HUGEPAGE); }

}  // namespace hookfilter::native

#else

namespace hookfilter::native {

void die_with_parent() {}
bool open_pipe(std::array<int, 2>& /*ends*/) { return false; }
void widen_if_pipe(int /*fd*/) {}
int open_unnamed_file(const char* /*folder*/) { return -1; }
bool sync_file_system(int /*fd*/) { return false; }
void prefer_huge_pages(void* /*start*/, std::size_t /*size*/) {}

}  // namespace hookfilter::native

#endif
