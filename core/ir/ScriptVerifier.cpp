#include "core/ir/ScriptVerifier.h"

#include "core/ir/Diagnostics.h"
#include "core/ir/LiveCatalog.h"
#include "core/ir/MlirWording.h"
#include "core/ir/OpaqueOp.h"
#include "core/ir/ScriptOps.h"
#include "core/source/Spelling.h"
#include "core/trace/Activity.h"

#include "mlir/Dialect/Transform/IR/TransformOps.h"
#include "mlir/IR/Verifier.h"

#include <set>

namespace tlsp {
namespace {

using Kind = LoadProblem::Kind;
using Diagnostics = std::vector<MlirDiagnostic>;

bool isStructuredMatch(mlir::Operation *op) { return isTransformOp(op, "match.structured"); }

bool isYield(mlir::Operation *op) {
  return isScriptOp(op) && op->hasTrait<mlir::OpTrait::IsTerminator>();
}

bool isCall(mlir::Operation *op) {
  return llvm::isa<transform::IncludeOp, transform::ForeachMatchOp, transform::CollectMatchingOp>(
      op);
}

bool fitsParent(mlir::Operation *op) {
  mlir::Operation *parent = op->getParentOp();
  if (llvm::isa<transform::ApplyPatternsOp>(parent))
    return llvm::isa<transform::PatternDescriptorOpInterface>(op);
  if (llvm::isa<transform::ApplyConversionPatternsOp>(parent))
    return op->getParentRegion()->getRegionNumber() == 0
               ? llvm::isa<transform::ConversionPatternDescriptorOpInterface>(op)
               : llvm::isa<transform::TypeConverterBuilderOpInterface>(op);
  if (isYield(op) || !knownOp(parent).runsBody)
    return true;
  return isStructuredMatch(parent) ? llvm::isa<transform::MatchOpInterface>(op)
                                   : llvm::isa<transform::TransformOpInterface>(op);
}

class ScriptVerifier {
public:
  ScriptVerifier(Program &program, mlir::Block &removed)
      : program(program), source(program.source), capture(program.context, program.source),
        removed(removed) {}

  void run(mlir::ModuleOp module, FileId file) {
    for (const LoadProblem &problem : program.problems) {
      // Those of files that are linked already may name ops which are gone.
      if (problem.kind != Kind::Syntax || !problem.op || problem.span.file != file)
        continue;
      misread.insert(problem.op);
      if (!problem.op->getPrevNode() && problem.op->getBlock()->getNumArguments() == 0)
        misread.insert(problem.op->getParentOp());
    }
    llvm::DenseSet<std::pair<mlir::Operation *, mlir::Attribute>> symbols;
    for (mlir::Operation *script : findScripts(module)) {
      auto name = script->getAttrOfType<mlir::StringAttr>("sym_name");
      if (name && !symbols.insert({script->getParentOp(), name}).second) {
        report(Kind::Invalid, script, wording::kRedefinition.str() + name.str() + "'");
        script = replace(script);
      }
      verifyTree(script);
    }
    // Last, since checking a call reads the callee's body.
    for (mlir::Operation *call : calls)
      verifyCall(call);
  }

private:
  LoadProblem &report(Kind kind, mlir::Operation *op, std::string message) {
    unresolved.push_back(program.problems.size());
    return program.problems.emplace_back(LoadProblem{.kind = kind,
                                                     .span = source.nameSpan(op),
                                                     .message = std::move(message),
                                                     .statement = source.statementSpan(op).range,
                                                     .opName = writtenName(op).str(),
                                                     .op = op});
  }

  void report(Kind kind, mlir::Operation *op, Diagnostics diagnostic) {
    const MlirDiagnostic &first = diagnostic.front();
    Span span = first.span.value_or(source.nameSpan(op));
    if (!reported.emplace(span, first.message).second)
      return;
    LoadProblem &problem = report(kind, op, first.message);
    problem.span = span;
    problem.upstream = std::move(diagnostic);
  }

  void block(mlir::Operation *op, const std::string &why) {
    program.blockers.try_emplace(op, source.lineOf(op) + " " + why);
  }

