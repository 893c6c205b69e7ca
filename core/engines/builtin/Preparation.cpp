#include "core/engines/builtin/Preparation.h"

#include "core/ir/Diagnostics.h"
#include "core/ir/OpaqueOp.h"
#include "core/ir/ScriptOps.h"
#include "core/ir/ScriptVerifier.h"
#include "core/source/Spelling.h"
#include "core/trace/Activity.h"

#include "mlir/IR/Builders.h"
#include "mlir/IR/Verifier.h"
#include "mlir/Pass/PassManager.h"
#include "mlir/Pass/PassRegistry.h"
#include "llvm/Support/SaveAndRestore.h"

namespace tlsp {
namespace {

/// Takes the scripts out of the payload while this lives, so that what is done to the payload
/// leaves alone the ops that have been analysed.
class ScriptsSetAside {
public:
  explicit ScriptsSetAside(mlir::ModuleOp payload)
      : payload(payload), scripts(findScripts(payload)) {
    for (auto [index, script] : llvm::enumerate(scripts)) {
      OpaqueOp mark = OpaqueOp::create(script->getLoc(), std::to_string(index), {}, {}, 0);
      script->getBlock()->getOperations().insert(script->getIterator(), mark);
      script->remove();
    }
  }

  ~ScriptsSetAside() {
    for (mlir::Operation *mark : findScripts(payload)) {
      std::size_t index = 0;
      if (writtenName(mark).getAsInteger(10, index) || index >= scripts.size() ||
          scripts[index]->getBlock())
        continue;
      mark->getBlock()->getOperations().insert(mark->getIterator(), scripts[index]);
      mark->erase();
    }
    for (mlir::Operation *script : scripts)
      if (!script->getBlock())
        payload.push_back(script);
  }

  ScriptsSetAside(const ScriptsSetAside &) = delete;
  ScriptsSetAside &operator=(const ScriptsSetAside &) = delete;

private:
  mlir::ModuleOp payload;
  std::vector<mlir::Operation *> scripts;
};

/// A lone pass is added as a flag of `mlir-opt` adds it: nested under the op that it needs, which
/// the pipeline parser would refuse.
mlir::LogicalResult addPasses(llvm::StringRef pipeline, mlir::PassManager &passes) {
  auto [name, options] = pipeline.split('{');
  const mlir::PassInfo *pass = mlir::PassInfo::lookup(name);
  if (pass && (options.empty() || options.consume_back("}")) && !options.contains('}'))
    return pass->addToPipeline(passes, options,
                               [](const llvm::Twine &) { return mlir::failure(); });
  return mlir::parsePassPipeline(pipeline, passes, llvm::nulls());
}

llvm::Error runPassesBefore(const Program &program) {
  for (const std::string &pipeline : program.inputs.settings.passesBefore) {
    DiagnosticCapture capture(program.context, program.source);
    mlir::PassManager passes(&program.context, mlir::ModuleOp::getOperationName(),
                             mlir::PassManager::Nesting::Implicit);
    if (mlir::failed(addPasses(pipeline, passes)))
      return llvm::createStringError("the RUN line has a pass that we lack: " + pipeline);
    ScriptsSetAside aside(program.payload());
    if (mlir::failed(passes.run(program.payload()))) {
      std::vector<MlirDiagnostic> said = capture.take();
      return llvm::createStringError(pipeline + ", which runs before the script, failed" +
                                     (said.empty() ? "" : ": " + said.front().message));
    }
  }
  return llvm::Error::success();
}

} // namespace

std::string findObstacle(const Program &program, bool evenWithoutPayload) {
  const Settings &settings = program.inputs.settings;
  if (program.scripts.empty())
    return "there is no script";
  if (!program.payloadProblem.empty())
    return program.payloadProblem;
  if (program.entries.empty()) {
    std::string name = settings.entryName();
    return program.brokenSequences.contains(name) ? "the entry point @" + name + " has an error"
                                                  : "there is no entry point @" + name;
  }
  if (!settings.noRunReason.empty())
    return settings.noRunReason;
  if (!program.hasPayload && !evenWithoutPayload)
    return "there is no payload";
  for (mlir::Operation *entry : program.entries) {
    if (entry->getRegion(0).empty())
      return "the entry point has no body";
    if (std::size_t arguments = entry->getRegion(0).getNumArguments();
        arguments > settings.bindings.size() + 1)
      return "the entry point has " +
             countOf(arguments - settings.bindings.size() - 1, "argument") + " that nothing binds";
  }
  return "";
}

llvm::Expected<mlir::Operation *> preparePayload(const Program &program) {
  Activity::current().phase = Activity::Phase::Preparing;
  if (llvm::Error error = runPassesBefore(program))
    return error;
  const std::string &tag = program.inputs.settings.rootTag;
  if (tag.empty())
    return program.payload().getOperation();
  llvm::SmallVector<mlir::Operation *> tagged;
  program.payload()->walk([&](mlir::Operation *op) {
    if (auto found = op->getAttrOfType<mlir::StringAttr>(
            mlir::transform::TransformDialect::kTargetTagAttrName);
        found && found.getValue() == tag)
      tagged.push_back(op);
  });
  if (tagged.size() != 1)
    return llvm::createStringError("the root tag '" + tag + "' is on " +
                                   countOf(tagged.size(), "op") +
                                   " of the payload, and must be on one");
  return tagged.front();
}

mlir::RaggedArray<mlir::transform::MappedValue> bindTrailingArguments(const Program &program,
                                                                      mlir::Operation *root) {
  mlir::RaggedArray<mlir::transform::MappedValue> bound;
  for (const Binding &binding : program.inputs.settings.bindings) {
    llvm::SmallVector<mlir::transform::MappedValue> values;
    for (std::int64_t integer : binding.integers)
      values.push_back(mlir::Attribute(mlir::Builder(&program.context).getI64IntegerAttr(integer)));
    if (binding.kind != Binding::Kind::Integers) {
      root->walk([&](mlir::Operation *op) {
        if (op->getName().getStringRef() != binding.opName)
          return;
        if (binding.kind == Binding::Kind::Ops)
          values.push_back(op);
        else
          for (mlir::Value result : op->getResults())
            values.push_back(result);
      });
    }
    bound.push_back(values);
  }
  return bound;
}

std::vector<MlirDiagnostic> verifyPayload(const Program &program) {
  llvm::SaveAndRestore phase(Activity::current().phase, Activity::Phase::Verifying);
  DiagnosticCapture capture(program.context, program.source);
  ScriptsSetAside aside(program.payload());
  if (mlir::succeeded(mlir::verify(program.payload())))
    return {};
  auto errors = groupsOf(capture.take(), MlirDiagnostic::Kind::Error);
  if (errors.empty())
    return {{.message = "the verifier gives no reason"}};
  return errors.front();
}

} // namespace tlsp
