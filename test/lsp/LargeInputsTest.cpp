#include "core/source/SourceText.h"
#include "test/lsp/Fixture.h"

namespace tlsp::test {
namespace {

using testing::HasSubstr;

/// Large enough to be sealed.
std::string payloadWithWeights(const std::string &word) {
  std::string digits;
  while (digits.size() < SourceText::kLeastSealedBytes)
    digits += word + "00000000";
  std::string type = "tensor<" + std::to_string(digits.size() / 8) + "xi32>";
  return "func.func @weights() -> " + type + " {\n  %w = arith.constant dense<\"0x" + digits +
         "\"> : " + type + "\n  return %w : " + type + "\n}\n" + kMatmulPayload;
}

class Weights : public ServerTest {
protected:
  void SetUp() override {
    folder.write("model.mlir", payloadWithWeights("01020304"));
    uri = openAndWait("// transform-lsp: payload=model.mlir\n" + script(kMatches + kTile, ""));
  }
  std::string preview(bool asFile) {
    Json params = client.at(uri, "tile_using_for");
    params["asFile"] = asFile;
    return client.request("transform/preview", params)["after"];
  }
  std::string uri;
};

TEST_F(Weights, AreElidedInThePreviewAndKeptInAFile) {
  client.replace(uri, "[8, 16]", "[8, 32]");
  std::string shown = preview(false);
  ASSERT_LT(shown.size(), 10'000U);
  EXPECT_THAT(shown, HasSubstr("%w = arith.constant dense_resource<__elided__>"));
  EXPECT_THAT(shown, HasSubstr("step %c32"));
  EXPECT_GT(preview(true).size(), SourceText::kLeastSealedBytes);
}

TEST_F(Weights, AreReadAgainWhenTheirFileChanges) {
  EXPECT_NE(preview(true).find("01020304"), std::string::npos);
  folder.write("model.mlir", payloadWithWeights("05060708"));
  client.notify("workspace/didChangeWatchedFiles",
                {{"changes", {{{"uri", uriOf(pathOf("model.mlir"))}, {"type", 2}}}}});
  EXPECT_NE(preview(true).find("05060708"), std::string::npos);
}

/// So many files that no machine searches them in one turn.
class LargeWorkspace : public ServerTest {
protected:
  static constexpr std::size_t kUsers = 2000;

  void SetUp() override {
    const std::string head = "  transform.named_sequence @tile(%op: !op {transform.readonly})";
    const std::string library =
        expandTypes("module attributes {transform.with_named_sequence} {\n" + head +
                    " {\n    transform.yield\n  }\n}\n");
    folder.write("library.mlir", library);
    for (std::size_t user = 0; user < kUsers; ++user)
      folder.write(
          "users/" + std::to_string(user) + ".mlir",
          "// transform-lsp: library=../library.mlir\n" +
              script("transform.include @tile failures(propagate) (%root) : (!op) -> ()", "",
                     "transform.named_sequence private @tile(!op {transform.readonly})\n"));
    start({{"rootUri", uriOf(folder.path())}});
    uri = openAndWait(library, "library.mlir");
  }

  /// In one write with the request, so that the server has it before the search can end.
  Json searchFollowedBy(const std::string &method, const Json &params) {
    Json search = client.at(uri, "@|tile");
    search["workDoneToken"] = "search";
    std::string bytes;
    for (Json message :
         {Json{{"id", "asked"}, {"method", "textDocument/references"}, {"params", search}},
          Json{{"method", method}, {"params", params}}}) {
      message["jsonrpc"] = "2.0";
      bytes +=
          "Content-Length: " + std::to_string(message.dump().size()) + "\r\n\r\n" + message.dump();
    }
    client.sendBytes(bytes);
    return client.response("asked");
  }
  void waitForProgress(const std::string &kind) {
    client.waitFor([&](const Json &message) {
      return message.value("/params/token"_json_pointer, Json()) == "search" &&
             message["params"]["value"]["kind"] == kind;
    });
  }
  std::string uri;
};

TEST_F(LargeWorkspace, ASearchLetsOtherRequestsPass) {
  Json params = client.at(uri, "@|tile");
  int search = client.send("textDocument/references", params);
  int symbols = client.send("textDocument/documentSymbol", params);
  Json first = client.waitFor([](const Json &message) { return message.contains("result"); });
  EXPECT_EQ(first["id"], symbols);
  EXPECT_EQ(client.response(search)["result"].size(), kUsers);
}

TEST_F(LargeWorkspace, ASearchCanBeCancelled) {
  EXPECT_EQ(searchFollowedBy("$/cancelRequest", {{"id", "asked"}})["error"]["code"], -32800);
  waitForProgress("report");
  waitForProgress("end");
}

TEST_F(LargeWorkspace, AnEditEndsASearchSinceItsPlacesMayHaveMoved) {
  Json change = {{"textDocument", {{"uri", uri}, {"version", 2}}},
                 {"contentChanges", {{{"text", "\n" + client.text(uri)}}}}};
  EXPECT_EQ(searchFollowedBy("textDocument/didChange", change)["error"]["code"], -32801);
}

} // namespace
} // namespace tlsp::test
