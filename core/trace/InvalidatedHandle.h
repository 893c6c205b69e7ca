#pragma once

#include "core/source/Range.h"
#include "core/trace/HandleKind.h"

#include <optional>
#include <string>

namespace tlsp {

enum class InvalidationCause : std::uint8_t {
  /// It is the consumed operand.
  Consumed,
  /// It shares an op with the consumed operand, or one of the two holds results of the other's.
  Alias,
  /// Its payload lies inside that of the consumed operand.
  Nested,
  /// A step erased its payload without consuming it or telling the interpreter.
  Erased,
};

/// A handle that may no longer be used, and why, as the static analysis or a run found it.
struct InvalidatedHandle {
  struct ScriptOp {
    /// Where its name is written, and how messages name it.
    Span at;
    std::string name;
    /// Counts from 0.
    std::uint32_t line = 0;
    /// Empty if it lies in the handle's own file.
    std::string fileName = {};

    bool operator==(const ScriptOp &) const = default;
  };

  /// As the author uses it: `%tile` or `%loops#1`.
  std::string name;
  Span definition;
  HandleKind kind = HandleKind::Op;
  InvalidationCause cause = InvalidationCause::Consumed;
  bool certain = false;
  /// Whether the relation follows from how the two handles were made, as opposed to op names.
  bool derived = true;
  ScriptOp consumer = {};
  /// The call in the handle's own sequence that leads to the consumer, if that lies in another.
  std::optional<ScriptOp> call = {};
  /// The consumed handle, or for `Erased` the name of the erased op.
  std::string through = {};
  HandleKind throughKind = HandleKind::Op;

  bool isConsumed() const { return cause == InvalidationCause::Consumed; }
  /// The name of the op at which the handle's own sequence loses it.
  Span place() const { return call ? call->at : consumer.at; }
  /// Completes "%h is stale: ". Without `withLine`, the line of `place()` is left out.
  std::string reason(bool withLine = true) const;

  bool operator==(const InvalidatedHandle &) const = default;
};

} // namespace tlsp
