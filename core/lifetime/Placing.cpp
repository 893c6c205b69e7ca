#include "core/lifetime/Placing.h"

#include "core/ir/ScriptOps.h"
#include "core/lifetime/Results.h"
#include "core/source/Assert.h"

#include "mlir/Dialect/Transform/IR/TransformOps.h"
#include "llvm/ADT/StringExtras.h"

namespace tlsp::lifetime {
namespace {

using Where = Placement::Where;

bool isNonZeroConstant(mlir::Value size) {
  auto constant = size.getDefiningOp<transform::ParamConstantOp>();
  auto number = constant ? llvm::dyn_cast<mlir::IntegerAttr>(constant.getValue()) : nullptr;
  return number && !number.getValue().isZero();
}

/// Turns the placements of one step's results into abstract ops.
class Placer {
public:
  Placer(mlir::Operation *op, Handles &handles)
      : op(op), handles(handles), model(handles.model), classes(model.classes) {}

  std::vector<Contents> placeAll(const std::vector<Placement> &placements) {
    const auto needsResult = [](const Placement &placement) {
      return placement.where == Where::InResult || placement.where == Where::PartOfResult;
    };
    std::vector<Contents> placed(placements.size());
    placeLoopNest(placements, placed);
    for (const auto [placement, result] : llvm::zip(placements, placed)) {
      if (placement.where == Where::Inside)
        result = placeInside(placement);
      else if (placement.where != Where::LoopNest && !needsResult(placement))
        result = place(placement);
    }
    for (const auto [placement, result] : llvm::zip(placements, placed)) {
      precondition(placement.anchor < std::ssize(placed), "a row names only results that exist");
      if (needsResult(placement))
        result =
            place(placement, placement.anchor == Placement::kLast ? placed.back().ops
                                                                  : placed[placement.anchor].ops);
    }
    // Tiling and fusing also puts the target's producers into the loops.
    if (isTransformOp(op, "structured.fuse"))
      model.introduce(classes.unknown());
    return placed;
  }

private:
  const Contents &operand(unsigned position) { return handles.contents(op->getOperand(position)); }

  /// Tells the operands or results that one step follows from those that another does.
  std::int64_t link(Where where) {
    constexpr std::int64_t kUsers = std::int64_t{1} << 32U;
    if (auto producer = llvm::dyn_cast<transform::GetProducerOfOperand>(op))
      return static_cast<std::int64_t>(producer.getOperandNumber() % kUsers);
    if (auto users = llvm::dyn_cast<transform::GetConsumersOfResult>(op);
        users && where == Where::User)
      return kUsers + static_cast<std::int64_t>(users.getResultNumber() % kUsers);
    if (auto get = llvm::dyn_cast<transform::GetOperandOp>(op);
        get && get.getRawPositionList().size() == 1 && !get.getIsInverted() &&
        get.getRawPositionList()[0] >= 0)
      return get.getRawPositionList()[0] % kUsers;
    return -1 - static_cast<std::int64_t>(model.now());
  }

  /// In the source, structured ops as a rule feed one another, and a fill feeds only the
  /// accumulator of a contraction. Around transformed ops there are slices and much else.
  const NameSet *usualNeighbours(const AbstractOp *target, Where where) {
    constexpr std::int64_t kAccumulator = 2;
    const NameSet *own = target->opClass.names;
    if (where == Where::Producer && target->whole->producers)
      return target->whole->producers;
    if (target->born || target->whole->tiedTo || !own->only(kStructured))
      return classes.unknown();
    std::vector<std::string> names = classes.implementing(MatchedInterface::Linalg)->names;
    llvm::erase(names, "linalg.fill");
    if (where == Where::Producer && link(where) == kAccumulator)
      names = {"linalg.fill"};
    const NameSet *usual = classes.usual(std::move(names));
    for (auto [replaced, replacement] : model.replacements) {
      if (!classes.intersect(replaced, usual))
        continue;
      names = {};
      std::ranges::set_union(usual->names, replacement->names, std::back_inserter(names));
      usual = classes.usual(std::move(names));
    }
    return usual;
  }

