#include "core/rules/support/Example.h"
#include "core/rules/support/Wording.h"

#include "mlir/Dialect/Transform/IR/TransformOps.h"

namespace tlsp {

/// The statement with its lines, if it has them to itself.
static Range wholeLines(const SourceFile &file, Range statement) {
  Range first = file.lineRange(file.lineOf(statement.begin));
  std::uint32_t lastLine = file.lineOf(statement.end);
  auto isBlank = [&](Range part) { return llvm::StringRef(file.slice(part)).trim().empty(); };
  if (!isBlank({first.begin, statement.begin}) ||
      !isBlank({statement.end, file.lineRange(lastLine).end}))
    return statement;
  return {first.begin, file.lineRange(lastLine + 1).begin};
}

static void checkUnusedSequence(RuleContext &context) {
  const Program &program = context.program;
  std::vector<transform::NamedSequenceOp> candidates;
  for (mlir::Operation *script : program.scripts) {
    auto sequence = llvm::dyn_cast<transform::NamedSequenceOp>(script);
    if (sequence && sequence.isPrivate() && !sequence.isExternal() &&
        context.source.nameSpan(script).file == kMainFile &&
        !llvm::is_contained(program.entries, script))
      candidates.push_back(sequence);
  }
  if (candidates.empty())
    return;

  // Mentions are counted in the text, since a statement that we cannot read may hold one.
  llvm::StringMap<unsigned> mentions;
  auto count = [&](Span span) {
    const SourceFile &file = context.source.file(span.file);
    for (const Token &token : lex(file.text(), span.range).tokens)
      if (token.kind == TokenKind::Symbol)
        ++mentions[llvm::StringRef(file.slice(token.range)).trim("@\"")];
  };
  for (mlir::Operation *script : program.scripts)
    count(context.source.statementSpan(script));
  for (const LoadProblem &problem : program.problems)
    if (!problem.op)
      count({problem.span.file, problem.statement});

  for (transform::NamedSequenceOp sequence : candidates) {
    std::string name = concat("@", sequence.getSymName());
    Span symbol = context.source.findToken(sequence, name);
    if (mentions.lookup(sequence.getSymName()) != 1 || context.source.text(symbol) != name)
      continue;
    Range lines = wholeLines(program.inputs.main(), context.source.statementSpan(sequence).range);
    context.report(sequence, {.rule = rule::kUnusedSequence,
                              .severity = Severity::Hint,
                              .span = symbol,
                              .message = name + " is private and nothing uses it",
                              .fixes = {{"Remove " + name, false, {{lines, ""}}}},
                              .unnecessary = true});
  }
}

extern const Rule kUnusedSequenceRule{
    .id = rule::kUnusedSequence,
    .severity = Severity::Hint,
    .summary = "Nothing uses a private named sequence.",
    .explanation = "Editors fade its name. A public sequence is never reported, since another file "
                   "may use it.",
    .broken = TLSP_MODULE_EXAMPLE(R"(
  transform.named_sequence private @clean(%op: !transform.any_op {transform.readonly}) {
    transform.apply_cse to %op : !transform.any_op
    transform.yield
  })"),
    .repaired = TLSP_MODULE_EXAMPLE(R"(
  transform.named_sequence @clean(%op: !transform.any_op {transform.readonly}) {
    transform.apply_cse to %op : !transform.any_op
    transform.yield
  })"),
    .holdsForDrivers = true,
    .checkScript = checkUnusedSequence,
};

} // namespace tlsp