  /// Puts a placeholder in the op's place. Regions of script ops move over to it.
  mlir::Operation *replace(mlir::Operation *op, const std::string &why = "is not valid") {
    llvm::SmallVector<mlir::Value> operands = llvm::filter_to_vector(
        op->getOperands(), [&](mlir::Value value) { return !comesLater(value, op); });
    bool keepsRegions = knownOp(op).runsBody;
    mlir::Operation *opaque =
        OpaqueOp::create(op->getLoc(), writtenName(op), operands, op->getResultTypes(),
                         keepsRegions ? op->getNumRegions() : 0);
    if (!operands.empty() && operands.front() == op->getOperand(0) &&
        consumesTarget(program.context, writtenName(op), source.text(source.statementSpan(op))))
      llvm::cast<OpaqueOp>(opaque).setConsumedOperands({0});
    op->getBlock()->getOperations().insert(op->getIterator(), opaque);
    for (auto [from, to] : llvm::zip(op->getRegions(), opaque->getRegions()))
      to.takeBody(from);
    if (auto name = op->getAttrOfType<mlir::StringAttr>("sym_name"))
      program.brokenSequences.insert(name.getValue());
    source.transfer(op, opaque);
    for (std::size_t index : std::exchange(unresolved, {}))
      if (program.problems[index].op == op)
        program.problems[index].op = opaque;
    op->replaceAllUsesWith(opaque->getResults());
    op->dropAllReferences();
    op->remove();
    removed.push_back(op);
    block(opaque, why);
    return opaque;
  }

  static bool comesLater(mlir::Value value, mlir::Operation *user) {
    mlir::Operation *definer = value.getDefiningOp();
    mlir::Operation *ancestor = value.getParentBlock()->findAncestorOpInBlock(*user);
    return !ancestor || (definer && !definer->isBeforeInBlock(ancestor));
  }

  void verifyTree(mlir::Operation *op) {
    ActivityScope activity(source.nameSpan(op), source.statementSpan(op), writtenName(op));
    for (mlir::Region &region : op->getRegions()) {
      for (mlir::Block &body : region) {
        for (mlir::Operation &child : llvm::make_early_inc_range(body)) {
          if (!fitsParent(&child)) {
            report(Kind::Misplaced, &child,
                   "'" + writtenName(&child).str() + "' cannot stand in " + writtenName(op).str())
                .subject = writtenName(op);
            replace(&child, "holds an op that cannot stand there");
          } else if (isScriptOp(&child)) {
            verifyTree(&child);
          } else {
            verifyEmbedded(&child);
          }
        }
        if (knownOp(op).runsBody)
          repairTerminator(body);
      }
    }
    if (llvm::isa<OpaqueOp>(op))
      return;
    for (mlir::OpOperand &operand : op->getOpOperands()) {
      if (comesLater(operand.get(), op)) {
        report(Kind::Invalid, op, source.name(operand.get()) + " is used before its definition")
            .span = source.operandSpan(operand);
        replace(op);
        return;
      }
    }
    if (hasTooManyOperands(op))
      replace(op);
    else if (isCall(op))
      calls.push_back(op);
    else
      verifyOp(op);
  }

  /// Checked ahead of the rest of a call, since asking for the effects of such an include crashes.
  bool hasTooManyOperands(mlir::Operation *op) {
    auto include = llvm::dyn_cast<transform::IncludeOp>(op);
    if (!include || !include.getTargetAttr())
      return false;
    auto callee = mlir::SymbolTable::lookupNearestSymbolFrom<transform::NamedSequenceOp>(
        op, include.getTargetAttr());
    if (!callee || !callee.getFunctionTypeAttr() ||
        op->getNumOperands() <= callee.getNumArguments())
      return false;
    report(Kind::Invalid, op,
           displayName(callee) + " takes " + countOf(callee.getNumArguments(), "operand") +
               ", but is given " + std::to_string(op->getNumOperands()))
        .upstream = {
        {MlirDiagnostic::Kind::Error, source.nameSpan(op), wording::kOperandCount.str()}};
    return true;
  }

  /// An op of another dialect in a script op that takes such, as `pdl.pattern` is.
  void verifyEmbedded(mlir::Operation *op) {
    if (mlir::succeeded(mlir::verify(op)))
      return;
    for (Diagnostics &error : groupsOf(capture.take(), MlirDiagnostic::Kind::Error))
      report(Kind::Invalid, op->getParentOp(), std::move(error));
    block(op->getParentOp(), "is not valid");
  }

  void repairTerminator(mlir::Block &body) {
    for (mlir::Operation &op : llvm::make_early_inc_range(body)) {
      if (!isYield(&op) || &op == &body.back())
        continue;
      // A line being typed below it, or the terminator that the parser then adds, is no new
      // mistake.
      bool followsOn =
          std::all_of(std::next(op.getIterator()), body.end(), [&](mlir::Operation &later) {
            return llvm::isa<OpaqueOp>(later) || !source.isWritten(&later);
          });
      if (!followsOn)
        report(Kind::Invalid, &op,
               "'" + writtenName(&op).str() + "' must be the last op of its block");
      replace(&op);
    }
    if (!body.empty() && isYield(&body.back()))
      return;
    bool hadYield =
        llvm::any_of(body, [](mlir::Operation &op) { return writtenName(&op).ends_with("yield"); });
    if (!hadYield && !hasSyntaxError(body.getParentOp()))
      report(Kind::Invalid, body.getParentOp(), "the body must end with 'transform.yield'");
    addYield(body);
  }

