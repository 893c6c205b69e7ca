// Matchers and loop nests over the protocol.

#include "test/lsp/Fixture.h"

namespace tlsp::test {
namespace {

using testing::HasSubstr;
using testing::Not;

using Insight = ServerTest;

TEST_F(Insight, HoverSaysWhyAMatcherPassedAnOpBy) {
  std::string uri = openAndWait(readFile(sourcePath("test/verdicts/matcher-shadowed.mlir")));
  std::string op = hover(uri, "linalg.batch_|matmul");
  EXPECT_THAT(op, HasSubstr("no matcher takes it"));
  EXPECT_THAT(op, testing::ContainsRegex(
                      "\n- `@m_mm` rejects it at `match.param.cmpi` on .line 55.*got 4"));

  std::string matcher = hover(uri, "named_sequence @m_mmt|_f16");
  EXPECT_THAT(matcher, HasSubstr("takes 0 of 39 ops"));
  EXPECT_THAT(matcher, HasSubstr("would accept it, but `@m_mm` comes first"));
  EXPECT_THAT(hover(uri, "@m_mm -> @a_mm, @m_m|mt_f16"), HasSubstr("comes first"));
  EXPECT_THAT(hover(uri, "@m_mm -> @a_|mm"), Not(HasSubstr("foreach")));

  client.replace(uri, "@m_mm -> @a_mm, @m_mmt_f16 -> @a_mmt",
                 "@m_mmt_f16 -> @a_mmt, @m_mm -> @a_mm");
  client.waitUntilIdle(uri);
  EXPECT_THAT(hover(uri, "named_sequence @m_mmt|_f16"), HasSubstr("takes 1 of 39 ops"));
}

TEST_F(Insight, APayloadAndALibraryGetTheirScriptsMatching) {
  auto open = [&](const std::string &name) {
    std::filesystem::path path = sourcePath("examples/library/" + name);
    std::string uri = client.open(path, readFile(path));
    client.waitUntilIdle(uri);
    return uri;
  };
  start();
  std::string payload = open("payload.mlir");
  std::string library = open("library.mlir");
  std::string main = open("main.mlir");
  EXPECT_THAT(hover(payload, "linalg.|matmul"), HasSubstr("`@match_matmul` takes it"));
  EXPECT_THAT(hover(library, "@match_|relu"), HasSubstr("got 2"));

  Json tables = client.request("transform/matchers", LspClient::about(main))["tables"];
  ASSERT_EQ(tables.size(), 1U);
  Json fill = *std::ranges::find_if(tables[0]["candidates"],
                                    [](const Json &op) { return op["opName"] == "linalg.fill"; });
  EXPECT_EQ(fill["source"]["uri"], payload);
  ASSERT_EQ(fill["attempts"].size(), 1U);
  EXPECT_EQ(fill["attempts"][0]["closest"], true);
  EXPECT_EQ(client.slice(library, fill["attempts"][0]["location"]["range"]),
            "transform.match.param.cmpi");
}

TEST_F(Insight, ThePreviewCanShowLoopNestsWithTheirOps) {
  std::string uri = openAndWait(script(kMatches + kTile));
  Json params = client.at(uri, "tile_using_for");
  params.update({{"loops", true}, {"ops", true}});
  Json preview = client.request("transform/preview", params);
  EXPECT_EQ(preview["before"],
            "@layer\n  linalg.fill 64x64 f32\n  linalg.matmul 64x32, 32x64 -> 64x64 f32\n");
  EXPECT_THAT(preview["after"].get<std::string>(),
              testing::ContainsRegex("\n    scf.for 4 step 16 +// line 5, tile_using_for\n"
                                     "      linalg.matmul 8x32, 32x16 -> 8x16 f32"));
  constexpr std::size_t kNumbersPerOp = 10;
  ASSERT_EQ(preview["afterOps"].size(), 5 * kNumbersPerOp);
  // The third line's op is the first that a step has made.
  EXPECT_EQ(preview["afterOps"][2 * kNumbersPerOp + 1], preview["step"]["id"]);
}

} // namespace
} // namespace tlsp::test
