#include "server/lsp/features/Preview.h"

#include "core/ide/preview/LoopNests.h"
#include "core/ide/preview/Preview.h"
#include "core/jobs/Awaiting.h"
#include "server/lsp/Features.h"
#include "server/lsp/PreviewJson.h"
#include "server/lsp/Renderings.h"
#include "server/lsp/ScratchFiles.h"

#include "llvm/Support/Path.h"

namespace tlsp::lsp {
namespace {

constexpr const char *kShowPayload = "transform-lsp.showPayload";

struct PreviewRequest {
  std::optional<StepId> step;
  Json position;
  bool original = false;
  RenderStyle style = RenderStyle::Editor;
};

using Shown = std::function<void(const Outcome &, const Step *, RunResult)>;

RunResult withoutText(RunStatus status, std::string reason) {
  return {.run = {status, std::move(reason)}};
}

PreviewTarget targetOf(const Session &session, const Outline &outline, const Analysis &analysis,
                       const PreviewRequest &wanted) {
  if (wanted.step) {
    if (!findStep(analysis, *wanted.step))
      return {wholeScriptTarget(analysis).section, kNoStep, false};
    return {static_cast<std::uint32_t>(sectionOfStep(*wanted.step)), *wanted.step};
  }
  if (wanted.position.is_null())
    return wholeScriptTarget(analysis);
  return previewTargetAt(outline, analysis, session.convert.offset(outline.file, wanted.position));
}

/// Why there is nothing to render, if that is so.
std::optional<RunResult> refusal(const Analysis &analysis, PreviewTarget target,
                                 const PreviewRequest &wanted) {
  if (target.section >= analysis.sections.size() || !analysis.sections[target.section].hasScript)
    return withoutText(RunStatus::Unavailable, "there is no transform script here");
  const SectionAnalysis &section = analysis.sections[target.section];
  if (section.run.status != RunStatus::Applied && (section.steps.empty() || !target.reached))
    return withoutText(section.run.status, section.run.reason);
  if (!target.reached)
    return withoutText(RunStatus::Unavailable,
                       wanted.step
                           ? "the run of this version has no step " + std::to_string(*wanted.step)
                           : "the run did not execute this statement");
  return std::nullopt;
}

class Previewer {
public:
  explicit Previewer(Session &session) : session(session), renderings(session.jobs) {}

  void renderWhenSettled(const Request &request, Document &document, PreviewRequest wanted,
                         Shown done) {
    if (!wanted.position.is_null())
      session.convert.offset(document.source(), wanted.position);
    if (document.isMlir() && document.settings().run != RunWhen::Never) {
      const Analysis &known = document.latest().analysis();
      PreviewTarget target = targetOf(session, *document.outline(), known, wanted);
      if (!refusal(known, target, wanted))
        expect(document, queryFor(*document.project(), known, target, wanted));
    }
    session.scheduler.whenSettled(request, document,
                                  [this, request, &document, wanted = std::move(wanted),
                                   done = std::move(done)](const auto &outcome) {
                                    render(request, document, outcome, wanted, done);
                                  });
  }

private:
  static RenderRequest queryFor(const Project &project, const Analysis &analysis,
                                PreviewTarget target, const PreviewRequest &wanted) {
    return {.section = target.section,
            .step = target.step,
            .style = wanted.style,
            .withOriginal = wanted.original,
            .payloadSection = analysis.sections[target.section].payloadSection,
            .stepName = project.inputs.driver ? stepNameOf(analysis, target.step) : std::nullopt};
  }

  /// Which step a preview means is known only after the run, but the last run gives a good guess.
  void expect(const Document &document, const RenderRequest &query) {
    if (query.style == RenderStyle::Editor && !query.stopsBefore)
      session.scheduler.expectPreview(document, query);
  }

  void render(const Request &request, const Document &document,
              const std::shared_ptr<const Outcome> &outcome, const PreviewRequest &wanted,
              const Shown &done) {
    const Analysis &analysis = outcome->analysis;
    PreviewTarget target = targetOf(session, *outcome->project->outline, analysis, wanted);
    if (std::optional<RunResult> refused = refusal(analysis, target, wanted))
      return done(*outcome, nullptr, std::move(*refused));

    const SectionAnalysis &section = analysis.sections[target.section];
    const Step *step = findStep(analysis, target.step);
    RenderRequest query = queryFor(*outcome->project, analysis, target, wanted);

    // Running it again would only crash or hang again, so show how far the run got.
    const Step *widest = step || section.steps.empty() ? step : &section.steps.front();
    bool aborted = widest && widest->outcome == StepOutcome::Aborted;
    if (aborted) {
      query.step = abortedStep(section)->id;
      query.stepName = abortedStep(section)->nameSpan;
      query.stopsBefore = true;
    }

    // A client that shows a step of this run will want it of the next one too.
    expect(document, query);
    renderings.get(request, *outcome, query,
                   [outcome, step, aborted, done, &section](JobResult<RunResult> result) {
                     if (auto *error = std::get_if<JobError>(&result))
                       return done(*outcome, step, withoutText(RunStatus::Failed, error->message));
                     auto &rendering = std::get<RunResult>(result);
                     if (aborted)
                       rendering.run = section.run;
                     done(*outcome, step, std::move(rendering));
                   });
  }

