#include "test/project/Open.h"

#include "llvm/ADT/StringExtras.h"

namespace tlsp::test {
namespace {

using testing::ElementsAre;
using testing::HasSubstr;
using testing::IsEmpty;
using testing::StartsWith;

class DriverCommands : public ProjectTest {
protected:
  void SetUp() override {
    for (const char *name : {"model.mlir", "lib.mlir", "spec.mlir"})
      folder.write(name, "");
  }

  Project with(const std::string &driver, const std::string &text,
               const std::string &arguments = "") const {
    return open(text + "\n", {.driver = driver, .driverArguments = arguments});
  }

  /// The arguments with `<name>` for each file's slot, or the reason why nothing runs.
  static std::string commandOf(const Project &project) {
    const Inputs &inputs = project.inputs;
    if (inputs.settings.obstacle != Obstacle::None)
      return inputs.settings.noRunReason;
    std::string text = llvm::join(inputs.driver->arguments, " ");
    for (FileId id = 0; id < inputs.files.size(); ++id)
      for (std::size_t at = 0; (at = text.find(fileSlot(id))) != std::string::npos;)
        text.replace(at, fileSlot(id).size(),
                     "<" + std::filesystem::path(inputs.files[id].path()).stem().string() + ">");
    return text;
  }

  /// Under the program that the line starts with.
  std::string ofLine(const std::string &line, const std::string &settings = "") const {
    return commandOf(with(line.substr(0, line.find(' ')),
                          "// RUN: " + line + "\n// transform-lsp: " + settings));
  }
  std::string ofArguments(const std::string &arguments, const std::string &settings = "") const {
    return commandOf(with("my-opt", "// transform-lsp: " + settings, arguments));
  }
};

TEST_F(DriverCommands, WithoutARunLineTheSettingsGoToUpstreamsInterpreter) {
  EXPECT_EQ(ofArguments(""), "<main> --transform-interpreter");
  EXPECT_EQ(ofArguments("", "payload=model.mlir library=lib.mlir entry-point=go root-tag='a b' "
                            "bind=^a.b bind=#1;2 passes-before=cse,inline{x=1} "
                            "allow-unregistered-dialects=true"),
            "<model> --cse --inline=x=1 "
            "--transform-preload-library=transform-library-paths=<main>,<lib> "
            "--transform-interpreter=entry-point=go debug-payload-root-tag=\"a b\" "
            "debug-bind-trailing-args=^a.b,#1;2 --allow-unregistered-dialect");
  EXPECT_EQ(ofArguments("", "passes-before=func.func(cse)"),
            "<main> --pass-pipeline=builtin.module(func.func(cse),transform-interpreter)");
}

TEST_F(DriverCommands, TheLineForThatProgramIsKept) {
  Project project =
      with("/x/mlir-opt-19", "// RUN: my-opt %s -inline -transform-interpreter\n"
                             "// RUN: mlir-opt -test-a %s -split-input-file -transform-interpreter "
                             "-cse -verify-diagnostics -mlir-print-local-scope | FileCheck %s");
  EXPECT_EQ(commandOf(project),
            "<main> --mlir-print-local-scope --test-a --transform-interpreter --cse");
  EXPECT_TRUE(project.inputs.driver->usesUpstreamEntry);
  EXPECT_TRUE(project.verifiesDiagnostics);
  EXPECT_EQ(ofLine("my-opt %s --my-flag=1 -p 'builtin.module(a,my.mod(b,transform-interpreter,c))'",
                   "entry-point=go"),
            "<main> --my-flag=1 "
            "--pass-pipeline=builtin.module(a,my.mod(b,transform-interpreter{entry-point=go},c))");
  EXPECT_EQ(ofLine("my-opt %s --my-apply-transform-script=fast"),
            "<main> --my-apply-transform-script=fast");
}

TEST_F(DriverCommands, AnotherProgramsLineGivesOnlySettings) {
  EXPECT_EQ(commandOf(with("my-opt", "// RUN: iree-opt %s -cse "
                                     "-iree-transform-dialect-interpreter=entry-point=go -iree-x")),
            "<main> --cse --transform-interpreter=entry-point=go");
  EXPECT_THAT(commandOf(with("my-opt", "// RUN: sed s/A/B/ %s | my-opt -transform-interpreter")),
              HasSubstr("uses sed"));
}

TEST_F(DriverCommands, OtherProjectsInterpretersAreKnown) {
  for (const auto &[line, wanted] : std::vector<std::pair<std::string, std::string>>{
           {"air-opt -air-transform='filename=%S/spec.mlir' %s",
            "<main> --air-transform=filename=<spec>"},
           {"air-opt %s -air-transform=filename=%s", "<main> --air-transform=filename=<main>"},
           {"air-opt %S/model.mlir -air-transform=filename=%s",
            "<model> --air-transform=filename=<main>"},
           {"disc-opt --disc-transform-dialect-interpreter -cse %s",
            "<main> --disc-transform-dialect-interpreter --cse"},
           {"disc-opt --disc-transform-dialect-interpreter=transform-file-name=%p/spec.mlir %s",
            "<main> --disc-transform-dialect-interpreter=transform-file-name=<spec>"},
           {"iree-opt %s -iree-transform-dialect-interpreter -iree-transform-dialect-drop-schedule",
            "<main> --iree-transform-dialect-interpreter --iree-transform-dialect-drop-schedule"},
           {"iree-opt %s --pass-pipeline='builtin.module(iree-transform-dialect-interpreter{"
            "library-file-name=%p/spec.mlir})'",
            "<main> --pass-pipeline=builtin.module(iree-transform-dialect-interpreter{"
            "library-file-name=<spec>})"},
           {"iree-opt %s -p 'builtin.module(a)' "
            "--iree-codegen-transform-dialect-library=%p/spec.mlir@go",
            "<main> --iree-codegen-transform-dialect-library=<spec>@go "
            "--pass-pipeline=builtin.module(a)"}}) {
    Project project = with(line.substr(0, line.find(' ')), "// RUN: " + line);
    EXPECT_EQ(commandOf(project), wanted);
    EXPECT_FALSE(project.inputs.driver->usesUpstreamEntry) << line;
    EXPECT_EQ(project.inputs.runLine.expensiveChecks, line.starts_with("iree")) << line;
  }
}

TEST_F(DriverCommands, ADocumentCannotLoadCodeOrWriteFiles) {
  for (std::string option :
       {"o", "load", "load-pass-plugin", "load-dialect-plugin", "iree-load-plugin",
        "log-actions-to", "mlir-print-ir-tree-dir", "mlir-pass-pipeline-crash-reproducer",
        "remarks-output-file", "mlir-generate-reproducer", "info-output-file",
        "iree-hal-dump-executable-files-to"}) {
    for (const std::string &spelled : {"-" + option + "=x", "--" + option + "=x"})
      EXPECT_EQ(ofLine("my-opt %s " + spelled + " -transform-interpreter " + spelled),
                "<main> --transform-interpreter");
    EXPECT_EQ(ofLine("my-opt %s -transform-interpreter -" + option + " x"),
              "<main> --transform-interpreter");
    for (const std::string &pass : {option + "{x}", "-" + option + "=x"})
      EXPECT_THAT(ofArguments("", "passes-before=" + pass), testing::Not(HasSubstr("x")));
  }
  EXPECT_EQ(ofLine("my-opt %s @flags --emit-bytecode -transform-interpreter -a=@flags -b=%t"),
            "<main> --transform-interpreter");
  auto around = [&](const std::string &before, const std::string &after) {
    return with("my-opt", "// RUN: my-opt %s -p 'builtin.module(" + before +
                              "transform-interpreter" + after + ")'");
  };
  std::string passes = "func.func(cse,snapshot-op-locations),a{output-dir=x}";
  auto bothAreNamed =
      ElementsAre(HasSubstr("without snapshot-op-locations"), HasSubstr("without a{output-dir=x}"));
  Project earlier = around(passes + ",", "");
  EXPECT_EQ(commandOf(earlier),
            "<main> --pass-pipeline=builtin.module(func.func(cse),transform-interpreter)");
  EXPECT_THAT(problems(earlier), bothAreNamed);
  // The later passes may need the ones left out, and the script needs none of them.
  Project later = around("", "," + passes);
  EXPECT_EQ(commandOf(later), "<main> --pass-pipeline=builtin.module(transform-interpreter)");
  EXPECT_THAT(problems(later), bothAreNamed);
  folder.write(".transform-lsp.json", R"({"version": 1, "passesBefore": ["@flags", "o{x}"]})");
  EXPECT_EQ(ofArguments(""), "<main> --transform-interpreter");
}

TEST_F(DriverCommands, ADocumentsTextStaysText) {
  EXPECT_EQ(ofLine("my-opt %s -transform-interpreter -a={script} '-b=c={file 0}'"),
            "<main> --transform-interpreter --a={script} --b=c={ file 0}");
  EXPECT_THAT(ofArguments("", "entry-point=a},cse{"), StartsWith("a driver cannot be given"));
}

TEST_F(DriverCommands, NoDocumentNamesADriver) {
  folder.write(".transform-lsp.json", R"({"version": 1, "driver": "sh", "drivers": ["my-opt"]})");
  Project project = open("// RUN: my-opt %s -transform-interpreter\n// transform-lsp: driver=sh");
  EXPECT_FALSE(project.inputs.driver);
  EXPECT_EQ(project.otherDriver, "my-opt");
  for (std::string program : {"mlir-opt-22", "sed", "[x](command:y)-opt"})
    EXPECT_THAT(open("// RUN: " + program + " %s").otherDriver, IsEmpty());
}

TEST_F(DriverCommands, ArgumentsThatRunNoScriptAreAdded) {
  Project project = with("my-opt", "// RUN: my-opt %s -transform-interpreter -cse",
                         "--load-dialect-plugin 'my lib.so' --my-flag");
  EXPECT_EQ(commandOf(project),
            "<main> --load-dialect-plugin=my lib.so --my-flag --transform-interpreter --cse");
  EXPECT_THAT(project.inputs.driver->readingArguments,
              ElementsAre("--load-dialect-plugin=my lib.so"));
}

TEST_F(DriverCommands, AKnownInterpreterGetsTheFilesAndSettings) {
  for (const char *arguments : {"--transform-interpreter", "{payload} -transform-interpreter",
                                "--transform-interpreter {script}"})
    EXPECT_EQ(ofArguments(arguments, "payload=model.mlir entry-point=go"),
              "<model> --transform-preload-library=transform-library-paths=<main> "
              "--transform-interpreter=entry-point=go");
  EXPECT_EQ(ofArguments("-air-transform", "payload=model.mlir"),
            "<model> --air-transform=filename=<main>");
  EXPECT_EQ(commandOf(with("my-opt", "// RUN: not my-opt %s -cse -transform-interpreter -inline",
                           "--transform-interpreter=entry-point=mine")),
            "<main> --transform-interpreter=entry-point=mine");
}

TEST_F(DriverCommands, ATemplateIsTheWholeCommand) {
  EXPECT_EQ(ofArguments("--run={script} --libs={libraries} {payload}",
                        "payload=model.mlir library=lib.mlir library=spec.mlir"),
            "--run=<main> --libs=<lib>,<spec> <model>");
  EXPECT_EQ(ofArguments("--run {script} --libs={libraries}"), "<main> --run <main>");
  EXPECT_EQ(ofArguments("--my-schedule"), "<main> --my-schedule");
  EXPECT_THAT(ofArguments("--my-schedule", "payload=model.mlir"), HasSubstr("need {script}"));
}

} // namespace
} // namespace tlsp::test
