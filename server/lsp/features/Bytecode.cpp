#include "core/project/Files.h"
#include "server/lsp/Features.h"
#include "server/lsp/Session.h"

#include "llvm/Support/Base64.h"

namespace tlsp::lsp {
namespace {

void convert(Session &session, const Request &request, const SourceFile &file, bool toText) {
  session.ask(
      request, projectOfSettings(), BytecodeQuery{file.path(), std::string(file.text()), toText},
      [request, toText](const JobResult<Conversion> &result) {
        const auto *done = std::get_if<Conversion>(&result);
        if (!done || !done->error.empty())
          throw RpcError(ErrorCode::RequestFailed,
                         "cannot convert the file: " +
                             (done ? done->error : std::get<JobError>(result).message));
        request.reply({{"output", toText ? done->output : llvm::encodeBase64(done->output)}});
      });
}

} // namespace

/// The two requests with which upstream's editor extension opens and saves `.mlirbc` files.
void addBytecode(Session &session) {
  session.rpc.onRequest("mlir/convertToBytecode", [&](const Request &request) {
    convert(session, request,
            session.workspace.get(request.params().at("uri").get<std::string>()).source(), false);
  });
  session.rpc.onRequest("mlir/convertFromBytecode", [&](const Request &request) {
    auto uri = request.params().at("uri").get<std::string>();
    ReadResult read = readSourceFile(pathOfUri(uri));
    if (const auto *error = std::get_if<ReadError>(&read))
      throw RpcError(ErrorCode::RequestFailed, "cannot read " + uri + ": " + error->reason);
    convert(session, request, std::get<DecodedFile>(read).source, true);
  });
}

} // namespace tlsp::lsp
