#include "server/lsp/Server.h"

#include "server/lsp/Features.h"
#include "server/lsp/Session.h"

#include <algorithm>
#include <thread>

namespace tlsp::lsp {
namespace {

/// The first encoding on the client's list that we have.
void negotiateColumns(Session &session) {
  session.capabilities["positionEncoding"] = "utf-16";
  for (const Json &name : session.clientCapability("general/positionEncodings")) {
    if (name == "utf-16")
      return;
    if (name == "utf-8" || name == "utf-32") {
      session.convert.unit = name == "utf-8" ? ColumnUnit::Byte : ColumnUnit::CodePoint;
      session.capabilities["positionEncoding"] = name;
      return;
    }
  }
}

void initialize(Session &session, const Request &request) {
  if (!request.params().is_object())
    throw RpcError(ErrorCode::InvalidParams, "initialize takes an object");
  session.client = request.params();
  negotiateColumns(session);
  session.diagnostics.withRelated =
      session.clientSupports("textDocument/publishDiagnostics/relatedInformation");
  for (auto add : kFeatures)
    add(session);
  request.reply({{"capabilities", session.capabilities},
                 {"serverInfo", {{"name", "transform-lsp"}, {"version", TLSP_VERSION}}}});
}

} // namespace

int serve(Toolchain toolchain, const Overrides &launch) {
  EventLoop loop;
  Transport transport(loop);
  // Two at least, so that a script which hangs does not hold up another's run.
  JobRunner jobs(loop, toolchain, std::clamp(std::thread::hardware_concurrency(), 2U, 8U));
  Connection rpc(transport);
  Session session(loop, jobs, rpc, std::move(toolchain));
  session.workspace.driverDefaults = {launch.driver, launch.driverArguments};

  rpc.onRequest("initialize", [&](const Request &request) { initialize(session, request); });
  rpc.onRequest("shutdown", [&](const Request &request) {
    session.executions.stop();
    rpc.cancelWhere([&](const Json &params) { return &params != &request.params(); },
                    "the server is shutting down");
    session.scheduler.stop();
    request.reply(nullptr);
  });
  while (!rpc.exitStatus()) {
    try {
      loop.runUntil([&] { return rpc.exitStatus().has_value(); });
    } catch (const std::exception &error) {
      rpc.warn(std::string("internal error: ") + error.what());
    }
  }
  return rpc.exitStatus().value_or(1);
}

} // namespace tlsp::lsp
