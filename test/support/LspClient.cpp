#include "test/support/LspClient.h"

#include "core/findings/Finding.h"
#include "core/source/SourceFile.h"
#include "test/support/Paths.h"

#include "llvm/ADT/StringExtras.h"

#include <array>
#include <csignal>
#include <fcntl.h>
#include <poll.h>
#include <spawn.h>
#include <stdexcept>
#include <sys/wait.h>
#include <unistd.h>

namespace tlsp::test {
namespace {

constexpr int kPatienceMilliseconds = 60000;

Json positionOf(const std::string &text, std::size_t offset) {
  LineColumn place = SourceFile("", text).position(static_cast<Offset>(offset), ColumnUnit::Utf16);
  return {{"line", place.line}, {"character", place.column}};
}

Range rangeOf(const std::string &text, const Json &range) {
  SourceFile file("", text);
  auto offset = [&](const Json &position) {
    return file.offset({position.at("line"), position.at("character")}, ColumnUnit::Utf16);
  };
  return {offset(range.at("start")), offset(range.at("end"))};
}

std::size_t find(const std::string &text, const std::string &part) {
  std::size_t offset = text.find(part);
  if (offset == std::string::npos)
    throw std::runtime_error("the document does not hold " + part);
  return offset;
}

} // namespace

std::string uriOf(const std::string &path) {
  std::string uri = "file://";
  for (char character : path) {
    if (llvm::isAlnum(character) || llvm::StringRef("-._~/").contains(character))
      uri += character;
    else
      uri += "%" + llvm::toHex(llvm::StringRef(&character, 1));
  }
  return uri;
}

LspClient::LspClient(const std::vector<std::string> &arguments, const std::string &program) {
  std::signal(SIGPIPE, SIG_IGN);
  std::array<int, 2> input{};
  std::array<int, 2> output{};
  if (pipe2(input.data(), O_CLOEXEC) != 0 || pipe2(output.data(), O_CLOEXEC) != 0)
    throw std::runtime_error("cannot make a pipe");
  std::vector<std::string> words = {builtPath(program).string()};
  words.insert(words.end(), arguments.begin(), arguments.end());
  std::vector<char *> argv(words.size() + 1);
  std::ranges::transform(words, argv.begin(), [](std::string &word) { return word.data(); });

  posix_spawn_file_actions_t actions;
  posix_spawn_file_actions_init(&actions);
  posix_spawn_file_actions_adddup2(&actions, input[0], STDIN_FILENO);
  posix_spawn_file_actions_adddup2(&actions, output[1], STDOUT_FILENO);
  int failure = posix_spawn(&server, argv[0], &actions, nullptr, argv.data(), environ);
  posix_spawn_file_actions_destroy(&actions);
  ::close(input[0]);
  ::close(output[1]);
  toServer = input[1];
  fromServer = output[0];
  if (failure != 0)
    throw std::runtime_error("cannot start " + words[0]);
}

LspClient::~LspClient() {
  closeInput();
  ::close(fromServer);
  if (server > 0)
    waitpid(server, nullptr, 0);
}

Json LspClient::fullCapabilities() {
  return Json::parse(R"({
    "textDocument": {
      "publishDiagnostics": {"relatedInformation": true},
      "hover": {"contentFormat": ["markdown", "plaintext"]},
      "codeAction": {"codeActionLiteralSupport": {"codeActionKind": {"valueSet": ["quickfix"]}}},
      "completion": {"completionItem": {"snippetSupport": true,
                                        "documentationFormat": ["markdown"]}},
      "documentSymbol": {"hierarchicalDocumentSymbolSupport": true},
      "rename": {"prepareSupport": true}
    },
    "window": {"showDocument": {"support": true}}
  })");
}

Json LspClient::initialize(const Json &params) {
  Json all = {{"capabilities", fullCapabilities()}};
  all.merge_patch(params);
  Json result = request("initialize", all);
  notify("initialized", Json::object());
  return result;
}

void LspClient::sendBytes(std::string_view bytes) {
  while (!bytes.empty()) {
    ssize_t count = write(toServer, bytes.data(), bytes.size());
    if (count < 0)
      throw std::runtime_error("the server has closed its input");
    bytes.remove_prefix(static_cast<std::size_t>(count));
  }
}

void LspClient::sendBody(std::string_view body) {
  sendBytes(("Content-Length: " + std::to_string(body.size()) + "\r\n\r\n").append(body));
}

void LspClient::notify(const std::string &method, Json params) {
  sendBody(Json{{"jsonrpc", "2.0"}, {"method", method}, {"params", std::move(params)}}.dump());
}

int LspClient::send(const std::string &method, Json params) {
  Json message = {{"jsonrpc", "2.0"}, {"id", ++nextId}, {"method", method}};
  if (!params.is_null())
    message["params"] = std::move(params);
  sendBody(message.dump());
  return nextId;
}

