#pragma once

#include "core/source/Range.h"

#include "llvm/ADT/STLFunctionalExtras.h"

#include <memory>
#include <optional>
#include <string>
#include <vector>

namespace tlsp {

/// Immutable bytes, followed by a zero, with what has been worked out about them.
///
/// A large text lies in sealed memory, which a job maps and so need not be sent. Most of a model's
/// text is its weights in hexadecimal, so searches pass over those.
class SourceText {
public:
  using Hash = std::pair<std::uint64_t, std::uint64_t>;
  /// From this size on a text is worth a descriptor.
  static constexpr std::size_t kLeastSealedBytes = (4U << 20U) + 1;

  /// What a job needs, beside the descriptor, to map a sealed text.
  struct Seal {
    /// Unique among the texts of one front.
    std::uint64_t id = 0;
    Offset size = 0;
    std::vector<Range> weights;
  };

  explicit SourceText(std::string text) : owned(std::move(text)), view(owned) {}
  ~SourceText();
  SourceText(const SourceText &) = delete;
  SourceText &operator=(const SourceText &) = delete;

  /// `fill` writes the text to a descriptor. Null if it fails, or the system refuses.
  static std::shared_ptr<const SourceText> seal(llvm::function_ref<bool(int)> fill);
  /// Leaves the descriptor to the caller. Null if the system refuses.
  static std::shared_ptr<const SourceText> map(int descriptor, Seal seal);

  std::string_view bytes() const { return view; }
  /// Negative unless this process has sealed it.
  int descriptor() const { return sealedMemory; }
  /// 0 unless it is sealed.
  std::uint64_t sealId() const { return id; }
  Seal describeSeal() const { return {id, static_cast<Offset>(view.size()), weights()}; }

  /// The first place in `part` where `needle` lies, other than deep in a long run of hex digits.
  std::optional<Offset> find(std::string_view needle, Range part) const;
  const std::vector<Offset> &lineStarts() const;
  Hash hash() const;
  static Hash hashOf(std::string_view bytes);

private:
  static std::shared_ptr<SourceText> mapBytes(int descriptor, std::size_t size);
  const std::vector<Range> &weights() const;

  std::string owned;
  std::string_view view;
  std::uint64_t id = 0;
  int sealedMemory = -1;

  // Filled on first use.
  mutable std::optional<std::vector<Range>> knownWeights;
  mutable std::vector<Offset> knownLineStarts;
  mutable std::optional<Hash> knownHash;
};

/// How many of the first bytes are hex digits, rounded down to a block that is quick to test.
std::size_t countHexBlocks(std::string_view text);

} // namespace tlsp
