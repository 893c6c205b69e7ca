#include "core/jobs/EventLoop.h"

#include <algorithm>
#include <poll.h>
#include <vector>

namespace tlsp {

using Clock = std::chrono::steady_clock;

Task EventLoop::add(Watch watch) {
  std::uint64_t id = nextId++;
  watches.emplace(id, std::move(watch));
  // The node is destroyed outside the map, since its callback may own other tasks.
  return {this, [this, id](void *) { auto node = watches.extract(id); }};
}

Task EventLoop::whenReadable(int fd, Callback callback) {
  return add({fd, POLLIN, {}, std::move(callback)});
}

Task EventLoop::whenWritable(int fd, Callback callback) {
  return add({fd, POLLOUT, {}, std::move(callback)});
}

Task EventLoop::after(std::chrono::milliseconds delay, Callback callback) {
  return add({-1, 0, Clock::now() + delay, std::move(callback)});
}

void EventLoop::runUntil(const std::function<bool()> &done) {
  while (!done() && !watches.empty())
    turn();
}

void EventLoop::turn() {
  std::vector<pollfd> polled;
  std::vector<std::uint64_t> ids;
  Clock::time_point wake = Clock::now() + std::chrono::hours(1);
  for (const auto &[id, watch] : watches) {
    polled.push_back({watch.fd, watch.events, 0});
    ids.push_back(id);
    if (watch.fd < 0)
      wake = std::min(wake, watch.due);
  }
  auto wait = std::chrono::ceil<std::chrono::milliseconds>(wake - Clock::now()).count();
  poll(polled.data(), polled.size(), wait < 0 ? 0 : static_cast<int>(wait));

  Clock::time_point now = Clock::now();
  for (std::size_t index = 0; index < ids.size(); ++index) {
    auto found = watches.find(ids[index]);
    if (found == watches.end())
      continue;
    bool isTimer = found->second.fd < 0;
    if (isTimer ? found->second.due > now : polled[index].revents == 0)
      continue;
    // A copy, since the callback may cancel itself.
    Callback callback = found->second.callback;
    if (isTimer)
      watches.erase(found);
    callback();
  }
}

} // namespace tlsp