bool LspClient::receive() {
  const std::string header = "Content-Length: ";
  while (true) {
    if (std::size_t end = received.find("\r\n\r\n"); end != std::string::npos) {
      if (!received.starts_with(header))
        throw std::runtime_error("stray output from the server: " + received.substr(0, end));
      std::size_t size = std::stoul(received.substr(header.size(), end));
      if (received.size() >= end + 4 + size) {
        inbox.push_back(Json::parse(received.substr(end + 4, size)));
        received.erase(0, end + 4 + size);
        break;
      }
    }
    pollfd readable{fromServer, POLLIN, 0};
    if (poll(&readable, 1, kPatienceMilliseconds) == 0) {
      kill(server, SIGKILL);
      throw std::runtime_error("the server is silent");
    }
    std::array<char, 16384> bytes;
    ssize_t count = read(fromServer, bytes.data(), bytes.size());
    if (count <= 0)
      return false;
    received.append(bytes.data(), static_cast<std::size_t>(count));
  }

  const Json &message = inbox.back();
  std::string method = message.value("method", "");
  if (method == "textDocument/publishDiagnostics")
    published[message["params"]["uri"]] = message["params"]["diagnostics"];
  if (!method.empty() && message.contains("id") && toServer >= 0) {
    auto responder = responders.find(method);
    Json result =
        responder == responders.end() ? Json() : responder->second(message.value("params", Json()));
    sendBody(Json{{"jsonrpc", "2.0"}, {"id", message["id"]}, {"result", result}}.dump());
  }
  return true;
}

Json LspClient::waitFor(const std::function<bool(const Json &)> &matches) {
  for (std::size_t index = 0;; ++index) {
    if (index == inbox.size() && !receive())
      throw std::runtime_error("the server has ended");
    if (matches(inbox[index])) {
      Json message = std::move(inbox[index]);
      inbox.erase(inbox.begin() + static_cast<std::ptrdiff_t>(index));
      return message;
    }
  }
}

Json LspClient::waitForMethod(const std::string &method) {
  return waitFor([&](const Json &message) { return message.value("method", "") == method; })
      .value("params", Json());
}

Json LspClient::response(const Json &id) {
  return waitFor(
      [&](const Json &message) { return !message.contains("method") && message.at("id") == id; });
}

Json LspClient::request(const std::string &method, Json params) {
  Json message = response(send(method, std::move(params)));
  if (!message.contains("result"))
    throw std::runtime_error(method + " failed: " + message.dump());
  return std::move(message["result"]);
}

std::string LspClient::open(const std::string &uri, const std::string &text) {
  std::string spelled = uri.starts_with('/') ? uriOf(uri) : uri;
  documents[spelled] = {text};
  notify("textDocument/didOpen",
         {{"textDocument",
           {{"uri", spelled}, {"languageId", "mlir"}, {"version", 1}, {"text", text}}}});
  return spelled;
}

void LspClient::edit(const std::string &uri, std::size_t offset, std::size_t length,
                     const std::string &text) {
  Document &document = documents.at(uri);
  Json range = {{"start", positionOf(document.text, offset)},
                {"end", positionOf(document.text, offset + length)}};
  document.text.replace(offset, length, text);
  notify("textDocument/didChange",
         {{"textDocument", {{"uri", uri}, {"version", ++document.version}}},
          {"contentChanges", Json::array({{{"range", range}, {"text", text}}})}});
}

void LspClient::replace(const std::string &uri, const std::string &old, const std::string &text) {
  edit(uri, find(this->text(uri), old), old.size(), text);
}

void LspClient::close(const std::string &uri) {
  notify("textDocument/didClose", about(uri));
  documents.erase(uri);
}

Json LspClient::waitUntilIdle(const std::string &uri) {
  return waitFor([&](const Json &message) {
    if (message.value("method", "") != "transform/status")
      return false;
    const Json &status = message["params"];
    return status["uri"] == uri && status["version"] == version(uri) && status["state"] == "idle";
  })["params"];
}

Json LspClient::diagnostics(const std::string &uri) const {
  auto found = published.find(uri);
  return found == published.end() ? Json() : found->second;
}

Json LspClient::about(const std::string &uri) { return {{"textDocument", {{"uri", uri}}}}; }

Json LspClient::at(const std::string &uri, std::size_t offset) const {
  Json params = about(uri);
  params["position"] = positionOf(text(uri), offset);
  return params;
}

Json LspClient::at(const std::string &uri, std::string marked) const {
  std::size_t cursor = marked.find('|');
  if (cursor == std::string::npos)
    cursor = 0;
  else
    marked.erase(cursor, 1);
  return at(uri, find(text(uri), marked) + cursor);
}

std::string LspClient::slice(const std::string &uri, const Json &range) const {
  Range bytes = rangeOf(text(uri), range);
  return text(uri).substr(bytes.begin, bytes.size());
}

std::string LspClient::applied(const std::string &uri, const Json &edits) const {
  std::vector<TextEdit> decoded;
  for (const Json &edit : edits)
    decoded.push_back({rangeOf(text(uri), edit.at("range")), edit.at("newText")});
  return applyEdits(text(uri), decoded);
}

void LspClient::closeInput() {
  if (toServer >= 0)
    ::close(std::exchange(toServer, -1));
}

int LspClient::exitStatus() {
  while (receive()) {
  }
  int status = 0;
  waitpid(std::exchange(server, -1), &status, 0);
  return WIFEXITED(status) ? WEXITSTATUS(status) : -1;
}

} // namespace tlsp::test
