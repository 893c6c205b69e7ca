#pragma once

#include <array>
#include <string_view>

/// Every rule: the name of its file in core/rules, and its id. The order means nothing. Ids are
/// public: users name them in settings and comments, so an id is never renamed or reused.
#define TLSP_FOR_EACH_RULE(RULE)                                                                   \
  RULE(AccumulatorInMemory, "accumulator-in-memory")                                               \
  RULE(AllocInLoop, "alloc-in-loop")                                                               \
  RULE(AllocaInLoop, "alloca-in-loop")                                                             \
  RULE(ArgumentAnnotation, "argument-annotation")                                                  \
  RULE(BadInterchange, "bad-interchange")                                                          \
  RULE(BadSettings, "bad-settings")                                                                \
  RULE(ChangedResult, "changed-result")                                                            \
  RULE(Crash, "crash")                                                                             \
  RULE(DriverError, "driver-error")                                                                \
  RULE(EmptyHandle, "empty-handle")                                                                \
  RULE(EntryPoint, "entry-point")                                                                  \
  RULE(ErasedPayload, "erased-payload")                                                            \
  RULE(FillInReduction, "fill-in-reduction")                                                       \
  RULE(HugeVector, "huge-vector")                                                                  \
  RULE(InvalidOp, "invalid-op")                                                                    \
  RULE(InvalidPayload, "invalid-payload")                                                          \
  RULE(LimitExceeded, "limit-exceeded")                                                            \
  RULE(LinkError, "link-error")                                                                    \
  RULE(MisalignedTile, "misaligned-tile")                                                          \
  RULE(MisplacedOp, "misplaced-op")                                                                \
  RULE(MissingExpected, "missing-expected")                                                        \
  RULE(MlirWarning, "mlir-warning")                                                                \
  RULE(NoEffect, "no-effect")                                                                      \
  RULE(NotLowered, "not-lowered")                                                                  \
  RULE(NotRun, "not-run")                                                                          \
  RULE(NotVectorized, "not-vectorized")                                                            \
  RULE(OldSyntax, "old-syntax")                                                                    \
  RULE(OpaqueOp, "opaque-op")                                                                      \
  RULE(PaddingNotNeutral, "padding-not-neutral")                                                   \
  RULE(RecomputedProducer, "recomputed-producer")                                                  \
  RULE(Recursion, "recursion")                                                                     \
  RULE(RepeatedPayload, "repeated-payload")                                                        \
  RULE(ResultCount, "result-count")                                                                \
  RULE(SandboxDenied, "sandbox-denied")                                                            \
  RULE(ScriptOutput, "script-output")                                                              \
  RULE(SplitCount, "split-count")                                                                  \
  RULE(StaleIndex, "stale-index")                                                                  \
  RULE(StepFailed, "step-failed")                                                                  \
  RULE(SuppressedFailure, "suppressed-failure")                                                    \
  RULE(SyntaxError, "syntax-error")                                                                \
  RULE(TiledSoftmaxAxis, "tiled-softmax-axis")                                                     \
  RULE(Timeout, "timeout")                                                                         \
  RULE(TooManyTileSizes, "too-many-tile-sizes")                                                    \
  RULE(TrackingFailure, "tracking-failure")                                                        \
  RULE(TransformsItself, "transforms-itself")                                                      \
  RULE(UndefinedSequence, "undefined-sequence")                                                    \
  RULE(UnexpectedDiagnostic, "unexpected-diagnostic")                                              \
  RULE(UnknownAttribute, "unknown-attribute")                                                      \
  RULE(UnknownOp, "unknown-op")                                                                    \
  RULE(UnknownOpName, "unknown-op-name")                                                           \
  RULE(UnknownPass, "unknown-pass")                                                                \
  RULE(UnmatchedMatcher, "unmatched-matcher")                                                      \
  RULE(UnusedSequence, "unused-sequence")                                                          \
  RULE(UseAfterConsume, "use-after-consume")                                                       \
  RULE(VectorTooSmall, "vector-too-small")                                                         \
  RULE(WorkgroupMemory, "workgroup-memory")                                                        \
  RULE(WrongTarget, "wrong-target")                                                                \
  RULE(ZeroTileSizes, "zero-tile-sizes")

namespace tlsp::rule {

#define TLSP_DEFINE_ID(name, id) inline constexpr const char *k##name = id;
TLSP_FOR_EACH_RULE(TLSP_DEFINE_ID)
#undef TLSP_DEFINE_ID

#define TLSP_LIST_ID(name, id) id,
inline constexpr auto kAll = std::to_array<std::string_view>({TLSP_FOR_EACH_RULE(TLSP_LIST_ID)});
#undef TLSP_LIST_ID

} // namespace tlsp::rule
