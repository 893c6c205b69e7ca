#include "core/query/Answers.h"
#include "core/rules/causes/Attempt.h"
#include "core/rules/quality/ResultObserver.h"
#include "core/rules/support/Loops.h"
#include "core/rules/support/Wording.h"
#include "core/source/Spelling.h"

#include "mlir/Dialect/Linalg/IR/Linalg.h"
#include "mlir/Dialect/SCF/IR/SCF.h"
#include "mlir/Parser/Parser.h"

namespace tlsp {
namespace {

/// One line of a nest, for one op or for several that look alike.
struct NestLine {
  std::string text;
  const RenderedOp *op = nullptr;
  std::vector<NestLine> children = {};
  unsigned count = 1;

  bool looksLike(const NestLine &other) const {
    return text == other.text &&
           (op ? op->madeBy : kNoStep) == (other.op ? other.op->madeBy : kNoStep) &&
           std::ranges::equal(children, other.children,
                              [](const NestLine &one, const NestLine &another) {
                                return one.count == another.count && one.looksLike(another);
                              });
  }
};

/// "8x32", with "≤8" for a dynamic size that has a bound.
std::string sizesOf(mlir::Value value) {
  auto type = llvm::cast<mlir::ShapedType>(value.getType());
  if (!type.hasRank())
    return "*";
  auto vector = llvm::dyn_cast<mlir::VectorType>(type);
  std::vector<std::string> sizes;
  for (auto [dimension, size] : llvm::enumerate(type.getShape())) {
    if (mlir::ShapedType::isStatic(size))
      sizes.push_back(vector && vector.getScalableDims()[dimension] ? concat("[", size, "]")
                                                                    : concat(size));
    else if (std::optional<std::int64_t> bound = upperBoundOf(value, dimension))
      sizes.push_back(concat("≤", *bound));
    else
      sizes.emplace_back("?");
  }
  return sizes.empty() ? "scalar" : llvm::join(sizes, "x");
}

/// "8x4, 4x32 -> 8x32 f32".
std::string shapesOf(mlir::ValueRange inputs, mlir::Value output) {
  std::vector<std::string> shown;
  for (mlir::Value input : inputs)
    if (llvm::isa<mlir::ShapedType>(input.getType()))
      shown.push_back(sizesOf(input));
  mlir::Type type = output.getType();
  std::string own = llvm::isa<mlir::ShapedType>(type) ? sizesOf(output) + " " : "";
  bool areAlike = llvm::all_of(shown, [&](const std::string &sizes) { return sizes + " " == own; });
  return concat(areAlike ? "" : llvm::join(shown, ", ") + " -> ", own,
                mlir::getElementTypeOrSelf(type));
}

/// "8x32 f32, 1 KB".
std::string bufferOf(mlir::Value buffer) {
  std::string text = shapesOf({}, buffer);
  mlir::Type type = buffer.getType();
  if (std::optional<std::uint64_t> bytes = bytesOf(type))
    text += ", " + bytesText(*bytes);
  if (auto memref = llvm::dyn_cast<mlir::BaseMemRefType>(type); memref && memref.getMemorySpace())
    text += concat(", in ", memref.getMemorySpace());
  return text;
}

std::string describeLoop(mlir::Operation *loop) {
  std::vector<std::string> trips;
  std::vector<std::string> steps;
  bool hasStep = false;
  for (const LoopBounds &bounds : boundsOf(loop)) {
    trips.push_back(bounds.tripCount() ? concat(*bounds.tripCount()) : "?");
    steps.push_back(bounds.step ? concat(*bounds.step) : "?");
    hasStep |= bounds.step != 1;
  }
  std::string text = concat(loop->getName(), trips.empty() ? "" : " ", llvm::join(trips, "x"));
  if (hasStep)
    text += " step " + llvm::join(steps, "x");
  if (mlir::Attribute mapping = loop->getAttr("mapping"))
    return concat(text, ", mapped to ", mapping);
  return llvm::isa<mlir::scf::ForallOp>(loop) || loop->getName().stripDialect() == "parallel"
             ? text + ", parallel"
             : text;
}

/// Empty for an op that only names, slices or indexes what others work on.
std::string describeWork(mlir::Operation *op) {
  llvm::StringRef name = op->getName().getStringRef();
  auto isOneOf = [&](std::initializer_list<llvm::StringRef> names) {
    return llvm::is_contained(names, name);
  };
  auto line = [&](const std::string &details) { return concat(name, " ", details); };
  if (isOneOf({"memref.alloc", "memref.alloca", "bufferization.alloc_tensor", "gpu.alloc",
               "tensor.pad"}))
    return line(bufferOf(op->getResult(0)));
  if (isOneOf({"memref.copy", "linalg.copy", "bufferization.materialize_in_destination"}) &&
      llvm::isa<mlir::ShapedType>(op->getOperand(0).getType()))
    return line(bufferOf(op->getOperand(0)));
  if (auto call = llvm::dyn_cast<mlir::CallOpInterface>(op))
    if (auto callee = llvm::dyn_cast<mlir::SymbolRefAttr>(call.getCallableForCallee()))
      return line(concat(callee));
  if (auto structured = llvm::dyn_cast<mlir::DestinationStyleOpInterface>(op);
      structured && structured.getNumDpsInits() > 0 && name.starts_with("linalg."))
    return line(shapesOf(structured.getDpsInputs(), structured.getDpsInits().front()));
  if (isOneOf({"vector.transfer_write", "vector.store"}))
    return line(shapesOf({}, op->getOperand(0)));
  if (isOneOf({"vector.transfer_read", "vector.load", "vector.gather"}))
    return line(shapesOf({}, op->getResult(0)));
  if (isOneOf({"vector.contract", "vector.outerproduct"}))
    return line(shapesOf(op->getOperands().take_front(2), op->getResult(0)));
  if (isOneOf({"vector.multi_reduction", "vector.reduction", "vector.transpose"}))
    return line(shapesOf(op->getOperands().take_front(1), op->getResult(0)));
  if (op->hasTrait<mlir::OpTrait::Elementwise>() && op->getNumResults() == 1 &&
      op->getNumOperands() > 0 && !mlir::getElementTypeOrSelf(op->getOperand(0)).isIndex() &&
      !mlir::getElementTypeOrSelf(op->getResult(0)).isIndex() &&
      !mlir::getElementTypeOrSelf(op->getResult(0)).isInteger(1))
    return line(shapesOf({}, op->getResult(0)));
  return isOneOf({"gpu.barrier", "gpu.launch_func"}) ? name.str() : "";
}

class NestWriter {
public:
  explicit NestWriter(const LoopNestQuery &query) : query(query), text("", query.payload.text) {}

