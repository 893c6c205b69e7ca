#include "core/rules/causes/Preconditions.h"
#include "core/rules/support/Wording.h"

#include "mlir/Dialect/Linalg/IR/Linalg.h"

namespace tlsp {

namespace {

namespace linalg = mlir::linalg;

/// `attribute` is `strides` or `dilations`.
std::string whyNotAllOnes(mlir::Operation *conv, llvm::StringRef attribute) {
  auto values = conv->getAttrOfType<mlir::DenseIntElementsAttr>(attribute);
  if (!values || llvm::all_of(values, std::mem_fn(&llvm::APInt::isOne)))
    return "";
  return concat("its ", attribute, " are ",
                bracketed(llvm::to_vector(values.getValues<std::int64_t>())),
                ", and only 1 is supported");
}

/// What img2col and Winograd both demand.
std::string whyNotPlainConvolution(const Attempt &attempt) {
  if (std::string why = whyNotOnTensors(attempt); !why.empty())
    return why;
  for (auto [role, type] :
       llvm::zip(std::array{"input", "filter"}, attempt.target->getOperandTypes()))
    if (auto shaped = llvm::dyn_cast<mlir::ShapedType>(type); shaped && !shaped.hasStaticShape())
      return concat("its ", role, " ", type,
                    " has a dynamic shape; tile by sizes that divide the op, or pad it");
  return whyNotAllOnes(attempt.target, "dilations");
}

std::string whyNoImg2Col(const Attempt &attempt) {
  std::string why =
      whyNotOneOf(attempt, {"linalg.conv_2d_nhwc_hwcf", "linalg.conv_2d_nhwc_fhwc",
                            "linalg.conv_2d_nchw_fchw", "linalg.depthwise_conv_2d_nhwc_hwc"});
  return why.empty() ? whyNotPlainConvolution(attempt) : why;
}

std::string whyNoWinograd(const Attempt &attempt) {
  std::string why = whyNotOneOf(attempt, {"linalg.conv_2d_nhwc_fhwc"});
  if (why.empty())
    why = whyNotPlainConvolution(attempt);
  if (why.empty())
    why = whyNotAllOnes(attempt.target, "strides");
  auto fmr = attempt.step.op->getAttrOfType<linalg::WinogradConv2DFmrAttr>("fmr");
  if (!why.empty() || !fmr)
    return why;
  auto [tile, size] = linalg::getFmrFromWinogradConv2DFmr(fmr.getValue());
  auto filter = llvm::cast<mlir::ShapedType>(attempt.target->getOperand(1).getType());
  std::int64_t height = filter.getDimSize(1);
  std::int64_t width = filter.getDimSize(2);
  if ((height == size && (width == size || width == 1)) || (height == 1 && width == size))
    return "";
  return concat("its filter is ", height, "x", width, ", and F(", tile, ", ", size, ") needs ",
                size, "x", size, ", ", size, "x1 or 1x", size);
}

/// `decompose` drops a spatial dimension in which both the window and the output have size 1.
std::string whyNotDownscaled(const Attempt &attempt) {
  auto op = llvm::dyn_cast<linalg::LinalgOp>(attempt.target);
  if (!op)
    return "";
  mlir::FailureOr<linalg::ConvolutionDimensions> dims = linalg::inferConvolutionDims(op);
  if (failed(dims) || dims->outputImage.size() != 2 || dims->filterLoop.size() != 2)
    return "it turns a 2-D convolution or pooling into a 1-D one, and this op is neither";
  if (std::string why = whyNotOnTensors(attempt); !why.empty())
    return why;
  // Both lists are sorted, so they pair up the other way if the op orders its loops so.
  for (mlir::AffineExpr index : op.getIndexingMapsArray().front().getResults())
    if (index.isFunctionOfDim(dims->outputImage[0]) && index.isFunctionOfDim(dims->filterLoop[1]))
      std::swap(dims->filterLoop[0], dims->filterLoop[1]);
  llvm::SmallVector<std::int64_t> ranges = op.getStaticLoopRanges();
  auto sizesOf = [&](llvm::ArrayRef<unsigned> loops) {
    return llvm::map_to_vector(loops, [&](unsigned loop) { return ranges[loop]; });
  };
  llvm::SmallVector<std::int64_t> window = sizesOf(dims->filterLoop);
  llvm::SmallVector<std::int64_t> image = sizesOf(dims->outputImage);
  if ((window[0] != 1 || image[0] != 1) && (window[1] != 1 || image[1] != 1))
    return concat("the window is ", shapeText(window), " and the output ", shapeText(image),
                  ", but both must have a height, or both a width, of 1; tile dimensions ",
                  dims->outputImage[0], " and ", dims->filterLoop[0], " by 1 first");
  if (llvm::isa<linalg::Conv2DOp, linalg::Conv2DNhwcHwcfOp, linalg::Conv2DNchwFchwOp,
                linalg::DepthwiseConv2DNhwcHwcOp, linalg::GenericOp>(op) ||
      op->getName().getStringRef().starts_with("linalg.pooling_"))
    return "";
  return "it has no 1-D form for this layout, only for conv_2d, conv_2d_nhwc_hwcf, "
         "conv_2d_nchw_fchw, depthwise_conv_2d_nhwc_hwc and the poolings";
}

std::string whyNoWinogradParts(const Attempt &attempt) {
  return whyNotOneOf(attempt,
                     {"linalg.winograd_filter_transform", "linalg.winograd_input_transform",
                      "linalg.winograd_output_transform"},
                     "winograd_conv2d makes those");
}

std::string whyNoFilterTranspose(const Attempt &attempt) {
  return whyNotOneOf(attempt, {"linalg.conv_2d_nhwc_fhwc", "linalg.conv_2d_nhwc_fhwc_q"});
}

std::string whyTransposedFilterIsInvalid(const Attempt &attempt) {
  if (!whyNoFilterTranspose(attempt).empty() ||
      llvm::cast<mlir::ShapedType>(attempt.target->getOperand(1).getType()).hasStaticShape())
    return "";
  return "its filter has a dynamic shape";
}

} // namespace

std::span<const Precondition> convolutionPreconditions() {
  static constexpr Precondition kAll[] = {
      {"structured.convert_conv2d_to_img2col", whyNoImg2Col},
      {"structured.decompose", whyNotDownscaled},
      {"structured.decompose_winograd_op", whyNoWinogradParts},
      {"structured.transpose_conv2d", whyNoFilterTranspose},
      {"structured.transpose_conv2d", whyTransposedFilterIsInvalid, Precondition::Breach::Corrupts},
      {"structured.winograd_conv2d", whyNoWinograd},
  };
  return kAll;
}

} // namespace tlsp
