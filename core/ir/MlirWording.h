#pragma once

#include "llvm/ADT/StringRef.h"

#include <optional>

/// MLIR's diagnostics have no ids, so they can only be told apart by their English. All that we
/// rely on of it is here, and MlirWordingTest makes `mlir-opt` say each phrase.
namespace tlsp::wording {

using Phrase = llvm::StringLiteral;

// Parser.
inline constexpr Phrase kUndeclaredValue = "use of undeclared SSA value name";
inline constexpr Phrase kUndefinedAlias = "undefined symbol alias";
inline constexpr Phrase kUndefinedBlock = "reference to an undefined block";
inline constexpr Phrase kEmptyFunctionBody = "expected non-empty function body";
inline constexpr Phrase kCustomOp = "custom op '";
inline constexpr Phrase kExpectedToken = "' expected '";
inline constexpr Phrase kExpectedColon = "expected ':'";
inline constexpr Phrase kOtherTypeThanBefore = "expects different type than prior uses: '";
inline constexpr Phrase kVersus = "' vs '";
inline constexpr Phrase kUnknownDialect = "dialect '";
inline constexpr Phrase kOutputShape = "output_shape";

// Verifier.
inline constexpr Phrase kOpName = "' op ";
inline constexpr Phrase kParent = "parent";
inline constexpr Phrase kOperand = "operand #";
inline constexpr Phrase kMustBeHandleTo = " must be Transform IR handle to ";
inline constexpr Phrase kResult = "result";
inline constexpr Phrase kExpected = "expected ";
inline constexpr Phrase kResults = " results";
inline constexpr Phrase kTerminator = "terminator";
inline constexpr Phrase kYield = "yield";
inline constexpr Phrase kInterchange = "interchange";
inline constexpr Phrase kPermutation = "permutation";
inline constexpr Phrase kWithNamedSequence = "transform.with_named_sequence";
inline constexpr Phrase kSecondConsumer = " has more than one potential consumer";
inline constexpr Phrase kAnnotationMissing = "consumed/readonly";
inline constexpr Phrase kBothAnnotations = "readonly and consumed";
inline constexpr Phrase kConsumedInBody = "is consumed in the body";
inline constexpr Phrase kNotConsumedInBody = "is not consumed in the body";
inline constexpr Phrase kInvalidAfterMerge = "failed to verify target op";

// Interpreter and passes.
inline constexpr Phrase kFailedToApply = "failed to apply";
inline constexpr Phrase kExactlyOne = "exactly one";
inline constexpr Phrase kExactly1 = "exactly 1";
inline constexpr Phrase kSingle = "single";
inline constexpr Phrase kNoSuchOption = "no such option ";
inline constexpr Phrase kNotBufferized = "op was not bufferized";
inline constexpr Phrase kNotEquivalent = "is not equivalent to the corresponding iter bbArg";
inline constexpr Phrase kConflictRead = "READ: ";
inline constexpr Phrase kConflictWrite = "CONFL-WRITE: ";

// What `transform.print` writes.
inline constexpr Phrase kPrintHeader = "[[[ IR printer: ";
inline constexpr Phrase kTopLevel = "top-level ]]]";

// What we say in MLIR's place, where a check of ours comes first.
inline constexpr Phrase kNoEntryPoint = "could not find a nested named sequence with name: ";

inline constexpr Phrase kRedefinition = "redefinition of symbol named '";
inline constexpr Phrase kOperandCount = "incorrect number of operands for callee";
inline constexpr Phrase kRecursion = "recursion not allowed in named sequences";
inline constexpr Phrase kOnRecursionStack = "operation on recursion stack";
inline constexpr Phrase kNoMatchOp =
    "expected operations in the match part to implement MatchOpInterface";
inline constexpr Phrase kInvalidatedHandle =
    "op uses a handle invalidated by a previously executed transform op";
inline constexpr Phrase kInvalidatedBy =
    "invalidated by this transform op that consumes its operand #";
inline constexpr Phrase kAncestorFirst = "transform operation consumes a handle pointing to an "
                                         "ancestor payload operation before its descendant";
inline constexpr Phrase kRepeatedOperand = "a handle passed as operand #";
inline constexpr Phrase kRepeatedEntity =
    " and consumed by this operation points to a payload entity more than once";

template <typename... Phrases>
bool saysAny(llvm::StringRef message, const Phrases &...phrases) {
  return (message.contains(phrases) || ...);
}

/// Whether it may only be due to a statement that was left out.
inline bool missesSomething(llvm::StringRef message) {
  return saysAny(message, kUndeclaredValue, kUndefinedAlias, kUndefinedBlock, kEmptyFunctionBody);
}

/// Whether it rejects the `consumed` and `readonly` marks of a sequence's arguments.
inline bool rejectsAnnotations(llvm::StringRef message) {
  return saysAny(message, kAnnotationMissing, kBothAnnotations, kConsumedInBody);
}

/// Whether the parser of this op wanted a certain keyword or mark next.
inline bool expectsToken(llvm::StringRef message, llvm::StringRef opName) {
  return message.consume_front(kCustomOp) && message.consume_front(opName) &&
         message.starts_with(kExpectedToken);
}

/// The type that a use wants, where the value has another; else empty.
inline llvm::StringRef typeWantedByUse(llvm::StringRef message) {
  return message.split(kOtherTypeThanBefore).second.split(kVersus).first;
}

/// The operand that needs a handle of type `!transform.op<...>`, and the op name in that.
inline std::optional<std::pair<unsigned, llvm::StringRef>>
handleTypeWanted(llvm::StringRef message) {
  llvm::StringRef rest = message.split(kOperand).second;
  unsigned operand = 0;
  if (rest.consumeInteger(10, operand) || !rest.consume_front(kMustBeHandleTo))
    return std::nullopt;
  return {{operand, rest.split(' ').first}};
}

/// The op that a message of the verifier starts with, or nothing, and the rest.
inline std::pair<llvm::StringRef, llvm::StringRef> splitOffOpName(llvm::StringRef message) {
  if (message.consume_front(kCustomOp))
    message = message.split("' ").second;
  auto [name, rest] = message.split(kOpName);
  return name.consume_front("'") && !rest.empty() ? std::pair(name, rest)
                                                  : std::pair(llvm::StringRef(), message);
}

} // namespace tlsp::wording
