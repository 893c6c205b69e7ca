#pragma once

#include <array>
#include <string_view>

/// Every rule id. They are public: users name them in settings and comments, so an id is never
/// renamed or reused. Each is documented by the file of its name in core/rules.
namespace tlsp::rule {

// Reading the text.
inline constexpr const char *kSyntaxError = "syntax-error";
inline constexpr const char *kInvalidOp = "invalid-op";
inline constexpr const char *kMlirWarning = "mlir-warning";
inline constexpr const char *kUnknownOp = "unknown-op";
inline constexpr const char *kOpaqueOp = "opaque-op";
inline constexpr const char *kOldSyntax = "old-syntax";
inline constexpr const char *kUndefinedSequence = "undefined-sequence";
inline constexpr const char *kLinkError = "link-error";
inline constexpr const char *kMisplacedOp = "misplaced-op";

// Settings and test files.
inline constexpr const char *kBadSettings = "bad-settings";
inline constexpr const char *kMissingExpected = "missing-expected";

// Handle lifetimes.
inline constexpr const char *kUseAfterConsume = "use-after-consume";
inline constexpr const char *kRepeatedPayload = "repeated-payload";
inline constexpr const char *kArgumentAnnotation = "argument-annotation";
inline constexpr const char *kTrackingFailure = "tracking-failure";

// Mistakes that show without a run.
inline constexpr const char *kUnknownOpName = "unknown-op-name";
inline constexpr const char *kUnknownAttribute = "unknown-attribute";
inline constexpr const char *kUnknownPass = "unknown-pass";
inline constexpr const char *kZeroTileSizes = "zero-tile-sizes";
inline constexpr const char *kBadInterchange = "bad-interchange";
inline constexpr const char *kResultCount = "result-count";
inline constexpr const char *kTransformsItself = "transforms-itself";
inline constexpr const char *kEntryPoint = "entry-point";
inline constexpr const char *kRecursion = "recursion";
inline constexpr const char *kUnusedSequence = "unused-sequence";

// Mistakes that a run shows.
inline constexpr const char *kStepFailed = "step-failed";
inline constexpr const char *kInvalidPayload = "invalid-payload";
inline constexpr const char *kSuppressedFailure = "suppressed-failure";
inline constexpr const char *kEmptyHandle = "empty-handle";
inline constexpr const char *kErasedPayload = "erased-payload";
inline constexpr const char *kUnmatchedMatcher = "unmatched-matcher";
inline constexpr const char *kSplitCount = "split-count";
inline constexpr const char *kTooManyTileSizes = "too-many-tile-sizes";
inline constexpr const char *kWrongTarget = "wrong-target";
inline constexpr const char *kVectorTooSmall = "vector-too-small";
inline constexpr const char *kNotVectorized = "not-vectorized";
inline constexpr const char *kFillInReduction = "fill-in-reduction";
inline constexpr const char *kHugeVector = "huge-vector";
inline constexpr const char *kScriptOutput = "script-output";

// Jobs that did not finish.
inline constexpr const char *kCrash = "crash";
inline constexpr const char *kTimeout = "timeout";
inline constexpr const char *kLimitExceeded = "limit-exceeded";
inline constexpr const char *kSandboxDenied = "sandbox-denied";

inline constexpr auto kAll = std::to_array<std::string_view>({
    kSyntaxError,      kInvalidOp,          kMlirWarning,       kUnknownOp,
    kOpaqueOp,         kOldSyntax,          kUndefinedSequence, kLinkError,
    kMisplacedOp,      kBadSettings,        kMissingExpected,   kUseAfterConsume,
    kRepeatedPayload,  kArgumentAnnotation, kTrackingFailure,   kUnknownOpName,
    kUnknownAttribute, kUnknownPass,        kZeroTileSizes,     kBadInterchange,
    kResultCount,      kTransformsItself,   kEntryPoint,        kRecursion,
    kUnusedSequence,   kStepFailed,         kInvalidPayload,    kSuppressedFailure,
    kEmptyHandle,      kErasedPayload,      kUnmatchedMatcher,  kSplitCount,
    kTooManyTileSizes, kWrongTarget,        kVectorTooSmall,    kNotVectorized,
    kFillInReduction,  kHugeVector,         kScriptOutput,      kCrash,
    kTimeout,          kLimitExceeded,      kSandboxDenied,
});

} // namespace tlsp::rule
