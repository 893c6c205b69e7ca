#include "core/execute/run/Call.h"

#include "llvm/ADT/STLExtras.h"

#include <bit>
#include <cstring>

namespace tlsp::execute {
namespace {

/// Gives each dynamic stride and offset a value. Rows get a gap and the start is shifted, so that
/// code which takes the layout for the identity goes wrong.
ValueType withLayout(ValueType type) {
  constexpr std::int64_t kShift = 3;
  bool isIdentity = type.strides.empty();
  type.strides.resize(type.sizes.size(), kDynamic);
  std::int64_t span = 1;
  for (auto [size, stride] : llvm::zip(type.sizes, type.strides))
    if (stride != kDynamic)
      span += std::max<std::int64_t>(size - 1, 0) * std::abs(stride);
  for (auto [size, stride] : llvm::reverse(llvm::zip(type.sizes, type.strides))) {
    if (stride != kDynamic)
      continue;
    stride = span + (isIdentity || span == 1 ? 0 : 1);
    span = stride * std::max<std::int64_t>(size, 1);
  }
  if (type.offset == kDynamic)
    type.offset = kShift;
  return type;
}

/// In elements, from the pointer to the end of the last one.
std::int64_t extentOf(const ValueType &layout) {
  if (productOf(layout.sizes) == 0)
    return layout.offset;
  std::int64_t last = layout.offset;
  for (auto [size, stride] : llvm::zip(layout.sizes, layout.strides))
    last += (size - 1) * stride;
  return last + 1;
}

/// Calls back with the byte offsets, strided and packed, and the length of each contiguous run.
void forEachRun(const ValueType &layout,
                llvm::function_ref<void(std::int64_t, std::int64_t, std::size_t)> callback) {
  auto bytes = static_cast<std::int64_t>(layout.elementBytes());
  std::size_t outerRank = layout.sizes.size();
  std::int64_t run = 1;
  for (; outerRank > 0 && layout.strides[outerRank - 1] == run; --outerRank)
    run *= layout.sizes[outerRank - 1];
  std::int64_t packed = 0;
  auto visit = [&](auto &self, std::size_t dimension, std::int64_t strided) -> void {
    if (dimension == outerRank)
      return callback(strided * bytes, std::exchange(packed, packed + run * bytes), run * bytes);
    for (std::int64_t index = 0; index < layout.sizes[dimension]; ++index)
      self(self, dimension + 1, strided + index * layout.strides[dimension]);
  };
  if (productOf(layout.sizes) > 0)
    visit(visit, 0, layout.offset);
}

std::string wordsOf(llvm::ArrayRef<ValueType> types, bool hasBarePointers) {
  std::string words;
  for (const ValueType &type : types) {
    if (!type.isBuffer())
      words.append(productOf(type.lanes), kScalarWord);
    else if (hasBarePointers)
      words += kPointerWord;
    else
      words.append(2, kPointerWord).append(1 + 2 * type.sizes.size(), kScalarWord);
  }
  return words;
}

/// Moves to the arguments each result for which `argumentOf` gives one.
Convention withResultsInArguments(
    const Signature &signature,
    llvm::function_ref<std::optional<std::uint32_t>(Signature &, std::uint32_t)> argumentOf) {
  Convention convention = plainConvention(signature);
  convention.signature.results.clear();
  for (auto [index, type] : llvm::enumerate(signature.results)) {
    OutputPlace &place = convention.outputs[index];
    std::optional<std::uint32_t> argument =
        type.isBuffer() ? argumentOf(convention.signature, index) : std::nullopt;
    place.isResult = !argument;
    place.index = argument.value_or(convention.signature.results.size());
    if (!argument)
      convention.signature.results.push_back(type);
  }
  return convention;
}

} // namespace

ScalarAddress Output::addressOf(std::size_t position) const {
  ScalarAddress address = start;
  if (!address.byteOffset) {
    address.word += position;
    return address;
  }
  for (auto [index, stride] : llvm::zip(array.indexOf(position), strides))
    *address.byteOffset += index * stride;
  *address.byteOffset += position % productOf(array.lanes) * array.scalar.bytes();
  return address;
}

Convention plainConvention(const Signature &signature) {
  Convention convention{signature};
  for (std::uint32_t index = 0; index < signature.results.size(); ++index)
    convention.outputs.push_back({true, index, "result " + std::to_string(index)});
  for (std::uint32_t index = 0; index < signature.arguments.size(); ++index)
    if (signature.arguments[index].kind == ValueType::Kind::MemRef)
      convention.outputs.push_back({false, index, "argument " + std::to_string(index)});
  return convention;
}

std::optional<Convention> findConvention(const Signature &signature, const Outcome &before,
                                         const CompiledFunction &code) {
  // As `drop-equivalent-buffer-results` and `buffer-results-to-out-params` leave a function.
  auto inPlace = [&](Signature &, std::uint32_t result) { return before.outputs[result].argument; };
  auto appended = [&](Signature &changed, std::uint32_t result) -> std::optional<std::uint32_t> {
    changed.arguments.push_back(signature.results[result]);
    changed.arguments.back().sizes = before.outputs[result].array.sizes;
    return changed.arguments.size() - 1;
  };
  auto either = [&](Signature &changed, std::uint32_t result) {
    return inPlace(changed, result) ? inPlace(changed, result) : appended(changed, result);
  };
  for (Convention convention :
       {plainConvention(signature), withResultsInArguments(signature, inPlace),
        withResultsInArguments(signature, appended), withResultsInArguments(signature, either)}) {
    for (bool isBare : {false, true}) {
      convention.hasBarePointers = isBare;
      if (wordsOf(convention.signature.arguments, isBare) == code.argumentWords &&
          wordsOf(convention.signature.results, isBare) == code.resultWords)
        return convention;
    }
  }
  return std::nullopt;
}

bool fitsLayouts(const Signature &signature, const Sizes &sizes) {
  for (auto [declared, sized] :
       llvm::zip(signature.arguments, withSizes(signature.arguments, sizes))) {
    if (declared.sizes == sized.sizes)
      continue;
    ValueType layout = withLayout(sized);
    std::vector<std::pair<std::int64_t, std::int64_t>> byStride;
    for (auto [size, stride] : llvm::zip(layout.sizes, layout.strides))
      byStride.emplace_back(stride, size);
    std::ranges::sort(byStride);
    std::int64_t span = 1;
    for (auto [stride, size] : byStride) {
      if (size > 1 && stride < span)
        return false;
      span += std::max<std::int64_t>(size - 1, 0) * stride;
    }
  }
  return true;
}

Call::Call(const Convention &convention, llvm::ArrayRef<Array> inputs,
           std::optional<FreshMemory> fresh)
    : results(wordsOf(convention.signature.results, convention.hasBarePointers).size()),
      convention(convention), inputs(inputs), heap(fresh) {
  for (auto [index, declared] : llvm::enumerate(convention.signature.arguments)) {
    const Array *input = index < inputs.size() ? &inputs[index] : nullptr;
    ValueType type = declared;
    if (input)
      type.sizes = input->sizes;
    layouts.push_back(withLayout(std::move(type)));
    if (declared.isBuffer())
      addBuffer(layouts.back());
    else
      addImmediate(*input);
  }
  if (!lacksMemory)
    writeInputs();
}

void Call::writeInputs() {
  const Buffer *buffer = buffers.data();
  for (auto [layout, input] : llvm::zip(layouts, inputs)) {
    if (!layout.isBuffer())
      continue;
    char *memory = (buffer++)->memory.data();
    const char *source = input.bytes.data();
    forEachRun(layout, [&](std::int64_t strided, std::int64_t packed, std::size_t length) {
      std::memcpy(memory + strided, source + packed, length);
    });
  }
}

void Call::addImmediate(const Array &input) {
  std::size_t size = input.scalar.bytes();
  for (std::size_t lane = 0; lane < input.size(); ++lane)
    std::memcpy(&arguments.emplace_back(), input.bytes.data() + lane * size, size);
}

void Call::addBuffer(const ValueType &type) {
  std::size_t bytes = llvm::SaturatingMultiply<std::size_t>(extentOf(type), type.elementBytes());
  char *memory = heap.allocateArgument(bytes, type.scalar.bytes());
  lacksMemory |= !memory;
  Buffer &buffer = buffers.emplace_back(Buffer{{memory, memory ? bytes : 0}, {}});
  for (int copy = convention.hasBarePointers ? 1 : 2; copy > 0; --copy) {
    buffer.pointers.push_back(arguments.size());
    arguments.push_back(std::bit_cast<std::uint64_t>(memory));
  }
  if (convention.hasBarePointers)
    return;
  arguments.push_back(type.offset);
  llvm::append_range(arguments, llvm::concat<const std::int64_t>(type.sizes, type.strides));
}

Output Call::read(const OutputPlace &place) const {
  llvm::ArrayRef<ValueType> types = place.isResult ? convention.signature.results : layouts;
  const std::vector<std::uint64_t> &words = place.isResult ? results : arguments;
  ValueType type = types[place.index];
  auto word = static_cast<std::uint32_t>(
      wordsOf(types.take_front(place.index), convention.hasBarePointers).size());
  Output output{.array = {type.scalar, {}, type.lanes, {}}, .start = {place.isResult, word}};
  if (!type.isBuffer()) {
    for (std::int64_t lane = 0; lane < productOf(type.lanes); ++lane)
      output.array.bytes.append(reinterpret_cast<const char *>(&words[word + lane]),
                                type.scalar.bytes());
    return output;
  }

  if (convention.hasBarePointers) {
    type = withLayout(std::move(type));
  } else {
    auto field = words.begin() + ++word;
    auto rank = static_cast<std::ptrdiff_t>(type.sizes.size());
    type.offset = static_cast<std::int64_t>(field[1]);
    type.sizes.assign(field + 2, field + 2 + rank);
    type.strides.assign(field + 2 + rank, field + 2 + 2 * rank);
  }
  auto bytes = static_cast<std::int64_t>(type.elementBytes());
  const char *memory = std::bit_cast<const char *>(words[word]);
  output.array.sizes = type.sizes;
  output.start = {place.isResult, word, type.offset * bytes};
  for (std::int64_t stride : type.strides)
    output.strides.push_back(stride * bytes);
  // Grown run by run, so that nonsense sizes end at a guard, and not in a huge allocation.
  if (llvm::all_of(type.sizes, [](std::int64_t size) { return size >= 0; }))
    forEachRun(type, [&](std::int64_t strided, std::int64_t, std::size_t length) {
      constexpr std::size_t kPiece = std::size_t{1} << 16U;
      for (std::size_t done = 0; done < length; done += kPiece)
        output.array.bytes.append(memory + strided + done, std::min(kPiece, length - done));
    });

  const Buffer *buffer = buffers.data();
  for (auto [index, layout] : llvm::enumerate(layouts))
    if (layout.isBuffer() && (buffer++)->memory.data() == memory && layout.sizes == type.sizes)
      output.argument = index;
  return output;
}

Outcome Call::run(LoadedCode::Entry entry) {
  if (lacksMemory)
    return {Fault{Fault::Kind::OutOfMemory}};
  Outcome outcome;
  outcome.fault = runGuarded(heap, [&] {
    entry(arguments.data(), results.data());
    // A result may point anywhere.
    for (const OutputPlace &place : convention.outputs)
      outcome.outputs.push_back(read(place));
  });
  return outcome;
}

std::variant<double, Fault> Call::time(LoadedCode::Entry entry, unsigned calls) {
  if (lacksMemory)
    return Fault{Fault::Kind::OutOfMemory};
  heap.releaseLeaks();
  writeInputs();
  double seconds = 0;
  std::optional<Fault> fault = runGuarded(heap, [&] {
    double start = processorSeconds();
    for (unsigned call = 0; call < calls; ++call)
      entry(arguments.data(), results.data());
    seconds = processorSeconds() - start;
  });
  if (fault)
    return *fault;
  return seconds;
}

} // namespace tlsp::execute
