#include "core/jobs/ForkChannel.h"

#include "core/jobs/EncodedInputs.h"
#include "core/jobs/FileDescriptor.h"

#include <cerrno>
#include <cstring>
#include <sys/socket.h>
#include <unistd.h>

namespace tlsp {
namespace {

constexpr std::size_t kFixedDescriptors = 3;

/// A message that carries descriptors: the fixed ones, then checkpoints, then texts.
struct Envelope {
  Envelope() {
    message.msg_iov = &body;
    message.msg_iovlen = 1;
    message.msg_control = control.data();
    message.msg_controllen = control.size();
  }

  struct {
    bool toRender = false;
    std::uint8_t checkpoints = 0;
  } label;
  iovec body{&label, sizeof label};
  alignas(cmsghdr)
      std::array<char, CMSG_SPACE((kFixedDescriptors + kCheckpointsPerJob + kMostSealedTexts) *
                                  sizeof(int))> control{};
  msghdr message{};
};

std::vector<int> receive(int socket, Envelope &envelope) {
  if (TEMP_FAILURE_RETRY(recvmsg(socket, &envelope.message, MSG_CMSG_CLOEXEC)) <= 0)
    return {};
  cmsghdr *header = CMSG_FIRSTHDR(&envelope.message);
  if (!header)
    return {};
  std::vector<int> fds((header->cmsg_len - CMSG_LEN(0)) / sizeof(int));
  std::memcpy(fds.data(), CMSG_DATA(header), fds.size() * sizeof(int));
  return fds;
}

/// Without `pwrite`, which a checkpoint's sandbox lacks.
void reportRefusal(int memory, int error) {
  JobStatus status{.state = JobStatus::State::Refused, .code = error};
  if (lseek(memory, 0, SEEK_SET) == 0)
    writeAll(memory, {reinterpret_cast<const char *>(&status), sizeof status});
}

} // namespace

bool requestFork(int control, const JobChannels &channels, bool toRender) {
  std::vector<int> fds{channels.memory, channels.results, channels.lifeline};
  fds.insert(fds.end(), channels.checkpoints.begin(), channels.checkpoints.end());
  fds.insert(fds.end(), channels.texts.begin(), channels.texts.end());
  std::size_t size = fds.size() * sizeof(int);
  Envelope envelope;
  envelope.label = {toRender, static_cast<std::uint8_t>(channels.checkpoints.size())};
  envelope.message.msg_controllen = CMSG_SPACE(size);
  cmsghdr *header = CMSG_FIRSTHDR(&envelope.message);
  header->cmsg_level = SOL_SOCKET;
  header->cmsg_type = SCM_RIGHTS;
  header->cmsg_len = CMSG_LEN(size);
  std::memcpy(CMSG_DATA(header), fds.data(), size);
  return TEMP_FAILURE_RETRY(sendmsg(control, &envelope.message, MSG_NOSIGNAL)) > 0;
}

JobChannels serveForks(int control,
                       const std::function<void(const JobChannels &, bool toRender)> &prepare) {
  while (true) {
    Envelope envelope;
    std::vector<int> fds = receive(control, envelope);
    if (fds.size() < kFixedDescriptors + envelope.label.checkpoints)
      _exit(0);
    auto sockets = fds.begin() + kFixedDescriptors;
    auto texts = sockets + envelope.label.checkpoints;
    JobChannels channels{fds[0], fds[1], fds[2], {sockets, texts}, {texts, fds.end()}};
    prepare(channels, envelope.label.toRender);
    pid_t child = fork();
    if (child == 0) {
      close(control);
      return channels;
    }
    if (child < 0)
      reportRefusal(channels.memory, errno);
    for (int fd : fds)
      close(fd);
  }
}

} // namespace tlsp
