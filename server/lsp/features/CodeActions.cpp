#include "core/ide/KnobActions.h"
#include "core/ide/preview/Preview.h"
#include "core/project/CommentFixes.h"
#include "server/lsp/Features.h"
#include "server/lsp/features/Preview.h"

namespace tlsp::lsp {
namespace {

constexpr const char *kQuickFix = "quickfix";
constexpr const char *kRewrite = "refactor.rewrite";
constexpr const char *kPreviewKind = "source.showPayload";
constexpr const char *kApplyFix = "transform-lsp.applyFix";

bool takesLiterals(const Session &session) {
  return !session.clientCapability("textDocument/codeAction/codeActionLiteralSupport").is_null();
}

/// Whether `context.only` lets this kind through.
bool isAskedFor(const Json &params, const std::string &kind) {
  const Json &only = lookUp(params, "context/only");
  return !only.is_array() || std::ranges::any_of(only, [&](const Json &prefix) {
    return (kind + ".").starts_with(prefix.get<std::string>() + ".");
  });
}

void addFixes(Json &actions, const Session &session, const Document &document, Range range) {
  std::vector<Json> comments;
  for (const PlacedFinding *placed : session.diagnostics.findingsIn(document.uri)) {
    const Finding &finding = placed->finding;
    if (finding.span.range.end < range.begin || range.end < finding.span.range.begin)
      continue;
    auto encode = [&](const Fix &fix, bool preferred) {
      return Json{{"title", fix.title},
                  {"kind", kQuickFix},
                  {"isPreferred", preferred},
                  {"diagnostics", Json::array({session.diagnostics.encode(*placed)})},
                  {"edit", session.workspaceEdit(document, fix.edits)}};
    };
    for (const Fix &fix : finding.fixes)
      actions.push_back(encode(fix, &fix == &finding.fixes.front()));
    if (std::optional<Fix> expect = expectDiagnosticFix(*document.outline(), finding))
      comments.push_back(encode(*expect, false));
    comments.push_back(encode(ignoreRuleFix(*document.outline(), finding), false));
  }
  // Repairs come before ways to silence a finding.
  for (Json &comment : comments)
    if (std::ranges::none_of(actions,
                             [&](const Json &other) { return other["edit"] == comment["edit"]; }))
      actions.push_back(std::move(comment));
}

void addUnlessOffered(Json &actions, const Session &session, const Document &document,
                      const Fix &fix, const char *kind) {
  if (std::ranges::none_of(actions, [&](const Json &other) { return other["title"] == fix.title; }))
    actions.push_back({{"title", fix.title},
                       {"kind", kind},
                       {"edit", session.workspaceEdit(document, fix.edits)}});
}

Json actionsFor(const Session &session, const Json &params, const Document &document, Range range) {
  Json actions = Json::array();

  const Outline &outline = *document.outline();
  const Statement *statement = outline.statementAt(range.begin);
  const std::vector<SectionAnalysis> &sections = document.latest().analysis().sections;
  std::size_t section = outline.sectionAt(range.begin);
  bool inScript = statement && isInScript(outline, *statement) && section < sections.size();
  if (isAskedFor(params, kQuickFix)) {
    addFixes(actions, session, document, range);
    // A script that is not run has no finding to hang this fix on, unless `not-run` is turned on.
    if (inScript && !sections[section].run.remedy.empty())
      addUnlessOffered(actions, session, document,
                       addSettingsFix(document.source(), sections[section].run.remedy), kQuickFix);
  }
  if (isAskedFor(params, kRewrite))
    for (const Fix &fix : knobActionsAt(outline, range.begin))
      addUnlessOffered(actions, session, document, fix, kRewrite);
  if (!isAskedFor(params, kPreviewKind) || !inScript || !sections[section].runnable)
    return actions;
  const std::string title = "Show the payload after this step";
  if (std::optional<Json> command = previewCommand(session, document, range.begin, title))
    actions.push_back({{"title", title}, {"kind", kPreviewKind}, {"command", *command}});
  return actions;
}

/// For a client that takes only commands: a fix becomes one that asks it to apply the edit.
Json asCommands(const Session &session, const Document &document, const Json &actions) {
  Json commands = Json::array();
  for (const Json &action : actions) {
    if (action.contains("command"))
      commands.push_back(action["command"]);
    else if (session.clientSupports("workspace/applyEdit"))
      commands.push_back(
          {{"title", action["title"]},
           {"command", kApplyFix},
           {"arguments", Json::array({document.uri, document.version, action["edit"]})}});
  }
  return commands;
}

void applyFix(Session &session, const Request &request) {
  const Json &arguments = request.params().at("arguments");
  if (arguments.at(1) != session.workspace.get(arguments.at(0).get<std::string>()).version)
    throw RpcError(ErrorCode::RequestFailed, "the text has changed since this fix was offered");
  session.rpc.call("workspace/applyEdit", {{"edit", arguments.at(2)}});
  request.reply(nullptr);
}

} // namespace

void addCodeActions(Session &session) {
  session.capabilities["codeActionProvider"] = true;
  if (takesLiterals(session))
    session.capabilities["codeActionProvider"] = {
        {"codeActionKinds", Json::array({kQuickFix, kRewrite, kPreviewKind})}};
  else
    session.onCommand(kApplyFix, [&](const Request &request) { applyFix(session, request); });
  session.onDocumentRequest(
      "textDocument/codeAction", [&](const Request &request, Document &document) {
        Range range = session.convert.offsets(document.source(), request.params().at("range"));
        auto reply = [&session, &document, request, range] {
          Json actions = actionsFor(session, request.params(), document, range);
          request.reply(takesLiterals(session) ? actions : asCommands(session, document, actions));
        };
        // A diagnostic that the client still shows may be one that only the run finds again.
        if (lookUp(request.params(), "context/diagnostics").size() >
            session.diagnostics.findingsIn(document.uri).size())
          session.scheduler.whenTraced(request, document, reply);
        else
          session.scheduler.whenAnalysed(request, document, reply);
      });
}

} // namespace tlsp::lsp