  Session &session;
  Renderings renderings;
};

Json encodeStep(const TraceJson &json, const Analysis &analysis, const Step &step) {
  Json result = {{"id", step.id}, {"opName", step.opName}, {"location", json.location(step.span)}};
  const std::vector<Step> &steps = analysis.sections[sectionOfStep(step.id)].steps;
  if (&step != &steps.front())
    result["previous"] = std::prev(&step)->id;
  if (&step != &steps.back())
    result["next"] = std::next(&step)->id;
  return result;
}

Async<RunResult> asLoopNests(JobRunner &jobs, Outcome outcome, RunResult rendering) {
  for (RenderedPayload *payload : {&rendering.before, &rendering.after, &rendering.original}) {
    if (payload->text.empty())
      continue;
    LoopNestQuery query =
        loopNestQuery(outcome.project->inputs, outcome.analysis, std::move(*payload));
    JobResult<RenderedPayload> nest =
        co_await CallbackAwaiter<JobResult<RenderedPayload>>([&](auto done) {
          return jobs.ask(projectOfSettings(), std::move(query), std::move(done));
        });
    if (const auto *error = std::get_if<JobError>(&nest))
      co_return withoutText(RunStatus::Failed, error->message);
    *payload = std::get<RenderedPayload>(std::move(nest));
  }
  co_return rendering;
}

void preview(Session &session, Previewer &previewer, const Request &request, Document &document) {
  const Json &params = request.params();
  PreviewRequest wanted{stepIn(params), lookUp(params, "position"),
                        lookUp(params, "original") == true,
                        lookUp(params, "asFile") == true ? RenderStyle::File : RenderStyle::Editor};
  auto reply = [&session, &document, request, original = wanted.original](
                   const Outcome &outcome, const Step *step, const RunResult &rendering) {
    TraceJson json{session.convert, outcome.project->inputs.files, document.uri};
    Json fields = {{"version", outcome.version},
                   {"status", nameOf(rendering.run.status)},
                   {"output", rendering.output}};
    if (rendering.run.status != RunStatus::Applied)
      fields["reason"] = rendering.run.reason;
    if (step)
      fields["step"] = encodeStep(json, outcome.analysis, *step);
    PreviewJson result(json, std::move(fields), lookUp(request.params(), "ops") == true);
    result.add("before", rendering.before);
    result.add("after", rendering.after);
    if (original)
      result.add("original", rendering.original);
    request.replySerialised(std::move(result).finish());
  };
  if (lookUp(params, "loops") != true)
    return previewer.renderWhenSettled(request, document, wanted, reply);
  wanted.style = RenderStyle::Editor;
  previewer.renderWhenSettled(
      request, document, wanted,
      [&session, request, reply](const Outcome &outcome, const Step *step, RunResult rendering) {
        request.keep(whenDone<RunResult>(
            session.loop, asLoopNests(session.jobs, outcome, std::move(rendering)),
            [request, reply, outcome, id = step ? step->id : kNoStep](const RunResult &nests) {
              request.guard([&] { reply(outcome, findStep(outcome.analysis, id), nests); });
            }));
      });
}

/// Helix shows documents, but does not announce that.
bool showsDocuments(const Session &session) {
  return session.clientSupports("window/showDocument/support") ||
         lookUp(session.client, "initializationOptions/showDocument") == true;
}

std::string fileNameFor(const Project &project, const Step *step) {
  const std::string &path = project.inputs.main().path();
  std::string stem = path.empty() ? "untitled" : llvm::sys::path::stem(path).str();
  if (!step || step->parent == kNoStep)
    return stem + ".result.mlir";
  unsigned line = project.inputs.files.at(step->span.file).lineOf(step->span.range.begin) + 1;
  return stem + ".after-line-" + std::to_string(line) + ".mlir";
}

void showPayload(Session &session, Previewer &previewer, const Request &request,
                 ScratchFiles &scratch) {
  const Json &arguments = request.params().at("arguments");
  Document &document = session.workspace.get(arguments.at(0).get<std::string>());
  previewer.renderWhenSettled(
      request, document, {.position = arguments.size() > 1 ? arguments.at(1) : Json()},
      [&session, &scratch, request](const Outcome &outcome, const Step *step,
                                    const RunResult &rendering) {
        if (rendering.run.status != RunStatus::Applied) {
          if (rendering.after.text.empty())
            throw RpcError(ErrorCode::RequestFailed, "no payload to show: " + rendering.run.reason);
          session.rpc.warn("this is the payload as a failure left it: " + rendering.run.reason);
        }
        std::string uri =
            uriOfPath(scratch.write(fileNameFor(*outcome.project, step), rendering.after.text));
        if (showsDocuments(session))
          session.rpc.call("window/showDocument", {{"uri", uri}, {"takeFocus", true}});
        request.reply(uri);
      });
}

} // namespace

std::optional<Json> previewCommand(const Session &session, const Document &document, Offset offset,
                                   const std::string &title) {
  const Json &own = lookUp(session.client, "initializationOptions/previewCommand");
  if (!own.is_string() && !showsDocuments(session))
    return std::nullopt;
  Json position = session.convert.position(document.source(), offset);
  return Json{{"title", title},
              {"command", own.is_string() ? own : Json(kShowPayload)},
              {"arguments", Json::array({document.uri, position})}};
}

void addPreview(Session &session) {
  auto previewer = std::make_shared<Previewer>(session);
  session.onDocumentRequest("transform/preview",
                            [&, previewer](const Request &request, Document &document) {
                              preview(session, *previewer, request, document);
                            });
  session.onCommand(kShowPayload, [&, previewer, scratch = std::make_shared<ScratchFiles>()](
                                      const Request &request) {
    showPayload(session, *previewer, request, *scratch);
  });
}

} // namespace tlsp::lsp
