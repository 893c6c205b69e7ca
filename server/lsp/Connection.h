#pragma once

#include "server/lsp/Transport.h"

#include <nlohmann/json.hpp>
#include <stdexcept>

namespace tlsp::lsp {

/// Read parameters with `at`, `value` and `get`: what they throw becomes `InvalidParams`.
using Json = nlohmann::json;

enum class ErrorCode : std::int32_t {
  ParseError = -32700,
  InvalidRequest = -32600,
  MethodNotFound = -32601,
  InvalidParams = -32602,
  InternalError = -32603,
  ServerNotInitialized = -32002,
  RequestCancelled = -32800,
  ContentModified = -32801,
  RequestFailed = -32803,
};

/// Thrown by a handler to answer with an error.
struct RpcError : std::runtime_error {
  RpcError(ErrorCode code, const std::string &message) : std::runtime_error(message), code(code) {}
  ErrorCode code;
};

/// The value at a path such as "textDocument/hover/contentFormat"; null if there is none.
const Json &lookUp(const Json &root, std::string_view path);

/// Bytes that are not UTF-8 are replaced: MLIR prints whatever a file holds.
std::string serialise(const Json &value);

/// An editor may make a working link of `[text](target)` in a message, which can quote anything.
std::string withoutLinks(std::string message);

class Connection;

/// A request from the client. Copies share it, and it gets exactly one reply: later ones are
/// ignored, and dropping the last copy unanswered sends an error.
class Request {
public:
  const Json &params() const;
  bool answered() const;
  void reply(const Json &result) const;
  void replySerialised(std::string_view result) const;
  void fail(ErrorCode code, const std::string &message) const;
  /// Keeps a task going until the request is answered or cancelled.
  void keep(Task task) const;
  /// Calls `work`, and answers with an error if that throws.
  void guard(const std::function<void()> &work) const;

private:
  friend class Connection;
  struct State;
  explicit Request(std::shared_ptr<State> state) : state(std::move(state)) {}
  std::shared_ptr<State> state;
};

/// JSON-RPC 2.0 with LSP's life cycle and cancellation.
class Connection {
public:
  using RequestHandler = std::function<void(const Request &)>;
  using Listener = std::function<void(const Json &)>;

  explicit Connection(Transport &transport);
  Connection(const Connection &) = delete;
  Connection &operator=(const Connection &) = delete;

  void onRequest(const std::string &method, RequestHandler handler);
  /// A notification may have several listeners.
  void onNotification(const std::string &method, Listener listener);

  void notify(std::string_view method, Json params);
  /// Sends a request to the client. `done` gets its result, and is not called on an error.
  void call(std::string_view method, Json params, Listener done = {});
  /// Tells the user of a problem that belongs to no request.
  void warn(const std::string &message);

  /// Fails the unanswered requests whose parameters `matches` accepts.
  void cancelWhere(const std::function<bool(const Json &)> &matches, const std::string &why);
  /// Set once the client has sent `exit` or gone away.
  std::optional<int> exitStatus() const;

private:
  friend class Request;
  enum class Phase : std::uint8_t { New, Serving, ShutDown };

  void beginServing(const Json &params);
  void receive(const Frame &frame);
  void receiveRequest(const std::string &method, const Json &id, Json params);
  void receiveNotification(const std::string &method, const Json &params);
  void receiveResponse(const Json &message);
  void tell(const Listener &listener, const Json &value, const std::string &what);
  void logIgnored(const std::string &what, const std::string &why);
  void send(Json message);
  void sendError(const Json &id, ErrorCode code, const std::string &message);

  Transport &transport;
  Phase phase = Phase::New;
  bool exited = false;
  std::map<std::string, RequestHandler> handlers;
  std::map<std::string, std::vector<Listener>> listeners;
  std::multimap<Json, std::weak_ptr<Request::State>> unanswered;
  std::map<Json, Listener> calls;
  std::int64_t nextCall = 0;
};

} // namespace tlsp::lsp
