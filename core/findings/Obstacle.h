#pragma once

#include <cstdint>

namespace tlsp {

/// Why a script is not run, or not to its end.
enum class Obstacle : std::uint8_t {
  None,
  NoScript,
  /// The `run` setting.
  TurnedOff,
  Template,
  /// The RUN line does what we cannot.
  RunLine,
  MissingFile,
  NoPayload,
  /// The payload has ops of a dialect that we lack, all in generic form.
  UnregisteredOps,
  /// The same, with some in their own syntax.
  UnknownDialect,
  BrokenPayload,
  NoEntryPoint,
  BrokenEntryPoint,
  UnboundArguments,
  /// Among the passes that come before the script.
  UnknownPass,
  /// One of those passes failed, or the root tag names no one op.
  Preparation,
  /// The driver does not start, or does not run the script.
  Driver,
  /// The run got as far as a statement that it cannot execute.
  Statement,
};

} // namespace tlsp
