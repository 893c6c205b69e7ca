#pragma once

#include "core/verify/Reference.h"

namespace tlsp {

/// A form of a function, compiled for speed. It may be timed if the verdict is `Same`.
struct TimedForm {
  execute::Comparison comparison;
  execute::Contender contender = {};
};

/// Compares the very code that will be timed, on `only` or on the usual trials. Both references
/// outlive the call.
inline Async<TimedForm> prepareToTime(Reference &reference, const execute::FunctionText &form,
                                      std::optional<execute::Trial> only) {
  TimedForm timed{co_await reference.compare(form, {.only = only, .role = execute::Role::Timed})};
  if (timed.comparison.verdict == execute::Verdict::Same)
    timed.contender = {co_await reference.compile(form.text, execute::Role::Timed),
                       timed.comparison.convention};
  co_return timed;
}

} // namespace tlsp
