#include "core/jobs/Lifeline.h"

#include <array>
#include <csignal>
#include <cstring>
#include <fcntl.h>
#include <fstream>
#include <poll.h>
#include <string>
#include <sys/socket.h>
#include <sys/syscall.h>

namespace tlsp {
namespace {

bool tie(int lifeline, pid_t pid) {
  return fcntl(lifeline, F_SETOWN, pid) == 0 && fcntl(lifeline, F_SETSIG, SIGKILL) == 0 &&
         fcntl(lifeline, F_SETFL, O_ASYNC) == 0;
}

/// Takes one byte. Returns 0 if there is none.
pid_t senderOfByte(int channel) {
  char byte = 0;
  iovec body{&byte, 1};
  alignas(cmsghdr) std::array<char, CMSG_SPACE(sizeof(ucred))> control{};
  msghdr message{.msg_iov = &body,
                 .msg_iovlen = 1,
                 .msg_control = control.data(),
                 .msg_controllen = control.size()};
  ucred sender{};
  if (TEMP_FAILURE_RETRY(recvmsg(channel, &message, 0)) == 1)
    if (cmsghdr *header = CMSG_FIRSTHDR(&message); header && header->cmsg_type == SCM_CREDENTIALS)
      std::memcpy(&sender, CMSG_DATA(header), sizeof sender);
  return sender.pid;
}

pid_t parentOf(pid_t pid) {
  std::ifstream status("/proc/" + std::to_string(pid) + "/status");
  constexpr std::string_view kField = "PPid:";
  for (std::string line; std::getline(status, line);)
    if (line.starts_with(kField))
      return std::stoi(line.substr(kField.size()));
  return 0;
}

} // namespace

void dieWithLifeline(int lifeline) {
  tie(lifeline, getpid());
  pollfd closed{lifeline, POLLIN, 0};
  if (poll(&closed, 1, 0) != 0)
    _exit(0);
}

void askFrontForLifeline(int channel) {
  char byte = 0;
  if (!writeAll(channel, {&byte, 1}) || TEMP_FAILURE_RETRY(read(channel, &byte, 1)) != 1)
    _exit(0);
}

void expectLifelineRequest(int channel) {
  int on = 1;
  setsockopt(channel, SOL_SOCKET, SO_PASSCRED, &on, sizeof on);
}

void grantLifeline(int channel, int lifeline) {
  char byte = 0;
  if (pid_t pid = senderOfByte(channel); pid > 0 && tie(lifeline, pid))
    send(channel, &byte, 1, MSG_NOSIGNAL);
  shutdown(channel, SHUT_WR);
}

FileDescriptor watchAncestor(pid_t pid) {
  for (pid_t above = getppid(); above > 0; above = parentOf(above))
    if (above == pid)
      return FileDescriptor(static_cast<int>(syscall(SYS_pidfd_open, pid, 0)));
  return FileDescriptor();
}

} // namespace tlsp
