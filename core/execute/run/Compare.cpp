#include "core/execute/run/Compare.h"

#include "core/execute/run/Call.h"
#include "core/execute/run/Mismatches.h"
#include "core/execute/run/SizeSearch.h"
#include "core/source/Spelling.h"

#include "llvm/Support/Format.h"
#include "llvm/Support/FormatVariadic.h"

namespace tlsp::execute {
namespace {

/// Inputs are held twice, and so are the outputs of both functions.
constexpr double kMemoryPerInputByte = 8;
constexpr double kMostGuessedBytes = 16 << 20;
/// A function that takes less than this many times as long as before may just be slow.
constexpr double kEndlessFactor = 200;
/// So may one that takes less than this for each operation, as with an allocation in each.
constexpr double kSlowestOperationSeconds = 1e-6;

/// An op that has nothing to do passes its checks on any sizes.
bool emptiesBuffer(const Signature &signature, const Sizes &sizes) {
  return llvm::any_of(llvm::zip(signature.arguments, withSizes(signature.arguments, sizes)),
                      [](const auto &types) {
                        return std::ranges::count(std::get<1>(types).sizes, 0) >
                               std::ranges::count(std::get<0>(types).sizes, 0);
                      });
}

class Comparer {
public:
  Comparer(const CompareQuery &query, const Settings &settings,
           llvm::function_ref<void()> restartClock)
      : query(query), signature(*query.function.signature), settings(settings),
        restartClock(restartClock), plain(plainConvention(signature)) {}

  Comparison run() && {
    if (llvm::Error error = decide())
      conclude(Verdict::Skipped, llvm::toString(std::move(error)));
    return std::move(result);
  }

private:
  void conclude(Verdict verdict, std::string reason) {
    result.verdict = verdict;
    result.reason = std::move(reason);
  }

  llvm::Error decide() {
    if (plain.outputs.empty())
      return llvm::createStringError("it has no result and no memref argument to compare");
    if (llvm::Error error = chooseSizes())
      return error;
    if (bytesOfInputs(signature, result.trial.sizes) * kMemoryPerInputByte >
        static_cast<double>(settings.limits.memoryMegabytes << 20U))
      return exceeds(Fault::Kind::OutOfMemory);
    std::optional<Distribution> firstValid;
    for (Distribution distribution : distributions()) {
      if (distribution == Distribution::Binary && firstValid)
        continue;
      result.trial.distribution = distribution;
      if (llvm::Error error = runTrial())
        return error;
      if (result.verdict == Verdict::Differs)
        return llvm::Error::success();
      if (comparedScalars > 0 && !firstValid)
        firstValid = distribution;
    }
    if (!firstValid)
      return llvm::createStringError(
          invalidity.empty() ? "all that it gives is empty, uninitialised or NaN"
                             : "no valid inputs were found: before the script it " + invalidity);
    result.trial.distribution = *firstValid;
    conclude(Verdict::Same, "");
    return llvm::Error::success();
  }

  std::vector<Distribution> distributions() const {
    using enum Distribution;
    if (query.only)
      return {query.only->distribution};
    if (signature.takesIntegers())
      return {Mixed, Positive, Negative, AllBits, Binary, Zeros, Ones};
    return {Mixed, Positive, Negative};
  }

  llvm::Error chooseSizes() {
    Sizes &sizes = result.trial.sizes;
    std::size_t count = signature.countUnknownSizes();
    const auto &given = settings.execution.sizes;
    auto own = given.find(query.function.key.name);
    auto chosen = own != given.end() ? own : given.find("");
    result.hasGuessedSizes = count > 0 && chosen == given.end();
    if (query.only || count == 0) {
      sizes = query.only ? query.only->sizes : Sizes();
      return llvm::Error::success();
    }
    if (result.hasGuessedSizes)
      return guessSizes(count);
    sizes = chosen->second.size() == 1 ? Sizes(count, chosen->second.front()) : chosen->second;
    if (sizes.size() != count)
      return llvm::createStringError("it takes " + countOf(count, "dynamic size") +
                                     ", and the sizes setting gives " + llvm::Twine(sizes.size()));
    if (!fitsLayouts(signature, sizes))
      return llvm::createStringError("the sizes setting does not fit its arguments' strides");
    return llvm::Error::success();
  }

