#include "core/rules/support/Example.h"
#include "core/rules/support/Wording.h"
#include "core/source/Spelling.h"
#include "core/syntax/TokenReader.h"

#include "mlir/Dialect/Transform/IR/TransformOps.h"
#include "llvm/Support/Path.h"

namespace tlsp {

namespace {

struct Definition {
  Span symbol;
  /// From the symbol to the last result type, on one line.
  std::string signature;
};

std::optional<Definition> findDefinition(const SourceIndex &source, FileId file,
                                         const std::string &symbol) {
  if (!source.file(file).contains(symbol))
    return std::nullopt;
  Outline outline(source.file(file));
  for (const Statement &statement : outline.statements) {
    if (outline.name(statement) != "transform.named_sequence" || statement.regions.empty())
      continue;
    TokenId body = outline.regions[statement.regions.front()].firstToken;
    TokenReader tokens(outline);
    TokenId first = tokens.findOutsideBrackets(statement.nameToken, body, [&](TokenId id) {
      return tokens.kind(id) == TokenKind::Symbol;
    });
    if (tokens.text(first) != symbol)
      continue;
    TokenId end = tokens.findOutsideBrackets(
        first, body, [&](TokenId id) { return tokens.text(id) == "attributes"; });
    return Definition{{file, tokens.range(first)}, tokens.spell(first, end)};
  }
  return std::nullopt;
}

/// Puts the declaration above the script that `user` lies in, and names the library if need be.
Fix declare(const RuleContext &context, mlir::Operation *user, const Definition &definition,
            bool isLinked) {
  while (user->getParentOp() && !llvm::isa<mlir::ModuleOp>(user->getParentOp()))
    user = user->getParentOp();
  Span script = context.source.statementSpan(user);
  const SourceFile &file = context.source.file(script.file);
  std::string newLine = concat(file.lineEnding(), file.indentationAt(script.range.begin));
  std::string library =
      llvm::sys::path::filename(context.source.file(definition.symbol.file).path()).str();
  std::string text = concat("transform.named_sequence private ", definition.signature, newLine);
  if (!isLinked) {
    const char *quote = library.find(' ') == std::string::npos ? "" : "\"";
    text = concat("// transform-lsp: library=", quote, library, quote, newLine, text);
  }
  return {concat("Declare ", context.source.text(definition.symbol), " from ", library),
          isLinked,
          {{{script.range.begin, script.range.begin}, text}}};
}

bool offerDeclaration(RuleContext &context, const LoadProblem &problem, const std::string &symbol,
                      Finding &finding) {
  const Inputs &inputs = context.program.inputs;
  for (FileId file : llvm::concat<const FileId>(inputs.libraries, inputs.neighbours)) {
    std::optional<Definition> definition = findDefinition(context.source, file, symbol);
    if (!definition || file == problem.span.file)
      continue;
    bool isLinked = llvm::is_contained(inputs.libraries, file);
    finding.message =
        concat(symbol, " is defined in ", llvm::sys::path::filename(inputs.files[file].path()),
               isLinked ? ", but must be declared here too"
                        : "; declare it here, and name that file as a library");
    relate(finding, definition->symbol, "defined here");
    if (problem.op && context.firstTime(concat(rule::kUndefinedSequence, symbol)))
      finding.fixes.push_back(declare(context, problem.op, *definition, isLinked));
    return true;
  }
  return false;
}

std::optional<std::string> nearestSequence(const Program &program, const std::string &symbol) {
  NearestName nearest(symbol, symbol.size() > 5 ? 2 : 1);
  for (mlir::Operation *script : program.scripts)
    if (auto sequence = llvm::dyn_cast<mlir::transform::NamedSequenceOp>(script))
      nearest.consider(concat("@", sequence.getSymName()));
  return nearest.best() == symbol ? std::nullopt : nearest.best();
}

bool explainUndefinedSequence(RuleContext &context, const LoadProblem &problem) {
  if (problem.kind != LoadProblem::Kind::UndefinedSequence)
    return false;
  std::string symbol = concat("@", llvm::StringRef(problem.subject).ltrim('@'));
  // Without libraries we cannot know that the author's driver does not supply it.
  bool certain = !context.program.inputs.libraries.empty() && !context.mayBeRunOtherwise();
  Finding finding{rule::kUndefinedSequence, certain ? Severity::Error : Severity::Warning,
                  problem.span, symbol + " is not defined"};
  finding.upstream = problem.upstream;
  if (!offerDeclaration(context, problem, symbol, finding)) {
    std::optional<std::string> meant = nearestSequence(context.program, symbol);
    if (meant && context.source.text(problem.span) == symbol)
      suggestName(finding, problem.span.range, *meant);
    else if (context.program.inputs.libraries.empty())
      finding.message += ", so it is assumed to consume nothing; if a library defines it, add "
                         "`// transform-lsp: library=PATH`";
    else
      finding.message += ", here or in the libraries";
  }
  context.report(problem.op, std::move(finding));
  return true;
}

} // namespace

extern const Rule kUndefinedSequenceRule{
    .id = rule::kUndefinedSequence,
    .severity = Severity::Warning,
    .summary = "The script calls a sequence that it neither defines nor declares.",
    .explanation =
        "With no library configured this is a warning, since your driver may supply the sequence; "
        "the call is then assumed to consume nothing, and a run stops at it. With libraries it is "
        "an error. MLIR needs a declaration even for a sequence that a library defines, and the "
        "fix adds one when a library or a file beside the script has the definition.",
    .broken = TLSP_MODULE_EXAMPLE(R"(
  transform.named_sequence @__transform_main(%root: !transform.any_op {transform.readonly}) {
    transform.include @mark failures(propagate) (%root) : (!transform.any_op) -> ()
    transform.yield
  })"),
    .repaired = TLSP_MODULE_EXAMPLE(R"(
  transform.named_sequence @mark(%op: !transform.any_op {transform.readonly}) {
    transform.annotate %op "acme.seen" : !transform.any_op
    transform.yield
  }
  transform.named_sequence @__transform_main(%root: !transform.any_op {transform.readonly}) {
    transform.include @mark failures(propagate) (%root) : (!transform.any_op) -> ()
    transform.yield
  })"),
    .explainProblem = explainUndefinedSequence,
};

} // namespace tlsp
