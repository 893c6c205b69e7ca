#include "core/rules/Rule.h"

#include <algorithm>
#include <vector>

namespace tlsp {

// Each is defined in the file of its name. Hooks are called in this order, so a rule that words a
// failure in its own way stands before the general one.
#define TLSP_FOR_EACH_RULE(X)                                                                      \
  X(UseAfterConsume)                                                                               \
  X(RepeatedPayload)                                                                               \
  X(ArgumentAnnotation)                                                                            \
  X(TrackingFailure)                                                                               \
  X(OldSyntax)                                                                                     \
  X(UnknownOp)                                                                                     \
  X(OpaqueOp)                                                                                      \
  X(UndefinedSequence)                                                                             \
  X(MisplacedOp)                                                                                   \
  X(ZeroTileSizes)                                                                                 \
  X(ResultCount)                                                                                   \
  X(BadInterchange)                                                                                \
  X(UnknownOpName)                                                                                 \
  X(UnknownAttribute)                                                                              \
  X(UnknownPass)                                                                                   \
  X(TransformsItself)                                                                              \
  X(EntryPoint)                                                                                    \
  X(Recursion)                                                                                     \
  X(UnusedSequence)                                                                                \
  X(SyntaxError)                                                                                   \
  X(InvalidOp)                                                                                     \
  X(MlirWarning)                                                                                   \
  X(LinkError)                                                                                     \
  X(WrongTarget)                                                                                   \
  X(TooManyTileSizes)                                                                              \
  X(SplitCount)                                                                                    \
  X(VectorTooSmall)                                                                                \
  X(NotVectorized)                                                                                 \
  X(FillInReduction)                                                                               \
  X(HugeVector)                                                                                    \
  X(EmptyHandle)                                                                                   \
  X(ErasedPayload)                                                                                 \
  X(UnmatchedMatcher)                                                                              \
  X(SuppressedFailure)                                                                             \
  X(StepFailed)                                                                                    \
  X(InvalidPayload)                                                                                \
  X(ScriptOutput)                                                                                  \
  X(Crash)                                                                                         \
  X(Timeout)                                                                                       \
  X(LimitExceeded)                                                                                 \
  X(SandboxDenied)                                                                                 \
  X(BadSettings)                                                                                   \
  X(MissingExpected)

#define TLSP_DECLARE(name) extern const Rule k##name##Rule;
TLSP_FOR_EACH_RULE(TLSP_DECLARE)
#undef TLSP_DECLARE

std::span<const Rule *const> allRules() {
#define TLSP_ADDRESS(name) &k##name##Rule,
  static const std::vector<const Rule *> rules{TLSP_FOR_EACH_RULE(TLSP_ADDRESS)};
#undef TLSP_ADDRESS
  return rules;
}

const Rule *findRule(std::string_view id) {
  std::span<const Rule *const> rules = allRules();
  auto found = std::ranges::find(rules, id, &Rule::id);
  return found == rules.end() ? nullptr : *found;
}

} // namespace tlsp
