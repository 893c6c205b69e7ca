#include "test/lsp/Fixture.h"

namespace tlsp::test {
namespace {

using testing::AllOf;
using testing::HasSubstr;
using testing::UnorderedElementsAre;

std::string moduleOf(const std::string &sequences) {
  return expandTypes("module attributes {transform.with_named_sequence} {\n" + sequences + "}\n");
}
std::string declared(const std::string &name) {
  return "transform.named_sequence private @" + name + "(!op {transform.readonly})\n";
}
std::string defined(const std::string &name, const std::string &callee = "") {
  return "transform.named_sequence @" + name + "(%op: !op {transform.readonly}) {\n" +
         (callee.empty()
              ? ""
              : "transform.include @" + callee + " failures(propagate) (%op) : (!op) -> ()\n") +
         "transform.yield\n}\n";
}

/// Each test renames `@old` in files on disk, of which one is open.
class Rename : public ServerTest {
protected:
  void SetUp() override { start({{"rootUri", uriOf(folder.path())}}); }

  Json ask(const std::string &name, const std::string &marked = "@|old") {
    Json params = client.at(openOnly(readFile(pathOf(name)), name), marked);
    params["newName"] = "fresh";
    return client.response(client.send("textDocument/rename", params));
  }
  std::string refusal(const std::string &name, const std::string &marked = "@|old") {
    return ask(name, marked).value("/error/message"_json_pointer, "");
  }
  /// The files that the rename changes. It must leave the name in none of them.
  std::vector<std::string> changedFrom(const std::string &name) {
    Json response = ask(name);
    EXPECT_FALSE(response.contains("error")) << response;
    std::vector<std::string> changed;
    for (const auto &[uri, edits] : response["result"]["changes"].items()) {
      changed.push_back(uri.substr(uriOf(folder.path()).size() + 1));
      std::string text = readFile(pathOf(changed.back()));
      std::string renamed = client.applied(client.open(uri, text), edits);
      client.close(uri);
      for (std::size_t at = 0; (at = text.find("old")) != std::string::npos;)
        text.replace(at, 3, "fresh");
      EXPECT_EQ(renamed, text);
    }
    return changed;
  }
};

TEST_F(Rename, ReachesASiblingLibraryFromEitherSide) {
  folder.write("lib/common.mlir", moduleOf(defined("old")));
  folder.write("lib/more/caller.mlir", moduleOf(declared("old") + defined("outer", "old")));
  folder.write("main.mlir", "// transform-lsp: library=lib library=lib/more\n" +
                                moduleOf(declared("outer") + defined("__transform_main", "outer")));
  folder.write("unrelated.mlir", moduleOf(defined("old") + defined("__transform_main", "old")));
  for (const char *name : {"lib/common.mlir", "lib/more/caller.mlir"})
    EXPECT_THAT(changedFrom(name), UnorderedElementsAre("lib/common.mlir", "lib/more/caller.mlir"));
  EXPECT_THAT(changedFrom("unrelated.mlir"), UnorderedElementsAre("unrelated.mlir"));
}

TEST_F(Rename, ReachesEachScriptThatDefinesALibrarysHook) {
  folder.write("lib/lib.mlir", moduleOf(declared("old") + defined("outer", "old")));
  std::filesystem::create_directory_symlink("lib", pathOf("linked"));
  folder.write("a.mlir", "// transform-lsp: library=lib\n" + moduleOf(defined("old")));
  folder.write("b.mlir", "// transform-lsp: library=linked\n" + moduleOf(defined("old")));
  for (const char *name : {"a.mlir", "lib/lib.mlir"})
    EXPECT_THAT(changedFrom(name), UnorderedElementsAre("a.mlir", "b.mlir", "lib/lib.mlir"));
}

TEST_F(Rename, ReachesWhatNamesTheEntryPoint) {
  const std::string preload = "--transform-preload-library=transform-library-paths=%S/lib.mlir";
  folder.write("lib.mlir", moduleOf(defined("old")));
  folder.write("comment.mlir", "// transform-lsp: library=lib.mlir entry-point = \"@old\"\n");
  folder.write("second-line.mlir", "// RUN: mlir-opt %s --transform-interpreter\n"
                                   "// RUN: mlir-opt %s " +
                                       preload + " --transform-interpreter=entry-point=old\n");
  folder.write("two-lines.mlir", "// RUN: mlir-transform-opt %s --transform=%S/lib.mlir "
                                 "--transform-entry-point \\\n// RUN: old\n");
  folder.write("models/layer.mlir", kMatmulPayload);
  folder.write("models/.transform-lsp.json", R"({"version": 1, /* why */ "overrides": [
      {"files": ["layer.mlir"], "libraries": ["../lib.mlir"], "entryPoint": "old"}]})");
  folder.write("own.mlir", "// transform-lsp: entry-point=old\n" + moduleOf(defined("old")) +
                               "// -----\n" + moduleOf(defined("old")));
  EXPECT_THAT(changedFrom("lib.mlir"),
              UnorderedElementsAre("lib.mlir", "comment.mlir", "second-line.mlir", "two-lines.mlir",
                                   "models/.transform-lsp.json"));
  EXPECT_THAT(changedFrom("own.mlir"), UnorderedElementsAre("own.mlir"));
}

TEST_F(Rename, IsRefusedWhereItCannotBeWhole) {
  folder.write("tests/caller.mlir", moduleOf(declared("old") + defined("__transform_main", "old")));
  folder.write("lib.mlir", moduleOf(defined("old") + defined("go")));
  EXPECT_THAT(refusal("tests/caller.mlir"), HasSubstr("@old has no body"));
  EXPECT_THAT(refusal("lib.mlir"), AllOf(HasSubstr("tests/caller.mlir"), HasSubstr("library=")));
  EXPECT_THAT(refusal("tests/caller.mlir", "@|__transform_main"), HasSubstr("because of its name"));
  configure({{"entryPoint", "go"}});
  EXPECT_THAT(refusal("lib.mlir", "@|go"), HasSubstr("transformLsp.entryPoint"));
}

TEST_F(Rename, IsRefusedIfALinkedFileDeclaresTheNewName) {
  folder.write("lib.mlir", moduleOf(defined("old")));
  folder.write("main.mlir", "// transform-lsp: library=lib.mlir\n" + moduleOf(declared("fresh")));
  EXPECT_THAT(refusal("lib.mlir"), HasSubstr("@fresh is already used on line 3 of"));
}

} // namespace
} // namespace tlsp::test
