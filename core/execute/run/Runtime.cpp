#include "core/execute/run/Runtime.h"

#include "core/execute/Queries.h"

#include "llvm/ADT/StringMap.h"
#include "llvm/Support/CrashRecoveryContext.h"
#include "llvm/Support/MathExtras.h"

#include <bit>
#include <cmath>
#include <csignal>
#include <cstring>
#include <ctime>
#include <ucontext.h>

namespace tlsp::execute {
namespace {

/// What a program's main thread usually has.
constexpr std::size_t kStackBytes = std::size_t{8} << 20U;
constexpr std::size_t kMallocAlignment = 16;

/// The call that is being made.
struct RunningCall {
  Heap *heap = nullptr;
  llvm::function_ref<void()> code;
  std::optional<Fault> fault;
  std::string printed;
} running;
std::uint8_t freshByte = 0;

/// By a signal, since the C library forbids a long jump from this stack to the caller's.
[[noreturn]] void leaveWith(Fault fault) {
  running.fault = std::move(fault);
  __builtin_trap();
}

void *allocateAligned(std::size_t alignment, std::size_t bytes) {
  if (static_cast<std::int64_t>(bytes) < 0 || !llvm::isPowerOf2_64(alignment))
    leaveWith({Fault::Kind::Crash, "allocates a buffer of negative size"});
  void *pointer = running.heap->allocate(bytes, std::max(alignment, kMallocAlignment));
  if (!pointer)
    leaveWith({Fault::Kind::OutOfMemory});
  return pointer;
}

void *allocatePlain(std::size_t bytes) { return allocateAligned(kMallocAlignment, bytes); }

void *allocateZeroed(std::size_t count, std::size_t size) {
  return std::memset(allocatePlain(count * size), 0, count * size);
}

void releaseBlock(void *pointer) {
  if (pointer && !running.heap->release(pointer))
    leaveWith({Fault::Kind::Crash, "frees a buffer twice, or one that it did not allocate"});
}

/// A lowered `cf.assert` prints its message and aborts.
int keepMessage(const char *text) {
  constexpr std::size_t kLongest = 200;
  running.printed.assign(text, strnlen(text, kLongest));
  return 0;
}

[[noreturn]] void failCheck() {
  llvm::StringRef message = running.printed;
  unsigned check = 0;
  // Those that a script has lowered have no number.
  bool isNumbered = !message.consumeInteger(10, check) && message.size() >= 2;
  if (isNumbered && message.front() == kCheckMark)
    leaveWith({Fault::Kind::FailedCheck, message.drop_front(2).str(), check});
  std::string text = isNumbered && message.front() == kAssertionMark ? message.drop_front(2).str()
                                                                     : running.printed;
  leaveWith({Fault::Kind::FailedAssertion, "fails the assertion \"" + text + '"', check});
}

struct UnrankedMemRef {
  std::int64_t rank;
  /// Two pointers, the offset, the sizes and the strides.
  const std::int64_t *descriptor;

