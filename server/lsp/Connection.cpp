#include "server/lsp/Connection.h"

#include "core/jobs/Sandbox.h"
#include "core/project/Policy.h"

#include "llvm/ADT/StringExtras.h"

namespace tlsp::lsp {
namespace {

constexpr int kWarningMessage = 2;

/// The parser does not recurse, but copying and comparing a value do.
bool nestsDeeperThan(const Json &value, std::uint32_t limit) {
  return value.is_structured() && (limit == 0 || llvm::any_of(value, [&](const Json &child) {
                                     return nestsDeeperThan(child, limit - 1);
                                   }));
}

} // namespace

std::string serialise(const Json &value) {
  return value.dump(-1, ' ', false, Json::error_handler_t::replace);
}

std::string withoutLinks(std::string message) {
  for (std::size_t at = 0; (at = message.find("](", at)) != std::string::npos;)
    message.insert(++at, " ");
  return message;
}

const Json &lookUp(const Json &root, std::string_view path) {
  static const Json kNull;
  const Json *at = &root;
  for (llvm::StringRef key : llvm::split(path, '/')) {
    auto found = at->find(std::string_view(key));
    if (found == at->end())
      return kNull;
    at = &*found;
  }
  return *at;
}

struct Request::State {
  State(Connection &connection, Json id, Json params)
      : connection(connection), id(std::move(id)), params(std::move(params)) {}
  State(const State &) = delete;
  State &operator=(const State &) = delete;
  // NOLINTNEXTLINE(bugprone-exception-escape): only running out of memory throws here.
  ~State() { fail(ErrorCode::InternalError, "the request was dropped unanswered"); }

  /// Whether this is the first answer.
  bool finish() {
    if (std::exchange(answered, true))
      return false;
    connection.unanswered.erase(entry);
    return true;
  }
  void fail(ErrorCode code, const std::string &message) {
    if (finish())
      connection.sendError(id, code, message);
  }

