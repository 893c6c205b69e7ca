#pragma once

#include <array>
#include <cstdint>
#include <span>
#include <string_view>
#include <vector>

namespace tlsp {

/// Where an op can stand.
enum class OpRole : std::uint8_t {
  Payload,
  /// In a sequence.
  Transform,
  /// In `apply_patterns`.
  Pattern,
  /// In `apply_conversion_patterns`.
  ConversionPattern,
  /// In the `with type_converter` region of that op, or in another that builds a converter.
  TypeConverter,
};

/// Where the ops of one result lie, relative to an operand or to another result. This is what
/// effects cannot say; whether an operand is consumed is never decided here.
struct Placement {
  enum class Where : std::uint8_t {
    /// Fills the table's rows up.
    NoResult,
    /// The operand's ops, or for a value handle their results.
    Same,
    /// Ops that exist already, inside the operand's.
    Found,
    /// The producers of operands of the operand's ops, which the step may have made.
    Producer,
    /// The users of their results.
    User,
    /// New or rewritten ops that lie where the operand's lay.
    Beside,
    /// The same, but some hold others. The outer ones are listed first.
    Nest,
    /// New ops at any depth in those of the operand `anchor`.
    Inside,
    /// New ops at any depth in the operand's, which outlive their handle. If those are parallel
    /// loops or launches, in their place.
    Launch,
    /// New ops directly inside those of the result `anchor`.
    InResult,
    /// Some of the ops of the result `anchor`.
    PartOfResult,
    /// Loops, each directly inside the one before; the first lies where the operand's ops lay.
    LoopNest,
    /// New ops beside the `scf.for` that lies `num_loops` levels above the operand's ops.
    Hoisted,
    /// New ops in the function of the operand's, and in no loop but those around them.
    Near,
    /// New ops somewhere in the module of the operand's.
    InModule,
    /// A parameter, or ops of which nothing useful is known.
    Unrelated,
  };
  /// For `anchor`: the last result of the op.
  static constexpr int kLast = -1;
  /// For `names`: those of the operand's ops.
  static constexpr const char *kKept = "=";
  /// For `names`: any with the Linalg interface.
  static constexpr const char *kLinalg = "*";

  Where where = Where::NoResult;
  /// Separated by blanks; empty if unknown.
  const char *names = "";
  /// The operand that it is placed by and takes its names from.
  unsigned operand = 0;
  int anchor = 0;
  /// The name of new ops that may lie around it, between it and its place; empty if none can.
  const char *wrapper = "";
  /// The name that the producers of its ops' operands have as a rule; empty if unknown.
  const char *producers = "";
  /// Whether its ops may have other names too.
  bool usualNames = false;
  /// Whether it may also hold ops that existed already, and lie elsewhere.
  bool reuses = false;
  /// Whether a script goes on with this result in place of the operand.
  bool succeeds = false;
  /// Whether it has an op for each of the operand's, whenever the step succeeds.
  bool total = false;
  /// Whether several of its ops may succeed one of the operand's.
  bool several = false;
  /// Whether it stands for any number of results.
  bool variadic = false;
};

/// What a step needs of the ops in its first operand.
struct Target {
  enum class Kind : std::uint8_t {
    Any,
    Named,
    Tileable,
    Reduction,
    Structured,
    Loop,
    Isolated,
    InFunction,
    ModuleOrFunction,
  };

  Kind kind = Kind::Any;
  std::string_view description = {};
  /// For `Named`, separated by blanks.
  std::string_view names = {};
  bool onMemRefs = false;
  /// Whether upstream takes it on trust, and so crashes on any other op.
  bool trusted = false;
};

/// All that we know of one of upstream's transform ops beyond its `.td` file and its interfaces.
struct KnownOp {
  /// Without `transform.`.
  std::string_view name;
  std::array<Placement, 4> results = {};
  /// Whether its results depend on attributes, regions or callees, which the analysis follows.
  bool followed = false;
  Target target = {};
  /// Whether it is meant for functions or modules, which tells what a target of unknown name is.
  bool takesWholeFunctions = false;
  /// Whether it may erase or move ops outside those that it consumes.
  bool changesOthers = false;
  /// The attributes that hold these lists. Their dynamic entries follow the first operand.
  std::string_view numThreads = {};
  std::string_view tileSizes = {};
  std::string_view vectorSizes = {};

  /// Whether the interpreter executes the children one by one.
  bool runsBody = false;
  OpRole holds = OpRole::Transform;
  /// Whether its first braces, unless `attributes` announces them, are always a body.
  bool bodyFirst = false;
  /// Whether it has results, and no `->` before their types.
  bool lacksArrow = false;
  /// In the place of an `assemblyFormat`, for a parser that is written in C++.
  std::string_view format = {};
  /// A format for the usual way to write it, where its own does not show that: the parts that
  /// nearly every use has, and the block that its region needs. In a literal, `'text'` is a field,
  /// `§` the name of a new block argument, and `¶` where the cursor ends.
  std::string_view usual = {};

  /// The placement of each result if it has this many; empty if that is not known.
  std::vector<Placement> placeResults(unsigned count) const;
};

std::span<const KnownOp> knownOps();
/// By its full name. An op without a row gets an empty one.
const KnownOp &knownOp(std::string_view name);

} // namespace tlsp
