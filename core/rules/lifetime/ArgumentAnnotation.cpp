#include "core/ir/MlirWording.h"
#include "core/ir/OpaqueOp.h"
#include "core/ir/ScriptOps.h"
#include "core/ir/ScriptVerifier.h"
#include "core/rules/support/Example.h"
#include "core/rules/support/Scripts.h"
#include "core/rules/support/StatementText.h"
#include "core/rules/support/Wording.h"

#include "mlir/Dialect/Transform/IR/TransformOps.h"
#include "llvm/ADT/StringExtras.h"

namespace tlsp {
namespace {

using mlir::transform::NamedSequenceOp;

constexpr const char *kConsumed = "transform.consumed";
constexpr const char *kReadonly = "transform.readonly";

/// One argument of a named sequence: how it is marked, and what the body does with it.
struct Argument {
  std::string name;
  bool markedConsumed = false;
  bool markedReadonly = false;
  /// The first use that consumes it; else null.
  mlir::OpOperand *consumer = nullptr;
  /// Whether the verifier sees a consumer. It does not look inside regions.
  bool visiblyConsumed = false;
  /// Whether all its users are ops whose effects we know.
  bool understood = false;
  /// Its tokens in the signature are [firstToken, endToken); empty in the generic form.
  std::size_t firstToken = 0;
  std::size_t endToken = 0;

  bool isUnmarked() const { return !markedConsumed && !markedReadonly; }
};

class Signature {
public:
  Signature(const SourceIndex &source, NamedSequenceOp sequence)
      : source(source), sequence(sequence), text(source, sequence) {
    for (unsigned i = 0; i < sequence.getNumArguments(); ++i)
      arguments.push_back(readArgument(i));
    symbol = text.name();
    while (symbol < text.size() && text.kind(symbol) != TokenKind::Symbol)
      ++symbol;
    if (text.kind(text.name()) != TokenKind::Word)
      symbol = text.name();
    else if (TokenId closer = text.closerOf(symbol + 1, text.size()); closer < text.size())
      findTokens(text.splitAtCommas(symbol + 2, closer));
  }

  std::vector<Argument> arguments;

  /// The argument's first token if it is on the line that MLIR reports, else the sequence's name.
  Span spanOf(const Argument &argument) const {
    const Span name = source.nameSpan(sequence);
    const SourceFile &file = source.file(name.file);
    const bool sameLine = argument.endToken && file.lineOf(text.range(argument.firstToken).begin) ==
                                                   file.lineOf(name.range.begin);
    return text.span(sameLine ? argument.firstToken : symbol);
  }

  /// The edit that leaves the argument with this annotation alone.
  std::optional<TextEdit> mark(const Argument &argument, const char *wanted) const {
    if (!argument.endToken)
      return std::nullopt;
    const auto find = [&](std::string_view spelling) {
      std::size_t at = argument.firstToken;
      while (at < argument.endToken &&
             llvm::StringRef(text.text(at)).trim('"') != llvm::StringRef(spelling))
        ++at;
      return at;
    };
    const auto after = [&](std::size_t token, std::string inserted) {
      return TextEdit{{text.range(token).end, text.range(token).end}, std::move(inserted)};
    };
    if (argument.isUnmarked()) {
      const std::size_t brace = find("{");
      if (brace == argument.endToken)
        return after(find("loc") - 1, concat(" {", wanted, "}"));
      return after(brace, concat(wanted, text.kind(brace + 1) == TokenKind::RBrace ? "" : ", "));
    }
    const std::size_t wrong = find(std::string_view(wanted) == kConsumed ? kReadonly : kConsumed);
    if (wrong == argument.endToken)
      return std::nullopt;
    if (!argument.markedConsumed || !argument.markedReadonly)
      return TextEdit{text.range(wrong), wanted};
    if (text.kind(wrong + 1) == TokenKind::Comma)
      return TextEdit{{text.range(wrong).begin, text.range(wrong + 2).begin}, ""};
    if (text.kind(wrong + 1) == TokenKind::RBrace)
      return TextEdit{{text.range(wrong - 1).begin, text.range(wrong).end}, ""};
    return std::nullopt;
  }

private:
  Argument readArgument(unsigned position) {
    Argument argument{.name = concat("argument #", position),
                      .markedConsumed = sequence.getArgAttr(position, kConsumed) != nullptr,
                      .markedReadonly = sequence.getArgAttr(position, kReadonly) != nullptr};
    if (sequence.getBody().empty() || position >= sequence.getBody().getNumArguments())
      return argument;
    const mlir::Value value = sequence.getBody().getArgument(position);
    argument.name = source.name(value);
    argument.understood = true;
    for (mlir::OpOperand &use : value.getUses()) {
      argument.understood = argument.understood && !llvm::isa<OpaqueOp>(use.getOwner());
      if (!llvm::is_contained(consumedOperands(use.getOwner()), &use))
        continue;
      argument.visiblyConsumed =
          argument.visiblyConsumed || use.getOwner()->getParentOp() == sequence;
      if (!argument.consumer || source.operandSpan(use) < source.operandSpan(*argument.consumer))
        argument.consumer = &use;
    }
    return argument;
  }

