#include "core/trace/Activity.h"

#include <algorithm>

namespace tlsp {
namespace {

Activity unshared;
Activity *recorded = &unshared;

void store(std::array<char, 96> &field, std::string_view text) {
  field[text.copy(field.data(), field.size() - 1)] = '\0';
}

} // namespace

Activity &Activity::current() { return *recorded; }

void Activity::recordIn(Activity &activity) { recorded = &activity; }

void Activity::noteGrowth(Span name, std::string_view opName, std::uint64_t from,
                          std::uint64_t to) {
  growth = {name, from, to};
  store(growth.opName, opName);
}

ActivityScope::ActivityScope(Span name, Span statement, std::string_view opName, std::uint64_t step,
                             std::uint32_t iteration, std::string_view sequence) {
  Activity &activity = Activity::current();
  Activity::Frame &frame =
      activity.frames[std::min<std::size_t>(activity.depth, activity.frames.size() - 1)];
  frame.name = name;
  frame.statement = statement;
  frame.step = step;
  frame.iteration = iteration;
  frame.began = std::chrono::steady_clock::now();
  store(frame.opName, opName);
  store(frame.sequence, sequence);
  ++activity.depth;
}

} // namespace tlsp