  llvm::Error guessSizes(std::size_t count) {
    auto code = LoadedCode::load(query.reference.object);
    if (!code)
      return code.takeError();
    // Integers may be indices, or divisors.
    for (Distribution distribution : {Distribution::Positive, Distribution::Zeros}) {
      std::optional<Fault::Kind> limit;
      auto progress = [&](const Sizes &sizes) -> unsigned {
        if (limit || !fitsLayouts(signature, sizes) || emptiesBuffer(signature, sizes) ||
            bytesOfInputs(signature, sizes) >
                kMostGuessedBytes + bytesOfInputs(signature, Sizes(count, 1)) * kGuessedSize)
          return 0;
        restartClock();
        std::vector<Array> inputs = generateInputs(signature, {sizes, distribution}, seed());
        std::optional<Fault> fault = Call(plain, inputs, FreshMemory()).run(code->entry).fault;
        if (!fault)
          return kAllChecksPassed;
        if (fault->kind == Fault::Kind::OutOfTime)
          limit = fault->kind;
        else if (invalidity.empty())
          invalidity = fault->description;
        return 1 + fault->check;
      };
      if (std::optional<Sizes> sizes = searchSizes(
              count, query.function.staticSizes,
              query.largestGuess.value_or(std::numeric_limits<std::int32_t>::max()), progress)) {
        result.trial.sizes = std::move(*sizes);
        invalidity.clear();
        return llvm::Error::success();
      }
      if (limit)
        return exceeds(*limit);
      if (!signature.takesIntegers())
        break;
    }
    return llvm::createStringError(
        "no valid sizes were guessed" + (invalidity.empty() ? "" : " (it " + invalidity + ")") +
        "; give its " + countOf(count, "dynamic size") + " with --sizes, or the sizes setting");
  }

  std::uint32_t seed() const { return settings.execution.chosenSeed(); }

  llvm::Error exceeds(Fault::Kind limit) {
    result.ranOutOfTime = limit == Fault::Kind::OutOfTime;
    return llvm::createStringError(describeLimit(limit, settings.limits));
  }

  /// The code is loaded for each call, so that none sees what another wrote to a global.
  llvm::Expected<Outcome> call(const CompiledFunction &function, const Convention &convention,
                               llvm::ArrayRef<Array> inputs, FreshMemory fresh) {
    restartClock();
    auto code = LoadedCode::load(function.object);
    if (!code)
      return code.takeError();
    Outcome outcome = Call(convention, inputs, fresh).run(code->entry);
    restartClock();
    if (outcome.fault && outcome.fault->kind == Fault::Kind::OutOfMemory)
      return exceeds(outcome.fault->kind);
    return outcome;
  }

  llvm::Error runTrial() {
    std::vector<Array> inputs = generateInputs(signature, result.trial, seed());
    FreshMemory fresh = freshMemoryOf(result.trial.distribution);
    double start = processorSeconds();
    llvm::Expected<Outcome> before = call(query.reference, plain, inputs, fresh);
    double secondsBefore = processorSeconds() - start;
    if (!before)
      return before.takeError();
    if (before->fault && before->fault->kind == Fault::Kind::OutOfTime)
      return exceeds(before->fault->kind);
    if (before->fault) {
      invalidity = before->fault->description;
      return llvm::Error::success();
    }

    std::optional<Convention> convention = findConvention(signature, *before, query.candidate);
    if (!convention)
      return llvm::createStringError("the script has changed its arguments or results");
    result.convention = std::move(*convention);
    llvm::Expected<Outcome> after = call(query.candidate, result.convention, inputs, fresh);
    if (!after)
      return after.takeError();
    if (!after->fault)
      return compareOutputs(inputs, *before, *after);
    // That is how a step states what it needs of the sizes.
    if (after->fault->kind == Fault::Kind::FailedAssertion && result.hasGuessedSizes)
      return llvm::createStringError(
          "once transformed, it " + after->fault->description +
          " on the sizes that were guessed; give them with --sizes, or the sizes setting");
    if (after->fault->kind != Fault::Kind::OutOfTime) {
      conclude(Verdict::Differs, "it " + after->fault->description);
    } else if (std::max(secondsBefore * kEndlessFactor,
                        query.function.work.operations * kSlowestOperationSeconds) <
               settings.limits.timeoutSeconds) {
      result.ranOutOfTime = true;
      conclude(Verdict::Differs, llvm::formatv("it does not end within {0} s, and took {1:f1} ms",
                                               llvm::format("%g", settings.limits.timeoutSeconds),
                                               secondsBefore * 1000));
    } else {
      return exceeds(after->fault->kind);
    }
    return llvm::Error::success();
  }

