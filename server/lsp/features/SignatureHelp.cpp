#include "core/ide/completion/SignatureHelp.h"

#include "server/lsp/Features.h"
#include "server/lsp/Session.h"

namespace tlsp::lsp {
namespace {

Json encode(const Session &session, const Signature &signature) {
  bool byOffsets = session.clientSupports(
      "textDocument/signatureHelp/signatureInformation/parameterInformation/labelOffsetSupport");
  SourceFile label("", signature.label);
  auto column = [&](Offset offset) { return label.position(offset, session.convert.unit).column; };
  Json parameters = Json::array();
  for (const Signature::Parameter &parameter : signature.parameters) {
    parameters.push_back(
        {{"label", byOffsets ? Json{column(parameter.range.begin), column(parameter.range.end)}
                             : Json(label.slice(parameter.range))}});
    if (!parameter.documentation.empty())
      parameters.back()["documentation"] = parameter.documentation;
  }
  Json active = signature.active ? Json(*signature.active) : Json();
  // In LSP 3.17 any index that marks no parameter means the first, unless there are none.
  if (!signature.active &&
      !session.clientSupports(
          "textDocument/signatureHelp/signatureInformation/noActiveParameterSupport")) {
    parameters.clear();
    active = 0;
  }
  Json information = {{"label", signature.label}, {"parameters", std::move(parameters)}};
  if (!signature.documentation.empty())
    information["documentation"] = signature.documentation;
  return {{"signatures", Json::array({std::move(information)})},
          {"activeSignature", 0},
          {"activeParameter", active}};
}

} // namespace

void addSignatureHelp(Session &session) {
  session.capabilities["signatureHelpProvider"] = {{"triggerCharacters", {"(", "%", "["}},
                                                   {"retriggerCharacters", {",", " "}}};
  session.onDocumentRequest(
      "textDocument/signatureHelp", [&](const Request &request, Document &document) {
        session.catalogs.with(
            request, *document.project(),
            [&session, request, offset = session.cursor(request.params(), document),
             linked = session.files.withLibraries(*document.project())](const Catalog &catalog) {
              std::optional<Signature> signature = signatureAt(linked, catalog, offset);
              request.reply(signature ? encode(session, *signature) : Json());
            });
      });
}

} // namespace tlsp::lsp
