#include "test/lsp/Fixture.h"

#include "llvm/ADT/StringRef.h"

namespace tlsp::test {
namespace {

using testing::AllOf;
using testing::ElementsAre;
using testing::HasSubstr;
using testing::IsEmpty;
using testing::Not;

const std::string kOwnOp = "    %copy = transform.test_copy_payload %mm : (!op) -> !op\n";

class WithDriver : public ServerTest {
protected:
  /// The driver is a wrapper, which refuses to start once `stopped` exists.
  WithDriver() {
    writeDriver("");
    start({{"initializationOptions", {{"driver", {{"path", pathOf("acme-opt")}}}}}});
  }

  void writeDriver(const std::string &remark) {
    std::filesystem::permissions(
        folder.write("acme-opt", "#!/bin/sh\n#" + remark + "\n[ -e " + pathOf("stopped") +
                                     " ] && exit 3\nexec " TLSP_MLIR_OPT " \"$@\"\n"),
        std::filesystem::perms::owner_all);
  }

  Json preview(const std::string &uri, const std::string &marked) {
    return client.request("transform/preview", client.at(uri, marked));
  }
};

TEST_F(WithDriver, ItsSilenceDoesNotMakeAHandleLive) {
  std::string uri = openAndWait(script(kMatches + R"(
    %none = transform.structured.match ops{["scf.while"]} in %fn : (!op) -> !op
    %new = transform.apply_registered_pass "cse" to %fn : (!op) -> !op)"));
  EXPECT_THAT(hover(uri, "%mm"), HasSubstr("likely invalidated"));
  EXPECT_THAT(hover(uri, "%none"), HasSubstr("nothing consumes it"));
}

TEST_F(WithDriver, APreviewAsAFileHasItsResources) {
  Json params = LspClient::about(openOnly(script(kMatches, kResourcePayload)));
  params["asFile"] = true;
  EXPECT_THAT(client.request("transform/preview", params)["after"].get<std::string>(),
              AllOf(HasSubstr(kResourceData), Not(HasSubstr("transform.print"))));
}

TEST_F(WithDriver, AHangIsTimedAndShowsThePayloadBeforeIt) {
  std::string uri = openOnly("// transform-lsp: timeout=1\n" +
                             readFile(sourcePath("test/cases/hang-opposed-patterns.mlir")));
  Json step = client.request("transform/steps", LspClient::about(uri))["steps"][0]["children"][1];
  EXPECT_EQ(step["outcome"], "aborted");
  EXPECT_GT(step["milliseconds"], 100);
  EXPECT_THAT(preview(uri, "transform.apply_patterns to")["before"].get<std::string>(),
              HasSubstr("func.func"));
}

TEST_F(WithDriver, HoverAndPreviewReachPastItsOwnOps) {
  std::string uri = openAndWait(script(kMatches + kOwnOp + kTile));
  EXPECT_THAT(problems(uri), IsEmpty());
  EXPECT_THAT(hover(uri, "%copy"),
              AllOf(HasSubstr("linalg.matmul"), HasSubstr("tensor<64x64xf32>")));
  EXPECT_THAT(hover(uri, "%tiled"), HasSubstr("tensor<8x16xf32>"));
  Json shown = preview(uri, "%tiled");
  EXPECT_EQ(shown["status"], "applied");
  EXPECT_THAT(shown["before"].get<std::string>(),
              AllOf(HasSubstr("linalg.matmul"), Not(HasSubstr("scf.for"))));
  EXPECT_THAT(shown["after"].get<std::string>(),
              AllOf(HasSubstr("scf.for"), Not(HasSubstr("transform.print"))));
}

TEST_F(WithDriver, PreviewsEachIterationOfAStep) {
  std::string uri = openAndWait(script(R"(
    %all = transform.structured.match interface{LinalgOp} in %root : (!op) -> !op
    transform.foreach %all : !op {
    ^bb0(%each: !op):
      transform.annotate %each "seen" : !op
    })"));
  std::vector<std::size_t> marked;
  Json trace = client.request("transform/steps", LspClient::about(uri));
  for (const Json &step : trace["steps"][0]["children"][1]["children"]) {
    Json params = LspClient::about(uri);
    params["step"] = step["id"];
    marked.push_back(
        llvm::StringRef(client.request("transform/preview", params)["after"].get<std::string>())
            .count("seen"));
  }
  EXPECT_THAT(marked, ElementsAre(1, 2));
}

TEST_F(WithDriver, AStepThatWasShownStartsNoProcess) {
  std::string uri = openAndWait(script(kMatches + kTile));
  Json first = preview(uri, "%tiled");
  ASSERT_EQ(preview(uri, "%mm")["status"], "applied");
  folder.write("stopped", "");
  EXPECT_EQ(preview(uri, "%tiled"), first);
  EXPECT_NE(preview(uri, "%fn")["status"], "applied");
}

TEST_F(WithDriver, HalfTypedTextKeepsTheHoverAboveIt) {
  std::string uri = openAndWait(script(kMatches + kOwnOp + "    // next\n"));
  client.replace(uri, "// next", "%more = transform.test_copy_pa");
  client.waitUntilIdle(uri);
  EXPECT_THAT(problems(uri), ElementsAre("driver-error"));
  EXPECT_THAT(hover(uri, "%copy"), HasSubstr("linalg.matmul"));
}

TEST_F(WithDriver, WhatItConsumesIsKeptUntilItsFileChanges) {
  const std::string stale =
      script(kMatches + expandTypes(R"(    transform.test_consume_operand %mm : !op
    transform.annotate %mm "late" : !op
)"),
             "");
  EXPECT_THAT(problems(openAndWait(stale, "first.mlir")), ElementsAre("use-after-consume"));
  folder.write("stopped", "");
  EXPECT_THAT(problems(openAndWait(stale, "second.mlir")), testing::Contains("use-after-consume"));
  writeDriver("rebuilt");
  EXPECT_THAT(problems(openAndWait(stale, "third.mlir")), ElementsAre("bad-settings"));
}

} // namespace
} // namespace tlsp::test
