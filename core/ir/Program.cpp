#include "core/ir/Program.h"

#include "core/ir/Diagnostics.h"
#include "core/ir/MlirWording.h"
#include "core/ir/ModuleReader.h"
#include "core/ir/OpaqueOp.h"
#include "core/ir/ScriptVerifier.h"
#include "core/source/Assert.h"

#include "mlir/Dialect/Transform/IR/TransformOps.h"
#include "mlir/Dialect/Transform/IR/Utils.h"

namespace tlsp {
namespace {

class Loader {
public:
  explicit Loader(Program &program) : program(program), inputs(program.inputs) {}

  void load(Range section, const std::optional<SoundPayload> &sound, std::uint32_t payloadSection) {
    ReadModule main = read(kMainFile, section, sound ? sound->omitted : std::vector<Range>());
    program.module = std::move(main.module);
    program.hasPayload = sound ? sound->hasOps : main.hasPayload;
    program.payloadProblem = main.payloadProblem;
    program.payloadObstacle = main.obstacle;
    if (!inputs.payload && inputs.runLine.copiesScript)
      program.payloadModule = program.module->clone();
    if (inputs.payload && !sound) {
      ReadModule payload = inputs.payloadSections.empty()
                               ? readWhole(*inputs.payload)
                               : read(*inputs.payload, inputs.payloadSections.at(payloadSection));
      program.payloadObstacle = payload.obstacle;
      program.payloadModule = std::move(payload.module);
      program.hasPayload = payload.hasPayload;
      program.payloadProblem = std::move(payload.payloadProblem);
    }
    program.payloadIsSound = main.payloadProblem.empty() && program.payloadProblem.empty() &&
                             llvm::all_of(program.problems, [](const LoadProblem &problem) {
                               return problem.inScript && problem.span.file == kMainFile &&
                                      problem.kind != LoadProblem::Kind::Limit;
                             });
    linkLibraries();

    program.scripts = findScripts(*program.module);
    if (!inputs.runLine.replacesScript)
      findEntries();
    if (program.libraryModule) {
      std::vector<mlir::Operation *> linked = findScripts(*program.libraryModule);
      if (mlir::Operation *entry = findNamedEntry(linked); entry && program.entries.empty())
        program.entries.push_back(entry);
      llvm::append_range(program.scripts, linked);
    }
    forgetRemovedOps();
    blockUnresolvedCalls();
  }

private:
  ReadModule read(FileId file, Range part, llvm::ArrayRef<Range> omitted = {}) {
    ReadModule result = readModule(program, file, part, omitted);
    verifyScripts(program, file, *result.module, removed);
    return result;
  }
  ReadModule readWhole(FileId file) { return read(file, {0, inputs.files[file].size()}); }

  /// As upstream does: one directly under the root, else the first.
  mlir::Operation *findNamedEntry(llvm::ArrayRef<mlir::Operation *> scripts) const {
    mlir::Operation *first = nullptr;
    for (mlir::Operation *script : scripts) {
      auto sequence = llvm::dyn_cast<transform::NamedSequenceOp>(script);
      if (!sequence || sequence.getSymName() != inputs.settings.entryName())
        continue;
      if (!script->getParentOp()->getParentOp())
        return script;
      first = first ? first : script;
    }
    return first;
  }

  void findEntries() {
    if (mlir::Operation *entry = findNamedEntry(program.scripts))
      return program.entries.push_back(entry);
    if (!inputs.settings.entryPoint.empty() || inputs.runLine.isFollowed)
      return;
    for (mlir::Operation *script : program.scripts)
      if (script->hasTrait<transform::PossibleTopLevelTransformOpTrait>() &&
          script->getNumOperands() == 0)
        program.entries.push_back(script);
  }

