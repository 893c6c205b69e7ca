#include "core/jobs/DriverLauncher.h"

#include "core/jobs/DriverProcess.h"
#include "core/jobs/Wire.h"

#include <array>
#include <csignal>
#include <sys/socket.h>

namespace tlsp {

static bool sendFrame(int channel, const std::string &body) {
  return writeAll(channel, wire::encode(static_cast<std::uint64_t>(body.size()))) &&
         writeAll(channel, body);
}

static std::optional<std::string> readBytes(int channel, std::size_t size) {
  std::string bytes(size, '\0');
  for (std::size_t done = 0; done < size;) {
    ssize_t got = TEMP_FAILURE_RETRY(read(channel, bytes.data() + done, size - done));
    if (got <= 0)
      return std::nullopt;
    done += got;
  }
  return bytes;
}

static std::optional<std::string> receiveFrame(int channel) {
  std::optional<std::string> size = readBytes(channel, sizeof(std::uint64_t));
  return size ? readBytes(channel, wire::decode<std::uint64_t>(*size)) : std::nullopt;
}

[[noreturn]] static void serveCalls(const Inputs &inputs, int channel) {
  // The front waits for the job's channels to close.
  constexpr int kChannel = 3;
  dup2(channel, kChannel);
  closefrom(kChannel + 1);
  std::signal(SIGCHLD, SIG_DFL);
  // A signal to the front's whole group must leave this process to end the driver.
  setsid();
  while (std::optional<std::string> call = receiveFrame(kChannel))
    sendFrame(kChannel, wire::encode(runDriver(inputs.driver->path, wire::decode<DriverCall>(*call),
                                               inputs.settings.limits, kChannel)));
  _exit(0);
}

DriverLauncher::DriverLauncher(const Inputs &inputs) {
  std::array<int, 2> ends{};
  if (socketpair(AF_UNIX, SOCK_STREAM, 0, ends.data()) != 0) {
    error = errno;
    return;
  }
  channel = FileDescriptor(ends[0]);
  FileDescriptor theirs(ends[1]);
  pid_t pid = fork();
  if (pid < 0)
    error = errno;
  if (pid == 0) {
    channel = FileDescriptor();
    serveCalls(inputs, theirs.get());
  }
}

DriverOutput DriverLauncher::call(const DriverCall &call) const {
  std::optional<std::string> answer;
  if (error == 0 && sendFrame(channel.get(), wire::encode(call)))
    answer = receiveFrame(channel.get());
  return answer ? wire::decode<DriverOutput>(*answer)
                : DriverOutput{.code = error != 0 ? error : EPIPE};
}

} // namespace tlsp
