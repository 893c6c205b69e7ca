#pragma once

#include "core/execute/Signature.h"

#include <optional>

/// What a job can be asked on the way from a payload's text to a verdict on its numbers. Where an
/// answer has an `obstacle`, that is empty on success, and else a clause: "it calls @rtclock".
namespace tlsp::execute {

/// Names a function across the steps of a script.
struct FunctionKey {
  std::string name;
  /// Among those of that name, which lie in different modules.
  std::uint32_t occurrence = 0;
  auto operator<=>(const FunctionKey &) const = default;
};

/// An estimate of what one call costs, with a guess for each size that is not known.
struct Work {
  double operations = 0;
  /// Floating-point operations; no value unless all trip counts are known.
  std::optional<double> flops = {};
};

struct FunctionText {
  FunctionKey key;
  /// A module with the function and all that it refers to, and no locations.
  std::string text;
  std::string obstacle = {};
  /// No value for an `llvm.func`, or with `signatureObstacle`.
  std::optional<Signature> signature = {};
  std::string signatureObstacle = {};
  Work work = {};
  /// The least precise float that it computes with.
  ScalarType narrowestFloat = kF64;
  bool hasScalableVectors = false;
  /// The static sizes in it, which its dynamic ones may have to equal.
  Sizes staticSizes = {};
  /// Those of its ops that we would have to lower, sorted.
  std::vector<std::string> dialects = {};
};

/// Takes a payload apart into its functions.
struct FunctionsQuery {
  using Answer = std::vector<FunctionText>;
  std::string payload;
  std::optional<FunctionKey> only = {};
};

enum class Role : std::uint8_t {
  /// The function before the script, which checks that its inputs are valid.
  Reference,
  /// The same in `f64`, to tell how much of a result is rounding.
  WideReference,
  /// The function after a step, which checks its accesses.
  Candidate,
  /// Any form of the function, at full speed: with no checks, and with its loops as they are.
  Timed,
};

/// Machine code with one entry point, `void(uint64_t *arguments, uint64_t *results)`. Each scalar
/// of the lowered function's arguments and results, those in descriptors too, takes one word.
struct CompiledFunction {
  std::string obstacle;
  std::string object = {};
  /// A letter for each word: `kPointerWord` or `kScalarWord`.
  std::string argumentWords = {};
  std::string resultWords = {};
  bool ranOutOfTime = false;
};
inline constexpr char kPointerWord = 'p';
inline constexpr char kScalarWord = 's';
inline constexpr const char *kEntrySymbol = "tlsp_entry";
/// The byte that the code fills its new stack memory with.
inline constexpr const char *kFreshByteSymbol = "tlsp_fresh_byte";

/// A failed `cf.assert` prints its position, one of these, a blank and its message.
inline constexpr char kCheckMark = ':';
inline constexpr char kAssertionMark = '!';

struct CompileQuery {
  using Answer = CompiledFunction;
  std::string text;
  std::string name;
  Role role = Role::Candidate;
  bool optimise = false;
};

enum class Distribution : std::uint8_t {
  Mixed,
  Positive,
  Negative,
  /// The rest vary the integers alone. This one takes their whole range.
  AllBits,
  /// Likely valid as indices.
  Binary,
  /// A long `or` saturates on any others.
  Zeros,
  /// So does a long `and`, or product.
  Ones,
};
/// As in "positive inputs".
const char *nameOf(Distribution distribution);

/// With the seed, all that decides a set of inputs.
struct Trial {
  /// As `ExecutionSettings::sizes`.
  Sizes sizes;
  Distribution distribution = Distribution::Mixed;
};

/// Where a caller finds a result or a memref argument after the call.
struct OutputPlace {
  bool isResult = false;
  std::uint32_t index = 0;
  /// Its position in the signature before the script, as in "result 0".
  std::string name = {};
};

/// How a function is called at some step. Bufferization and lowering change that.
struct Convention {
  Signature signature;
  bool hasBarePointers = false;
  std::vector<OutputPlace> outputs = {};
};

/// Where one scalar of an output lies.
struct ScalarAddress {
  bool isInResults = false;
  std::uint32_t word = 0;
  /// From the pointer in that word; no value if the word is the scalar.
  std::optional<std::int64_t> byteOffset = {};
};

struct DifferingScalar {
  ScalarType type;
  ScalarAddress before;
  ScalarAddress after;
};

enum class Verdict : std::uint8_t { Same, Differs, Skipped };
/// As in JSON.
const char *nameOf(Verdict verdict);

struct Comparison {
  Verdict verdict = Verdict::Skipped;
  /// What differs, or the obstacle.
  std::string reason;
  /// The inputs that show the difference, or else the first valid ones.
  Trial trial = {};
  bool hasGuessedSizes = false;
  bool ranOutOfTime = false;
  /// The difference may be rounding: ask again with `CompareQuery::wideReference`.
  bool needsWideReference = false;
  /// For a reproducer. There is no scalar if the candidate fails.
  Convention convention = {};
  std::optional<DifferingScalar> first = {};
};

/// Executes both functions on the same inputs.
struct CompareQuery {
  using Answer = Comparison;
  /// Without its text.
  FunctionText function;
  CompiledFunction reference;
  CompiledFunction candidate;
  std::optional<CompiledFunction> wideReference = {};
  /// In place of the usual trials.
  std::optional<Trial> only = {};
  /// No size is guessed above this.
  std::optional<std::int64_t> largestGuess = {};
};

/// Of one call, in milliseconds of processor time.
struct Timing {
  double median = 0;
  double lowerQuartile = 0;
  double upperQuartile = 0;
  std::uint32_t samples = 0;

  /// The distance between the quartiles, over the median.
  double spread() const { return median > 0 ? (upperQuartile - lowerQuartile) / median : 0; }
  /// For calls that follow one another.
  void operator+=(const Timing &other) {
    *this = {median + other.median, lowerQuartile + other.lowerQuartile,
             upperQuartile + other.upperQuartile, std::max(samples, other.samples)};
  }
  bool overlaps(const Timing &other) const {
    return lowerQuartile <= other.upperQuartile && other.lowerQuartile <= upperQuartile;
  }
};

struct Timings {
  std::string obstacle;
  bool ranOutOfTime = false;
  /// One for each contender.
  std::vector<Timing> timings = {};
};

struct Contender {
  CompiledFunction code;
  Convention convention;
};

/// Calls forms of one function in turns, after a call of each that warms it up.
struct TimeQuery {
  using Answer = Timings;
  Signature signature;
  Trial trial;
  std::vector<Contender> contenders;
  /// It goes on until it has both.
  std::uint32_t leastRounds = 1;
  double leastSeconds = 0;
};

struct Reproducer {
  std::string obstacle;
  /// A module in the LLVM dialect, with a `main` for `mlir-runner`.
  std::string text = {};
};

struct ReproducerQuery {
  using Answer = Reproducer;
  FunctionText before;
  std::string after;
  Comparison difference;
};

} // namespace tlsp::execute
