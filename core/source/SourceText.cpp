#include "core/source/SourceText.h"

#include "llvm/ADT/StringExtras.h"
#include "llvm/Support/xxhash.h"

#include <algorithm>
#include <fcntl.h>
#include <sys/mman.h>
#include <unistd.h>

namespace tlsp {

std::size_t countHexBlocks(std::string_view text) {
  constexpr std::size_t kBlock = 128;
  std::size_t count = 0;
  for (; text.size() - count >= kBlock; count += kBlock) {
    // Without branches, so that the compiler vectorises it.
    std::uint8_t others = 0;
    for (char c : std::string_view(text.data() + count, kBlock)) {
      auto digit = static_cast<std::uint8_t>(c - '0');
      auto letter = static_cast<std::uint8_t>((c | ' ') - 'a');
      others |= static_cast<std::uint8_t>(digit > 9) & static_cast<std::uint8_t>(letter > 5);
    }
    if (others)
      break;
  }
  return count;
}

SourceText::~SourceText() {
  if (view.data() != owned.data())
    munmap(const_cast<char *>(view.data()), view.size() + 1);
  if (sealedMemory >= 0)
    close(sealedMemory);
}

std::shared_ptr<SourceText> SourceText::mapBytes(int descriptor, std::size_t size) {
  void *bytes = mmap(nullptr, size + 1, PROT_READ, MAP_PRIVATE, descriptor, 0);
  if (bytes == MAP_FAILED)
    return nullptr;
  auto text = std::make_shared<SourceText>("");
  text->view = {static_cast<const char *>(bytes), size};
  return text;
}

std::shared_ptr<const SourceText> SourceText::seal(llvm::function_ref<bool(int)> fill) {
  int memory = memfd_create("text", MFD_CLOEXEC | MFD_ALLOW_SEALING);
  if (memory < 0)
    return nullptr;
  off_t size = fill(memory) ? lseek(memory, 0, SEEK_END) : -1;
  bool isSealed = size >= 0 && ftruncate(memory, size + 1) == 0 &&
                  fcntl(memory, F_ADD_SEALS, F_SEAL_WRITE | F_SEAL_SHRINK | F_SEAL_GROW) == 0;
  std::shared_ptr<SourceText> text = isSealed ? mapBytes(memory, size) : nullptr;
  if (!text) {
    close(memory);
    return nullptr;
  }
  static std::uint64_t sealedSoFar = 0;
  text->id = ++sealedSoFar;
  text->sealedMemory = memory;
  return text;
}

std::shared_ptr<const SourceText> SourceText::map(int descriptor, Seal seal) {
  std::shared_ptr<SourceText> text = mapBytes(descriptor, seal.size);
  if (text) {
    text->id = seal.id;
    text->knownWeights = std::move(seal.weights);
  }
  return text;
}

const std::vector<Range> &SourceText::weights() const {
  constexpr std::size_t kShortestRun = 4096;
  if (knownWeights)
    return *knownWeights;
  std::vector<Range> &runs = knownWeights.emplace();
  for (std::size_t at = 0; at < view.size(); at += kShortestRun) {
    std::size_t length = countHexBlocks(view.substr(at));
    if (length >= kShortestRun)
      runs.push_back({static_cast<Offset>(at), static_cast<Offset>(at + length)});
    at += length;
  }
  return runs;
}

std::optional<Offset> SourceText::find(std::string_view needle, Range part) const {
  part.end = std::min(part.end, static_cast<Offset>(view.size()));
  auto length = static_cast<Offset>(needle.size());
  auto run = std::ranges::upper_bound(weights(), part.begin, {}, &Range::end);
  for (Offset from = part.begin; from < part.end; ++run) {
    bool isLast = run == weights().end() || run->begin >= part.end;
    // A match may reach into a run from either side.
    Offset to = isLast ? part.end : std::min(part.end, run->begin + length);
    if (std::size_t at = view.substr(0, to).find(needle, from); at != std::string_view::npos)
      return static_cast<Offset>(at);
    if (isLast)
      break;
    from = std::max(from, run->end - std::min(length, run->size()));
  }
  return std::nullopt;
}

const std::vector<Offset> &SourceText::lineStarts() const {
  std::vector<Offset> &starts = knownLineStarts;
  if (!starts.empty())
    return starts;
  starts.push_back(0);
  auto end = static_cast<Offset>(view.size());
  for (Offset from = 0; std::optional<Offset> at = find("\n", {from, end});)
    starts.push_back(from = *at + 1);
  auto afterLineFeeds = std::ssize(starts);
  for (Offset from = 0; std::optional<Offset> at = find("\r", {from, end});)
    if (from = *at + 1; from == end || view[from] != '\n')
      starts.push_back(from);
  std::ranges::inplace_merge(starts, starts.begin() + afterLineFeeds);
  return starts;
}

SourceText::Hash SourceText::hash() const {
  if (!knownHash)
    knownHash = hashOf(view);
  return *knownHash;
}

SourceText::Hash SourceText::hashOf(std::string_view bytes) {
  llvm::XXH128_hash_t whole = llvm::xxh3_128bits(llvm::arrayRefFromStringRef(bytes));
  return {whole.low64, whole.high64};
}

} // namespace tlsp
