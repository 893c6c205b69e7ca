#include "core/ide/hover/Hover.h"
#include "core/ide/hover/MatcherHover.h"

#include "core/ide/hover/HoverParts.h"
#include "server/lsp/Features.h"
#include "server/lsp/Session.h"

namespace tlsp::lsp {
namespace {

using Kind = HoverSubject::Kind;

/// One hover request, about the text as it was when the request came.
struct Question {
  Session &session;
  Request request;
  Document &document;
  std::shared_ptr<const Outline> outline;
  HoverSubject subject;

  void answer(const Catalog &catalog, const ParsedStatement &parsed = {}) const {
    if (outline == document.outline())
      return replyWithMatching(
          describe(session.workspace.view(document), subject, catalog, parsed));
    // An edit came while a job worked, and the results have moved on with it.
    Names names(*outline);
    LatestAnalysis nothing;
    reply(describe({names, nothing, nothing}, subject, catalog, parsed));
  }

  /// The script whose current run has tried matchers that the subject may be among or may have met.
  const Document *findMatchingScript(const FileView &view) const {
    const LatestAnalysis &traced = view.traced;
    bool isSymbol = outline->tokens[subject.token].kind == TokenKind::Symbol;
    auto concerns = [&](const Step &step) {
      return triesMatchers(step) &&
             (!isSymbol || llvm::StringRef(traced.file(step.span.file).slice(step.span.range))
                               .contains(outline->file.slice(subject.range)));
    };
    if ((!isSymbol && subject.kind != Kind::PayloadOp) || !traced.isSettled() ||
        traced.changedSinceTrace() ||
        std::ranges::none_of(traced.analysis().sections, [&](const SectionAnalysis &section) {
          return std::ranges::any_of(section.steps, concerns);
        }))
      return nullptr;
    for (const auto &[uri, script] : session.workspace.documents())
      if (&script.latest() == &traced)
        return &script;
    return nullptr;
  }

  void replyWithMatching(Markup markup) const {
    FileView view = session.workspace.view(document);
    const Document *script = findMatchingScript(view);
    if (!script)
      return reply(markup);
    session.matchers.with(request, script->project(), view.traced.analysis(),
                          [question = *this, markup = std::move(markup),
                           project = script->project(),
                           file = view.file](const MatcherTables &found) mutable {
                            describeMatching(markup, found.tables, project->inputs.files,
                                             {file, question.subject.range});
                            question.reply(markup);
                          });
  }

  void reply(const Markup &markup) const {
    if (markup.empty())
      return request.reply(nullptr);
    auto address = [&](const SourceFile &file, unsigned line) {
      return session.convert.uri(file, document.uri) + "#L" + std::to_string(line);
    };
    bool rich = session.clientLists("textDocument/hover/contentFormat", "markdown");
    Json contents = {{"kind", rich ? "markdown" : "plaintext"},
                     {"value", rich ? markup.asMarkdown(address) : markup.asPlainText()}};
    request.reply({{"contents", std::move(contents)},
                   {"range", session.convert.range(outline->file, subject.range)}});
  }
};

void answerWithCatalog(const Question &question, const Catalog &catalog) {
  std::optional<Probe> probe = question.outline == question.document.outline()
                                   ? probeFor(question.document.names(), catalog, question.subject)
                                   : probeFor(Names(*question.outline), catalog, question.subject);
  if (!probe)
    return question.answer(catalog);
  question.session.ask(
      question.request, projectOfSettings(), ProbeQuery{.statements = {std::move(*probe)}},
      [question](const JobResult<ProbeAnswer> &result) {
        const auto *found = std::get_if<ProbeAnswer>(&result);
        // The catalog may have been replaced while the job worked.
        question.session.catalogs.with(
            question.request, *question.document.project(),
            [question, parsed = found ? found->statements.at(0) : ParsedStatement()](
                const Catalog &latest) { question.answer(latest, parsed); });
      });
}

void hover(Session &session, const Request &request, Document &document) {
  std::optional<HoverSubject> subject =
      hoverSubjectAt(document.names(), session.cursor(request.params(), document));
  if (!subject)
    return request.reply(nullptr);
  Question question{session, request, document, document.outline(), *subject};

  if (subject->kind == Kind::Handle) {
    FileView view = session.workspace.view(document);
    if (view.traced.hasSteps() && traceHoldsAt(view, subject->range.begin))
      question.answer({});
    else
      session.scheduler.whenTraced(request, document, [question] { question.answer({}); });
  } else if (subject->kind == Kind::Name) {
    question.answer({});
  } else {
    session.catalogs.with(request, *document.project(), [question](const Catalog &catalog) {
      answerWithCatalog(question, catalog);
    });
  }
}

} // namespace

void addHover(Session &session) {
  session.capabilities["hoverProvider"] = true;
  session.onDocumentRequest("textDocument/hover", [&](const Request &request, Document &document) {
    hover(session, request, document);
  });
}

} // namespace tlsp::lsp
