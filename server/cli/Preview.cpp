#include "core/ide/preview/Preview.h"

#include "core/ide/preview/LoopNests.h"
#include "core/source/Spelling.h"
#include "server/cli/Commands.h"
#include "server/cli/Diff.h"
#include "server/cli/Session.h"

#include "llvm/ADT/STLExtras.h"

namespace tlsp::cli {
namespace {

class Previewer {
public:
  explicit Previewer(const Options &options)
      : options(options), session(options), project(session.openToRun()),
        outline(*project->outline) {}

  ExitStatus run() { return options.line ? previewLine(*options.line) : previewAll(); }

private:
  RenderRequest queryFor(std::uint32_t section, StepId step, std::uint32_t payloadSection) const {
    return {.section = section,
            .step = step,
            .style = options.loops  ? RenderStyle::Editor
                     : options.diff ? RenderStyle::Diff
                                    : RenderStyle::MlirOpt,
            .withBefore = options.diff,
            .evenWithoutPayload = true,
            .verify = true,
            .payloadSection = payloadSection};
  }

  std::string placeOf(Offset offset) const {
    return outline.file.path() + ":" + std::to_string(outline.file.lineOf(offset) + 1);
  }

  void printDiff(const RunResult &rendering, const std::string &label) const {
    const Console &out = session.out;
    std::vector<std::string> lines = unifiedDiff(rendering.before.text, rendering.after.text);
    if (lines.empty()) {
      session.err.complain(label + " does not change the payload");
      return;
    }
    std::string text = out.styled(Style::Bold, "--- before " + label) + "\n" +
                       out.styled(Style::Bold, "+++ after " + label) + "\n";
    for (const std::string &line : lines) {
      Style style = line.starts_with('@') ? Style::Cyan : Style::Plain;
      if (line.starts_with('+') || line.starts_with('-'))
        style = line.starts_with('+') ? Style::Green : Style::Red;
      text += out.styled(style, line) + "\n";
    }
    out.write(text);
  }

  /// Prints what the script printed and, unless it failed, the payload. Returns why it failed.
  std::optional<std::string> print(JobResult<RunResult> &result, const Analysis &analysis,
                                   const std::string &label) {
    if (const auto *error = std::get_if<JobError>(&result))
      return error->message;
    auto &rendering = std::get<RunResult>(result);
    if (!options.diff && !options.loops)
      session.out.write(rendering.output);
    bool succeeded = rendering.step == kNoStep ? rendering.run.status == RunStatus::Applied
                                               : !rendering.after.text.empty();
    if (!succeeded)
      return rendering.run.reason;
    if (options.loops)
      for (RenderedPayload *payload : {&rendering.before, &rendering.after})
        if (!payload->text.empty())
          *payload =
              session.ask(project, loopNestQuery(project->inputs, analysis, std::move(*payload)));
    if (options.diff)
      printDiff(rendering, label);
    else
      session.out.write(rendering.after.text);
    if (!rendering.invalidPayload.empty())
      session.err.complain("the payload after " + label +
                           " does not verify: " + rendering.invalidPayload.front().message);

    return std::nullopt;
  }

  ExitStatus fail(const Analysis &analysis, const std::vector<std::string> &reasons) const {
    session.printProblems(*project, analysis);
    for (const std::string &reason : reasons)
      session.err.complain(reason);
    return kInputErrors;
  }

  /// An error elsewhere in the script takes nothing from what was printed. One in the settings may.
  ExitStatus succeed(Analysis analysis) const {
    std::erase_if(analysis.findings,
                  [](const Finding &finding) { return finding.severity == Severity::Error; });
    analysis.sections.clear();
    return session.printProblems(*project, analysis) ? kInputErrors : kClean;
  }

  /// Takes a run of its own only where ours has stopped at something that `mlir-opt` may get past.
  std::vector<JobResult<RunResult>> renderingsOf(const Analysis &analysis,
                                                 const std::vector<RenderRequest> &queries) {
    std::vector<JobResult<RunResult>> results(queries.size());
    std::vector<RenderRequest> missing;
    std::vector<std::size_t> places;
    for (const auto &[index, query] : llvm::enumerate(queries)) {
      const SectionAnalysis &section = analysis.sections[query.section];
      if (const RunResult *rendering = analysis.findRendering(query)) {
        results[index] = *rendering;
      } else if (section.ranOutOfTime && section.payloadSection == query.payloadSection) {
        results[index] = JobError{section.run.reason};
      } else {
        missing.push_back(query);
        places.push_back(index);
      }
    }
    std::vector<JobResult<RunResult>> rendered = session.render(project, missing);
    for (auto [place, result] : llvm::zip(places, rendered))
      results[place] = std::move(result);
    return results;
  }

  ExitStatus previewAll() {
    // A heading above the first ruler is no section to speak of.
    std::vector<RenderRequest> queries;
    const std::vector<Range> &parts = project->inputs.payloadSections;
    for (std::uint32_t index = 0; index < outline.sections.size(); ++index)
      for (std::uint32_t part = 0; part == 0 || part < parts.size(); ++part)
        if (!outline.sections[index].statements.empty())
          queries.push_back(queryFor(index, kNoStep, part));
    if (queries.empty())
      queries.push_back(queryFor(0, kNoStep, 0));

    Analysis analysis = session.analyse(project, {.trace = options.loops, .renderings = queries});
    std::vector<JobResult<RunResult>> results = renderingsOf(analysis, queries);
    std::vector<std::string> reasons;
    for (std::size_t index = 0; index < queries.size(); ++index) {
      if (index > 0 && !options.diff)
        session.out.write("// -----\n");
      std::string label = queries.size() == 1
                              ? outline.file.path()
                              : placeOf(outline.sections[queries[index].section].range.begin);
      if (std::optional<std::string> reason = print(results[index], analysis, label))
        reasons.push_back("no preview of " + label + ": " + *reason);
    }
    return reasons.empty() ? succeed(analysis) : fail(analysis, reasons);
  }

  ExitStatus previewLine(std::uint32_t line) {
    const SourceFile &file = outline.file;
    std::uint32_t lines = file.size() == 0 ? 0 : file.lineOf(file.size() - 1) + 1;
    if (line > lines)
      throw Failure("--line " + std::to_string(line) + " is past the end of " + file.path() +
                    ", which has " + countOf(lines, "line"));

    Analysis analysis = session.analyse(project, {});
    PreviewTarget target = previewTargetOnLine(outline, analysis, line - 1);
    std::string label = file.path() + ":" + std::to_string(line);
    std::string lead = "no preview of " + label + ": ";
    if (!target.reached) {
      const std::string &why = analysis.sections[target.section].run.reason;
      return fail(analysis, {lead + "the run does not reach it" + (why.empty() ? "" : ": " + why)});
    }
    if (const Step *step = findStep(analysis, target.step);
        step && step->outcome != StepOutcome::Success)
      return fail(analysis, {lead + shortOpName(step->opName) + " did not succeed" +
                             (step->message.empty() ? "" : ": " + step->message)});

    RenderRequest query =
        queryFor(target.section, target.step, analysis.sections[target.section].payloadSection);
    query.stepName = stepNameOf(analysis, target.step);
    auto results = session.render(project, {query});
    std::optional<std::string> reason = print(results.front(), analysis, label);
    return reason ? fail(analysis, {lead + *reason}) : succeed(analysis);
  }

  const Options &options;
  Session session;
  std::shared_ptr<const Project> project;
  const Outline &outline;
};

} // namespace

ExitStatus runPreview(const Options &options) { return Previewer(options).run(); }

} // namespace tlsp::cli
