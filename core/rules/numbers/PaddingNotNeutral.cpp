#include "core/ir/ScriptOps.h"
#include "core/rules/numbers/BodyFolding.h"
#include "core/rules/support/Example.h"
#include "core/rules/support/Wording.h"

#include "mlir/Dialect/Linalg/IR/Linalg.h"
#include "mlir/Dialect/Tensor/IR/Tensor.h"
#include "mlir/IR/Matchers.h"
#include "mlir/Interfaces/LoopLikeInterface.h"
#include "llvm/Support/Format.h"

namespace tlsp {

namespace {

namespace linalg = mlir::linalg;
namespace tensor = mlir::tensor;

bool isSet(mlir::Attribute value) { return static_cast<bool>(value); }

mlir::Attribute constantIn(mlir::Value value) {
  mlir::Attribute constant;
  if (!value || !mlir::matchPattern(value, mlir::m_Constant(&constant)))
    return nullptr;
  auto splat = llvm::dyn_cast<mlir::SplatElementsAttr>(constant);
  return splat ? splat.getSplatValue<mlir::Attribute>() : constant;
}

/// The constant that `producer` may add to a dimension of its result; null if it adds none.
mlir::Attribute paddingOf(mlir::Operation *producer, std::size_t dimension) {
  if (auto pad = llvm::dyn_cast<tensor::PadOp>(producer))
    return mlir::isZeroInteger(pad.getMixedHighPad()[dimension])
               ? nullptr
               : constantIn(pad.getConstantPaddingValue());
  auto pack = llvm::dyn_cast<linalg::PackOp>(producer);
  if (!pack || dimension < pack.getSourceRank())
    return nullptr;
  std::size_t inner = dimension - pack.getSourceRank();
  std::int64_t size = pack.getSourceType().getDimSize(pack.getInnerDimsPos()[inner]);
  std::int64_t tile = pack.getStaticInnerTiles()[inner];
  bool divides = tile == 1 || (mlir::ShapedType::isStatic(size) && tile > 0 && size % tile == 0);
  return divides ? nullptr : constantIn(pack.getPaddingValue());
}

/// The constant that a reduction into `init` starts from, or null.
mlir::Attribute startOf(mlir::Value init) {
  while (init) {
    if (auto fill = init.getDefiningOp<linalg::FillOp>())
      return constantIn(fill.getInputs().front());
    mlir::Operation *definer = init.getDefiningOp();
    if (llvm::isa_and_present<tensor::PadOp, tensor::ExtractSliceOp, tensor::CastOp,
                              linalg::PackOp>(definer)) {
      init = definer->getOperand(0);
      continue;
    }
    if (definer)
      return constantIn(init);
    auto loop = llvm::dyn_cast<mlir::LoopLikeOpInterface>(init.getParentRegion()->getParentOp());
    mlir::OpOperand *outer =
        loop ? loop.getTiedLoopInit(llvm::cast<mlir::BlockArgument>(init)) : nullptr;
    init = outer ? outer->get() : nullptr;
  }
  return nullptr;
}

/// A padded iteration that changes a partial result.
struct Disturbance {
  int input;
  mlir::Attribute before;
  mlir::Attribute after;
};

/// One reduction loop of an op, and what the inputs hold where it runs past their end.
struct PaddedLoop {
  linalg::LinalgOp op;
  unsigned loop;
  /// For each input; null for one that the loop does not index.
  Constants padding;

  /// Of the first padded input.
  mlir::Type paddingType() const {
    return llvm::cast<mlir::TypedAttr>(*llvm::find_if(padding, isSet)).getType();
  }

  /// Folds one real iteration and then a padded one, so the partial result is one that can occur.
  std::optional<std::pair<Constants, Constants>> foldWith(int sample) {
    Constants arguments;
    for (mlir::OpOperand &operand : op->getOpOperands()) {
      mlir::Type element = mlir::getElementTypeOrSelf(operand.get());
      auto fixed = llvm::dyn_cast_if_present<mlir::TypedAttr>(
          op.isDpsInit(&operand) ? startOf(operand.get()) : constantIn(operand.get()));
      arguments.push_back(fixed && fixed.getType() == element ? fixed
                                                              : constantOf(element, sample));
    }
    llvm::SmallVector<std::int64_t> iteration(op.getNumLoops());
    std::optional<Constants> before = foldBody(*op.getBlock(), arguments, iteration, sample);
    if (!before)
      return std::nullopt;
    for (auto [argument, value] : llvm::zip(arguments, padding))
      argument = value ? value : argument;
    arguments.truncate(padding.size());
    arguments.append(*before);
    // Past any size, for a body that masks by its index.
    iteration[loop] = std::numeric_limits<std::int32_t>::max();
    std::optional<Constants> after = foldBody(*op.getBlock(), arguments, iteration, sample);
    return after ? std::optional(std::pair(*before, *after)) : std::nullopt;
  }

