#include "test/lsp/Fixture.h"

namespace tlsp::test {
namespace {

using testing::HasSubstr;
using testing::Not;

/// Hoisting and the patterns replace ops, which the interpreter follows only for used handles.
const std::string kReplacedLoops = kMatches + kTile + R"(
    %fill = transform.structured.match ops{["linalg.fill"]} in %fn : (!op) -> !op
    %rows, %k = transform.structured.tile_using_for %tiled tile_sizes [0, 0, 4] : (!op) -> (!op, !op)
    transform.loop.hoist_loop_invariant_subsets %loops#1 : !op
    transform.apply_patterns to %fn { transform.apply_patterns.canonicalization } : !op
    %again = transform.structured.match ops{["linalg.matmul"]} in %fn : (!op) -> !op
    %generic = transform.structured.generalize %again : (!op) -> !op
    %new = transform.apply_registered_pass "cse" to %fn : (!op) -> !op)";

const std::string kConsumingLoop = kMatches + R"(
    %all = transform.structured.match interface{LinalgOp} in %root : (!op) -> !op
    %first, %second = transform.split_handle %all : (!op) -> (!op, !op)
    transform.foreach %all : !op {
    ^bb0(%each: !op):
      transform.annotate %each "seen" : !op
      %generic = transform.structured.generalize %each : (!op) -> !op
    }
    transform.annotate %fn "done" : !op)";

/// The first iteration kills `%fill`, so the second cannot use it above that place either.
const std::string kKillingLoop = R"(
    %fill = transform.structured.match ops{["linalg.fill"]} in %root : (!op) -> !op
    %all = transform.structured.match interface{LinalgOp} in %root : (!op) -> !op
    transform.foreach %all : !op {
    ^bb0(%each: !op):
      transform.annotate %each "seen" : !op
      %same = transform.cast %each : !op to !op
      %generic = transform.structured.generalize %same : (!op) -> !op
    })";

/// The region is isolated, so the handles around it cannot be used there.
const std::string kAlternatives = kMatches + R"(
    transform.alternatives %fn : !op {
    ^bb0(%copy: !op):
      %inner = transform.structured.match ops{["linalg.matmul"]} in %copy : (!op) -> !op
      %generic = transform.structured.generalize %inner : (!op) -> !op
    })";

class HandleStates : public ServerTest {
protected:
  std::map<std::string, std::string> statesAt(const std::string &uri, const std::string &marked) {
    std::map<std::string, std::string> states;
    for (Json result = client.request("transform/handles", client.at(uri, marked));
         const Json &handle : result["handles"])
      states[handle["name"]] = handle["state"];
    return states;
  }

  /// Uses, after each statement that ran, all the handles that are shown as live there.
  void expectLiveHandlesToBeUsable(const std::string &text) {
    std::string uri = openOnly(text);
    std::map<Json, Json> usesAfter;
    std::function<void(const Json &)> visit = [&](const Json &parent) {
      for (const Json &step : parent["children"]) {
        visit(step);
        Json params = LspClient::about(uri);
        params["step"] = step["id"];
        if (step["outcome"] == "success")
          usesAfter[step["location"]["range"]["end"]] =
              client.request("transform/handles", params)["handles"];
      }
    };
    visit(client.request("transform/steps", LspClient::about(uri))["steps"].at(0));
    ASSERT_GT(usesAfter.size(), 3U);
    std::vector<std::string> texts;
    for (const auto &[end, handles] : usesAfter) {
      std::string uses;
      for (const Json &handle : handles)
        if (handle["state"] == "live")
          uses += "\ntransform.num_associations " + handle["name"].get<std::string>() + " : (" +
                  handle["type"].get<std::string>() + ") -> !transform.param<i64>";
      Json edit = {{"range", {{"start", end}, {"end", end}}}, {"newText", uses}};
      texts.push_back(client.applied(uri, Json::array({edit})));
    }
    for (const std::string &used : texts) {
      client.edit(uri, 0, client.text(uri).size(), used);
      client.waitUntilIdle(uri);
      // A new use may keep the interpreter from finding a replacement, which is another matter.
      std::vector<std::string> found = problems(uri);
      if (std::ranges::count(found, "tracking-failure") == 0)
        EXPECT_THAT(found, testing::IsEmpty()) << client.diagnostics(uri) << used;
    }
  }
};

TEST_F(HandleStates, AHandleThatIsShownAsLiveCanBeUsed) {
  for (const std::string &body : {kReplacedLoops, kConsumingLoop, kKillingLoop, kAlternatives})
    expectLiveHandlesToBeUsable(script(body));
}

TEST_F(HandleStates, AHandleThatIsShownAsLiveCanBeUsedInTheExample) {
  std::string text = readFile(sourcePath("examples/mlp.mlir"));
  std::size_t lowering = text.find("    // Lower vectors.");
  text.erase(lowering, text.rfind("    transform.yield") - lowering);
  expectLiveHandlesToBeUsable(text);
}

TEST_F(HandleStates, AHandleWithNoLaterUseDiesWithWhatReplacedItsOp) {
  std::string uri = openAndWait(readFile(sourcePath("examples/mlp.mlir")));
  EXPECT_EQ(statesAt(uri, "hoist_loop_invariant_subsets")["%kloop2"], "live");
  EXPECT_EQ(statesAt(uri, "one_shot_bufferize layout")["%kloop2"], "invalidated");
  EXPECT_THAT(hover(uri, "%kloop2 ="), HasSubstr("**Live**; invalidated on [line 96]"));
  EXPECT_THAT(client.request("textDocument/completion", client.at(uri, "in %|buf")).dump(),
              testing::AllOf(HasSubstr("%buf"), Not(HasSubstr("%kloop2"))));
}

TEST_F(HandleStates, ALoopKillsForAllOfItsBodyWithOrWithoutARun) {
  for (const std::string &payload : {kMatmulPayload, std::string()}) {
    std::string uri = openOnly(script(kConsumingLoop, payload));
    EXPECT_EQ(statesAt(uri, "\"seen")["%all"], "consumed");
    EXPECT_EQ(statesAt(uri, "\"seen")["%each"], "live");
    uri = openOnly(script(kKillingLoop, payload));
    EXPECT_EQ(statesAt(uri, "interface{")["%fill"], "live");
    EXPECT_EQ(statesAt(uri, "\"seen")["%fill"], "invalidated");
  }
}

TEST_F(HandleStates, AFailedStepsResultsAreNotLiveUnlessTheRunGoesOn) {
  const std::string split = "%a, %b = transform.split_handle %mm : (!op) -> (!op, !op)\n";
  std::string uri = openAndWait(script(kMatches + split));
  EXPECT_EQ(statesAt(uri, "split_handle")["%a"], "invalidated");
  EXPECT_EQ(statesAt(uri, "split_handle")["%mm"], "live");
  EXPECT_THAT(hover(uri, "%a, %b ="), HasSubstr("**Not defined**"));
  uri = openOnly(script(kMatches + "transform.sequence %root : !op failures(suppress) {\n" +
                        "^bb0(%r: !op):\n" + split + "transform.annotate %a \"on\" : !op\n}"));
  EXPECT_EQ(statesAt(uri, "split_handle")["%a"], "live");
}

} // namespace
} // namespace tlsp::test