  RenderedPayload write(mlir::Operation *root) {
    NestLine all;
    collect(root, all.children);
    for (const NestLine &function : all.children)
      print(function, 0);
    if (nest.text.empty())
      nest.text = "// The payload has no function with a body.\n";
    return std::move(nest);
  }

private:
  /// Its location is that of its name, on the line that it starts on.
  const RenderedOp *renderedAs(mlir::Operation *op) const {
    auto location = llvm::dyn_cast<mlir::FileLineColLoc>(op->getLoc());
    if (!location || location.getLine() == 0)
      return nullptr;
    Offset name = text.offset({location.getLine() - 1, location.getColumn() - 1}, ColumnUnit::Byte);
    const std::vector<RenderedOp> &ops = query.payload.ops;
    auto after = std::ranges::upper_bound(ops, name, {},
                                          [](const RenderedOp &one) { return one.range.begin; });
    return after == ops.begin() ? nullptr : &*std::prev(after);
  }

  /// Like ops are counted until a loop comes between them.
  static void add(std::vector<NestLine> &lines, NestLine line) {
    for (NestLine &earlier : llvm::reverse(lines)) {
      if (earlier.looksLike(line)) {
        ++earlier.count;
        return;
      }
      if (!earlier.children.empty() || !line.children.empty())
        break;
    }
    lines.push_back(std::move(line));
  }

  void collectInside(mlir::Operation *op, std::vector<NestLine> &lines) const {
    for (mlir::Region &region : op->getRegions())
      for (mlir::Operation &inner : region.getOps())
        collect(&inner, lines);
  }

  void collect(mlir::Operation *op, std::vector<NestLine> &lines) const {
    NestLine line{describeWork(op), renderedAs(op)};
    if (!line.text.empty())
      return add(lines, std::move(line));
    auto function = llvm::dyn_cast<mlir::FunctionOpInterface>(op);
    llvm::StringRef name = op->getName().getStringRef();
    if (function && !function.isExternal()) {
      line.text = concat("@", function.getName());
      if (std::size_t blocks = function.getBlocks().size(); blocks > 1)
        line.text += ", in " + countOf(blocks, "block") + " whose loops are not shown";
      collectInside(op, line.children);
      lines.push_back(std::move(line));
    } else if (isLoop(op) || name.ends_with(".if") || name == "gpu.launch") {
      line.text = isLoop(op) ? describeLoop(op) : name.str();
      collectInside(op, line.children);
      if (isLoop(op) || !line.children.empty())
        add(lines, std::move(line));
    } else {
      collectInside(op, lines);
    }
  }

  void print(const NestLine &line, std::size_t depth) {
    constexpr std::size_t kOriginColumn = 60;
    nest.text.append(2 * depth, ' ');
    auto begin = static_cast<Offset>(nest.text.size());
    std::string own = (line.count > 1 ? concat(line.count, " × ") : "") + line.text;
    nest.text += own;
    std::size_t listed = nest.ops.size();
    if (line.op) {
      nest.ops.push_back(*line.op);
      if (auto origin = query.origins.find(line.op->madeBy); origin != query.origins.end()) {
        std::size_t width =
            2 * depth + SourceFile("", own).position(own.size(), ColumnUnit::CodePoint).column;
        nest.text.append(kOriginColumn - std::min(width, kOriginColumn - 1), ' ')
            .append("// " + origin->second);
      }
    }
    nest.text += '\n';
    for (const NestLine &child : line.children)
      print(child, depth + 1);
    if (line.op)
      nest.ops[listed].range = {begin, static_cast<Offset>(nest.text.size() - 1)};
  }

  const LoopNestQuery &query;
  const SourceFile text;
  RenderedPayload nest;
};

} // namespace

RenderedPayload answer(JobContext &job, const LoopNestQuery &query) {
  std::string problem;
  mlir::ScopedDiagnosticHandler listener(&job.context, [&](mlir::Diagnostic &diagnostic) {
    if (problem.empty() && diagnostic.getSeverity() == mlir::DiagnosticSeverity::Error)
      problem = tidyMessage(diagnostic.str());
  });
  auto payload = mlir::parseSourceString<mlir::ModuleOp>(query.payload.text, &job.context);
  if (!payload)
    return {"// The loops cannot be shown, since the payload cannot be read back: " + problem +
                "\n",
            {}};
  return NestWriter(query).write(*payload);
}

} // namespace tlsp
