#include "core/findings/RuleIds.h"
#include "core/project/ProjectFile.h"
#include "test/project/Open.h"

#include <nlohmann/json.hpp>

namespace tlsp::test {
namespace {

using testing::AllOf;
using testing::ElementsAre;
using testing::HasSubstr;
using testing::IsEmpty;
using testing::StartsWith;
using Sources = ProjectTest;
using Comments = ProjectTest;
using ProjectFile = ProjectTest;
using Libraries = ProjectTest;

TEST_F(Sources, AFileAloneGetsTheDefaults) {
  Project project = open("module {}");
  EXPECT_EQ(project.inputs.settings, Settings{});
  EXPECT_EQ(project.inputs.files.size(), 1U);
  EXPECT_TRUE(project.dependsOn(at(".transform-lsp.json")));
  EXPECT_FALSE(project.dependsOn(at("other.mlir")));
}

TEST_F(Sources, TheStrongestWins) {
  folder.write(".transform-lsp.json", R"({"version": 1, "entryPoint": "json", "timeout": 3})");
  std::string run = "// RUN: mlir-opt %s --transform-interpreter=entry-point=run\n";
  std::string comment = "// transform-lsp: entry-point=comment\n";
  EXPECT_EQ(open("").inputs.settings.entryPoint, "json");
  EXPECT_EQ(open(run).inputs.settings.entryPoint, "run");
  EXPECT_EQ(open(comment + run).inputs.settings.entryPoint, "comment");
  Settings settings = open(comment + run, {.entryPoint = "@flag"}).inputs.settings;
  EXPECT_EQ(settings.entryPoint, "flag");
  EXPECT_EQ(settings.limits.timeoutSeconds, 3);
}

TEST_F(Sources, AFileWithoutAPathLiesInNoFolder) {
  SourceFile file("", "// RUN: mlir-opt %s -transform-interpreter\ntransform.include @a");
  Project project = openProject(std::make_shared<Outline>(file));
  EXPECT_EQ(project.inputs.settings, Settings{});
  EXPECT_THAT(project.dependencies, IsEmpty());
  EXPECT_THAT(project.findings, IsEmpty());
}

TEST_F(Sources, PlaceholdersMakeATemplate) {
  for (const char *text : {"tile [${M}, 4]", "tile [@TILE_M@]", "tile [{{ m }}]", "tile [$M]",
                           "{% for x in y %}", "match ops{[\"${OP}\"]}", "tensor<${M}x4xf32>"}) {
    Settings settings = open(text).inputs.settings;
    EXPECT_TRUE(settings.isTemplate) << text;
    EXPECT_THAT(settings.noRunReason, StartsWith("the file is a template")) << text;
  }
  for (const char *text :
       {"// CHECK: {{abc}} ${X} @X@", "call @a::@b(%$x)", "llvm.inline_asm \"mov $0, ${1:w} $eax\"",
        "op {a = {b}} {%0 = x}", "// transform-lsp: template=false\ntile [@M@]"})
    EXPECT_EQ(open(text).inputs.settings, Settings{}) << text;
}

TEST_F(Comments, SetEverySetting) {
  folder.write("my model.mlir", "");
  folder.write("lib/a.mlir", "");
  folder.write("b.mlir", "");
  Project project = open(
      "// transform-lsp: payload=\"my model.mlir\" library=lib/ library = b.mlir // why\r\n"
      "//transform-lsp: entry-point=@go root-tag=t bind=^a.b bind=#1;-2 passes-before='cse, inline'"
      " timeout=0.5 allow-unregistered-dialects=true");
  EXPECT_THAT(problems(project), IsEmpty());
  EXPECT_EQ(payloadOf(project), "my model.mlir");
  EXPECT_THAT(names(project, project.inputs.libraries), ElementsAre("lib/a.mlir", "b.mlir"));
  EXPECT_EQ(project.inputs.settings, (Settings{.entryPoint = "go",
                                               .rootTag = "t",
                                               .bindings = {{Binding::Kind::Results, "a.b", {}},
                                                            {Binding::Kind::Integers, "", {1, -2}}},
                                               .passesBefore = {"cse, inline"},
                                               .allowUnregisteredDialects = true,
                                               .limits = {.timeoutSeconds = 0.5}}));
  ASSERT_EQ(project.links.size(), 3U);
  EXPECT_EQ(project.inputs.main().slice(project.links[0].range), "my model.mlir");
  EXPECT_EQ(project.links[1].path, at("lib"));
}

TEST_F(Comments, EachMistakeIsNamed) {
  auto of = [&](const std::string &text) { return problems(open("// transform-lsp: " + text)); };
  EXPECT_THAT(of("paylod=a"),
              ElementsAre("warning <paylod> unknown setting 'paylod'; did you mean 'payload'?"));
  EXPECT_THAT(of("ignore=crash,empty-handel"), ElementsAre(HasSubstr("mean 'empty-handle'?")));
  EXPECT_THAT(of("load-dialect-plugin=x.so"), ElementsAre(HasSubstr("unknown setting")));
  EXPECT_THAT(of("payload="), ElementsAre("error <payload> 'payload' needs a value"));
  EXPECT_THAT(of("payload='a"), ElementsAre(HasSubstr("no closing quote")));
  EXPECT_THAT(of("timeout=nan"), ElementsAre(StartsWith("error <nan> 'timeout' is a number")));
  EXPECT_THAT(of("run=no"), ElementsAre("error <no> 'run' is true or false, not 'no'"));
  EXPECT_THAT(of("bind=#x"), ElementsAre(StartsWith("error <#x>")));
  EXPECT_THAT(of("just words"), ElementsAre(StartsWith("warning <just> expected key=value")));
}

TEST_F(Comments, AMissingFileStopsTheRunAndIsWatched) {
  Project project = open("// transform-lsp: payload=gone.mlir");
  EXPECT_THAT(problems(project), ElementsAre("error <gone.mlir> cannot read the payload " +
                                             at("gone.mlir") + ": No such file or directory"));
  EXPECT_THAT(project.inputs.settings.noRunReason, HasSubstr("gone.mlir"));
  EXPECT_TRUE(project.dependsOn(at("gone.mlir")));
}

TEST_F(ProjectFile, TheNearestAppliesWithItsOverrides) {
  folder.write(".transform-lsp.json", R"({"version": 1, "rootTag": "outer"})");
  folder.write("p/ops.td", "");
  folder.write("p/m.mlir", "");
  folder.write("p/.transform-lsp.json", R"({"version": 1, "memory": 512,
    "tablegenFiles": ["ops.td"], "tablegenIncludes": ["."], "consumes": {"transform.my.op": [0, 2]},
    "rules": {"empty-handle": "error", "opaque-op": "off"},
    "overrides": [{"files": ["gpu/**/*.mlir"], "payload": "m.mlir", "rules": {"empty-handle": "hint"}},
                  {"files": ["cpu"], "run": false}]})");
  Project project = openAt("p/gpu/a/b/s.mlir", "");
  EXPECT_THAT(problems(project), IsEmpty());
  EXPECT_EQ(payloadOf(project), "p/m.mlir");
  EXPECT_EQ(project.inputs.settings,
            (Settings{.tablegenFiles = {at("p/ops.td")},
                      .tablegenIncludes = {at("p")},
                      .consumedOperands = {{"transform.my.op", {0, 2}}},
                      .severities = {{"empty-handle", Severity::Hint}, {"opaque-op", std::nullopt}},
                      .limits = {.memoryMegabytes = 512}}));
  EXPECT_EQ(openAt("p/cpu/s.mlir", "").inputs.settings.noRunReason,
            "the settings turn running off");
}

TEST_F(ProjectFile, MistakesLandInIt) {
  auto of = [&](const std::string &text) {
    folder.write(".transform-lsp.json", text);
    return problems(open(""));
  };
  auto with = [&](const std::string &member) { return of("{\"version\": 1, " + member + "}"); };
  EXPECT_THAT(with(R"("librarys": [])"),
              ElementsAre(AllOf(StartsWith("warning <librarys>"), HasSubstr("mean 'libraries'?"))));
  EXPECT_THAT(with(R"("plugins": ["x.so"])"), ElementsAre(HasSubstr("unknown setting 'plugins'")));
  EXPECT_THAT(with(R"("libraries": [".", 7])"),
              ElementsAre("error <7> 'libraries' must be a list of strings"));
  EXPECT_THAT(with(R"("libraries": ["no.mlir"])"),
              ElementsAre(StartsWith("error <no.mlir> cannot")));
  EXPECT_THAT(with(R"("tablegenFiles": ["no.td"])"),
              ElementsAre(StartsWith("error <no.td> there")));
  EXPECT_THAT(with(R"("rules": {"crash": "warn"})"), ElementsAre(StartsWith("warning <warn>")));
  EXPECT_THAT(with(R"("timeout": 0)"), ElementsAre(StartsWith("error <0> 'timeout' must be")));
  EXPECT_THAT(with(R"("overrides": [{"files": ["x"]}, {"files": ["[a"], "rum": true}])"),
              ElementsAre(StartsWith("error <[a>"), StartsWith("warning <rum>")));
  EXPECT_THAT(of(R"({"version": 2, "x": 1})"), ElementsAre(StartsWith("error <2> 'version' must")));
  EXPECT_THAT(of("{}"), ElementsAre(HasSubstr("lacks \"version\": 1")));
  EXPECT_THAT(
      of("{\"version\": 1,\n}"),
      ElementsAre(AllOf(StartsWith("error <}> this is not valid JSON"), HasSubstr("no comma"))));
  EXPECT_THAT(of(R"({"version": 1e999})"), ElementsAre(HasSubstr("a number is too large")));
  EXPECT_THAT(with(R"("rules" : { "cr\u0061sh": -1.5e3 }, "run": [[], null])"),
              ElementsAre(StartsWith("error <-1.5e3> 'crash'"), StartsWith("error <[> 'run'")));
  EXPECT_THAT(of(""), ElementsAre(HasSubstr("not valid JSON")));
  EXPECT_THAT(of(std::string(100000, '[') + std::string(100000, ']')),
              ElementsAre("error <[> the project file must be an object"));
}

TEST_F(ProjectFile, TheSchemaHasTheSameKeysAndRules) {
  auto schema = nlohmann::json::parse(readFile(sourcePath("schemas/transform-lsp.schema.json")));
  EXPECT_THAT(
      schema["definitions"]["rules"]["propertyNames"]["enum"].get<std::vector<std::string>>(),
      testing::UnorderedElementsAreArray(rule::kAll));

  // The message for a key that resembles none lists them all.
  folder.write(".transform-lsp.json", R"({"version": 1, "zzzzzzzzzzzz": 0})");
  std::string message = open("").findings.at(0).message + ", ";
  std::vector<std::string> keys;
  for (std::size_t at = message.find("one of ") + 7; at < message.size();
       at += keys.back().size() + 2)
    keys.push_back(message.substr(at, message.find(',', at) - at));
  std::vector<std::string> documented;
  for (const auto &item : schema["properties"].items())
    documented.push_back(item.key());
  EXPECT_THAT(documented, testing::UnorderedElementsAreArray(keys));
}

TEST_F(ProjectFile, TheExampleOfTheManualIsValid) {
  std::string manual = readFile(sourcePath("docs/settings.md"));
  std::size_t begin = manual.find("```json\n") + 8;
  SourceFile file(at(".transform-lsp.json"),
                  manual.substr(begin, manual.find("```", begin) - begin));
  ProjectFileSettings settings = readProjectFile(file, at("gpu/a.mlir"));
  EXPECT_THAT(settings.findings, IsEmpty());
  EXPECT_EQ(settings.layer.timeoutSeconds, 60);
}

TEST(Glob, KeepsAStarInsideOneFolder) {
  EXPECT_EQ(matchesGlob("*.mlir", "a/b/c.mlir"), true);
  EXPECT_EQ(matchesGlob("a/*.mlir", "a/c.mlir"), true);
  EXPECT_EQ(matchesGlob("a/*.mlir", "a/b/c.mlir"), false);
  EXPECT_EQ(matchesGlob("./c.mlir", "a/c.mlir"), false);
  EXPECT_EQ(matchesGlob("a/**/c.mlir", "a/c.mlir"), true);
  EXPECT_EQ(matchesGlob("**/{x,b}/?.mlir", "a/b/c.mlir"), true);
  EXPECT_EQ(matchesGlob("b/", "a/b/c.mlir"), true);
  EXPECT_EQ(matchesGlob("[", "a"), std::nullopt);
}

TEST_F(Libraries, AFolderGivesItsOwnFilesOnceAndNeverTheScript) {
  for (const char *name : {"b.mlir", "a.mlir", "payload.mlir", "notes.txt", "deep/c.mlir"})
    folder.write(name, "");
  std::filesystem::create_symlink("main.mlir", at("link.mlir"));
  Project project = open("// transform-lsp: payload=payload.mlir library=. library=a.mlir");
  EXPECT_THAT(names(project, project.inputs.libraries), ElementsAre("a.mlir", "b.mlir"));
  EXPECT_TRUE(project.dependsOn(at("new.mlir")));
  EXPECT_FALSE(project.dependsOn(at("deep/c.mlir")));
}

TEST_F(Libraries, OpenBuffersWinOverTheDisk) {
  folder.write("lib.mlir", "saved");
  Overlay overlay = [&](const std::string &path) -> std::optional<SourceFile> {
    if (path == at(".transform-lsp.json"))
      return SourceFile(path, R"({"version": 1, "libraries": ["lib.mlir"]})");
    return path == at("lib.mlir") ? std::optional(SourceFile(path, "typed")) : std::nullopt;
  };
  Project project = open("", {}, overlay);
  EXPECT_EQ(project.inputs.files.at(project.inputs.libraries.at(0)).text(), "typed");
}

TEST_F(Libraries, NeighboursDefineWhatTheScriptLacks) {
  folder.write("declares.mlir", "transform.named_sequence private @tile()");
  folder.write("defines.mlir", "transform.named_sequence @tile() {\n  transform.yield\n}");
  folder.write("other.mlir", "transform.named_sequence @tile_more() {\n  transform.yield\n}");
  std::string text = "transform.include @tile failures(propagate) () : () -> ()\n";
  Project project = open(text);
  EXPECT_THAT(names(project, project.inputs.neighbours), ElementsAre("defines.mlir"));
  EXPECT_THAT(project.inputs.libraries, IsEmpty());
  EXPECT_THAT(open(text + "// transform-lsp: library=defines.mlir").inputs.neighbours, IsEmpty());
}

} // namespace
} // namespace tlsp::test
