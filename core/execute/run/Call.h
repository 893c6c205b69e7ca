#pragma once

#include "core/execute/run/Array.h"
#include "core/execute/run/LoadedCode.h"
#include "core/execute/run/Runtime.h"

#include <variant>

namespace tlsp::execute {

/// A result or a memref argument, as a call left it.
struct Output {
  Array array;
  /// Where it lay: the address of its first scalar, and its strides in bytes.
  ScalarAddress start;
  Sizes strides;
  /// The argument whose memory it is, if the function worked in place.
  std::optional<std::uint32_t> argument;

  ScalarAddress addressOf(std::size_t position) const;
};

struct Outcome {
  std::optional<Fault> fault;
  /// One for each of `Convention::outputs`.
  std::vector<Output> outputs = {};
};

/// That of a function before the script: its results, then its memref arguments.
Convention plainConvention(const Signature &signature);
/// The one that fits the words of `code`, given what the function did before the script.
std::optional<Convention> findConvention(const Signature &signature, const Outcome &before,
                                         const CompiledFunction &code);

/// Whether a layout with static strides has room for these sizes.
bool fitsLayouts(const Signature &signature, const Sizes &sizes);

/// The arguments of one call, laid out in its memory.
class Call {
public:
  /// Arguments past `inputs` are left fresh. `convention` and `inputs` outlive this. See `Heap`.
  Call(const Convention &convention, llvm::ArrayRef<Array> inputs,
       std::optional<FreshMemory> fresh);

  Outcome run(LoadedCode::Entry entry);
  /// Restores the inputs, and gives the seconds that so many calls take.
  std::variant<double, Fault> time(LoadedCode::Entry entry, unsigned calls);

  struct Buffer {
    llvm::MutableArrayRef<char> memory;
    /// The words that point at it.
    std::vector<std::uint32_t> pointers;
  };
  std::vector<Buffer> buffers;
  std::vector<std::uint64_t> arguments;
  std::vector<std::uint64_t> results;

private:
  void addImmediate(const Array &input);
  void addBuffer(const ValueType &type);
  void writeInputs();
  Output read(const OutputPlace &place) const;

  const Convention &convention;
  llvm::ArrayRef<Array> inputs;
  Heap heap;
  bool lacksMemory = false;
  /// The arguments' types, with nothing dynamic left.
  std::vector<ValueType> layouts;
};

} // namespace tlsp::execute