  bool hasSyntaxError(mlir::Operation *op) const {
    Span statement = source.statementSpan(op);
    return llvm::any_of(program.problems, [&](const LoadProblem &problem) {
      return problem.kind == Kind::Syntax && statement.contains(problem.span);
    });
  }

  void addYield(mlir::Block &body) {
    mlir::Operation *owner = body.getParentOp();
    mlir::TypeRange types = owner->getResultTypes();
    if (auto type = owner->getAttrOfType<mlir::TypeAttr>("function_type"))
      if (auto function = llvm::dyn_cast<mlir::FunctionType>(type.getValue()))
        types = function.getResults();
    mlir::OperationState yield(owner->getLoc(), isStructuredMatch(owner)
                                                    ? "transform.match.structured.yield"
                                                    : "transform.yield");
    if (!types.empty()) {
      OpaqueOp results = OpaqueOp::create(owner->getLoc(), "", {}, types, 0);
      body.push_back(results);
      block(results, "starts a body that does not yield its results");
      yield.addOperands(results->getResults());
    }
    body.push_back(mlir::Operation::create(yield));
  }

  static bool holdsPlaceholder(mlir::Operation *op) {
    return op->walk([](OpaqueOp) { return mlir::WalkResult::interrupt(); }).wasInterrupted();
  }

  /// Whether an error on `op` may only be due to something that we could not read.
  bool mayFollowOn(mlir::Operation *op, llvm::StringRef message) const {
    if (misread.contains(op) ||
        (llvm::isa_and_nonnull<OpaqueOp>(op->getParentOp()) && message.contains(wording::kParent)))
      return true;
    return llvm::any_of(op->getOperands(), [&](mlir::Value value) {
      mlir::Operation *definer = value.getDefiningOp();
      return definer && (llvm::isa<OpaqueOp>(definer) || program.tolerated.contains(definer)) &&
             message.contains(wording::kOperand);
    });
  }

  /// The first error of the op alone, if it has one. Warnings are reported on the way.
  std::optional<Diagnostics> firstError(mlir::Operation *op,
                                        llvm::function_ref<llvm::LogicalResult()> check) {
    bool valid = mlir::succeeded(check());
    Diagnostics said = capture.take();
    for (Diagnostics &warning : groupsOf(said, MlirDiagnostic::Kind::Warning))
      if (!holdsPlaceholder(op))
        report(Kind::Warning, op, std::move(warning));
    if (valid)
      return std::nullopt;
    auto errors = groupsOf(said, MlirDiagnostic::Kind::Error);
    if (errors.empty())
      return Diagnostics{{.message = "MLIR rejects this op, and does not say why"}};
    return std::move(errors.front());
  }

  /// The check that an op declares an effect on each result takes quadratic time, and no text can
  /// make a split fail it.
  static llvm::LogicalResult verifyAlone(mlir::Operation *op) {
    auto split = llvm::dyn_cast<transform::SplitHandleOp>(op);
    constexpr unsigned kManyResults = 256;
    if (split && op->getNumResults() > kManyResults && op->getNumOperands() == 1 &&
        op->getNumRegions() == 0 && op->getNumSuccessors() == 0 &&
        op->getDiscardableAttrs().empty())
      return llvm::success(llvm::succeeded(split.verifyInvariantsImpl()) &&
                           llvm::succeeded(split.verify()));
    return mlir::verify(op, /*verifyRecursively=*/false);
  }

  void verifyOp(mlir::Operation *op) {
    constexpr int kMostRepairs = 3;
    for (int repairs = 0;; ++repairs) {
      std::optional<Diagnostics> error = firstError(op, [&] { return verifyAlone(op); });
      if (!error)
        return;
      std::string message = error->front().message;
      // These ops keep their effects, so that the lifetime analysis can word the mistake better.
      if (wording::saysAny(message, wording::kSecondConsumer))
        return report(Kind::Invalid, op, std::move(*error));
      bool tolerated = program.tolerated.contains(op);
      if (tolerated && op->getNumRegions() == 0) {
        program.unverified = true;
        return;
      }
      if (!tolerated && !mayFollowOn(op, message))
        report(Kind::Invalid, op, std::move(*error));
      if (wording::rejectsAnnotations(message))
        return block(op, "has wrong annotations on its arguments");
      if (repairs == kMostRepairs || !repair(op, message)) {
        replace(op);
        return;
      }
    }
  }

