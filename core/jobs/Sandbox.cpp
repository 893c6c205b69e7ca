#include "core/jobs/Sandbox.h"

#include "core/jobs/FileDescriptor.h"
#include "core/jobs/Sanitizer.h"
#include "core/project/Policy.h"

#include "llvm/ADT/STLExtras.h"

#include <algorithm>
#include <fcntl.h>
#include <linux/seccomp.h>
#include <optional>
#include <sched.h>
#include <seccomp.h>
#include <sys/mman.h>
#include <sys/prctl.h>
#include <ucontext.h>

namespace tlsp {
namespace {

// A call that this architecture lacks has a negative number, which libseccomp skips.
// Not sigaction: LLVM would replace the handlers that tell the front how a job ended.
constexpr int kAllowed[] = {
    SCMP_SYS(read),          SCMP_SYS(pread64),      SCMP_SYS(readv),
    SCMP_SYS(write),         SCMP_SYS(writev),       SCMP_SYS(lseek),
    SCMP_SYS(close),         SCMP_SYS(fstat),        SCMP_SYS(stat),
    SCMP_SYS(lstat),         SCMP_SYS(newfstatat),   SCMP_SYS(statx),
    SCMP_SYS(fstatfs),       SCMP_SYS(access),       SCMP_SYS(faccessat),
    SCMP_SYS(faccessat2),    SCMP_SYS(readlink),     SCMP_SYS(readlinkat),
    SCMP_SYS(getdents64),    SCMP_SYS(getcwd),       SCMP_SYS(ftruncate),
    SCMP_SYS(brk),           SCMP_SYS(mmap),         SCMP_SYS(munmap),
    SCMP_SYS(mremap),        SCMP_SYS(mprotect),     SCMP_SYS(madvise),
    SCMP_SYS(futex),         SCMP_SYS(sched_yield),  SCMP_SYS(sched_getaffinity),
    SCMP_SYS(clock_gettime), SCMP_SYS(gettimeofday), SCMP_SYS(getrusage),
    SCMP_SYS(setitimer),     SCMP_SYS(getrandom),    SCMP_SYS(getpid),
    SCMP_SYS(gettid),        SCMP_SYS(uname),        SCMP_SYS(sysinfo),
    SCMP_SYS(rt_sigreturn),  SCMP_SYS(exit),         SCMP_SYS(exit_group),
};
constexpr int kChangesFiles[] = {
    SCMP_SYS(creat),    SCMP_SYS(truncate),  SCMP_SYS(unlink),    SCMP_SYS(unlinkat),
    SCMP_SYS(rename),   SCMP_SYS(renameat),  SCMP_SYS(renameat2), SCMP_SYS(mkdir),
    SCMP_SYS(mkdirat),  SCMP_SYS(rmdir),     SCMP_SYS(link),      SCMP_SYS(linkat),
    SCMP_SYS(symlink),  SCMP_SYS(symlinkat), SCMP_SYS(chmod),     SCMP_SYS(fchmodat),
    SCMP_SYS(fchmod),   SCMP_SYS(chown),     SCMP_SYS(fchown),    SCMP_SYS(lchown),
    SCMP_SYS(fchownat), SCMP_SYS(mknod),     SCMP_SYS(mknodat),   SCMP_SYS(utimensat),
    SCMP_SYS(setxattr), SCMP_SYS(fsetxattr),
};
constexpr int kStartsPrograms[] = {SCMP_SYS(execve), SCMP_SYS(execveat), SCMP_SYS(fork),
                                   SCMP_SYS(vfork),  SCMP_SYS(clone),    SCMP_SYS(clone3)};
constexpr int kOpensSockets[] = {SCMP_SYS(socket), SCMP_SYS(socketpair)};
constexpr int kSendsSignals[] = {SCMP_SYS(kill),
                                 SCMP_SYS(tkill),
                                 SCMP_SYS(tgkill),
                                 SCMP_SYS(rt_sigqueueinfo),
                                 SCMP_SYS(rt_tgsigqueueinfo),
                                 SCMP_SYS(pidfd_send_signal)};

constexpr int kTakesOverChannels[] = {SCMP_SYS(recvmsg), SCMP_SYS(memfd_create), SCMP_SYS(dup2),
                                      SCMP_SYS(dup3), SCMP_SYS(getitimer)};

/// What AddressSanitizer's runtime calls, on top of the rest.
constexpr int kSanitizerCalls[] = {SCMP_SYS(sigaltstack), SCMP_SYS(getrlimit), SCMP_SYS(prlimit64),
                                   SCMP_SYS(pipe2)};

void allowOnlyPlainForks(scmp_filter_ctx filter) {
  constexpr scmp_datum_t kFlagsOfFork = CLONE_CHILD_CLEARTID | CLONE_CHILD_SETTID | SIGCHLD;
  scmp_arg_cmp isFork{0, SCMP_CMP_EQ, kFlagsOfFork, 0};
  scmp_arg_cmp isOther{0, SCMP_CMP_NE, kFlagsOfFork, 0};
  seccomp_rule_add_array(filter, SCMP_ACT_ALLOW, SCMP_SYS(clone), 1, &isFork);
  seccomp_rule_add_array(filter, SCMP_ACT_TRAP, SCMP_SYS(clone), 1, &isOther);
}

/// Blocking a signal only seems to succeed. The C library blocks them all to start a program or a
/// thread, and a blocked SIGSYS would kill the job before it could say what was denied.
void keepSignalsUnblocked(scmp_filter_ctx filter) {
  scmp_arg_cmp unblocks{0, SCMP_CMP_EQ, SIG_UNBLOCK, 0};
  scmp_arg_cmp mayBlock{0, SCMP_CMP_NE, SIG_UNBLOCK, 0};
  seccomp_rule_add_array(filter, SCMP_ACT_ALLOW, SCMP_SYS(rt_sigprocmask), 1, &unblocks);
  seccomp_rule_add_array(filter, SCMP_ACT_ERRNO(0), SCMP_SYS(rt_sigprocmask), 1, &mayBlock);
}

/// The owner of a descriptor gets signals from it.
void trapSettingOwners(scmp_filter_ctx filter) {
  for (scmp_datum_t command : {F_SETOWN, F_SETOWN_EX}) {
    scmp_arg_cmp isCommand{1, SCMP_CMP_EQ, command, 0};
    seccomp_rule_add_array(filter, SCMP_ACT_TRAP, SCMP_SYS(fcntl), 1, &isCommand);
  }
}

/// The first argument of the system call that raised a signal, where we know the registers.
std::optional<long> firstArgument([[maybe_unused]] const ucontext_t &context) {
#if defined(__x86_64__)
  return context.uc_mcontext.gregs[REG_RDI];
#elif defined(__aarch64__)
  return context.uc_mcontext.regs[0];
#else
  return std::nullopt;
#endif
}

void restrictOpening(scmp_filter_ctx filter, int call, unsigned flagsArgument,
                     std::uint32_t refusal = SCMP_ACT_TRAP) {
  constexpr scmp_datum_t kWriting[] = {O_WRONLY, O_RDWR, O_CREAT, O_TRUNC};
  scmp_datum_t any = 0;
  for (scmp_datum_t flag : kWriting) {
    scmp_arg_cmp isSet{flagsArgument, SCMP_CMP_MASKED_EQ, flag, flag};
    seccomp_rule_add_array(filter, refusal, call, 1, &isSet);
    any |= flag;
  }
  scmp_arg_cmp noneIsSet{flagsArgument, SCMP_CMP_MASKED_EQ, any, 0};
  seccomp_rule_add_array(filter, SCMP_ACT_ALLOW, call, 1, &noneIsSet);
}

} // namespace

Sandbox::Sandbox(bool mayFork) {
  scmp_filter_ctx filter = seccomp_init(SCMP_ACT_ERRNO(ENOSYS));
  if (!filter)
    return;
  auto add = [&](const auto &calls, std::uint32_t action) {
    for (int call : calls)
      seccomp_rule_add(filter, action, call, 0);
  };
  add(kAllowed, SCMP_ACT_ALLOW);
  if (kUnderAddressSanitizer)
    add(kSanitizerCalls, SCMP_ACT_ALLOW);
  add(kChangesFiles, SCMP_ACT_TRAP);
  for (int call : kStartsPrograms)
    if (!mayFork || call != SCMP_SYS(clone))
      seccomp_rule_add(filter, SCMP_ACT_TRAP, call, 0);
  if (mayFork) {
    add(kTakesOverChannels, SCMP_ACT_ALLOW);
    allowOnlyPlainForks(filter);
  }
  add(kOpensSockets, SCMP_ACT_TRAP);
  add(kSendsSignals, SCMP_ACT_TRAP);
  keepSignalsUnblocked(filter);
  trapSettingOwners(filter);
  restrictOpening(filter, SCMP_SYS(open), 1);
  restrictOpening(filter, SCMP_SYS(openat), 2);

  FileDescriptor compiled(memfd_create("filter", MFD_CLOEXEC));
  if (compiled && seccomp_export_bpf(filter, compiled.get()) == 0) {
    off_t size = lseek(compiled.get(), 0, SEEK_END);
    program.resize(size / sizeof(sock_filter));
    if (pread(compiled.get(), program.data(), size, 0) != size)
      program.clear();
  }
  seccomp_release(filter);
}

bool Sandbox::isOffered() {
  // Only a kernel that has filters gets as far as reading this one.
  return prctl(PR_SET_SECCOMP, SECCOMP_MODE_FILTER, nullptr) != 0 && errno == EFAULT;
}

bool Sandbox::enter() const {
  sock_fprog filter{static_cast<unsigned short>(program.size()),
                    const_cast<sock_filter *>(program.data())};
  return prctl(PR_SET_NO_NEW_PRIVS, 1, 0, 0, 0) == 0 &&
         prctl(PR_SET_SECCOMP, SECCOMP_MODE_FILTER, &filter) == 0;
}

std::string_view Sandbox::describe(int systemCall) {
  auto among = [&](const auto &calls) { return std::ranges::count(calls, systemCall) > 0; };
  if (among(kStartsPrograms))
    return "start a program or a thread";
  if (among(kOpensSockets))
    return "open a socket";
  return among(kSendsSignals) || systemCall == SCMP_SYS(fcntl) ? "send a signal" : "write a file";
}

bool Sandbox::isAbort(const siginfo_t &info, const void *context) {
  return info.si_syscall == SCMP_SYS(tgkill) &&
         firstArgument(*static_cast<const ucontext_t *>(context)).value_or(getpid()) == getpid();
}

bool forbidOpeningFiles() {
  constexpr int kReadsPaths[] = {SCMP_SYS(open),     SCMP_SYS(openat),     SCMP_SYS(stat),
                                 SCMP_SYS(lstat),    SCMP_SYS(newfstatat), SCMP_SYS(statx),
                                 SCMP_SYS(access),   SCMP_SYS(faccessat),  SCMP_SYS(faccessat2),
                                 SCMP_SYS(readlink), SCMP_SYS(readlinkat), SCMP_SYS(getcwd)};
  scmp_filter_ctx filter = seccomp_init(SCMP_ACT_ALLOW);
  for (int call : kReadsPaths)
    seccomp_rule_add(filter, SCMP_ACT_ERRNO(EACCES), call, 0);
  errno = -seccomp_load(filter);
  return errno == 0;
}

bool confineDriver() {
  constexpr std::uint32_t kRefuse = SCMP_ACT_ERRNO(EACCES);
  // Other ways to a file, a socket or a process, and out of the group that is killed.
  constexpr int kSideDoors[] = {SCMP_SYS(openat2),        SCMP_SYS(open_by_handle_at),
                                SCMP_SYS(io_uring_setup), SCMP_SYS(lsetxattr),
                                SCMP_SYS(removexattr),    SCMP_SYS(utime),
                                SCMP_SYS(utimes),         SCMP_SYS(mount),
                                SCMP_SYS(ptrace),         SCMP_SYS(process_vm_writev),
                                SCMP_SYS(pidfd_getfd),    SCMP_SYS(setsid),
                                SCMP_SYS(setpgid),        SCMP_SYS(socket)};
  scmp_filter_ctx filter = seccomp_init(SCMP_ACT_ALLOW);
  for (int call : llvm::concat<const int>(kChangesFiles, kSideDoors, kSendsSignals)) {
    // `abort` signals the process itself.
    scmp_arg_cmp isAnother{0, SCMP_CMP_NE, static_cast<scmp_datum_t>(getpid()), 0};
    seccomp_rule_add_array(filter, kRefuse, call, call == SCMP_SYS(tgkill) ? 1 : 0, &isAnother);
  }
  restrictOpening(filter, SCMP_SYS(open), 1, kRefuse);
  restrictOpening(filter, SCMP_SYS(openat), 2, kRefuse);
  errno = -seccomp_load(filter);
  return errno == 0;
}

std::string_view sandboxWarning() {
  if (!policy().sandbox || Sandbox::isOffered())
    return {};
  return "this kernel offers no seccomp sandbox, so scripts run unconfined; only the passes known "
         "to write files or start programs are refused";
}

} // namespace tlsp
