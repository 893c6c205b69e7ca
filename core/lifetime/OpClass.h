#pragma once

#include "mlir/IR/BuiltinAttributes.h"
#include "llvm/ADT/DenseMap.h"

#include <map>
#include <memory>
#include <string>
#include <vector>

namespace tlsp::lifetime {

/// The level at which an op lives in a payload, as bits. It decides what the op can contain.
enum Level : std::uint16_t {
  kModule = 1U << 0U,
  kFunction = 1U << 1U,
  /// A symbol without a body.
  kGlobal = 1U << 2U,
  /// A parallel loop or a kernel launch.
  kParallel = 1U << 3U,
  /// Any other op whose regions hold ordinary code.
  kControl = 1U << 4U,
  /// An op whose body computes one element.
  kStructured = 1U << 5U,
  /// What such a body is made of.
  kScalar = 1U << 6U,
  kLeaf = 1U << 7U,
  /// The op is not registered, or its name is not known.
  kUnknownLevel = 1U << 8U,
};
inline constexpr unsigned kLoopLevels = kParallel | kControl;

/// The names that some ops can have. Sets are interned, so pointers compare.
struct NameSet {
  enum class Kind : std::uint8_t {
    Listed,
    /// All the ops with an interface.
    Interface,
    /// What such ops are called as a rule; they may have any name.
    Usual,
    /// Only `levels` is known.
    Unknown,
    /// Picked with no regard to the name, so every op is among them.
    Everything,
  };
  Kind kind = Kind::Unknown;
  /// Sorted; empty if `Unknown` or `Everything`.
  std::vector<std::string> names;
  unsigned levels = kUnknownLevel;

  bool isNamed() const { return !names.empty(); }
  /// Whether all its ops are on one of these levels.
  bool only(unsigned wanted) const { return (levels & ~wanted) == 0; }
  bool mayBeBuiltinModule() const;
};

/// What is known of some payload ops apart from where they lie.
struct OpClass {
  const NameSet *names = nullptr;
  /// The attributes, types or pattern that they were picked by; null if none.
  mlir::DictionaryAttr filter = {};
  bool operator==(const OpClass &) const = default;
};

/// The values of `structured.match`'s `interface` attribute.
enum class MatchedInterface : std::uint8_t { Linalg, Tiling, LoopLike };

/// Interns name sets and compares classes.
class OpClasses {
public:
  explicit OpClasses(mlir::MLIRContext &context) : context(context) {}

  const NameSet *listed(std::vector<std::string> names);
  const NameSet *implementing(MatchedInterface interface);
  const NameSet *usual(std::vector<std::string> sortedNames);
  const NameSet *unknown(unsigned levels = kUnknownLevel);
  const NameSet *everything();
  /// The names of ops that are known to be in both; null if there are none.
  const NameSet *intersect(const NameSet *a, const NameSet *b);

  /// The same, for names that are learnt of the very ops that `known` describes.
  const NameSet *refine(const NameSet *known, const NameSet *learnt);

  /// Whether two handles that were found independently are likely to share an op.
  bool likelySame(OpClass a, OpClass b);
  bool likelySame(const NameSet *a, const NameSet *b);
  static bool likelyContains(const NameSet *outer, const NameSet *inner);
  /// Whether the two were picked by filters that their author meant to tell ops apart.
  static bool filteredApart(OpClass a, OpClass b);

private:
  const NameSet *intern(NameSet::Kind kind, std::vector<std::string> names, unsigned levels);
  unsigned levelOf(llvm::StringRef name) const;

  mlir::MLIRContext &context;
  std::map<std::tuple<NameSet::Kind, unsigned, std::vector<std::string>>, std::unique_ptr<NameSet>>
      sets;
  std::map<MatchedInterface, const NameSet *> interfaces;
  llvm::DenseMap<std::pair<const NameSet *, const NameSet *>, const NameSet *> intersections;
};

} // namespace tlsp::lifetime
