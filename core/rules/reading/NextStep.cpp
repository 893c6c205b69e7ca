#include "core/rules/reading/NextStep.h"

#include "core/ir/ScriptVerifier.h"
#include "core/project/Placeholders.h"
#include "core/project/SettingsComments.h"
#include "core/rules/support/OpNames.h"
#include "core/rules/support/Scripts.h"
#include "core/rules/support/Wording.h"

#include "mlir/Dialect/Transform/IR/TransformOps.h"
#include "llvm/ADT/StringExtras.h"
#include "llvm/Support/Path.h"

namespace tlsp {
namespace {

constexpr llvm::StringLiteral kNameDriver =
    "name your project's *-opt with --driver or transformLsp.driver.path";

/// What a settings comment must say for the script to run.
struct Remedy {
  std::vector<std::string> settings;
  /// False if the author has to fill in a value.
  bool isComplete = true;

  void addPattern(std::string setting) {
    settings.push_back(std::move(setting));
    isComplete = false;
  }
};

/// The last sequence of the main file that nothing calls: helpers usually come first.
transform::NamedSequenceOp likelyEntry(const Program &program) {
  llvm::StringSet<> called;
  forEachScriptOp(program, [&](mlir::Operation *op) {
    for (mlir::SymbolRefAttr callee : calledSequences(op))
      called.insert(callee.getLeafReference());
  });
  for (mlir::Operation *script : llvm::reverse(program.scripts))
    if (auto sequence = llvm::dyn_cast<transform::NamedSequenceOp>(script);
        sequence && !sequence.isExternal() && sequence.getNumArguments() > 0 &&
        !called.contains(sequence.getSymName()) &&
        program.source.nameSpan(script).file == kMainFile)
      return sequence;
  return nullptr;
}

bool needsOtherBuild(const Program &program, const LoadProblem &problem) {
  return problem.kind == LoadProblem::Kind::UnknownDialect ||
         (problem.kind == LoadProblem::Kind::UnknownOp &&
          !findRenamedOp(fullOpName(program.context, problem)));
}

/// " up to line 12", if the entry point holds a statement that ends the run.
std::string extentOfRun(const Program &program, mlir::Operation *entry) {
  std::string extent;
  if (program.inputs.driver)
    return extent;
  entry->walk<mlir::WalkOrder::PreOrder>([&](mlir::Operation *op) {
    if (extent.empty() && program.blockers.contains(op))
      extent = " up to " + program.source.lineOf(op);
  });
  return extent;
}

/// Empty unless the run waits for the values of placeholders, all of which have a name.
std::string adviceOnPlaceholders(const Program &program, const RunSummary &run) {
  constexpr std::size_t kMostNamed = 16;
  const Settings &settings = program.inputs.settings;
  std::vector<Span> places = program.unfilled;
  if (run.obstacle == Obstacle::Statement) {
    auto holdsOne = [&](const auto &blocker) {
      return program.source.nameSpan(blocker.first) == run.stoppedAt &&
             llvm::any_of(places, [&](Span place) {
               return program.source.statementSpan(blocker.first).contains(place);
             });
    };
    if (llvm::none_of(program.blockers, holdsOne))
      return "";
  } else if (settings.obstacle == Obstacle::Template) {
    // Some lie in strings, or in text that was not parsed.
    Outline outline(program.inputs.main());
    Range rest{0, outline.file.size()};
    while (std::optional<Range> found = findUnfilledPlaceholder(outline, rest, settings.defines)) {
      places.push_back({kMainFile, *found});
      rest.begin = found->end;
    }
  } else if (run.obstacle != Obstacle::BrokenPayload) {
    return "";
  }
  llvm::sort(places);
  std::vector<std::string> defines;
  for (Span place : places) {
    std::string name = placeholderName(program.source.text(place));
    if (name.empty())
      return "";
    if (std::string define = concat("define=", name, "=VALUE");
        defines.size() < kMostNamed && !llvm::is_contained(defines, define))
      defines.push_back(std::move(define));
  }
  return defines.empty() ? ""
                         : concat("to fill it in, add `// ", kSettingsCommentMark, " ",
                                  llvm::join(defines, " "), "`");
}

/// For the obstacles that no setting removes.
std::string adviceBeyondSettings(const Program &program, Obstacle obstacle) {
  switch (program.inputs.settings.obstacle) {
  case Obstacle::TurnedOff:
    return "remove the setting `run` that is false";
  case Obstacle::Template:
    return "check a file that is made from the template";
  case Obstacle::MissingFile:
    return "create the missing file, or correct its path";
  default:
    break;
  }
  if (obstacle == Obstacle::BrokenPayload)
    return "correct the payload, or name another with `payload=FILE` in a settings comment";
  if (obstacle == Obstacle::BrokenEntryPoint)
    return "correct the entry point";
  if (obstacle == Obstacle::UnknownPass)
    return "correct its name, or load it with --load-pass-plugin";
  return obstacle == Obstacle::Preparation ? "correct that setting or the payload" : "";
}

std::string adviceOnStart(const Program &program, RunSummary &run) {
  if (std::string advice = adviceBeyondSettings(program, run.obstacle); !advice.empty())
    return advice;
  const Inputs &inputs = program.inputs;
  Remedy remedy;
  mlir::Operation *entry = program.entries.empty() ? nullptr : program.entries.front();
  if (!entry) {
    transform::NamedSequenceOp likely = likelyEntry(program);
    if (!likely)
      return "check a script that includes this one, or write the entry point";
    entry = likely;
    remedy.settings.push_back(concat("entry-point=", likely.getSymName()));
    // A comment would apply to the other sections too.
    remedy.isComplete =
        program.section == Range{0, inputs.main().size()} && inputs.settings.entryPoint.empty();
  }
  // Only the project's own driver can read such a payload, and it needs no `run=true`.
  bool needsDriver = run.obstacle == Obstacle::UnknownDialect;
  if (!program.hasPayload)
    remedy.addPattern("payload=FILE");
  else if (inputs.settings.obstacle == Obstacle::RunLine && !needsDriver)
    remedy.settings.emplace_back("run=true");
  if (run.obstacle == Obstacle::UnregisteredOps)
    remedy.settings.emplace_back("allow-unregistered-dialects=true");
  for (std::size_t left = countUnboundArguments(program, entry); left > 0; --left)
    remedy.addPattern("bind=WHAT");

  std::string settings = llvm::join(remedy.settings, " ");
  std::string addComment = concat("add `// ", kSettingsCommentMark, " ", settings, "`");
  if (needsDriver)
    return concat("to run the script, ", kNameDriver, settings.empty() ? "" : " and " + addComment);
  if (remedy.isComplete)
    run.remedy = settings;
  std::string extent = extentOfRun(program, entry);
  bool isForeign =
      !extent.empty() && llvm::any_of(program.problems, [&](const LoadProblem &problem) {
        return needsOtherBuild(program, problem);
      });
  return concat("to run the script", extent, ", ", addComment,
                isForeign ? concat("; to run all of it, also ", kNameDriver) : "");
}

std::string adviceOnStatement(const Program &program, RunSummary &run) {
  using Kind = LoadProblem::Kind;
  mlir::Operation *stop = nullptr;
  for (const auto &[op, reason] : program.blockers)
    if (program.source.nameSpan(op) == run.stoppedAt)
      stop = op;
  auto problem = std::ranges::find(program.problems, stop, &LoadProblem::op);
  bool hasProblem = stop && problem != program.problems.end();
  if (hasProblem ? problem->kind == Kind::UndefinedSequence
                 : stop && !calledSequences(stop).empty()) {
    std::string library = "library=FILE";
    if (const Inputs &inputs = program.inputs;
        !inputs.neighbours.empty() && inputs.libraries.empty()) {
      std::vector<std::string> settings;
      settings.reserve(inputs.neighbours.size());
      for (FileId file : inputs.neighbours)
        settings.push_back(
            concat("library=\"", llvm::sys::path::filename(inputs.files[file].path()), '"'));
      library = run.remedy = llvm::join(settings, " ");
    }
    return concat("to run past it, add `// ", kSettingsCommentMark, " ", library, "`");
  }
  bool isForeign = hasProblem && needsOtherBuild(program, *problem);
  return concat("to run past it, ",
                isForeign ? kNameDriver.data() : "write it as MLIR 22 reads it");
}

} // namespace

void addNextStep(const Program &program, RunSummary &run) {
  if (run.obstacle == Obstacle::None || run.obstacle == Obstacle::NoScript ||
      run.obstacle == Obstacle::Driver)
    return;
  std::string advice = adviceOnPlaceholders(program, run);
  if (advice.empty())
    advice = run.obstacle == Obstacle::Statement ? adviceOnStatement(program, run)
                                                 : adviceOnStart(program, run);
  run.reason += "; " + advice;
}

} // namespace tlsp