  std::optional<Disturbance> findDisturbance() {
    for (int sample : kSamples)
      if (std::optional<std::pair<Constants, Constants>> results = foldWith(sample))
        for (auto [before, after] : llvm::zip(results->first, results->second))
          if (differ(before, after))
            return Disturbance{sample, before, after};
    return std::nullopt;
  }

  bool isNeutral() {
    return llvm::any_of(kSamples, [&](int sample) { return foldWith(sample).has_value(); }) &&
           !findDisturbance();
  }

  /// Zero in a minimum shows only on positive inputs, in a maximum only on negative ones, and 1 in
  /// an `or` only on even ones.
  static constexpr std::array kSamples{3, -3, 2};

  static bool differ(mlir::Attribute before, mlir::Attribute after) {
    auto real = llvm::dyn_cast<mlir::FloatAttr>(before);
    if (!real || before == after)
      return before != after;
    return !real.getValue().isNaN() &&
           real.getValueAsDouble() != llvm::cast<mlir::FloatAttr>(after).getValueAsDouble();
  }
};

/// Nothing unless the step has padded every input that the loop indexes.
std::optional<PaddedLoop> paddedLoopOf(linalg::LinalgOp op, unsigned loop,
                                       const llvm::DenseSet<mlir::Operation *> &created) {
  PaddedLoop padded{op, loop, Constants(op.getNumDpsInputs())};
  mlir::AffineExpr index = mlir::getAffineDimExpr(loop, op.getContext());
  for (auto [input, value] : llvm::zip(op.getDpsInputOperands(), padded.padding)) {
    std::optional<unsigned> dimension = op.getMatchingIndexingMap(input).getResultPosition(index);
    if (!dimension)
      continue;
    mlir::Operation *producer = input->get().getDefiningOp();
    value = created.contains(producer) ? paddingOf(producer, *dimension) : nullptr;
    if (!value)
      return std::nullopt;
  }
  return llvm::any_of(padded.padding, isSet) ? std::optional(padded) : std::nullopt;
}

/// The usual neutral elements of a type.
Constants neutralCandidates(mlir::Type type) {
  if (!constantOf(type, 0))
    return {};
  Constants candidates{constantOf(type, 0)};
  if (auto real = llvm::dyn_cast<mlir::FloatType>(type))
    for (bool negative : {true, false})
      candidates.push_back(
          mlir::FloatAttr::get(type, llvm::APFloat::getInf(real.getFloatSemantics(), negative)));
  if (auto integer = llvm::dyn_cast<mlir::IntegerType>(type))
    for (auto extreme :
         {llvm::APInt::getSignedMinValue, llvm::APInt::getSignedMaxValue, llvm::APInt::getAllOnes})
      candidates.push_back(mlir::IntegerAttr::get(type, extreme(integer.getWidth())));
  candidates.push_back(constantOf(type, 1));
  return candidates;
}

/// One value for all the padded inputs, or null.
mlir::Attribute findNeutralPadding(PaddedLoop padded) {
  mlir::Type type = padded.paddingType();
  for (mlir::Attribute candidate : neutralCandidates(type)) {
    for (mlir::Attribute &value : padded.padding) {
      if (value && llvm::cast<mlir::TypedAttr>(value).getType() != type)
        return nullptr;
      value = value ? candidate : nullptr;
    }
    if (padded.isNeutral())
      return candidate;
  }
  return nullptr;
}

std::string numberText(mlir::Attribute number) {
  if (auto real = llvm::dyn_cast<mlir::FloatAttr>(number))
    return concat(llvm::format("%g", real.getValueAsDouble()));
  std::string text;
  llvm::raw_string_ostream stream(text);
  number.print(stream, /*elideType=*/true);
  return text;
}

bool isPackingStep(mlir::Operation *op) {
  return isTransformOp(op, "structured.pack") || isTransformOp(op, "structured.pack_greedily");
}

class PaddingNotNeutralObserver : public RuleObserver {
public:
  using RuleObserver::RuleObserver;

