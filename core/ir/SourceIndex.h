#pragma once

#include "core/project/Inputs.h"
#include "core/syntax/Lexer.h"
#include "core/trace/TextMove.h"

#include "mlir/IR/Location.h"
#include "mlir/IR/Operation.h"
#include "llvm/ADT/DenseMap.h"
#include "llvm/ADT/DenseSet.h"
#include "llvm/ADT/StringMap.h"

namespace mlir::transform {}

namespace tlsp {

namespace transform = mlir::transform;

class Excerpt;

/// Leads from MLIR's objects back to the author's text and names.
class SourceIndex {
public:
  explicit SourceIndex(const Inputs &inputs) : inputs(inputs) {}

  const SourceFile &file(FileId id) const { return inputs.files[id]; }
  std::string_view text(Span span) const { return file(span.file).slice(span.range); }
  /// Empty if both lie in the same file.
  std::string fileNameOf(Span span, Span from) const;
  /// "line 11", or "line 11 of lib.mlir" when that is not the file that `from` lies in.
  std::string describeLine(Span span, Span from) const;

  /// The same for the name of a script op, as seen from the main file.
  std::string lineOf(mlir::Operation *op) const { return describeLine(nameSpan(op), {}); }

  // Ops and values of the script.

  /// Whether the op was written in a script. An implicit terminator was not.
  bool isWritten(mlir::Operation *op) const { return ops.contains(op); }
  /// The op's name; for an op that is not written, that of the nearest parent that is.
  Span nameSpan(mlir::Operation *op) const;
  /// The whole statement, from its result names to its last type.
  Span statementSpan(mlir::Operation *op) const;

  /// The first token of the statement with this text, quotes included; else the op's name.
  Span findToken(mlir::Operation *op, std::string_view spelling) const;
  /// An unused result need not have one.
  bool hasName(mlir::Value value) const { return values.contains(value); }
  /// As the author uses it: `%tile` or `%loops#1`.
  std::string name(mlir::Value value) const;
  /// The name where it is defined; the results of one group share it.
  Span definitionSpan(mlir::Value value) const;
  Span operandSpan(mlir::OpOperand &operand) const;

  // Anything with a location, payload ops too.

  /// The token that a location points at, if that is in a file that we read.
  std::optional<Span> span(mlir::Location location) const;

  // Filled while loading.

  struct WrittenOp {
    Span name;
    Range statement;
  };
  struct WrittenValue {
    Span definition;
    /// Its place in a group such as `%loops:2`; negative outside one.
    int indexInGroup = -1;
  };
  void add(mlir::Operation *op, WrittenOp written) { ops[op] = written; }
  void add(mlir::Value value, WrittenValue written) { values[value] = written; }
  void add(mlir::Location location, Span span) { pinned.try_emplace(location, span); }
  /// Returns the name for the buffer, under which its locations can be resolved.
  std::string add(std::shared_ptr<const Excerpt> excerpt);
  /// A location that resolves to `span`.
  mlir::Location locationFor(mlir::MLIRContext *context, Span span);
  /// Gives the text of `from` and of its results to `to`.
  void transfer(mlir::Operation *from, mlir::Operation *to);
  void forget(mlir::Operation *op) { ops.erase(op); }
  /// The files have changed like this.
  void follow(std::span<const TextMove> moves);
  /// Takes in what the index of another load knows.
  void absorb(const SourceIndex &other);
  /// Forgets the ops that are gone, since their addresses will be reused.
  void keepOnly(const llvm::DenseSet<mlir::Operation *> &alive);

private:
  const WrittenOp *nearestWritten(mlir::Operation *op) const;
  static std::string uniqueName(const std::string &stem);
  Span tokenAt(FileId id, Offset offset) const;

  const Inputs &inputs;
  llvm::DenseMap<mlir::Operation *, WrittenOp> ops;
  llvm::DenseMap<mlir::Value, WrittenValue> values;
  llvm::DenseMap<mlir::Location, Span> pinned;
  struct Buffer {
    std::shared_ptr<const Excerpt> excerpt;
    /// Since the excerpt was made.
    std::vector<TextMove> moves = {};
  };
  llvm::StringMap<Buffer> buffers;
  /// Tells the locations that it makes from those of another load.
  const std::string pinnedName = uniqueName("<offset>");
};

} // namespace tlsp
