#include "test/sanitize/ReportLog.h"

#include <algorithm>
#include <array>
#include <atomic>
#include <cstdlib>
#include <fcntl.h>
#include <stdexcept>
#include <sys/mman.h>
#include <unistd.h>

namespace tlsp::test {
namespace {

constexpr const char *kLogVariable = "TLSP_SANITIZER_LOG";

/// In shared memory, so that adding to it takes no descriptor and no system call.
struct Log {
  std::atomic<std::size_t> size;
  std::array<char, 1U << 16U> text;
};
Log *sharedLog = nullptr;

void map(int fd) {
  void *memory = mmap(nullptr, sizeof(Log), PROT_READ | PROT_WRITE, MAP_SHARED, fd, 0);
  sharedLog = memory == MAP_FAILED ? nullptr : static_cast<Log *>(memory);
}

[[gnu::constructor(101)]] void joinLogOfTest() {
  const char *path = std::getenv(kLogVariable);
  if (int fd = path ? open(path, O_RDWR) : -1; fd >= 0) {
    map(fd);
    close(fd);
  }
}

} // namespace

void createReportLog() {
  int fd = memfd_create("sanitizer-log", MFD_CLOEXEC);
  if (fd >= 0 && ftruncate(fd, sizeof(Log)) == 0)
    map(fd);
  if (!sharedLog)
    throw std::runtime_error("cannot make the log of sanitizer reports");
  std::string path = "/proc/" + std::to_string(getpid()) + "/fd/" + std::to_string(fd);
  setenv(kLogVariable, path.c_str(), /*replace=*/1);
}

std::string takeReports() {
  return {sharedLog->text.data(), std::min(sharedLog->size.exchange(0), sharedLog->text.size())};
}

// The sanitizers' runtime calls these.
extern "C" {

void __sanitizer_on_print(const char *text) {
  // A script may ask for any amount of memory.
  if (!sharedLog || std::string_view(text).find("failed to allocate 0x") != std::string_view::npos)
    return;
  for (; *text; ++text)
    if (std::size_t at = sharedLog->size++; at < sharedLog->text.size())
      sharedLog->text[at] = *text;
}

const char *__asan_default_options() {
  // LLVM's inline allocators poison arenas that its uninstrumented libraries then hand out. A job
  // cannot start the symbolizer, and reports a lack of memory itself.
  return "allow_user_poisoning=0:symbolize=0:allocator_may_return_null=1";
}

const char *__ubsan_default_options() { return "print_stacktrace=1:symbolize=0"; }
}

} // namespace tlsp::test
