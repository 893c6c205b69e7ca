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

RunSummary notRun(Obstacle obstacle, std::string reason) {
  return {.reason = std::move(reason), .obstacle = obstacle};
}

std::optional<RunResult> runPassesBefore(const Program &program) {
  for (const std::string &pipeline : program.inputs.settings.passesBefore) {
    DiagnosticCapture capture(program.context, program.source);
    mlir::PassManager passes(&program.context, mlir::ModuleOp::getOperationName(),
                             mlir::PassManager::Nesting::Implicit);
    if (mlir::failed(addPasses(pipeline, passes)))
      return {{notRun(
          Obstacle::UnknownPass,
          pipeline +
              " is to run before the script, and is no pass or has an option that we lack")}};
    ScriptsSetAside aside(program.payload());
    if (mlir::failed(passes.run(program.payload()))) {
      std::vector<MlirDiagnostic> said = capture.take();
      return {{notRun(Obstacle::Preparation, pipeline + ", which runs before the script, failed" +
                                                 (said.empty() ? "" : ": " + said.front().message)),
               said}};
    }
  }
  return std::nullopt;
}

mlir::Operation *findRoot(const Program &program, std::optional<RunResult> &refusal) {
  const std::string &tag = program.inputs.settings.rootTag;
  if (tag.empty())
    return program.payload();
  llvm::SmallVector<mlir::Operation *> tagged;
  program.payload()->walk([&](mlir::Operation *op) {
    if (auto found = op->getAttrOfType<mlir::StringAttr>(
            mlir::transform::TransformDialect::kTargetTagAttrName);
        found && found.getValue() == tag)
      tagged.push_back(op);
  });
  if (tagged.size() == 1)
    return tagged.front();
  refusal = {notRun(Obstacle::Preparation, "the root tag '" + tag + "' is on " +
                                               countOf(tagged.size(), "op") +
                                               " of the payload, and must be on one")};
  return nullptr;
}

} // namespace

std::optional<RunSummary> findObstacle(const Program &program, bool evenWithoutPayload) {
  const Settings &settings = program.inputs.settings;
  if (program.scripts.empty())
    return notRun(Obstacle::NoScript, "there is no script");
  if (!program.payloadProblem.empty())
    return notRun(program.payloadObstacle, program.payloadProblem);
  if (std::string name = settings.entryName(); program.entries.empty())
    return program.brokenSequences.contains(name)
               ? notRun(Obstacle::BrokenEntryPoint, "the entry point @" + name + " has an error")
               : notRun(Obstacle::NoEntryPoint, "there is no entry point @" + name);
  if (settings.obstacle != Obstacle::None)
    return notRun(settings.obstacle, settings.noRunReason);
  if (program.entries.front()->getRegion(0).empty())
    return notRun(Obstacle::BrokenEntryPoint, "the entry point has no body");
  // The line's own tool starts the interpreter whatever it is given.
  if (program.inputs.runLine.isFollowed)
    return std::nullopt;
  if (!program.hasPayload && !evenWithoutPayload)
    return notRun(Obstacle::NoPayload, "there is no payload");
  for (mlir::Operation *entry : program.entries)
    if (std::size_t unbound = countUnboundArguments(program, entry))
      return notRun(Obstacle::UnboundArguments,
                    "the entry point has " + countOf(unbound, "argument") + " that nothing binds");
  return std::nullopt;
}

mlir::Operation *preparePayload(const Program &program, std::optional<RunResult> &refusal) {
  Activity::current().phase = Activity::Phase::Preparing;
  refusal = runPassesBefore(program);
  mlir::Operation *root = refusal ? nullptr : findRoot(program, refusal);
  if (refusal)
    refusal->run.entry = program.source.nameSpan(program.entries.front());
  return root;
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
