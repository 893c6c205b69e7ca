#pragma once

#include "core/ide/navigation/FileIndex.h"
#include "server/lsp/Catalogs.h"
#include "server/lsp/Diagnostics.h"
#include "server/lsp/Executions.h"
#include "server/lsp/Matchers.h"

namespace tlsp::lsp {

/// All that a feature works with. A feature is a function in Features.h, called once when the
/// client's capabilities are known; it fills in `capabilities` and adds its handlers.
class Session {
public:
  /// `toolchain` is that of `jobs`.
  Session(EventLoop &loop, JobRunner &jobs, Connection &rpc, Toolchain toolchain);
  ~Session();
  Session(const Session &) = delete;
  Session &operator=(const Session &) = delete;

  EventLoop &loop;
  JobRunner &jobs;
  Connection &rpc;
  Converter convert;
  Scheduler scheduler;
  Workspace workspace;
  Diagnostics diagnostics;
  Catalogs catalogs{jobs};
  Matchers matchers{loop, jobs};
  FileIndex files;
  Executions executions;

  /// The parameters of `initialize`.
  Json client;
  /// The server's capabilities.
  Json capabilities = Json::object();

  /// A capability of the client, such as "textDocument/hover/contentFormat"; null if absent.
  const Json &clientCapability(std::string_view path) const;
  bool clientSupports(std::string_view path) const { return clientCapability(path) == true; }
  /// Whether the capability is a list that holds `item`.
  bool clientLists(std::string_view path, const Json &item) const;

  /// Handles a request about `params.textDocument`, now or later. The document outlives the
  /// request, but may be edited before a job answers.
  void onDocumentRequest(const std::string &method,
                         std::function<void(const Request &, Document &)> handler);
  /// The same for a handler that returns its result at once.
  void answer(const std::string &method,
              std::function<Json(const Json &params, Document &)> handler);
  /// Announces and handles a command of `workspace/executeCommand`.
  void onCommand(const std::string &name, Connection::RequestHandler handler);
  /// The offset of `params.position`.
  Offset cursor(const Json &params, const Document &document) const {
    return convert.offset(document.source(), params.at("position"));
  }

  /// A `WorkspaceEdit` for the document as it is now.
  Json workspaceEdit(const Document &document, const std::vector<TextEdit> &edits) const;

  /// Asks a job on behalf of a request; cancelling the request kills the job.
  template <typename Q>
  void ask(const Request &request, std::shared_ptr<const Project> project, Q query,
           std::function<void(JobResult<typename Q::Answer>)> done) {
    request.keep(jobs.ask(std::move(project), std::move(query),
                          [request, done = std::move(done)](JobResult<typename Q::Answer> result) {
                            // Replying drops the task that owns this callback.
                            auto held = done;
                            request.guard([&] { held(std::move(result)); });
                          }));
  }

  /// Asks the client to fetch hints, lenses and semantic tokens again, as far as it can.
  void refreshViews();

private:
  Task refreshing;
  std::map<std::string, Connection::RequestHandler> commands;
};

} // namespace tlsp::lsp
