#include "core/ir/MlirWording.h"
#include "core/ir/ScriptOps.h"
#include "core/lifetime/Lifetimes.h"
#include "core/rules/support/Example.h"
#include "core/rules/support/StatementText.h"
#include "core/rules/support/Wording.h"

#include "mlir/Dialect/Transform/IR/TransformOps.h"
#include "llvm/ADT/StringExtras.h"

namespace tlsp {
namespace {

using Cause = InvalidationCause;

/// Notes are added in the order of their use to the reader, and the rest is left out.
void addNote(Finding &finding, std::optional<Span> span, std::string message) {
  constexpr std::size_t kMostNotes = 4;
  if (finding.related.size() < kMostNotes)
    relate(finding, span, std::move(message));
}

/// A name for a handle that is matched again for this use. It holds the line, so that the fixes
/// of several uses can be applied together.
std::string nameForMatch(const SourceIndex &source, mlir::OpOperand &use) {
  const Span at = source.operandSpan(use);
  const SourceFile &file = source.file(at.file);
  std::string base = source.name(use.get());
  if (base.size() < 2 || llvm::isDigit(base[1]))
    base = "%matched";
  base = concat(llvm::StringRef(base).split('#').first, "_", file.lineOf(at.range.begin) + 1);
  return freshValueName(file,
                        use.getOperandNumber() ? concat(base, "_", use.getOperandNumber()) : base);
}

/// The match without its result name.
std::string matchText(const SourceIndex &source, const StaticStaleUse::Rematch &rematch) {
  const StatementText match(source, rematch.match);
  const Range scope = source.operandSpan(rematch.match->getOpOperand(0)).range;
  return concat(match.slice({match.range(match.name()).begin, scope.begin}),
                source.name(rematch.scope), match.slice({scope.end, match.whole().end}));
}

Fix matchAgain(const SourceIndex &source, mlir::OpOperand &use,
               const StaticStaleUse::Rematch &rematch) {
  const StatementText user(source, use.getOwner());
  const std::string name = nameForMatch(source, use);
  const std::string statement = concat(name, " = ", matchText(source, rematch), user.newLine());
  const Offset start = user.whole().begin;
  return {concat("Match ", source.name(use.get()), " again in ", source.name(rematch.scope)),
          false,
          {{{start, start}, statement}, {source.operandSpan(use).range, name}}};
}

/// Neither fix is safe: each picks ops that the author may not have meant.
void addFixes(const SourceIndex &source, mlir::OpOperand &use, const StaticStaleUse &stale,
              Finding &finding) {
  if (source.text(finding.span) != source.name(use.get()))
    return;
  if (stale.replacement) {
    const std::string name = source.name(stale.replacement);
    finding.fixes.push_back({"Use " + name, false, {{finding.span.range, name}}});
  }
  if (stale.rematch && stale.invalidation.consumer != use.getOwner())
    finding.fixes.push_back(matchAgain(source, use, *stale.rematch));
}

/// What the interpreter says, where it notices.
std::vector<MlirDiagnostic> interpreterError(const SourceIndex &source, mlir::OpOperand &use,
                                             const Invalidation &invalidation) {
  if (!invalidation.calls.empty() || use.getOwner()->hasTrait<mlir::OpTrait::IsTerminator>())
    return {};
  return {{MlirDiagnostic::Kind::Error, source.nameSpan(use.getOwner()),
           wording::kInvalidatedHandle.str()},
          {MlirDiagnostic::Kind::Note, source.nameSpan(invalidation.consumer),
           concat(wording::kInvalidatedBy, invalidation.consumed->getOperandNumber())}};
}

/// `transform.sequence` does not verify if a handle of its body has two consumers, run or not.
std::optional<MlirDiagnostic> verifierError(const SourceIndex &source, mlir::OpOperand &use,
                                            const Invalidation &invalidation) {
  mlir::Value handle = use.get();
  mlir::Operation *sequence = handle.getParentBlock()->getParentOp();
  if (invalidation.cause != Cause::Consumed || invalidation.consumed == &use ||
      !llvm::isa<mlir::transform::SequenceOp>(sequence) ||
      !llvm::is_contained(consumedOperands(use.getOwner()), &use))
    return std::nullopt;

  if (auto result = llvm::dyn_cast<mlir::OpResult>(handle))
    return MlirDiagnostic{MlirDiagnostic::Kind::Error, source.nameSpan(result.getOwner()),
                          concat("result #", result.getResultNumber(), wording::kSecondConsumer)};
  return MlirDiagnostic{MlirDiagnostic::Kind::Error, source.nameSpan(sequence),
                        concat("'transform.sequence' op block argument #",
                               llvm::cast<mlir::BlockArgument>(handle).getArgNumber(),
                               wording::kSecondConsumer)};
}

std::string wordStaleUse(const SourceIndex &source, mlir::OpOperand &use,
                         const StaticStaleUse &stale) {
  const Invalidation &invalidation = stale.invalidation;
  const std::string name = source.name(use.get());
  mlir::Operation *consumer = invalidation.consumer;
  std::string text;
  if (invalidation.cause == Cause::Consumed && consumer == use.getOwner() && !stale.loop)
    text = concat(name, " is given twice to ", displayName(consumer), ", which consumes it");
  else if (invalidation.cause == Cause::Consumed)
    text = concat(name, " is used after ", displayName(consumer), " consumed it");
  else
    text = concat(name, invalidation.certain ? " is stale: " : " is likely stale: ",
                  invalidation.of(use.get(), source).reason());
  if (stale.loop)
    text += ", in the previous iteration of foreach";
  else if (invalidation.condition)
    text += concat(", if that part of ", displayName(invalidation.condition), " ran");
  if (stale.call)
    text += concat(" (when called on ",
                   source.describeLine(source.nameSpan(stale.call), source.operandSpan(use)), ")");
  return text;
}

std::string describeLink(const SourceIndex &source, const HandleLink &link) {
  // In the order of `HandleLink::Kind`.
  constexpr std::array kRelations{" comes from ", " is a part of ", " lies inside ",
                                  " takes the place of ", " encloses "};
  return source.name(link.handle) + kRelations.at(static_cast<std::size_t>(link.kind)) +
         source.name(link.other);
}

/// How the stale handle is tied to the consumed one, in one sentence.
std::string describeOrigin(const SourceIndex &source, mlir::Value handle,
                           const StaticStaleUse &stale) {
  if (stale.links.size() == 1)
    return describeLink(source, stale.links.front());
  const mlir::Value consumed = stale.invalidation.consumed->get();
  llvm::SmallVector<std::string> between;
  for (const HandleLink &link : stale.links)
    for (const mlir::Value value : {link.handle, link.other})
      if (value != handle && value != consumed && !llvm::is_contained(between, source.name(value)))
        between.push_back(source.name(value));
  if (between.empty())
    return source.name(handle) + " is defined here";
  return concat(source.name(handle), " is tied to ", source.name(consumed), " through ",
                llvm::join(between, ", "));
}

Finding findingFor(const SourceIndex &source, mlir::OpOperand &use, const StaticStaleUse &stale) {
  const Invalidation &invalidation = stale.invalidation;
  Finding finding{rule::kUseAfterConsume,
                  invalidation.certain ? Severity::Error : Severity::Warning,
                  source.operandSpan(use), wordStaleUse(source, use, stale)};
  addNote(finding, source.operandSpan(*invalidation.consumed),
          concat(source.name(invalidation.consumed->get()), " is consumed here"));
  addNote(finding,
          source.definitionSpan(stale.links.size() == 1 ? stale.links.front().handle : use.get()),
          describeOrigin(source, use.get(), stale));
  if (!invalidation.calls.empty())
    addNote(finding, source.nameSpan(invalidation.calls.front()), "through this call");
  if (stale.loop)
    addNote(finding, source.nameSpan(stale.loop), "the body runs once for each element");
  if (stale.call)
    addNote(finding, source.nameSpan(stale.call), "the handles of this call overlap");
  addFixes(source, use, stale, finding);
  finding.upstream = interpreterError(source, use, invalidation);
  return finding;
}

void checkUseAfterConsume(RuleContext &context) {
  for (const auto &[use, stale] : context.lifetimes.staleUses) {
    const std::optional<MlirDiagnostic> rejection =
        verifierError(context.source, *use, stale.invalidation);
    Finding finding = findingFor(context.source, *use, stale);
    if (!rejection) {
      context.guess(use->getOwner(), std::move(finding));
      continue;
    }
    finding.severity = Severity::Error;
    finding.upstream = {*rejection};
    context.report(use->getOwner(), std::move(finding));
  }
}

/// Takes the verifier's complaint where a finding of this rule stands in its place.
bool explainSecondConsumer(RuleContext &context, const LoadProblem &problem) {
  return wording::saysAny(problem.message, wording::kSecondConsumer) &&
         llvm::any_of(context.lifetimes.staleUses, [&](const auto &stale) {
           return verifierError(context.source, *stale.first, stale.second.invalidation) ==
                  problem.upstream.front();
         });
}

class StaleUseObserver : public RuleObserver {
public:
  using RuleObserver::RuleObserver;