  llvm::Error compareOutputs(llvm::ArrayRef<Array> inputs, const Outcome &before,
                             const Outcome &after) {
    std::vector<Mismatches> outputs;
    for (auto [place, old, fresh] : llvm::zip(plain.outputs, before.outputs, after.outputs)) {
      if (old.array.sizes != fresh.array.sizes) {
        conclude(Verdict::Differs, place.name + " has the shape " +
                                       joinSizes(fresh.array.sizes, "x") + ", and had " +
                                       joinSizes(old.array.sizes, "x"));
        return llvm::Error::success();
      }
      outputs.emplace_back(old.array, fresh.array, query.function.narrowestFloat,
                           settings.execution);
    }
    if (llvm::Error error = excuse(inputs, outputs))
      return error;
    for (auto [place, old, fresh, found] :
         llvm::zip(plain.outputs, before.outputs, after.outputs, outputs)) {
      comparedScalars += found.hasValue.count();
      if (found.differs.any()) {
        describeMismatch(place.name, old, fresh, found.differs);
        break;
      }
    }
    return llvm::Error::success();
  }

  /// These take further calls, so they wait until something differs.
  llvm::Error excuse(llvm::ArrayRef<Array> inputs, std::vector<Mismatches> &outputs) {
    auto anyDiffers = [&] {
      return llvm::any_of(outputs, [](const Mismatches &found) { return found.differs.any(); });
    };
    auto callAgain = [&](const CompiledFunction &function, const Convention &convention,
                         llvm::ArrayRef<Array> given, std::uint8_t byte,
                         void (Mismatches::*excuseBy)(const Array &)) -> llvm::Error {
      llvm::Expected<Outcome> again = call(function, convention, given, {byte});
      if (!again)
        return again.takeError();
      if (!again->fault)
        for (auto [found, output] : llvm::zip(outputs, again->outputs))
          (found.*excuseBy)(output.array);
      return llvm::Error::success();
    };
    std::uint8_t usual = freshMemoryOf(result.trial.distribution).byte;
    // As floats: NaN, 0, and large of each sign. A minimum or maximum hides all but one of them.
    for (std::uint8_t byte : {0xFF, 0x00, 0x5A, 0xDA})
      if (byte != usual && anyDiffers())
        if (llvm::Error error =
                callAgain(query.reference, plain, inputs, byte, &Mismatches::excuseUninitialised))
          return error;

    if (!anyDiffers() || query.function.narrowestFloat == kF64 ||
        settings.execution.relativeTolerance || settings.execution.absoluteTolerance)
      return llvm::Error::success();
    result.needsWideReference = !query.wideReference;
    if (!query.wideReference || !query.wideReference->obstacle.empty())
      return llvm::Error::success();
    Signature wide = signature.widened();
    return callAgain(*query.wideReference, plainConvention(wide),
                     generateInputs(wide, result.trial, seed()), usual,
                     &Mismatches::excuseRounding);
  }

  void describeMismatch(const std::string &name, const Output &before, const Output &after,
                        const llvm::BitVector &differs) {
    std::size_t first = differs.find_first();
    Sizes index = before.array.indexOf(first);
    std::string text = name + (index.empty() ? "" : " at [" + joinSizes(index, ", ") + "]") +
                       " is " + after.array.spell(first) + ", and was " + before.array.spell(first);
    if (!index.empty())
      text += llvm::formatv("; {0} of {1} {2}", differs.count(), countOf(differs.size(), "element"),
                            differs.count() == 1 ? "differs" : "differ");
    conclude(Verdict::Differs, std::move(text));
    result.first = {before.array.scalar, before.addressOf(first), after.addressOf(first)};
  }

  const CompareQuery &query;
  const Signature &signature;
  const Settings &settings;
  llvm::function_ref<void()> restartClock;
  const Convention plain;
  Comparison result;
  std::size_t comparedScalars = 0;
  /// How the function before the script failed, on inputs that were therefore dropped.
  std::string invalidity;
};

} // namespace

std::string describeLimit(Fault::Kind limit, const Limits &limits) {
  if (limit == Fault::Kind::OutOfTime)
    return llvm::formatv(
        "it is too large for the time limit of {0} s (--timeout, or the timeout setting)",
        llvm::format("%g", limits.timeoutSeconds));
  return llvm::formatv(
      "it is too large for the memory limit of {0} MB (--memory, or the memory setting)",
      limits.memoryMegabytes);
}

FreshMemory freshMemoryOf(Distribution distribution) {
  // NaNs show a read of what was never written. Zeros let such a read be compared at all.
  return {.byte = static_cast<std::uint8_t>(distribution == Distribution::Mixed ? 0xFF : 0x00),
          .touchesUpperGuard = distribution != Distribution::Negative};
}

Comparison compare(const CompareQuery &query, const Settings &settings,
                   llvm::function_ref<void()> restartClock) {
  return Comparer(query, settings, restartClock).run();
}

} // namespace tlsp::execute