  Connection &connection;
  Json id;
  Json params;
  decltype(Connection::unanswered)::iterator entry;
  bool answered = false;
  std::vector<Task> tasks;
};

const Json &Request::params() const { return state->params; }
bool Request::answered() const { return state->answered; }

void Request::reply(const Json &result) const { replySerialised(serialise(result)); }

// A task may own the copy that these are called on, so each holds the state while it drops them.
void Request::replySerialised(std::string_view result) const {
  std::shared_ptr<State> held = state;
  if (held->finish()) {
    std::string body = R"({"jsonrpc":"2.0","id":)" + serialise(held->id) + R"(,"result":)";
    body.reserve(body.size() + result.size() + 1);
    held->connection.transport.send(body.append(result).append("}"));
  }
  std::exchange(held->tasks, {});
}

void Request::fail(ErrorCode code, const std::string &message) const {
  std::shared_ptr<State> held = state;
  held->fail(code, message);
  std::exchange(held->tasks, {});
}

void Request::keep(Task task) const {
  if (!state->answered)
    state->tasks.push_back(std::move(task));
}

void Request::guard(const std::function<void()> &work) const {
  Request held = *this;
  try {
    work();
  } catch (const RpcError &error) {
    held.fail(error.code, error.what());
  } catch (const Json::exception &error) {
    held.fail(ErrorCode::InvalidParams, std::string("invalid parameters: ") + error.what());
  } catch (const std::exception &error) {
    held.fail(ErrorCode::InternalError, error.what());
  }
}

Connection::Connection(Transport &transport) : transport(transport) {
  transport.listen([this](const Frame &frame) { receive(frame); });
  onNotification("$/cancelRequest", [this](const Json &params) {
    if (auto found = unanswered.find(params.at("id")); found != unanswered.end())
      Request(found->second.lock()).fail(ErrorCode::RequestCancelled, "cancelled");
  });
}

void Connection::onRequest(const std::string &method, RequestHandler handler) {
  handlers[method] = std::move(handler);
}

void Connection::onNotification(const std::string &method, Listener listener) {
  listeners[method].push_back(std::move(listener));
}

void Connection::send(Json message) {
  message["jsonrpc"] = "2.0";
  transport.send(serialise(message));
}

void Connection::sendError(const Json &id, ErrorCode code, const std::string &message) {
  send({{"id", id},
        {"error", {{"code", static_cast<int>(code)}, {"message", withoutLinks(message)}}}});
}

void Connection::notify(std::string_view method, Json params) {
  send({{"method", method}, {"params", std::move(params)}});
}

void Connection::call(std::string_view method, Json params, Listener done) {
  Json message = {{"id", ++nextCall}, {"method", method}};
  if (!params.is_null())
    message["params"] = std::move(params);
  if (done)
    calls[nextCall] = std::move(done);
  send(std::move(message));
}

void Connection::warn(const std::string &message) {
  notify("window/showMessage",
         {{"type", kWarningMessage}, {"message", "transform-lsp: " + withoutLinks(message)}});
}

void Connection::cancelWhere(const std::function<bool(const Json &)> &matches,
                             const std::string &why) {
  std::vector<Request> chosen;
  for (const auto &[id, weak] : unanswered)
    if (Request request(weak.lock()); matches(request.params()))
      chosen.push_back(request);
  for (const Request &request : chosen)
    request.fail(ErrorCode::RequestCancelled, why);
}

std::optional<int> Connection::exitStatus() const {
  if (!exited && !transport.closed())
    return std::nullopt;
  return phase == Phase::ShutDown ? 0 : 1;
}

void Connection::beginServing(const Json &params) {
  phase = Phase::Serving;
  if (const Json &pid = lookUp(params, "processId"); pid.is_number_integer())
    transport.watchClient(pid.get<pid_t>());
  if (std::string_view warning = sandboxWarning(); !warning.empty())
    warn(std::string(warning));
}

void Connection::receive(const Frame &frame) {
  if (exited)
    return;
  // Editors only log an error that has no id.
  if (frame.tooLarge && phase == Phase::Serving)
    warn(frame.fault);
  if (!frame.fault.empty())
    return sendError(nullptr, ErrorCode::ParseError, frame.fault);

  Json message;
  try {
    message = Json::parse(replaceInvalidUnicode(frame.body));
  } catch (const Json::exception &error) {
    constexpr std::size_t kMaxQuoted = 300;
    return sendError(nullptr, ErrorCode::ParseError,
                     std::string(error.what()).substr(0, kMaxQuoted));
  }

  const Json &id = lookUp(message, "id");
  bool validId = id.is_string() || id.is_number();
  auto refuse = [&](const std::string &why) {
    sendError(validId ? id : Json(), ErrorCode::InvalidRequest, why);
  };
  if (!message.is_object())
    return refuse("a message must be one JSON object; LSP has no batches");
  bool isResponse =
      !message.contains("method") && (message.contains("result") || message.contains("error"));
  if (nestsDeeperThan(message, policy().jsonDepth)) {
    std::string why = "JSON nests deeper than the limit of " + std::to_string(policy().jsonDepth) +
                      " (--max-json-depth)";
    return message.contains("id") && !isResponse ? refuse(why) : logIgnored("a message", why);
  }
  if (isResponse)
    return receiveResponse(message);
  if (lookUp(message, "jsonrpc") != "2.0")
    return refuse(R"("jsonrpc" must be "2.0")");
  if (!lookUp(message, "method").is_string())
    return refuse(R"("method" must be a string)");
  auto method = message["method"].get<std::string>();

  if (!message.contains("id"))
    return receiveNotification(method, lookUp(message, "params"));
  if (!validId)
    return refuse(R"("id" must be a number or a string)");
  receiveRequest(method, id, std::move(message["params"]));
}

void Connection::receiveRequest(const std::string &method, const Json &id, Json params) {
  auto state = std::make_shared<Request::State>(*this, id, std::move(params));
  state->entry = unanswered.emplace(id, state);
  Request request(state);
  bool initializes = method == "initialize";
  if (phase == Phase::New && !initializes)
    return request.fail(ErrorCode::ServerNotInitialized, "the first request must be initialize");
  if (phase == Phase::ShutDown)
    return request.fail(ErrorCode::InvalidRequest, "the server is shut down");
  if (phase == Phase::Serving && initializes)
    return request.fail(ErrorCode::InvalidRequest, "the server is initialized already");
  auto handler = handlers.find(method);
  if (handler == handlers.end())
    return request.fail(ErrorCode::MethodNotFound, "unknown method " + method);
  request.guard([&] {
    handler->second(request);
    if (initializes)
      beginServing(request.params());
    else if (method == "shutdown")
      phase = Phase::ShutDown;
  });
}

void Connection::receiveNotification(const std::string &method, const Json &params) {
  exited = method == "exit";
  auto found = listeners.find(method);
  if (phase != Phase::Serving || found == listeners.end())
    return;
  for (const Listener &listener : found->second)
    tell(listener, params, method);
}

void Connection::receiveResponse(const Json &message) {
  auto call = calls.extract(lookUp(message, "id"));
  if (call && phase == Phase::Serving && message.contains("result"))
    tell(call.mapped(), message["result"], "a response");
}

void Connection::logIgnored(const std::string &what, const std::string &why) {
  notify("window/logMessage",
         {{"type", kWarningMessage}, {"message", "ignored " + what + ": " + why}});
}

void Connection::tell(const Listener &listener, const Json &value, const std::string &what) {
  try {
    listener(value);

  } catch (const std::exception &error) {
    logIgnored(what, error.what());
  }
}

} // namespace tlsp::lsp