  OpClass classOf(const Placement &placement, const AbstractOp *target) {
    const llvm::StringRef names = placement.names;
    if (names == Placement::kKept)
      return target->opClass;
    if (names == Placement::kLinalg)
      return {classes.implementing(MatchedInterface::Linalg)};
    llvm::SmallVector<llvm::StringRef> each;
    llvm::SplitString(names, each);
    const NameSet *listed = classes.listed({each.begin(), each.end()});
    return {placement.usualNames ? classes.usual(listed->names) : listed};
  }

  /// The name of the ops that may lie between a result and its place; empty if there are none.
  llvm::StringRef wrapperOf(const Placement &placement, const AbstractOp *target) {
    // A tile of a `tensor.pad` lies in an `scf.if`, unless it is known to hold some of the source.
    const bool isTile =
        placement.where == Where::InResult && llvm::StringRef(placement.names) == Placement::kKept;
    if (isTile && classes.refine(target->opClass.names, classes.listed({"tensor.pad"})))
      return "scf.if";
    return placement.wrapper;
  }

  /// New ops directly inside `anchor`, or else beside `place`.
  AbstractOp *make(OpClass opClass, llvm::StringRef wrapper, AbstractOp *place,
                   AbstractOp *anchor) {
    const OpClass outerClass = wrapper.empty() ? opClass : OpClass{classes.listed({wrapper.str()})};
    AbstractOp *outer =
        anchor ? model.madeInside(anchor, outerClass, true) : model.madeBeside(place, outerClass);
    if (!anchor)
      model.replacements.insert({place->opClass.names, outerClass.names});
    if (wrapper.empty())
      return outer;
    outer->mayBeAbsent = true;
    outer->body = opClass;
    model.introduce(outerClass.names);
    return model.madeInside(outer, opClass, true);
  }

  /// The outermost loop that `hoist_pad` leaves. It stops at any op that is no `scf.for`.
  AbstractOp *outermostLoopLeft(AbstractOp *target) {
    constexpr std::int64_t kMaxLoops = 16;
    const auto loops = op->getAttrOfType<mlir::IntegerAttr>("num_loops");
    const NameSet *forLoops = classes.listed({"scf.for"});
    for (std::int64_t i = 0; i < std::min(loops.getInt(), kMaxLoops); ++i) {
      AbstractOp *parent = model.parentOf(target, {});
      if (!classes.intersect(parent->opClass.names, forLoops))
        break;
      target = parent;
    }
    return target;
  }

  /// `anchor` is the op that holds the result, where there is one.
  AbstractOp *placeOne(const Placement &placement, OpClass opClass, AbstractOp *target,
                       AbstractOp *anchor) {
    switch (placement.where) {
    case Where::Same:
      return target;
    case Where::Found:
      return model.found(target, opClass);
    case Where::Producer:
    case Where::User:
      return model.neighbour(
          target, link(placement.where),
          opClass.names->isNamed() ? opClass : OpClass{usualNeighbours(target, placement.where)});
    case Where::Near:
      return model.madeSomewhere(PayloadModel::enclosing(target, kFunction), opClass, target);
    case Where::InModule:
      return model.madeInside(PayloadModel::enclosing(target, kModule), opClass, false);
    case Where::Inside:
      return anchor ? model.madeSomewhere(anchor, opClass) : model.unrelated();
    case Where::Launch:
      if (target->opClass.names->only(kParallel))
        return model.madeBeside(target, opClass);
      return model.madeSomewhere(model.madeBeside(target, target->opClass), opClass);
    case Where::PartOfResult:
      return model.part(anchor, opClass);
    case Where::Hoisted:
      return make(opClass, placement.wrapper, outermostLoopLeft(target), nullptr);
    case Where::Nest: {
      AbstractOp *nest = model.madeBeside(target, opClass);
      nest->directlyContained = false;
      nest->outerFirst = true;
      return nest;
    }
    case Where::InResult:
    case Where::LoopNest:
    case Where::Beside:
      return make(opClass, wrapperOf(placement, target), target, anchor);
    case Where::NoResult:
    case Where::Unrelated:
      break;
    }
    return model.unrelated();
  }

