#pragma once

#include <deque>
#include <functional>
#include <map>
#include <nlohmann/json.hpp>
#include <string>
#include <sys/types.h>
#include <vector>

namespace tlsp::test {

using Json = nlohmann::json;

/// Drives the real server over pipes. Every wait throws if the server dies or stays silent for a
/// minute. Requests from the server are answered by `responders`, or else with null.
class LspClient {
public:
  /// Starts the server and sends nothing.
  explicit LspClient(const std::vector<std::string> &arguments = {},
                     const std::string &program = "bin/transform-lsp");
  ~LspClient();
  LspClient(const LspClient &) = delete;
  LspClient &operator=(const LspClient &) = delete;

  /// What a rich editor can do.
  static Json fullCapabilities();
  /// Sends `initialize`, with `params` patched over a rich editor's, then `initialized`.
  Json initialize(const Json &params = Json::object());

  void sendBytes(std::string_view bytes);
  void sendBody(std::string_view body);
  void notify(const std::string &method, Json params);
  /// Returns the request's id, for `response`.
  int send(const std::string &method, Json params);
  /// The whole response, with its `result` or `error`.
  Json response(const Json &id);
  /// The result. Throws on an error.
  Json request(const std::string &method, Json params);
  /// Takes the first message that matches, received already or yet to come.
  Json waitFor(const std::function<bool(const Json &)> &matches);
  /// Takes the next notification or request with this method, and gives its parameters.
  Json waitForMethod(const std::string &method);

  /// These keep a copy of the text. `uri` may also be an absolute path.
  std::string open(const std::string &uri, const std::string &text);
  /// Replaces bytes, as one incremental change.
  void edit(const std::string &uri, std::size_t offset, std::size_t length,
            const std::string &text);
  /// Replaces the first occurrence of `old`.
  void replace(const std::string &uri, const std::string &old, const std::string &text);
  void close(const std::string &uri);
  const std::string &text(const std::string &uri) const { return documents.at(uri).text; }
  int version(const std::string &uri) const { return documents.at(uri).version; }

  /// Waits for the next `idle` of the current version, and gives its parameters.
  Json waitUntilIdle(const std::string &uri);
  /// The last diagnostics published for the file.
  Json diagnostics(const std::string &uri) const;

  /// `{textDocument}`, and `{textDocument, position}` at a byte offset or at the first occurrence
  /// of `marked`, in which an optional `|` stands for the cursor.
  static Json about(const std::string &uri);
  Json at(const std::string &uri, std::size_t offset) const;
  Json at(const std::string &uri, std::string marked) const;
  /// The text of a UTF-16 range in an open document.
  std::string slice(const std::string &uri, const Json &range) const;
  /// An open document's text with these `TextEdit`s made.
  std::string applied(const std::string &uri, const Json &edits) const;

  void closeInput();
  /// Waits for the server to end, and gives its exit status.
  int exitStatus();
  pid_t pid() const { return server; }

  std::map<std::string, std::function<Json(const Json &params)>> responders;
  /// Messages that no wait has taken yet, oldest first.
  std::deque<Json> inbox;

private:
  struct Document {
    std::string text;
    int version = 1;
  };
  /// Returns false at the end of the server's output.
  bool receive();

  pid_t server = -1;
  int toServer = -1;
  int fromServer = -1;
  std::string received;
  int nextId = 0;
  std::map<std::string, Document> documents;
  std::map<std::string, Json> published;
};

/// The `file:` URI of an absolute path.
std::string uriOf(const std::string &path);

} // namespace tlsp::test
