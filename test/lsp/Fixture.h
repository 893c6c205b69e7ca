#pragma once

#include "test/support/Analyse.h"
#include "test/support/LspClient.h"
#include "test/support/Paths.h"

#include <gmock/gmock.h>

namespace tlsp::test {

/// Two lines that leave `%mm` on the matmul and `%fn` on the function around it.
inline const std::string kMatches =
    R"(    %mm = transform.structured.match ops{["linalg.matmul"]} in %root : (!op) -> !op
    %fn = transform.structured.match ops{["func.func"]} in %root : (!op) -> !op
)";
inline const std::string kTile =
    "    %tiled, %loops:2 = transform.structured.tile_using_for %mm tile_sizes [8, 16] : (!op) -> "
    "(!op, !op, !op)\n";

inline const std::string kResourceData = "0x040000000100000002000000";
/// A function whose constant lies outside its text.
inline const std::string kResourcePayload = R"(func.func @weights() -> tensor<2xi32> {
  %w = arith.constant dense_resource<blob> : tensor<2xi32>
  return %w : tensor<2xi32>
}
{-# dialect_resources: {builtin: {blob: ")" +
                                            kResourceData + "\"}} #-}\n";

/// A server and a folder of its own for each test.
class ServerTest : public testing::Test {
protected:
  /// Initializes the server unless the test has, opens a file and waits for its run.
  std::string openAndWait(const std::string &text, const std::string &name = "main.mlir") {
    std::string uri = openOnly(text, name);
    status = client.waitUntilIdle(uri);
    return uri;
  }
  std::string openOnly(const std::string &text, const std::string &name = "main.mlir") {
    if (!started)
      start();
    return client.open(pathOf(name), text);
  }
  Json start(const Json &params = Json::object()) {
    started = true;
    return client.initialize(params);
  }
  std::string pathOf(const std::string &name) const { return (folder.path() / name).string(); }

  /// Empty if there is no hover.
  std::string hover(const std::string &uri, const std::string &marked) {
    Json result = client.request("textDocument/hover", client.at(uri, marked));
    return result.is_null() ? "" : result["contents"]["value"].get<std::string>();
  }
  /// The rule of each error and warning.
  std::vector<std::string> problems(const std::string &uri) const {
    std::vector<std::string> rules;
    for (const Json &diagnostic : client.diagnostics(uri))
      if (diagnostic["severity"] <= 2)
        rules.push_back(diagnostic["code"]);
    return rules;
  }
  /// `{textDocument, range}` for all of the text.
  Json whole(const std::string &uri) const {
    Json params = LspClient::about(uri);
    params["range"] = {{"start", client.at(uri, std::size_t{0})["position"]},
                       {"end", client.at(uri, client.text(uri).size())["position"]}};
    return params;
  }
  void configure(const Json &settings) {
    client.notify("workspace/didChangeConfiguration", {{"settings", {{"transformLsp", settings}}}});
  }

  ScratchFolder folder;
  LspClient client;
  Json status;
  bool started = false;
};

} // namespace tlsp::test