  void findTokens(llvm::ArrayRef<std::pair<TokenId, TokenId>> items) {
    if (items.size() != arguments.size())
      return;
    for (const auto [argument, item] : llvm::zip(arguments, items)) {
      std::tie(argument.firstToken, argument.endToken) = item;
      if (text.kind(argument.firstToken) == TokenKind::Value)
        argument.name = text.text(argument.firstToken);
    }
  }

  const SourceIndex &source;
  NamedSequenceOp sequence;
  StatementText text;
  std::size_t symbol = 0;
};

std::string describeConsumption(const SourceIndex &source, const Argument &argument, Span from) {
  return concat(argument.name, " is marked readonly, but ",
                displayName(argument.consumer->getOwner()), " consumes it on ",
                source.describeLine(source.operandSpan(*argument.consumer), from));
}

/// What is wrong with an argument that the verifier rejects; empty if nothing is.
std::string describeMistake(const SourceIndex &source, const Argument &argument, Span from,
                            bool mustBeMarked) {
  if (argument.markedConsumed && argument.markedReadonly)
    return argument.name + " is marked both readonly and consumed";
  if (argument.markedReadonly && argument.visiblyConsumed)
    return describeConsumption(source, argument, from);
  if (!argument.isUnmarked() || !mustBeMarked)
    return "";
  if (!argument.understood && !argument.consumer)
    return concat(argument.name, " must be marked {", kReadonly, "} or {", kConsumed, "}");
  return concat(argument.name, " must be marked {", argument.consumer ? kConsumed : kReadonly, "}");
}

/// Whether any op calls the sequence, and whether one does so as a matcher.
std::pair<bool, bool> findCalls(const Program &program, NamedSequenceOp sequence) {
  const auto names = [&](mlir::SymbolRefAttr symbol) {
    return symbol.getLeafReference() == sequence.getSymNameAttr();
  };
  bool called = false;
  bool matches = false;
  forEachScriptOp(program, [&](mlir::Operation *op) {
    called = called || llvm::any_of(calledSequences(op), names);
    matches = matches || llvm::any_of(matchersOf(op), names);
  });
  return {called, matches};
}

/// One finding for all the arguments, since the verifier stops at the first.
bool explainRejection(RuleContext &context, const LoadProblem &problem, NamedSequenceOp sequence) {
  const Signature signature(context.source, sequence);
  const auto [isCalled, isMatcher] = findCalls(context.program, sequence);
  Finding finding = findingOf(rule::kArgumentAnnotation, Severity::Error, problem);
  std::vector<std::string> mistakes;
  Fix fix{"", true};
  Fix ifConsumed{"", false};
  bool isFixable = true;
  for (const Argument &argument : signature.arguments) {
    std::string mistake = describeMistake(context.source, argument, problem.span,
                                          isCalled || sequence.getBody().empty());
    if (mistake.empty())
      continue;
    const char *wanted = argument.consumer ? kConsumed : kReadonly;
    if (mistakes.empty()) {
      finding.span = signature.spanOf(argument);
      fix.title =
          concat("Mark ", argument.name, " as ", argument.consumer ? "consumed" : "readonly");
      ifConsumed.title = concat("Mark ", argument.name, " as consumed");
    } else {
      fix.title = "Correct the annotations of " + displayName(sequence);
    }
    mistakes.push_back(std::move(mistake));
    if (argument.consumer)
      relate(finding, context.source.operandSpan(*argument.consumer),
             argument.name + " is consumed here");
    const std::optional<TextEdit> edit = signature.mark(argument, wanted);
    // A matcher may not consume, so there it is the body that must change.
    isFixable = isFixable && edit && !(isMatcher && argument.consumer);
    fix.safe = fix.safe && (argument.understood || argument.consumer);
    if (edit)
      fix.edits.push_back(*edit);
    if (const std::optional<TextEdit> other = signature.mark(argument, kConsumed))
      ifConsumed.edits.push_back(*other);
  }
  if (mistakes.empty())
    return false;
  finding.message = concat("in ", displayName(sequence), ", ", llvm::join(mistakes, "; "));
  if (isFixable) {
    const bool isOpen = !fix.safe && mistakes.size() == 1 && !isMatcher;
    finding.fixes.push_back(std::move(fix));
    if (isOpen && !ifConsumed.edits.empty())
      finding.fixes.push_back(std::move(ifConsumed));
  }
  context.report(sequence, std::move(finding));
  return true;
}

bool explainNeedlessConsumed(RuleContext &context, const LoadProblem &problem,
                             NamedSequenceOp sequence) {
  const Signature signature(context.source, sequence);
  Finding finding = findingOf(rule::kArgumentAnnotation, Severity::Warning, problem);
  std::vector<std::string> names;
  Fix fix{"", true};
  for (const Argument &argument : signature.arguments) {
    // One that is consumed inside a region is rightly marked, whatever the verifier says.
    if (!argument.markedConsumed || argument.markedReadonly || argument.consumer)
      continue;
    if (names.empty())
      finding.span = signature.spanOf(argument);
    names.push_back(argument.name);
    if (const std::optional<TextEdit> edit = signature.mark(argument, kReadonly))
      fix.edits.push_back(*edit);
  }
  if (names.empty())
    return true;
  const bool isOne = names.size() == 1;
  finding.message =
      concat("in ", displayName(sequence), ", ", listOf(names), isOne ? " is" : " are",
             " marked consumed, but nothing consumes ", isOne ? "it" : "them");
  fix.title = concat("Mark ", listOf(names), " as readonly");
  // The mark may be there to kill the caller's handles, or to match a declaration elsewhere.
  fix.safe = llvm::is_contained(context.program.entries, sequence.getOperation());
  if (fix.edits.size() == names.size())
    finding.fixes.push_back(std::move(fix));
  context.report(sequence, std::move(finding));
  return true;
}

bool explainArgumentAnnotation(RuleContext &context, const LoadProblem &problem) {
  auto sequence = llvm::dyn_cast_or_null<NamedSequenceOp>(problem.op);
  const llvm::StringRef message = problem.message;
  if (!sequence)
    return false;
  if (problem.kind == LoadProblem::Kind::Warning && message.contains(wording::kNotConsumedInBody))
    return explainNeedlessConsumed(context, problem, sequence);
  return problem.kind == LoadProblem::Kind::Invalid && wording::rejectsAnnotations(message) &&
         explainRejection(context, problem, sequence);
}

/// The verifier lets these through, and callers then keep handles to what is gone.
void checkInsideRegions(RuleContext &context) {
  for (mlir::Operation *script : context.program.scripts) {
    auto sequence = llvm::dyn_cast<NamedSequenceOp>(script);
    if (!sequence || !context.source.isWritten(sequence) ||
        context.program.blockers.contains(script))
      continue;
    const Signature signature(context.source, sequence);
    for (const Argument &argument : signature.arguments) {
      if (!argument.markedReadonly || argument.markedConsumed || !argument.consumer ||
          argument.visiblyConsumed)
        continue;
      const auto [isCalled, isMatcher] = findCalls(context.program, sequence);
      if (!isCalled)
        break;
      const Span use = context.source.operandSpan(*argument.consumer);
      Finding finding{rule::kArgumentAnnotation, Severity::Warning, signature.spanOf(argument)};
      finding.message = concat("in ", displayName(sequence), ", ",
                               describeConsumption(context.source, argument, finding.span));
      relate(finding, use, argument.name + " is consumed here");
      if (const std::optional<TextEdit> edit = signature.mark(argument, kConsumed);
          edit && !isMatcher)
        finding.fixes.push_back({concat("Mark ", argument.name, " as consumed"), false, {*edit}});
      context.report(nullptr, std::move(finding));
    }
  }
}

} // namespace

extern const Rule kArgumentAnnotationRule{
    .id = rule::kArgumentAnnotation,
    .summary = "An argument of a named sequence is not marked with what the body does to it.",
    .explanation =
        "Callers go by `{transform.consumed}` and `{transform.readonly}` to know which of their "
        "handles survive a call. Each argument of a sequence that is called or only declared needs "
        "one of the two, and one that the body consumes cannot be `readonly`. An argument that is "
        "marked `consumed` and is not gets a warning: it kills the caller's handles for nothing.",
    .broken = TLSP_MODULE_EXAMPLE(R"(
  transform.named_sequence @generalize(%op: !transform.any_op {transform.readonly}) {
    %generic = transform.structured.generalize %op : (!transform.any_op) -> !transform.any_op
    transform.yield
  }
  transform.named_sequence @__transform_main(%root: !transform.any_op {transform.readonly}) {
    %mm = transform.structured.match ops{["linalg.matmul"]} in %root
      : (!transform.any_op) -> !transform.any_op
    transform.include @generalize failures(propagate) (%mm) : (!transform.any_op) -> ()
    transform.yield
  })"),
    .repaired = TLSP_MODULE_EXAMPLE(R"(
  transform.named_sequence @generalize(%op: !transform.any_op {transform.consumed}) {
    %generic = transform.structured.generalize %op : (!transform.any_op) -> !transform.any_op
    transform.yield
  }
  transform.named_sequence @__transform_main(%root: !transform.any_op {transform.readonly}) {
    %mm = transform.structured.match ops{["linalg.matmul"]} in %root
      : (!transform.any_op) -> !transform.any_op
    transform.include @generalize failures(propagate) (%mm) : (!transform.any_op) -> ()
    transform.yield
  })"),
    .explainProblem = explainArgumentAnnotation,
    .checkScript = checkInsideRegions,
};

} // namespace tlsp
