#include "core/ir/MlirWording.h"
#include "core/rules/support/Example.h"
#include "core/rules/support/Wording.h"

#include "mlir/Dialect/Transform/IR/TransformOps.h"

namespace tlsp {

namespace {

/// A depth-first search of the includes, without recursion of its own: chains can be long.
class CycleFinder {
public:
  explicit CycleFinder(RuleContext &context) : context(context) {}

  void search(transform::NamedSequenceOp root) {
    enter(root);
    while (!path.empty()) {
      Frame &frame = path.back();
      if (frame.next == frame.includes.size()) {
        depths[frame.sequence] = kLeft;
        path.pop_back();
        continue;
      }
      transform::IncludeOp include = frame.includes[frame.next++];
      auto callee =
          symbols.lookupNearestSymbolFrom<transform::NamedSequenceOp>(include, include.getTarget());
      if (!callee)
        continue;
      if (auto depth = depths.find(callee); depth != depths.end() && depth->second != kLeft)
        report(include, llvm::MutableArrayRef(path).drop_front(depth->second));
      else
        enter(callee);
    }
  }

private:
  struct Frame {
    transform::NamedSequenceOp sequence;
    std::vector<transform::IncludeOp> includes;
    std::size_t next = 0;
  };
  static constexpr std::size_t kLeft = std::numeric_limits<std::size_t>::max();

  void enter(transform::NamedSequenceOp sequence) {
    if (!depths.try_emplace(sequence, path.size()).second)
      return;
    Frame &frame = path.emplace_back(Frame{sequence, {}});
    sequence.walk([&](transform::IncludeOp include) { frame.includes.push_back(include); });
  }

  void report(transform::IncludeOp include, llvm::MutableArrayRef<Frame> cycle) {
    std::string callee = concat("@", cycle.front().sequence.getSymName());
    Finding finding{rule::kRecursion, Severity::Error, context.source.findToken(include, callee),
                    callee + " includes itself"};
    std::vector<std::string> through;
    for (auto [caller, called] : llvm::zip(cycle, cycle.drop_front())) {
      through.push_back(concat("@", called.sequence.getSymName()));
      relate(finding, context.source.nameSpan(caller.includes[caller.next - 1]),
             concat("@", caller.sequence.getSymName(), " includes ", through.back()));
    }
    finding.message +=
        concat(through.empty() ? "" : " through ", listOf(through),
               ", which MLIR does not allow; to repeat steps, use transform.foreach");
    for (Frame &frame : llvm::reverse(cycle))
      finding.upstream.push_back(
          finding.upstream.empty()
              ? MlirDiagnostic{MlirDiagnostic::Kind::Error, context.source.nameSpan(frame.sequence),
                               wording::kRecursion.str()}
              : MlirDiagnostic{MlirDiagnostic::Kind::Note, context.source.nameSpan(frame.sequence),
                               wording::kOnRecursionStack.str()});
    context.report(include, std::move(finding));
  }

  RuleContext &context;
  mlir::SymbolTableCollection symbols;
  std::vector<Frame> path;
  /// Where each sequence is in `path`, or `kLeft`.
  llvm::DenseMap<mlir::Operation *, std::size_t> depths;
};

void checkRecursion(RuleContext &context) {
  CycleFinder finder(context);
  for (mlir::Operation *script : context.program.scripts)
    if (auto sequence = llvm::dyn_cast<transform::NamedSequenceOp>(script))
      finder.search(sequence);
}

} // namespace

extern const Rule kRecursionRule{
    .id = rule::kRecursion,
    .summary = "A named sequence includes itself, directly or through others.",
    .explanation = "MLIR rejects the whole file, even if the sequence never runs. The finding is "
                   "on the include that closes the cycle, and links the others.",
    .broken = TLSP_MODULE_EXAMPLE(R"(
  transform.named_sequence @clean(%op: !transform.any_op {transform.readonly}) {
    transform.apply_cse to %op : !transform.any_op
    transform.include @clean failures(propagate) (%op) : (!transform.any_op) -> ()
    transform.yield
  })"),
    .repaired = TLSP_MODULE_EXAMPLE(R"(
  transform.named_sequence @clean(%op: !transform.any_op {transform.readonly}) {
    transform.apply_cse to %op : !transform.any_op
    transform.yield
  })"),
    .checkScript = checkRecursion,
};

} // namespace tlsp
