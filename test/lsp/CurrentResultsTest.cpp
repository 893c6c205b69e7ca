#include "test/lsp/Fixture.h"

namespace tlsp::test {
namespace {

using testing::AllOf;
using testing::HasSubstr;
using testing::Not;

std::string libraryThatWrites(const std::string &mark) {
  return expandTypes(R"(module attributes {transform.with_named_sequence} {
  transform.named_sequence @mark(%op: !op {transform.readonly}) {
    transform.annotate %op ")" +
                     mark + R"(" : !op
    transform.yield
  }
  transform.named_sequence @other(%op: !op {transform.readonly}) { transform.yield }
})");
}

const std::string kCaller =
    script(kMatches + "    transform.include @mark failures(propagate) (%fn) : (!op) -> ()", "",
           "transform.named_sequence private @mark(!op {transform.readonly})\n");

class CurrentResults : public ServerTest {
protected:
  std::string after(const std::string &uri) {
    return client.request("transform/preview", LspClient::about(uri))["after"];
  }
  /// A change may take several runs to settle, as when a poll sees a file half written.
  void waitForPreview(const std::string &uri, const std::string &part) {
    while (after(uri).find(part) == std::string::npos)
      client.waitUntilIdle(uri);
  }
  std::string hints(const std::string &uri) {
    return client.request("textDocument/inlayHint", whole(uri)).dump();
  }
};

TEST_F(CurrentResults, ChangesOnDiskAreSeenWithoutTheClientsHelp) {
  folder.write("real/payload.mlir", kMatmulPayload);
  std::filesystem::create_symlink("real/payload.mlir", pathOf("payload.mlir"));
  folder.write("lib/a.mlir", libraryThatWrites("first"));
  std::string uri = openAndWait("// transform-lsp: payload=payload.mlir library=lib\n" + kCaller);
  EXPECT_THAT(after(uri), HasSubstr("first"));

  std::filesystem::remove(pathOf("lib/a.mlir"));
  folder.write("lib/b.mlir", libraryThatWrites("second"));
  waitForPreview(uri, "second");
  folder.write("real/payload.mlir", "func.func private @rewritten()");
  waitForPreview(uri, "@rewritten");
  folder.write(".transform-lsp.json", R"({"version": 1, "passesBefore": ["symbol-dce"]})");
  while (after(uri).find("@rewritten") != std::string::npos)
    client.waitUntilIdle(uri);
}

TEST_F(CurrentResults, ALibraryBehindASymbolicLinkIsFollowedAsItIsEdited) {
  folder.write("payload.mlir", kMatmulPayload);
  folder.write("real/lib.mlir", libraryThatWrites("first"));
  std::filesystem::create_directory_symlink("real", pathOf("linked"));
  std::string uri =
      openAndWait("// transform-lsp: payload=payload.mlir library=linked/lib.mlir\n" + kCaller);
  std::string library = openAndWait(libraryThatWrites("first"), "real/lib.mlir");
  client.replace(library, "first", "typed");
  EXPECT_THAT(after(uri), HasSubstr("typed"));
  EXPECT_THAT(hover(library, "annotate %|op"), HasSubstr("**func.func**"));
  Json include =
      client.request("transform/steps", LspClient::about(uri))["steps"][0]["children"][2];
  EXPECT_EQ(include["children"][0]["location"]["uri"], library);
}

TEST_F(CurrentResults, AScriptTellsOfItsLibraries) {
  start({{"rootUri", uriOf(folder.path())},
         {"initializationOptions",
          {{"payload", "${workspaceFolder}/payload.mlir"},
           {"libraries", {"${workspaceFolder}/lib"}}}}});
  std::string payload = uriOf(folder.write("payload.mlir", kMatmulPayload));
  folder.write("lib/a.mlir", libraryThatWrites("first"));
  std::string library = openOnly(libraryThatWrites("first"), "lib/a.mlir");
  std::string uri = openAndWait(kCaller);
  EXPECT_EQ(status["files"], Json::array({library, payload}));

  Json params = LspClient::about(uri);
  params["library"] = library;
  Json executed = client.request("transform/decorations", params)["executed"];
  ASSERT_EQ(executed.size(), 1U);
  EXPECT_EQ(client.slice(library, executed[0]["range"]), "transform.annotate");

  EXPECT_EQ(client.request("transform/entryPoints", params)["entryPoints"].size(), 1U);
  params["libraries"] = true;
  Json last = client.request("transform/entryPoints", params)["entryPoints"].back();
  EXPECT_EQ(client.slice(last["uri"], last["range"]), "@other");
}

TEST_F(CurrentResults, HintsOfAnOutdatedRunGoWhenNoOtherIsToCome) {
  std::string uri = openAndWait(script(kMatches + kTile));
  EXPECT_THAT(hints(uri), HasSubstr("scf.for"));
  configure({{"entryPoint", "missing"}});
  client.waitUntilIdle(uri);
  EXPECT_THAT(hints(uri), AllOf(HasSubstr("consumed"), Not(HasSubstr("linalg.matmul"))));

  configure({{"run", "onSave"}});
  client.waitUntilIdle(uri);
  client.replace(uri, "[8, 16]", "[4, 16]");
  client.waitUntilIdle(uri);
  EXPECT_THAT(hints(uri), AllOf(HasSubstr("func.func"), Not(HasSubstr("scf.for"))));

  client.replace(uri, "return %y", "return %");
  configure({{"run", "off"}});
  client.waitUntilIdle(uri);
  EXPECT_THAT(hints(uri), Not(HasSubstr("func.func")));
}

TEST_F(CurrentResults, APreviewAsAFileHasItsResources) {
  std::string uri = openOnly(script(kMatches, kResourcePayload));
  Json params = client.at(uri, "%fn");
  params["asFile"] = true;
  std::string file = client.request("transform/preview", params)["after"];
  EXPECT_THAT(file, AllOf(HasSubstr("%w = "), HasSubstr(kResourceData), Not(HasSubstr("%root"))));
  EXPECT_THAT(problems(openAndWait(file, "saved.mlir")), testing::IsEmpty());
}

TEST_F(CurrentResults, ACrashOrAHangShowsThePayloadAsItsStepFoundIt) {
  auto expectAborted = [&](const std::string &text) {
    std::string uri = openOnly(text);
    Json root = client.request("transform/steps", LspClient::about(uri))["steps"][0];
    for (const Json &step : {root, root["children"].back()}) {
      EXPECT_EQ(step["outcome"], "aborted");
      Json params = LspClient::about(uri);
      params["step"] = step["id"];
      Json preview = client.request("transform/preview", params);
      EXPECT_EQ(preview["status"], "failed");
      EXPECT_THAT(preview["before"].get<std::string>(), HasSubstr("func.func"));
    }
    return root;
  };
  expectAborted(readFile(sourcePath("test/cases/crash-forall-no-loops.mlir")));
  Json hung = expectAborted("// transform-lsp: timeout=0.5\n" +
                            readFile(sourcePath("test/cases/hang-opposed-patterns.mlir")));
  EXPECT_GT(hung["children"].back()["milliseconds"], 100);
  EXPECT_GE(hung["milliseconds"], hung["children"].back()["milliseconds"]);
}

TEST_F(CurrentResults, AnUnsavedFileKeepsItsNamesAndPlaces) {
  start();
  std::string uri = client.open("untitled:Untitled-1", script(kMatches + kTile));
  EXPECT_THAT(after(uri), HasSubstr("@layer(%x: "));
  EXPECT_THAT(hover(uri, "%mm"), HasSubstr("[line 15](untitled:Untitled-1#L15)"));
  EXPECT_THAT(hover(uri, "%loops"), HasSubstr("= 0 to 64 step 16 iter_args(%arg1 = %_)"));
}

TEST_F(CurrentResults, TheTemporaryFolderIsMadeAgain) {
  Json command = {{"command", "transform-lsp.showPayload"},
                  {"arguments", Json::array({openOnly(script(kMatches))})}};
  for (int round = 0; round < 2; ++round) {
    std::string shown = client.request("workspace/executeCommand", command);
    std::filesystem::path path = shown.substr(std::string_view("file://").size());
    EXPECT_THAT(readFile(path), HasSubstr("@layer"));
    std::filesystem::remove(path);
    std::filesystem::remove(path.parent_path());
  }
}

} // namespace
} // namespace tlsp::test
