#include "core/jobs/WarmProcess.h"

#include "core/ir/Context.h"
#include "core/jobs/JobProcess.h"

#include <csignal>
#include <cstring>
#include <fcntl.h>
#include <sys/socket.h>
#include <sys/wait.h>

namespace tlsp {
namespace {

constexpr int kControl = 3;

/// A one-byte message that carries a job's descriptors.
struct Envelope {
  Envelope() {
    message.msg_iov = &body;
    message.msg_iovlen = 1;
    message.msg_control = control.data();
    message.msg_controllen = control.size();
  }

  char byte = 0;
  iovec body{&byte, 1};
  alignas(cmsghdr) std::array<char, CMSG_SPACE(sizeof(JobChannels))> control{};
  msghdr message{};
};

bool send(int socket, JobChannels channels) {
  Envelope envelope;
  cmsghdr *header = CMSG_FIRSTHDR(&envelope.message);
  header->cmsg_level = SOL_SOCKET;
  header->cmsg_type = SCM_RIGHTS;
  header->cmsg_len = CMSG_LEN(sizeof channels);
  std::memcpy(CMSG_DATA(header), &channels, sizeof channels);
  return TEMP_FAILURE_RETRY(sendmsg(socket, &envelope.message, MSG_NOSIGNAL)) > 0;
}

std::optional<JobChannels> receive(int socket) {
  Envelope envelope;
  if (TEMP_FAILURE_RETRY(recvmsg(socket, &envelope.message, 0)) <= 0)
    return std::nullopt;
  cmsghdr *header = CMSG_FIRSTHDR(&envelope.message);
  if (!header || header->cmsg_len != CMSG_LEN(sizeof(JobChannels)))
    return std::nullopt;
  JobChannels channels{};
  std::memcpy(&channels, CMSG_DATA(header), sizeof channels);
  return channels;
}

/// Keeps nothing of the front but its standard error: not the LSP channel, not a job's lifeline.
void leaveFront(int control) {
  // Moved out of the way first: with a standard stream closed, it may have one's number.
  control = fcntl(control, F_DUPFD, kControl + 1);
  int null = open("/dev/null", O_RDWR);
  dup2(null, STDIN_FILENO);
  dup2(null, STDOUT_FILENO);
  dup2(control, kControl);
  closefrom(kControl + 1);

  for (int signal : {SIGINT, SIGTERM, SIGHUP, SIGPIPE})
    std::signal(signal, SIG_DFL);
  sigset_t none;
  sigemptyset(&none);
  sigprocmask(SIG_SETMASK, &none, nullptr);
  // The front learns how a job ended from shared memory, so nobody waits for one.
  std::signal(SIGCHLD, SIG_IGN);
}

[[noreturn]] void serveForks(const Toolchain &toolchain) {
  auto context = createContext(toolchain);
  if (!context) {
    writeAll(kControl, llvm::toString(context.takeError()));
    _exit(1);
  }
  Sandbox sandbox;
  while (std::optional<JobChannels> channels = receive(kControl)) {
    if (::fork() == 0) {
      close(kControl);
      runJob(**context, sandbox, *channels);
    }
    for (int fd : {channels->memory, channels->results, channels->lifeline})
      close(fd);
  }
  _exit(0);
}

} // namespace

WarmProcess::WarmProcess(Toolchain toolchain) : toolchain(std::move(toolchain)) { start(); }

WarmProcess::~WarmProcess() { stop(); }

void WarmProcess::start() {
  std::array<int, 2> ends{};
  if (socketpair(AF_UNIX, SOCK_SEQPACKET | SOCK_CLOEXEC, 0, ends.data()) != 0) {
    lastComplaint = std::string("cannot open a channel to a new process: ") + std::strerror(errno);
    return;
  }
  control = FileDescriptor(ends[0]);
  FileDescriptor theirs(ends[1]);
  // What is buffered now would come out again as a job's output.
  llvm::outs().flush();
  std::fflush(nullptr);
  pid = ::fork();
  if (pid < 0)
    lastComplaint = std::string("cannot start a process: ") + std::strerror(errno);
  if (pid == 0) {
    leaveFront(theirs.get());
    serveForks(toolchain);
  }
}

void WarmProcess::stop() {
  control = FileDescriptor();
  if (pid > 0) {
    kill(pid, SIGKILL);
    TEMP_FAILURE_RETRY(waitpid(pid, nullptr, 0));
    pid = -1;
  }
}

void WarmProcess::fork(JobChannels channels) {
  if (send(control.get(), channels))
    return;
  complaint();
  stop();
  start();
  send(control.get(), channels);
}

const std::string &WarmProcess::complaint() {
  std::array<char, 4096> text{};
  // The first read only reports the requests that it left unread.
  for (int attempt = 0; attempt < 2; ++attempt)
    if (ssize_t size = recv(control.get(), text.data(), text.size(), MSG_DONTWAIT); size > 0)
      lastComplaint.assign(text.data(), size);
  return lastComplaint;
}

} // namespace tlsp