  void merge(mlir::Operation *target, mlir::OwningOpRef<mlir::ModuleOp> library, Span blamed) {
    // Upstream verifies after merging, which fails again for what is reported already.
    bool wasWhole = program.isWhole();
    DiagnosticCapture capture(program.context, program.source);
    (void)mlir::failed(
        transform::detail::mergeSymbolsInto(target, library.release().getOperation()));
    auto errors = groupsOf(capture.take(), MlirDiagnostic::Kind::Error);
    bool onlyVerification = !errors.empty() && wording::saysAny(errors.back().front().message,
                                                                wording::kInvalidAfterMerge);
    if (errors.empty() || (onlyVerification && !wasWhole))
      return;
    const MlirDiagnostic &first = errors.front().front();
    program.problems.push_back({.kind = LoadProblem::Kind::Link,
                                .span = first.span.value_or(blamed),
                                .message = first.message,
                                .upstream = errors.front()});
    if (program.payloadProblem.empty())
      program.payloadProblem = "the libraries cannot be linked: " + first.message;
  }

  /// As upstream does: all into one module, and that into the module of the entry point.
  void linkLibraries() {
    if (inputs.libraries.empty())
      return;
    mlir::OwningOpRef<mlir::ModuleOp> merged =
        mlir::ModuleOp::create(mlir::UnknownLoc::get(&program.context), "__transform");
    merged.get()->setAttr(transform::TransformDialect::kWithNamedSequenceAttrName,
                          mlir::UnitAttr::get(&program.context));
    for (FileId file : inputs.libraries)
      merge(*merged, std::move(readWhole(file).module), {file, {}});

    std::vector<mlir::Operation *> scripts = findScripts(*program.module);
    mlir::Operation *anchor = findNamedEntry(scripts);
    if (!anchor && !scripts.empty() && !findNamedEntry(findScripts(*merged)))
      anchor = scripts.front();
    if (!anchor || inputs.runLine.replacesScript) {
      program.libraryModule = std::move(merged);
      return;
    }
    anchor->getParentOp()->setAttr(transform::TransformDialect::kWithNamedSequenceAttrName,
                                   mlir::UnitAttr::get(&program.context));
    merge(anchor->getParentOp(), std::move(merged), program.source.nameSpan(anchor));
  }

  void forgetRemovedOps() {
    llvm::DenseSet<mlir::Operation *> alive;
    for (mlir::Operation *script : program.scripts)
      script->walk([&](mlir::Operation *op) { alive.insert(op); });
    program.source.keepOnly(alive);
    for (LoadProblem &problem : program.problems)
      if (!alive.contains(problem.op))
        problem.op = nullptr;
    for (auto entry = program.blockers.begin(); entry != program.blockers.end(); ++entry)
      if (!alive.contains(entry->first))
        program.blockers.erase(entry);
  }

  /// With no library configured, a declaration without a body is no mistake, but ends the run.
  void blockUnresolvedCalls() {
    if (!inputs.libraries.empty() && program.brokenSequences.empty())
      return;
    mlir::SymbolTableCollection symbols;
    for (mlir::Operation *script : program.scripts)
      script->walk([&](mlir::Operation *op) {
        for (mlir::SymbolRefAttr name : calledSequences(op))
          if (auto callee = symbols.lookupNearestSymbolFrom<transform::NamedSequenceOp>(op, name);
              callee && callee.isExternal())
            program.blockers.try_emplace(op, program.source.lineOf(op) + " needs @" +
                                                 callee.getSymName().str() +
                                                 ", and no library defines it");
      });
  }

  Program &program;
  const Inputs &inputs;
  mlir::Block removed;
};

} // namespace

bool Program::isWhole() const {
  return !unverified && tolerated.empty() && payloadProblem.empty() &&
         llvm::all_of(problems, [](const LoadProblem &problem) {
           return problem.kind == LoadProblem::Kind::Warning;
         });
}

std::size_t countUnboundArguments(const Program &program, mlir::Operation *entry) {
  std::size_t bound = program.inputs.settings.bindings.size() + 1;
  return std::max<std::size_t>(entry->getRegion(0).getNumArguments(), bound) - bound;
}

std::unique_ptr<Program> loadProgram(mlir::MLIRContext &context, const Inputs &inputs,
                                     Range section, const std::optional<SoundPayload> &sound,
                                     std::uint32_t payloadSection) {
  precondition(section.end <= inputs.main().size(), "the section lies in the main file");
  auto program = std::make_unique<Program>(context, inputs);
  program->section = section;
  Loader(*program).load(section, sound, payloadSection);
  return program;
}

} // namespace tlsp
