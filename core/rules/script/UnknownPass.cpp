#include "core/ir/LiveCatalog.h"
#include "core/ir/MlirWording.h"
#include "core/rules/support/Example.h"
#include "core/rules/support/Failures.h"
#include "core/rules/support/Scripts.h"
#include "core/rules/support/StatementText.h"
#include "core/rules/support/Wording.h"
#include "core/source/Spelling.h"

#include "mlir/Dialect/Transform/IR/TransformOps.h"
#include "mlir/Pass/PassManager.h"
#include "mlir/Pass/PassRegistry.h"

namespace tlsp {

namespace {

using mlir::transform::ApplyRegisteredPassOp;

/// Dear to make, so it is asked for only once something is wrong.
const std::vector<PassInfo> &allPasses() {
  static const std::vector<PassInfo> kPasses = registeredPasses(builtinCatalog());
  return kPasses;
}

const mlir::PassRegistryEntry *lookUp(llvm::StringRef name) {
  if (const mlir::PassRegistryEntry *pipeline = mlir::PassPipelineInfo::lookup(name))
    return pipeline;
  return mlir::PassInfo::lookup(name);
}

/// A finding on a name in the op, quoted or not, with the fix if another was meant.
Finding onName(const SourceIndex &source, mlir::Operation *op, llvm::StringRef name,
               std::string message, const std::optional<std::string> &meant) {
  Span token = source.findToken(op, concat('"', name, '"'));
  if (token == source.nameSpan(op))
    token = source.findToken(op, name);
  Finding finding{rule::kUnknownPass, Severity::Error, token, std::move(message)};
  if (!meant || token == source.nameSpan(op))
    return finding;
  suggestName(finding, withoutQuotes(source, token), *meant);
  if (!source.text(token).starts_with('"'))
    finding.fixes.back().edits.back().text = concat('"', *meant, '"');
  return finding;
}

Finding unknownPass(const SourceIndex &source, ApplyRegisteredPassOp op) {
  llvm::StringRef name = op.getPassName();
  NearestName nearest(name.ltrim('-'), name.size() > 4 ? 2 : 1);
  for (const PassInfo &pass : allPasses())
    nearest.consider(pass.name);
  Finding finding = onName(source, op, name, concat("no pass is named ", name), nearest.best());
  if (!nearest.best())
    finding.message += "; if it is your project's, load it with --load-pass-plugin";
  return finding;
}

/// The value as the pass would be given it; nothing for one that only a run knows.
std::optional<std::string> valueText(mlir::Attribute value) {
  if (auto text = llvm::dyn_cast<mlir::StringAttr>(value))
    return text.str();
  if (auto truth = llvm::dyn_cast<mlir::BoolAttr>(value))
    return truth.getValue() ? "true" : "false";
  if (auto number = llvm::dyn_cast<mlir::IntegerAttr>(value))
    return concat(number.getValue());
  return std::nullopt;
}

std::optional<Finding> checkOption(const SourceIndex &source, ApplyRegisteredPassOp op,
                                   const mlir::PassRegistryEntry &pass,
                                   mlir::NamedAttribute option) {
  llvm::StringRef key = option.getName();
  std::optional<std::string> value = valueText(option.getValue());
  std::string complaint;
  mlir::OpPassManager manager;
  auto complain = [&](const llvm::Twine &message) {
    complaint = message.str();
    return mlir::failure();
  };
  if (succeeded(pass.addToPipeline(manager, concat(key, "=", value.value_or("1")), complain)))
    return std::nullopt;
  bool unknown = wording::saysAny(complaint, concat(wording::kNoSuchOption, key));
  if (!unknown && !value)
    return std::nullopt;

  std::vector<std::string> names;
  NearestName nearest(key);
  std::string message = concat(op.getPassName(), " does not accept ", key, "=", value.value_or(""));
  auto known = std::ranges::find(allPasses(), op.getPassName().str(), &PassInfo::name);
  llvm::ArrayRef<PassOptionInfo> options;
  if (known != allPasses().end())
    options = known->options;
  for (const PassOptionInfo &info : options) {
    names.push_back(info.name);
    nearest.consider(info.name);
    if (info.name == key && !info.keywords.empty())
      message += "; the values are " + listOf(info.keywords, 10);
  }
  if (!unknown)
    return onName(source, op, key, message, std::nullopt);
  message = concat(op.getPassName(), " has no option ", key);
  if (!nearest.best() && !names.empty())
    message += "; it has " + listOf(names, 10);
  return onName(source, op, key, message, nearest.best());
}

std::optional<Finding> judgeUnknownPass(RuleContext &context, mlir::Operation *op) {
  auto apply = llvm::dyn_cast<ApplyRegisteredPassOp>(op);
  if (!apply)
    return std::nullopt;
  const mlir::PassRegistryEntry *pass = lookUp(apply.getPassName());
  if (!pass)
    return unknownPass(context.source, apply);
  for (mlir::NamedAttribute option : apply.getOptions())
    if (std::optional<Finding> finding = checkOption(context.source, apply, *pass, option))
      return finding;
  return std::nullopt;
}

/// Whether the author's own toolchain may well have the pass or option.
bool mayExistElsewhere(RuleContext &context, const Finding &finding) {
  return finding.fixes.empty() && context.mayBeRunOtherwise();
}

void checkUnknownPass(RuleContext &context) {
  forEachScriptOp(context.program, [&](mlir::Operation *op) {
    std::optional<Finding> finding = judgeUnknownPass(context, op);
    if (!finding)
      return;
    if (mayExistElsewhere(context, *finding))
      finding->severity = Severity::Info;
    else if (finding->fixes.empty() || context.mayBeRunOtherwise())
      finding->severity = Severity::Warning;
    else
      finding->severity = severityIfReached(context.program, op);
    context.guess(op, std::move(*finding));
  });
}

std::optional<Prediction> predictUnknownPass(RuleContext &context, const RunningStep &step) {
  std::optional<Finding> finding = judgeUnknownPass(context, step.op);
  if (!finding)
    return std::nullopt;
  if (!mayExistElsewhere(context, *finding))
    return Prediction{Prediction::Effect::Fails, std::move(*finding)};
  finding->severity = Severity::Info;
  return Prediction{Prediction::Effect::Crashes, std::move(*finding)};
}

} // namespace

extern const Rule kUnknownPassRule{
    .id = rule::kUnknownPass,
    .summary = "`apply_registered_pass` names a pass or an option that does not exist.",
    .explanation =
        "A value that the option rejects is reported too. Without a run, a name that is not close "
        "to a known one is a warning, since your project may add that pass; in a file that is "
        "visibly written for another toolchain it is info. Load such passes with "
        "`--load-pass-plugin`.",
    .broken = TLSP_EXAMPLE(R"(
    %clean = transform.apply_registered_pass "canonicalise" to %fn
      : (!transform.any_op) -> !transform.any_op)"),
    .repaired = TLSP_EXAMPLE(R"(
    %clean = transform.apply_registered_pass "canonicalize" to %fn
      : (!transform.any_op) -> !transform.any_op)"),
    .turn = Turn::First,
    .checkScript = checkUnknownPass,
    .watchRun = [](RuleContext &context) { return watchFor(context, predictUnknownPass); },
};

} // namespace tlsp