  void afterStep(const RunningStep &step, const StepResult &result) override {
    if (result.outcome != StepOutcome::Success || result.created.empty() ||
        !(isPackingStep(step.op) || isTransformOp(step.op, "structured.pad") ||
          isTransformOp(step.op, "structured.pad_tiling_interface")))
      return;
    llvm::DenseSet<mlir::Operation *> created(result.created.begin(), result.created.end());
    for (mlir::Operation *target : result.results.front().ops) {
      auto op = llvm::dyn_cast<linalg::LinalgOp>(target);
      llvm::SmallVector<unsigned> reductions;
      if (op && op.hasPureTensorSemantics())
        op.getReductionDims(reductions);
      for (unsigned loop : reductions)
        if (std::optional<PaddedLoop> padded = paddedLoopOf(op, loop, created))
          if (context.hasFinding(step.op) || check(step.op, *padded))
            return;
    }
  }

private:
  bool check(mlir::Operation *step, PaddedLoop &padded) {
    std::optional<Disturbance> found = padded.findDisturbance();
    if (!found)
      return false;
    std::vector<std::string> values;
    for (mlir::Attribute value : padded.padding)
      if (value && !llvm::is_contained(values, numberText(value)))
        values.push_back(numberText(value));
    const Disturbance &disturbance = *found;
    mlir::Type type = padded.paddingType();
    std::string input = type.isInteger(1) ? numberText(constantOf(type, disturbance.input))
                                          : concat(disturbance.input);
    Finding finding{rule::kPaddingNotNeutral, Severity::Warning, source.nameSpan(step),
                    concat(displayName(step), " pads a reduction of the ", padded.op->getName(),
                           " with ", listOf(values), ", which is not neutral: on inputs of ", input,
                           ", one padded element turns a partial result of ",
                           numberText(disturbance.before), " into ", numberText(disturbance.after),
                           "; ", remedyFor(step, padded))};
    relate(finding, source.span(padded.op.getLoc()), "the reduction");
    context.report(step, std::move(finding));
    return true;
  }

  static std::string remedyFor(mlir::Operation *step, const PaddedLoop &padded) {
    if (isPackingStep(step))
      return "packing always pads with 0, so take a size that divides the reduction";
    if (mlir::Attribute neutral = findNeutralPadding(padded))
      return concat("pad with ", numberText(neutral), ", written ", neutral, " in padding_values");
    return "peel the loop instead, or vectorize with masks";
  }
};

} // namespace

#define TLSP_MAXIMUM_EXAMPLE(value)                                                                \
  TLSP_PAYLOAD_EXAMPLE(                                                                            \
      "linalg.reduce",                                                                             \
      "    %padded, %pads, %copies = transform.structured.pad %op pad_to_multiple_of [8]\n"        \
      "      {padding_dimensions = [0], padding_values = [" value ", " value "]}\n"                \
      "      : (!transform.any_op) -> (!transform.any_op, !transform.any_op, "                     \
      "!transform.any_op)\n",                                                                      \
      "func.func @largest(%x: tensor<30xf32>, %acc: tensor<f32>) -> tensor<f32> {\n"               \
      "  %y = linalg.reduce {arith.maximumf} ins(%x : tensor<30xf32>)\n"                           \
      "                     outs(%acc : tensor<f32>) dimensions = [0]\n"                           \
      "  return %y : tensor<f32>\n"                                                                \
      "}\n")

extern const Rule kPaddingNotNeutralRule{
    .id = rule::kPaddingNotNeutral,
    .severity = Severity::Warning,
    .summary = "A step pads a reduction with a value that changes its result.",
    .explanation =
        "The padded elements take part in the reduction. 0, the default, is neutral for a sum of "
        "products, but not for a minimum, a maximum, a product or a sum of exponentials. The IR "
        "verifies, and the numbers are wrong. After `pad`, `pad_tiling_interface`, `pack` and "
        "`pack_greedily`, the op's body is constant-folded on sample inputs, and the message gives "
        "one for which a padded element changes the result. A body that does not fold is not "
        "judged.",
    .broken = TLSP_MAXIMUM_EXAMPLE("0.0 : f32"),
    .repaired = TLSP_MAXIMUM_EXAMPLE("0xFF800000 : f32"),
    .watchRun = makeObserver<PaddingNotNeutralObserver>,
};

} // namespace tlsp