  char *firstElement(std::int64_t elementBytes) const {
    return std::bit_cast<char *>(descriptor[1]) + descriptor[2] * elementBytes;
  }
  std::int64_t size(std::int64_t dimension) const { return descriptor[3 + dimension]; }
  std::int64_t stride(std::int64_t dimension) const { return descriptor[3 + rank + dimension]; }
};

/// What `memref.copy` is lowered to for a strided layout.
void copyMemRef(std::int64_t elementBytes, const UnrankedMemRef *from, const UnrankedMemRef *to) {
  auto copy = [&](auto &self, std::int64_t dimension, const char *source, char *target) -> void {
    if (dimension == from->rank) {
      std::memmove(target, source, elementBytes);
      return;
    }
    for (std::int64_t index = 0; index < from->size(dimension); ++index)
      self(self, dimension + 1, source + index * from->stride(dimension) * elementBytes,
           target + index * to->stride(dimension) * elementBytes);
  };
  copy(copy, 0, from->firstElement(elementBytes), to->firstElement(elementBytes));
}

/// Gives the `bf16` in the low half of a float register, which is where LLVM expects it.
float truncateToBFloat(float value) {
  auto bits = std::bit_cast<std::uint32_t>(value);
  std::uint32_t toNearestEven = 0x7FFFU + (bits >> 16U & 1U);
  return std::bit_cast<float>(std::isnan(value) ? 0x7FC0U : (bits + toNearestEven) >> 16U);
}

template <typename Function>
void *addressOf(Function *function) {
  return reinterpret_cast<void *>(function);
}

void addMath(llvm::StringMap<void *> &symbols) {
#define TLSP_UNARY(name)                                                                           \
  symbols[#name] = addressOf<double(double)>(::name);                                              \
  symbols[#name "f"] = addressOf(::name##f);
#define TLSP_BINARY(name)                                                                          \
  symbols[#name] = addressOf<double(double, double)>(::name);                                      \
  symbols[#name "f"] = addressOf(::name##f);
  // clang-format off
  TLSP_UNARY(acos) TLSP_UNARY(acosh) TLSP_UNARY(asin) TLSP_UNARY(asinh) TLSP_UNARY(atan)
  TLSP_UNARY(atanh) TLSP_UNARY(cbrt) TLSP_UNARY(ceil) TLSP_UNARY(cos) TLSP_UNARY(cosh)
  TLSP_UNARY(erf) TLSP_UNARY(erfc) TLSP_UNARY(exp) TLSP_UNARY(exp2) TLSP_UNARY(exp10)
  TLSP_UNARY(expm1) TLSP_UNARY(fabs) TLSP_UNARY(floor) TLSP_UNARY(log) TLSP_UNARY(log10)
  TLSP_UNARY(log1p) TLSP_UNARY(log2) TLSP_UNARY(nearbyint) TLSP_UNARY(rint) TLSP_UNARY(round)
  TLSP_UNARY(roundeven) TLSP_UNARY(sin) TLSP_UNARY(sinh) TLSP_UNARY(sqrt) TLSP_UNARY(tan)
  TLSP_UNARY(tanh) TLSP_UNARY(trunc)
  TLSP_BINARY(atan2) TLSP_BINARY(copysign) TLSP_BINARY(fmax) TLSP_BINARY(fmin) TLSP_BINARY(fmod)
  TLSP_BINARY(pow)
  // clang-format on
#undef TLSP_UNARY
#undef TLSP_BINARY
                                  symbols["fma"] = addressOf<double(double, double, double)>(::fma);
  symbols["fmaf"] = addressOf(::fmaf);
  symbols["ldexp"] = addressOf<double(double, int)>(::ldexp);
  symbols["ldexpf"] = addressOf(::ldexpf);
  symbols["sincos"] = addressOf(::sincos);
  symbols["sincosf"] = addressOf(::sincosf);
}

/// What LLVM calls where the processor has no instruction.
void addCompilerSupport(llvm::StringMap<void *> &symbols) {
  symbols["__powisf2"] = addressOf(+[](float x, int n) { return __builtin_powif(x, n); });
  symbols["__powidf2"] = addressOf(+[](double x, int n) { return __builtin_powi(x, n); });
  symbols["__extendhfsf2"] = addressOf(+[](_Float16 x) { return static_cast<float>(x); });
  symbols["__extendhfdf2"] = addressOf(+[](_Float16 x) { return static_cast<double>(x); });
  symbols["__truncsfhf2"] = addressOf(+[](float x) { return static_cast<_Float16>(x); });
  symbols["__truncdfhf2"] = addressOf(+[](double x) { return static_cast<_Float16>(x); });
  symbols["__truncsfbf2"] = addressOf(truncateToBFloat);
  symbols["__truncdfbf2"] =
      addressOf(+[](double x) { return truncateToBFloat(static_cast<float>(x)); });
}

Fault faultOfSignal(int signal, const Heap &heap, const GuardedPages &stack) {
  if (signal == SIGPROF)
    return {Fault::Kind::OutOfTime};
  const void *address = faultAddress;
  if (signal == SIGSEGV && stack.surrounds(address))
    return {Fault::Kind::Crash,
            "overflows its stack of " + std::to_string(kStackBytes >> 20U) + " MB"};
  if (signal == SIGSEGV && heap.hasFreed(address))
    return {Fault::Kind::Crash, "uses or returns a buffer that it has freed"};
  if (signal == SIGSEGV)
    return {Fault::Kind::Crash, "accesses memory out of bounds"};
  return {Fault::Kind::Crash, std::string("crashes (") + strsignal(signal) + ")"};
}

} // namespace

void *findRuntimeSymbol(llvm::StringRef name) {
  static const llvm::StringMap<void *> kSymbols = [] {
    llvm::StringMap<void *> symbols{
        {"malloc", addressOf(allocatePlain)},  {"aligned_alloc", addressOf(allocateAligned)},
        {"calloc", addressOf(allocateZeroed)}, {"free", addressOf(releaseBlock)},
        {"memcpy", addressOf(std::memcpy)},    {"memmove", addressOf(std::memmove)},
        {"memset", addressOf(std::memset)},    {"memrefCopy", addressOf(copyMemRef)},
        {"puts", addressOf(keepMessage)},      {"abort", addressOf(failCheck)},
        {kFreshByteSymbol, &freshByte}};
    addMath(symbols);
    addCompilerSupport(symbols);
    return symbols;
  }();
  return kSymbols.lookup(name);
}

double processorSeconds() {
  timespec now{};
  // The clock of the process advances only in ticks while it has a timer.
  clock_gettime(CLOCK_THREAD_CPUTIME_ID, &now);
  return static_cast<double>(now.tv_sec) + static_cast<double>(now.tv_nsec) / 1e9;
}

std::optional<Fault> runGuarded(Heap &heap, llvm::function_ref<void()> code) {
  static const GuardedPages kStack(kStackBytes);
  if (!kStack.begin())
    return Fault{Fault::Kind::OutOfMemory};
  running = {&heap, code};
  freshByte = heap.fresh.value_or(FreshMemory()).byte;
  ucontext_t caller{};
  ucontext_t callee{};
  getcontext(&callee);
  callee.uc_stack = {.ss_sp = kStack.begin(), .ss_flags = 0, .ss_size = kStack.size()};
  callee.uc_link = &caller;
  makecontext(&callee, [] { running.code(); }, 0);

  llvm::CrashRecoveryContext::Enable();
  llvm::CrashRecoveryContext recovery;
  // Or a job would take a crash for a lack of memory.
  errno = 0;
  bool returned = recovery.RunSafely([&] { swapcontext(&caller, &callee); });
  if (returned)
    return std::nullopt;
  return running.fault.value_or(faultOfSignal(recovery.RetCode, heap, kStack));
}

} // namespace tlsp::execute
