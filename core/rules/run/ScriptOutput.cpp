#include "core/rules/support/Example.h"
#include "core/rules/support/Wording.h"

#include "llvm/ADT/MapVector.h"

namespace tlsp {

namespace {

/// The first lines of what a step printed.
std::string excerpt(llvm::StringRef output) {
  constexpr std::size_t kLines = 12;
  constexpr std::size_t kWidth = 160;
  llvm::SmallVector<llvm::StringRef> lines;
  output.trim().split(lines, '\n', kLines);
  std::string text;
  for (llvm::StringRef line : llvm::ArrayRef(lines).take_front(kLines)) {
    text += text.empty() ? "" : "\n";
    text +=
        line.size() > kWidth ? concat(line.substr(0, line.rfind(' ', kWidth)), " ...") : line.str();
  }
  if (lines.size() > kLines)
    text += concat("\n... and ", lines.back().count('\n') + 1, " more lines");
  return text;
}

/// Makes one finding of all that an op says, however often it runs.
class ScriptOutputObserver : public RuleObserver {
public:
  using RuleObserver::RuleObserver;

  void afterStep(const RunningStep &step, const StepResult &result) override {
    if (!result.output.empty() && !result.failure)
      said[{step.op, false}].add(excerpt(result.output));
    Said *current = nullptr;
    for (const MlirDiagnostic &diagnostic : result.remarks) {
      if (diagnostic.kind != MlirDiagnostic::Kind::Note) {
        current = &said[{step.op, diagnostic.kind == MlirDiagnostic::Kind::Warning}];
        current->add(tidyMessage(diagnostic.message));
      }
      if (current)
        current->diagnostics.push_back(diagnostic);
    }
    // Reporting after each outermost step keeps what was said before a crash.
    if (!step.parent || !step.parent->parent)
      flush();
  }

  void afterRun(const RunSummary & /*summary*/) override { flush(); }

private:
  struct Said {
    static constexpr std::size_t kMostMessages = 5;
    std::vector<std::string> messages;
    std::size_t times = 0;
    std::vector<MlirDiagnostic> diagnostics;

    void add(std::string message) {
      ++times;
      if (messages.size() < kMostMessages && !llvm::is_contained(messages, message))
        messages.push_back(std::move(message));
    }
  };

  void flush() {
    for (auto &[key, what] : said) {
      bool warns = key.getInt();
      Finding finding{warns ? rule::kMlirWarning : rule::kScriptOutput,
                      warns ? Severity::Warning : Severity::Info, source.nameSpan(key.getPointer()),
                      llvm::join(what.messages, what.diagnostics.empty() ? "\n" : "; ")};
      if (finding.message.empty())
        finding.message = "an empty remark";
      if (what.times > what.messages.size())
        finding.message += concat(" (", what.times, " times in all)");
      relateDiagnostics(finding, what.diagnostics);
      finding.upstream = std::move(what.diagnostics);
      context.report(key.getPointer(), std::move(finding));
    }
    said.clear();
  }

  /// By op, and by whether it is a warning.
  llvm::MapVector<llvm::PointerIntPair<mlir::Operation *, 1, bool>, Said> said;
};

} // namespace

extern const Rule kScriptOutputRule{
    .id = rule::kScriptOutput,
    .severity = Severity::Info,
    .summary = "What a step printed or remarked.",
    .explanation =
        "The output of `transform.print` and the remarks of `transform.debug` ops appear on their "
        "line, with the payload ops that they are about linked. Long output is cut short; "
        "`--preview` prints all of it.",
    .broken = TLSP_EXAMPLE(R"(
    transform.debug.emit_remark_at %mm, "found" : !transform.any_op)"),
    .repaired = TLSP_EXAMPLE(R"(
    transform.annotate %mm "found" : !transform.any_op)"),
    .turn = Turn::Last,
    .holdsForDrivers = true,
    .watchRun = makeObserver<ScriptOutputObserver>,
};

} // namespace tlsp
