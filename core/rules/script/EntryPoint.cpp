#include "core/ir/MlirWording.h"
#include "core/rules/support/Example.h"
#include "core/rules/support/Scripts.h"
#include "core/rules/support/Wording.h"
#include "core/source/Spelling.h"

#include "mlir/Dialect/Transform/IR/TransformOps.h"

namespace tlsp {

static bool isNearly(llvm::StringRef name, llvm::StringRef wanted) {
  NearestName nearest(wanted.trim('_').lower());
  nearest.consider(name.trim('_').lower());
  return nearest.best().has_value();
}

/// `first` is the first sequence of the section, or null; `names` are those of all.
static void reportFailingRunLine(RuleContext &context, mlir::Operation *first,
                                 llvm::ArrayRef<std::string> names) {
  const Program &program = context.program;
  std::string wanted = program.inputs.settings.entryName();
  bool isInPayload = program.payload()
                         ->walk([&](transform::NamedSequenceOp sequence) {
                           return sequence.getSymName() == wanted ? mlir::WalkResult::interrupt()
                                                                  : mlir::WalkResult::advance();
                         })
                         .wasInterrupted();
  // `mlir-opt` stops at an earlier error.
  bool hasError = false;
  forEachScriptOp(program, [&](mlir::Operation *op) { hasError |= context.hasError(op); });
  if (hasError || !program.isWhole() || (isInPayload && !program.inputs.runLine.replacesScript))
    return;
  Span start{kMainFile,
             program.inputs.main().lineRange(program.inputs.main().lineOf(program.section.begin))};
  if (!first && !program.scripts.empty() &&
      context.source.nameSpan(program.scripts.front()).file == kMainFile)
    first = program.scripts.front();
  Finding finding{rule::kEntryPoint, Severity::Error,
                  first ? context.source.nameSpan(first) : start,
                  concat("the RUN line starts at @", wanted, ", but this section has ",
                         names.empty() ? "no such sequence" : "only " + listOf(names))};
  finding.upstream = {{MlirDiagnostic::Kind::Error, context.source.span(program.payload().getLoc()),
                       concat(wording::kNoEntryPoint, wanted)}};
  context.report(nullptr, std::move(finding));
}

static void checkEntryPoint(RuleContext &context) {
  const Program &program = context.program;
  const std::string &asked = program.inputs.settings.entryPoint;
  if (!program.entries.empty() || !program.inputs.settings.noRunReason.empty())
    return;
  std::string wanted = program.inputs.settings.entryName();
  std::vector<transform::NamedSequenceOp> near;
  std::vector<std::string> names;
  mlir::Operation *first = nullptr;
  for (mlir::Operation *script : program.scripts) {
    auto sequence = llvm::dyn_cast<transform::NamedSequenceOp>(script);
    if (sequence && sequence.getSymName() == wanted)
      return;
    if (!sequence || sequence.isExternal() || context.source.nameSpan(script).file != kMainFile)
      continue;
    first = first ? first : script;
    names.push_back(concat("@", sequence.getSymName()));
    if (isNearly(sequence.getSymName(), wanted))
      near.push_back(sequence);
  }
  // The entry point may be there, in a statement that could not be read.
  if (llvm::any_of(program.problems, [&](const LoadProblem &problem) {
        return problem.opName == "transform.named_sequence" &&
               context.source.text({problem.span.file, problem.statement}).find("@" + wanted) !=
                   std::string_view::npos;
      }))
    return;

  // Several near names are numbered variants, of which the driver picks one.
  if (near.size() == 1) {
    std::string name = concat("@", near.front().getSymName());
    Span symbol = context.source.findToken(near.front(), name);
    Finding finding{rule::kEntryPoint, Severity::Error, symbol,
                    concat("nothing runs, since the entry point is @", wanted, ", not ", name)};
    if (context.source.text(symbol) == name)
      finding.fixes.push_back({"Rename to @" + wanted, false, {{symbol.range, "@" + wanted}}});
    context.report(nullptr, std::move(finding));
  } else if (program.inputs.runLine.isFollowed) {
    reportFailingRunLine(context, first, names);
  } else if (first && !asked.empty() && program.hasPayload) {
    context.report(nullptr, {rule::kEntryPoint, Severity::Error, context.source.nameSpan(first),
                             concat("the settings ask for the entry point @", wanted,
                                    ", but this script has only ", listOf(names))});
  }
}

extern const Rule kEntryPointRule{
    .id = rule::kEntryPoint,
    .summary = "The entry point is missing, and it looks like a mistake.",
    .explanation =
        "A run starts at `@__transform_main`, or at the sequence that the settings name. "
        "This is reported when a sequence has nearly that name, or when the settings or the RUN "
        "line "
        "ask for one that is not there. Any other file of named sequences is a library.",
    .broken = TLSP_MODULE_EXAMPLE(R"(
  transform.named_sequence @transform_main(%root: !transform.any_op {transform.readonly}) {
    transform.yield
  })"),
    .repaired = TLSP_MODULE_EXAMPLE(R"(
  transform.named_sequence @__transform_main(%root: !transform.any_op {transform.readonly}) {
    transform.yield
  })"),
    .turn = Turn::Last,
    .checkScript = checkEntryPoint,
};

} // namespace tlsp
