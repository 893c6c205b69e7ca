#include "test/lsp/Fixture.h"

namespace tlsp::test {
namespace {

using testing::HasSubstr;
using Origins = ServerTest;

std::string staleUseFrom(const std::string &location) {
  return script(kMatches + kTile + "    transform.annotate %mm \"late\" : !op loc(#use)") +
         "#use = loc(" + location + ")\n";
}

TEST_F(Origins, AreRelatedInformation) {
  folder.write("s.py", "\né = 1; use(mm)\n");
  std::string uri =
      openAndWait(staleUseFrom(R"(callsite("s.py":2:8 to :15 at "gone.py":9:3))"), "out/a.mlir");
  Json related = client.diagnostics(uri)[0]["relatedInformation"];
  EXPECT_EQ(related[0]["message"], "generated from here");
  EXPECT_EQ(related[0]["location"]["uri"], uriOf(pathOf("s.py")));
  EXPECT_EQ(related[0]["location"]["range"], Json::parse(R"({
    "start": {"line": 1, "character": 7}, "end": {"line": 1, "character": 14}})"));
  EXPECT_EQ(related[1]["location"]["uri"], uriOf(pathOf("out/gone.py")));
  EXPECT_EQ(related[1]["location"]["range"]["start"], Json({{"line", 8}, {"character", 2}}));

  client.replace(uri, "s.py\":2:8 to :15", "s.py\":1:0");
  client.waitUntilIdle(uri);
  related = client.diagnostics(uri)[0]["relatedInformation"];
  EXPECT_EQ(related[0]["location"]["range"]["start"]["line"], 0);
}

TEST_F(Origins, AnyPathBecomesAUri) {
  std::string uri = openAndWait(staleUseFrom(R"(fused["//x/\FF #.py":1, "C:\\s.py":1, "/":1])"));
  Json related = client.diagnostics(uri)[0]["relatedInformation"];
  EXPECT_EQ(related[0]["location"]["uri"], "file:///x/%FF%20%23.py");
  EXPECT_THAT(related[1]["location"]["uri"].get<std::string>(), testing::EndsWith("%5Cs.py"));
  EXPECT_EQ(related[2]["location"]["uri"], "file:///");
}

TEST_F(Origins, JoinTheMessageForAClientThatCannotShowThem) {
  start(Json::parse(
      R"({"capabilities": {"textDocument": {"publishDiagnostics": {"relatedInformation": false}}}})"));
  Json diagnostic = client.diagnostics(openAndWait(staleUseFrom(R"("s.py":31:4)")))[0];
  EXPECT_THAT(diagnostic["message"].get<std::string>(),
              HasSubstr("\ns.py:31: generated from here\n"));
}

} // namespace
} // namespace tlsp::test
