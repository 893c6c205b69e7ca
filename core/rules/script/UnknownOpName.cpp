#include "core/rules/support/Example.h"
#include "core/rules/support/OpNames.h"
#include "core/rules/support/Scripts.h"
#include "core/rules/support/Wording.h"

#include "mlir/Dialect/Transform/IR/TransformOps.h"
#include "llvm/ADT/StringSet.h"

namespace tlsp {

namespace {

/// The payload op names that a script op looks for, or gives to the handles that it defines.
llvm::SmallVector<llvm::StringRef> namesIn(mlir::Operation *op) {
  llvm::SmallVector<llvm::StringRef> names = opNamesSought(op);

  llvm::SmallVector<mlir::Type> types(op->getResultTypes());
  for (mlir::Region &region : op->getRegions())
    llvm::append_range(types, region.getArgumentTypes());
  for (mlir::Type type : types)
    if (auto named = llvm::dyn_cast<transform::OperationType>(type))
      names.push_back(named.getOperationName());
  return names;
}

/// For `matmul`, the op of that name in one of the usual payload dialects.
std::optional<std::string> withDialect(mlir::MLIRContext &context, llvm::StringRef name) {
  for (const char *dialect : {"linalg.", "func.", "scf.", "tensor.", "builtin.", "memref.",
                              "vector.", "arith.", "affine.", "gpu."})
    if (context.isOperationRegistered(dialect + name.str()))
      return dialect + name.str();
  return std::nullopt;
}

class Checker {
public:
  explicit Checker(RuleContext &context) : context(context), mlir(context.program.context) {
    for (const LoadProblem &problem : context.program.problems)
      if (!problem.inScript)
        inPayload.insert(problem.opName);
  }

  void check(mlir::Operation *op, llvm::StringRef name) {
    if (mlir.isOperationRegistered(name) || inPayload.contains(name))
      return;
    bool bare = !name.contains('.');
    if (!bare && !mlir.getLoadedDialect(name.split('.').first))
      return;
    if (isWrittenInGenericForm(name))
      return;
    std::optional<RenamedOp> renamed = findRenamedOp(name);
    std::optional<std::string> meant = bare ? withDialect(mlir, name) : nearestOpName(mlir, name);
    if (!bare && (renamed || !meant) && context.mayBeRunOtherwise())
      return;

    std::string quoted = concat('"', name, '"');
    Span token = context.source.findToken(op, quoted);
    Finding finding{rule::kUnknownOpName, Severity::Warning, token,
                    concat("no op is named ", name, ", so this never matches")};
    if (renamed) {
      meant = renamed->newName;
      finding.message += "; it is now " + *meant;
    } else if (meant) {
      finding.message += "; did you mean " + *meant + "?";
    }
    if (meant && context.source.text(token) == quoted)
      finding.fixes.push_back(renameOpEverywhere(context.source.file(token.file), name, *meant));
    // A handle's type is repeated by the ops that pass it on.
    bool passedOn = llvm::any_of(op->getOperandTypes(), [&](mlir::Type type) {
      auto named = llvm::dyn_cast<transform::OperationType>(type);
      return named && named.getOperationName() == name;
    });
    if (!passedOn)
      context.report(op, std::move(finding));
  }

private:
  /// An unregistered op can be in the payload all the same.
  bool isWrittenInGenericForm(llvm::StringRef name) const {
    std::string written = concat('"', name, "\"(");
    const Program &program = context.program;
    return program.inputs.main().find(written, program.section) ||
           llvm::any_of(llvm::drop_begin(program.inputs.files),
                        [&](const SourceFile &file) { return file.contains(written); });
  }

  RuleContext &context;
  mlir::MLIRContext &mlir;
  /// Unknown names that the payload uses too, where they are reported.
  llvm::StringSet<> inPayload;
};

void checkUnknownOpName(RuleContext &context) {
  Checker checker(context);
  forEachScriptOp(context.program, [&](mlir::Operation *op) {
    for (llvm::StringRef name : namesIn(op))
      checker.check(op, name);
  });
}

} // namespace

extern const Rule kUnknownOpNameRule{
    .id = rule::kUnknownOpName,
    .severity = Severity::Warning,
    .summary = "A match or a handle type names an op that does not exist.",
    .explanation = "MLIR compares these names as plain strings. A misspelled one matches nothing, "
                   "the steps that follow do nothing, and `mlir-opt` exits with 0. Names in "
                   "dialects that this build lacks are left alone.",
    .broken = TLSP_EXAMPLE(R"(
    %fill = transform.structured.match ops{["linalg.fil"]} in %fn
      : (!transform.any_op) -> !transform.any_op)"),
    .repaired = TLSP_EXAMPLE(R"(
    %fill = transform.structured.match ops{["linalg.fill"]} in %fn
      : (!transform.any_op) -> !transform.any_op)"),
    .checkScript = checkUnknownOpName,
};

} // namespace tlsp