  /// Repairs a mistake that is beside the op rather than in it. Returns whether it did.
  bool repair(mlir::Operation *op, llvm::StringRef message) {
    llvm::StringRef attribute = transform::TransformDialect::kWithNamedSequenceAttrName;
    if (message.contains(wording::kWithNamedSequence) && op->getParentOp()) {
      op->getParentOp()->setAttr(attribute, mlir::UnitAttr::get(&program.context));
      return true;
    }
    if (!knownOp(op).runsBody || !wording::saysAny(message, wording::kTerminator, wording::kYield))
      return false;
    for (mlir::Region &region : op->getRegions()) {
      for (mlir::Block &body : region) {
        replace(&body.back());
        addYield(body);
      }
    }
    return true;
  }

  void verifyCall(mlir::Operation *op) {
    if (removed.findAncestorOpInBlock(*op))
      return;
    ActivityScope activity(source.nameSpan(op), source.statementSpan(op), writtenName(op));
    std::string missing;
    for (mlir::SymbolRefAttr callee : calledSequences(op)) {
      if (symbolTables.lookupNearestSymbolFrom(op, callee))
        continue;
      missing = callee.getLeafReference().str();
      if (program.brokenSequences.contains(missing))
        continue;
      LoadProblem &problem = report(Kind::UndefinedSequence, op, "@" + missing + " is not defined");
      problem.span = source.findToken(op, "@" + missing);
      problem.subject = missing;
    }
    if (!missing.empty()) {
      replace(op, "needs @" + missing + ", which is not defined");
      return;
    }
    std::optional<Diagnostics> error = firstError(op, [&] {
      // A generic op may lack the attributes that the check of its symbols relies on.
      return calledSequences(op).empty()
                 ? mlir::verify(op)
                 : llvm::cast<mlir::SymbolUserOpInterface>(op).verifySymbolUses(symbolTables);
    });
    if (!error)
      return verifyOp(op);
    if (wording::rejectsAnnotations(error->front().message)) {
      report(Kind::Invalid, calleeAt(op, error->front().span), std::move(*error));
      block(op, "calls a sequence with wrong annotations on its arguments");
      // An include would only complain of the same: its effects are its callee's annotations.
      if (!llvm::isa<transform::IncludeOp>(op))
        verifyOp(op);
      return;
    }
    report(Kind::Invalid, op, std::move(*error));
    replace(op);
  }

  mlir::Operation *calleeAt(mlir::Operation *call, std::optional<Span> span) {
    for (mlir::SymbolRefAttr name : calledSequences(call))
      if (mlir::Operation *callee = symbolTables.lookupNearestSymbolFrom(call, name);
          source.nameSpan(callee) == span)
        return callee;
    return call;
  }

  Program &program;
  SourceIndex &source;
  DiagnosticCapture capture;
  mlir::SymbolTableCollection symbolTables;
  std::vector<mlir::Operation *> calls;
  /// Ops that were read although a brace of theirs is never closed, or a label is broken.
  llvm::DenseSet<mlir::Operation *> misread;
  std::set<std::pair<Span, std::string>> reported;
  /// Problems whose op may yet be replaced.
  std::vector<std::size_t> unresolved;
  mlir::Block &removed;
};

} // namespace

std::vector<mlir::Operation *> findScripts(mlir::Operation *root) {
  std::vector<mlir::Operation *> scripts;
  root->walk<mlir::WalkOrder::PreOrder>([&](mlir::Operation *op) {
    if (!isScriptOp(op))
      return mlir::WalkResult::advance();
    if (llvm::isa<mlir::ModuleOp>(op->getParentOp()) || op->getNumOperands() == 0)
      scripts.push_back(op);
    return mlir::WalkResult::skip();
  });
  return scripts;
}

llvm::SmallVector<mlir::SymbolRefAttr> calledSequences(mlir::Operation *op) {
  llvm::SmallVector<mlir::SymbolRefAttr> callees;
  if (isCall(op))
    for (llvm::StringRef name : {"target", "matcher", "matchers", "actions"})
      if (mlir::Attribute attribute = op->getInherentAttr(name).value_or(nullptr))
        attribute.walk<mlir::WalkOrder::PreOrder>([&](mlir::SymbolRefAttr callee) {
          callees.push_back(callee);
          return mlir::WalkResult::skip();
        });
  return callees;
}

void verifyScripts(Program &program, FileId file, mlir::ModuleOp module, mlir::Block &removed) {
  Activity::current().phase = Activity::Phase::Verifying;
  ScriptVerifier(program, removed).run(module, file);
  Activity::current().phase = Activity::Phase::Reading;
}

} // namespace tlsp