  /// `anchors`, if given, has an op for each of the operand's.
  Contents place(const Placement &placement, llvm::ArrayRef<AbstractOp *> anchors = {}) {
    if (placement.operand >= op->getNumOperands())
      return unrelatedContents(handles);
    const Where where = placement.where;
    const bool isGuess = placement.reuses ||
                         llvm::is_contained({Where::Hoisted, Where::Near, Where::InModule}, where);
    const Contents &targets = operand(placement.operand);
    unsigned position = 0;
    Contents placed = mapOps(targets, [&](AbstractOp *target) {
      const OpClass opClass = classOf(placement, target);
      if (addsOps(placement, opClass, target))
        model.introduce(opClass.names);
      AbstractOp *anchor = anchors.empty() ? nullptr : anchors[position++ % anchors.size()];
      AbstractOp *result = placeOne(placement, opClass, target, anchor);
      if (isGuess)
        result->sureDepth = result->depth;
      if (*placement.producers)
        result->producers = classes.usual({placement.producers});
      if (placement.succeeds)
        target->successor = result;
      return result;
    });
    if (where == Where::Same)
      placed.repeatedBy = targets.repeatedBy;
    if (placement.total)
      placed.filledIn = targets.filledIn;
    if (placement.total || where == Where::LoopNest || (placement.succeeds && !placement.several))
      placed.single = targets.single;
    return placed;
  }

  /// Whether a match by the result's names may find more ops after the step than before it.
  static bool addsOps(const Placement &placement, OpClass opClass, const AbstractOp *target) {
    switch (placement.where) {
    case Where::Same:
    case Where::Found:
    case Where::User:
    case Where::Unrelated:
      return false;
    case Where::Producer:
      return opClass.names->isNamed();
    case Where::Inside:
      return true;
    default:
      return !placement.succeeds || opClass != target->opClass;
    }
  }

  Contents placeInside(const Placement &placement) {
    const Contents &anchors = operand(placement.anchor);
    Contents placed = place(placement, anchors.ops);
    // Nothing says which of several ops it went into.
    if (anchors.ops.size() > 1)
      for (AbstractOp *made : placed.ops)
        made->sureDepth = made->depth;
    return placed;
  }

  /// How many of the loop results may be empty. A size of 0 makes no loop, and the loops that are
  /// made go to the first results.
  std::ptrdiff_t loopsInDoubt() {
    const KnownOp &known = knownOp(op);
    if (known.tileSizes.empty() || !known.numThreads.empty() || op->hasAttr("use_forall"))
      return 0;
    return llvm::count_if(op->getOperands().drop_front(), std::not_fn(isNonZeroConstant));
  }

  void placeLoopNest(const std::vector<Placement> &placements, std::vector<Contents> &placed) {
    std::ptrdiff_t left = std::ranges::count(placements, Where::LoopNest, &Placement::where);
    const std::ptrdiff_t inDoubt = left ? loopsInDoubt() : 0;
    // Only tiling tells what the loops hold.
    const bool tiles = left && knownOp(op).target.kind != Target::Kind::Named;
    llvm::ArrayRef<AbstractOp *> outerLoops;
    for (const auto [placement, result] : llvm::zip(placements, placed)) {
      if (placement.where != Where::LoopNest)
        continue;
      // Of a nest, the outermost loop stands for the target.
      Placement loop = placement;
      loop.succeeds = loop.succeeds && outerLoops.empty();
      result = place(loop, outerLoops);
      outerLoops = result.ops;
      const bool mayBeAbsent = left-- <= inDoubt;
      if (mayBeAbsent) {
        result.filledIn = 0;
        result.mayHaveFailed = true;
      }
      for (const auto [made, target] : llvm::zip(result.ops, operand(0).ops)) {
        made->mayBeAbsent = mayBeAbsent;
        if (tiles && target->opClass.names->only(kStructured | kUnknownLevel))
          made->body = target->opClass;
      }
    }
  }

  mlir::Operation *op;
  Handles &handles;
  PayloadModel &model;
  OpClasses &classes;
};

} // namespace

std::vector<Contents> placeResults(mlir::Operation *op, Handles &handles,
                                   const std::vector<Placement> &placements) {
  return Placer(op, handles).placeAll(placements);
}

} // namespace tlsp::lifetime
