#include "core/ide/HandlesInScope.h"
#include "core/ide/preview/Preview.h"
#include "core/ide/preview/RunReport.h"
#include "core/project/PayloadSearch.h"
#include "server/lsp/Features.h"
#include "server/lsp/Session.h"
#include "server/lsp/TraceJson.h"

namespace tlsp::lsp {
namespace {

using Answer = Json (*)(Session &, const Json &params, const Document &, const Outcome &);

/// What the run of this version gave, without steps that hover keeps from earlier ones.
LatestAnalysis exactly(const Outcome &outcome) {
  LatestAnalysis latest;
  latest.learn(*outcome.project, outcome.analysis, true);
  return latest;
}

Json steps(Session &session, const Json &params, const Document &document, const Outcome &outcome) {
  TraceJson json{session.convert, outcome.project->inputs.files, document.uri};
  return {{"steps", json.steps(outcome.analysis, lookUp(params, "holdings") != false)},
          {"runs", json.runs(outcome.analysis)}};
}

Json encodeHandle(const TraceJson &json, FileId file, const HandleState &state, bool atCursor) {
  const HandleRecord &record = *state.record;
  Json result = {{"name", record.name},
                 {"kind", nameOf(record.kind)},
                 {"type", record.facts ? record.facts->type : ""},
                 {"definition", json.location({file, record.definition})},
                 {"state", "live"},
                 {"atCursor", atCursor}};
  if (state.failedDefinition) {
    result["state"] = "invalidated";
    result["reason"] = "the step that defines it failed";
    result["killedAt"] = json.location(state.failedDefinition->nameSpan);
  } else if (state.invalidation) {
    result["state"] = state.invalidation->isConsumed() ? "consumed" : "invalidated";
    result["reason"] = state.invalidation->reason();
    result["killedAt"] = json.location({file, state.invalidation->place().range});
  }
  if (state.association)
    result["holding"] = json.association(*state.association);
  return result;
}

Json handles(Session &session, const Json &params, const Document &document,
             const Outcome &outcome) {
  const Analysis &analysis = outcome.analysis;
  std::optional<StepId> id = stepIn(params);
  std::optional<Offset> cursor;
  if (!lookUp(params, "position").is_null())
    cursor = session.cursor(params, document);
  const Step *step = findStep(
      analysis,
      id.value_or(cursor ? previewTargetAt(*document.outline(), analysis, *cursor).step : kNoStep));
  Json result = {{"handles", Json::array()}};
  if (!step && (id || !cursor))
    return result;
  if (step)
    result["step"] = step->id;

  // In the body of an included sequence the step may be its caller, whose scope is another.
  bool atStep = step && (id || !cursor || step->span.file != kMainFile ||
                         document.names().regionAt(*cursor) ==
                             document.names().regionAt(step->nameSpan.range.begin));
  Span place = atStep && (id || step->span.file == kMainFile)
                   ? step->nameSpan
                   : Span{kMainFile, {cursor.value_or(0), cursor.value_or(0)}};
  const std::vector<SourceFile> &files = outcome.project->inputs.files;
  std::optional<Outline> library;
  std::optional<Names> libraryNames;
  if (place.file != kMainFile)
    libraryNames.emplace(library.emplace(files.at(place.file)));
  LatestAnalysis known = exactly(outcome);
  LatestAnalysis nothing;
  FileView view{libraryNames ? *libraryNames : document.names(), libraryNames ? nothing : known,
                known, place.file};

  HandleIndex index(view);
  std::vector<const HandleRecord *> pointedAt;
  if (cursor && !libraryNames)
    if (std::optional<Mention> mention = view.names.mentionAt(*cursor))
      pointedAt = index.recordsOf(*mention);
  TraceJson json{session.convert, files, document.uri};
  for (const HandleState &state : handlesAfter(view, index, place.range.begin, step))
    result["handles"].push_back(encodeHandle(
        json, place.file, state, std::ranges::find(pointedAt, state.record) != pointedAt.end()));
  return result;
}

Json decorate(Session &session, const Json &params, const Document &script,
              const Outcome &outcome) {
  const Json &library = lookUp(params, "library");
  const Document &document =
      library.is_null() ? script : session.workspace.get(library.get<std::string>());
  LatestAnalysis known = exactly(outcome);
  std::optional<FileId> file = library.is_null() ? kMainFile : known.idOf(document.source());
  LatestAnalysis nothing;
  Decorations marks = decorations({document.names(), library.is_null() ? known : document.latest(),
                                   file ? known : nothing, file.value_or(kMainFile)});
  auto encode = [&](Range range) { return session.convert.range(document.source(), range); };
  Json result = {
      {"deadHandles", Json::array()}, {"consumed", Json::array()}, {"executed", Json::array()}};
  for (Range range : marks.deadHandles)
    result["deadHandles"].push_back(encode(range));
  for (Range range : marks.consumed)
    result["consumed"].push_back(encode(range));
  for (const Decorations::Executed &entry : marks.executed)
    result["executed"].push_back({{"range", encode(entry.range)},
                                  {"outcome", nameOf(entry.outcome)},
                                  {"count", entry.count}});
  return result;
}

Json listEntryPoints(Session &session, const Json &params, const Document &document) {
  const Project &project = *document.project();
  LinkedFiles linked = lookUp(params, "libraries") == true
                           ? session.files.withLibraries(project)
                           : LinkedFiles{{session.files.of(project.outline)}};
  Json list = Json::array();
  for (const IndexedFilePtr &file : linked.files)
    for (const EntryPoint &entry : entryPoints(file->names, project.inputs.settings.entryName()))
      list.push_back({{"name", entry.name},
                      {"uri", session.convert.uri(file->source(), document.uri)},
                      {"range", session.convert.range(file->source(), entry.range)},
                      {"selected", entry.selected}});
  return {{"version", document.version}, {"entryPoints", std::move(list)}};
}

/// `demandsRun` is false for what a client asks for unprompted after each edit.
void answerWhenSettled(Session &session, const std::string &method, Answer answer,
                       bool demandsRun) {
  session.onDocumentRequest(
      method, [&session, answer, demandsRun](const Request &request, Document &document) {
        session.scheduler.whenSettled(
            request, document,
            [&session, &document, request, answer](const auto &outcome) {
              Json result = answer(session, request.params(), document, *outcome);
              result["version"] = outcome->version;
              request.reply(result);
            },
            demandsRun);
      });
}

} // namespace

void addRunRequests(Session &session) {
  answerWhenSettled(session, "transform/steps", steps, true);
  answerWhenSettled(session, "transform/handles", handles, true);
  answerWhenSettled(session, "transform/decorations", decorate, false);
  session.answer("transform/entryPoints", [&](const Json &params, Document &document) {
    return listEntryPoints(session, params, document);
  });
  session.answer("transform/payloads", [&](const Json &, Document &document) {
    Json paths = Json::array();
    if (!document.path().empty())
      for (const RunLineSettings &line :
           findPayloads(*document.outline(), filesNaming(document.path()),
                        {.driver = programName(document.settings().overrides.driver)},
                        session.workspace.overlay()))
        paths.push_back(line.layer.payload->path);
    return Json{{"version", document.version}, {"paths", std::move(paths)}};
  });
}

} // namespace tlsp::lsp