  void checkedOperands(mlir::Operation *op, const RunningStep *inside,
                       llvm::ArrayRef<StaleUse> stale) override {
    for (const StaleUse &use : stale) {
      if (!worded.insert({use.use, use.invalidation.certain}).second)
        continue;
      Finding finding = use.invalidation.consumed ? consumed(use) : erased(use);
      const RunningStep *caller = inside;
      while (caller && caller->op->getNumRegions() != 0)
        caller = caller->parent;
      if (caller)
        addNote(finding, source.nameSpan(caller->op), "called from here");
      relatePayload(finding, use);
      context.report(op, std::move(finding));
    }
  }

private:
  /// The run's verdict, told with the static chain of handles where the two agree.
  Finding consumed(const StaleUse &use) const {
    const Invalidation &invalidation = use.invalidation;
    StaticStaleUse stale;
    if (const auto known = context.lifetimes.staleUses.find(use.use);
        known != context.lifetimes.staleUses.end()) {
      if (known->second.invalidation.consumed == invalidation.consumed) {
        stale = known->second;
        stale.call = nullptr;
      } else {
        stale.rematch = known->second.rematch;
      }
    }
    stale.invalidation = invalidation;
    Finding finding = findingFor(source, *use.use, stale);
    if (!use.invalidation.certain)
      finding.message += "; its payload happened to survive that step";
    return finding;
  }

  Finding erased(const StaleUse &use) const {
    const Invalidation &invalidation = use.invalidation;
    const Span at = source.operandSpan(*use.use);
    const std::string name = source.name(use.use->get());
    Finding finding{rule::kUseAfterConsume,
                    use.invalidation.certain ? Severity::Error : Severity::Warning, at,
                    concat(name, " is stale: ", invalidation.of(use.use->get(), source).reason())};
    addNote(finding, source.nameSpan(invalidation.consumer), "erased here");
    addNote(finding, source.definitionSpan(use.use->get()), name + " is defined here");
    if (!invalidation.calls.empty())
      addNote(finding, source.nameSpan(invalidation.calls.front()), "through this call");
    return finding;
  }

  void relatePayload(Finding &finding, const StaleUse &use) const {
    const Invalidation &invalidation = use.invalidation;
    if (invalidation.victim)
      addNote(finding, invalidation.victim->source,
              concat("the ", invalidation.victim->opName, " of ", source.name(use.use->get()),
                     " comes from here"));
    if (invalidation.ancestor && invalidation.cause == InvalidationCause::Nested &&
        (!invalidation.victim || invalidation.victim->source != invalidation.ancestor->source))
      addNote(finding, invalidation.ancestor->source,
              concat("the ", invalidation.ancestor->opName, " around it comes from here"));
  }

  std::set<std::pair<mlir::OpOperand *, bool>> worded;
};

} // namespace

extern const Rule kUseAfterConsumeRule{
    .id = rule::kUseAfterConsume,
    .summary = "A handle is used after a step consumed it, or consumed ops that it points to.",
    .explanation =
        "A step that consumes a handle may erase its ops, so it also kills every other handle to "
        "those ops, to their results and to anything inside them. Handles to enclosing ops stay "
        "alive. Go on with the handle that the step returns, or match the ops again after it.\n\n"
        "Without a run, the finding is an error where it is certain and a warning where it depends "
        "on the payload. Where a run reaches the op, its verdict stands. See "
        "[Handle lifetimes](lifetimes.md).",
    .broken = TLSP_EXAMPLE(R"(
    %clean = transform.apply_registered_pass "canonicalize" to %fn
      : (!transform.any_op) -> !transform.any_op
    %generic = transform.structured.generalize %mm : (!transform.any_op) -> !transform.any_op)"),
    .repaired = TLSP_EXAMPLE(R"(
    %clean = transform.apply_registered_pass "canonicalize" to %fn
      : (!transform.any_op) -> !transform.any_op
    %again = transform.structured.match ops{["linalg.matmul"]} in %clean
      : (!transform.any_op) -> !transform.any_op
    %generic = transform.structured.generalize %again : (!transform.any_op) -> !transform.any_op)"),
    .holdsForDrivers = true,
    .explainProblem = explainSecondConsumer,
    .checkScript = checkUseAfterConsume,
    .watchRun = makeObserver<StaleUseObserver>,
};

} // namespace tlsp
