#include "test/project/Open.h"

namespace tlsp::test {
namespace {

using testing::ElementsAre;
using testing::HasSubstr;
using testing::IsEmpty;
using testing::StartsWith;

class RunLines : public ProjectTest {
protected:
  Settings of(const std::string &command) const { return run(command).inputs.settings; }
  Project run(const std::string &command) const { return open("// RUN: " + command + "\n"); }
};

TEST_F(RunLines, APlainLineChangesNothing) {
  for (const char *command :
       {"mlir-opt %s --transform-interpreter --split-input-file -cse | FileCheck %s --x=y",
        "/usr/bin/mlir-opt-22 -transform-interpreter --mlir-print-local-scope < %s 2>&1 > %t",
        "cat %s | env A=1 %mlir_opt - -o %t -transform-interpreter && FileCheck %s < %t",
        "mlir-transform-opt %s --disable-expensive-checks",
        "mlir-opt --load-dialect-plugin %lib/x.so %s -transform-interpreter"}) {
    Project project = run(command);
    EXPECT_EQ(project.inputs.settings, Settings{}) << command;
    EXPECT_EQ(project.inputs.files.size(), 1U) << command;
    EXPECT_THAT(problems(project), IsEmpty()) << command;
  }
}

TEST_F(RunLines, FlagsAndPipelinesSayTheSame) {
  Settings wanted{
      .entryPoint = "go",
      .rootTag = "tag",
      .bindings = {{Binding::Kind::Ops, "func.func", {}}, {Binding::Kind::Integers, "", {1, 2}}},
      .passesBefore = {"cse", "canonicalize{top-down=false}"},
      .allowUnregisteredDialects = true};
  std::string options =
      "entry-point=go debug-payload-root-tag=tag debug-bind-trailing-args=func.func,#1;2";
  EXPECT_EQ(of("mlir-opt %s -cse --canonicalize=top-down=false -allow-unregistered-dialect \\\n"
               "// RUN:   --transform-interpreter='" +
               options + "' -inline"),
            wanted);
  EXPECT_EQ(
      of("mlir-opt %s --allow-unregistered-dialect --pass-pipeline \"builtin.module(cse, \\\r\n"
         "// RUN: canonicalize{top-down=false},transform-interpreter{" +
         options + "},inline)\""),
      wanted);
}

TEST_F(RunLines, PassesOfEarlierCommandsCount) {
  EXPECT_THAT(of("mlir-opt %s --pass-pipeline='builtin.module(func.func(cse,sccp))' | "
                 "mlir-opt -inline -transform-interpreter | mlir-runner -e main")
                  .passesBefore,
              ElementsAre("func.func(cse,sccp)", "inline"));
}

TEST_F(RunLines, ThisPayloadWithAScriptElsewhere) {
  folder.write("td/a.mlir", "");
  folder.write("b.mlir", "");
  for (const char *command :
       {"mlir-opt %s -transform-preload-library='transform-library-paths=%p/td,%S/b.mlir' "
        "-transform-interpreter=entry-point=go",
        "mlir-transform-opt %s --transform %p/td/a.mlir --transform-library=%p/b.mlir "
        "--transform-entry-point=go"}) {
    Project project = run(command);
    EXPECT_THAT(names(project, project.inputs.libraries), ElementsAre("td/a.mlir", "b.mlir"));
    EXPECT_EQ(payloadOf(project), "");
    EXPECT_EQ(project.inputs.settings, Settings{.entryPoint = "go"});
    EXPECT_THAT(std::string(project.inputs.main().slice(project.links.at(1).range)),
                testing::MatchesRegex("%./b.mlir"));
  }
}

TEST_F(RunLines, ThisScriptWithAPayloadElsewhere) {
  folder.write("model.mlir", "");
  for (const char *command :
       {"mlir-opt %S/model.mlir -transform-preload-library=transform-library-paths=%s "
        "-transform-interpreter",
        "mlir-transform-opt %p/model.mlir --transform=%s"}) {
    Project project = run(command);
    EXPECT_EQ(payloadOf(project), "model.mlir");
    EXPECT_THAT(project.inputs.libraries, IsEmpty());
    EXPECT_EQ(project.inputs.settings.noRunReason, "");
  }
}

TEST_F(RunLines, ItsOwnPayloadWinsOverTheProjectFile) {
  folder.write("model.mlir", "");
  folder.write(".transform-lsp.json", R"({"version": 1, "payload": "model.mlir"})");
  EXPECT_EQ(payloadOf(run("mlir-opt %s -transform-interpreter")), "");
}

TEST_F(RunLines, DefinitionsAreExpanded) {
  Project project = open("// DEFINE: %{entry} = first\n"
                         "// DEFINE: %{compile} = mlir-opt %s \\\n"
                         "// DEFINE:   -transform-interpreter=entry-point=%{entry}\n"
                         "// REDEFINE: %{entry} = second\n"
                         "// RUN: rm -f %t && %{compile} | FileCheck %s\n");
  EXPECT_EQ(project.inputs.settings, Settings{.entryPoint = "second"});
}

TEST_F(RunLines, DefinitionsCannotExplode) {
  std::string text = "// DEFINE: %{n0} = x\n";
  for (int index = 1; index < 60; ++index) {
    std::string use = " %{n" + std::to_string(index - 1) + "}";
    text += "// DEFINE: %{n" + std::to_string(index) + "} =" + use + use + use + "\n";
  }
  EXPECT_THAT(open(text + "// RUN: tool %s %{n59}").inputs.settings.noRunReason, HasSubstr("tool"));
}

TEST_F(RunLines, WhatCannotBeReproducedGivesAReason) {
  for (const auto &[command, reason] : std::vector<std::pair<std::string, std::string>>{
           {"iree-opt %s --transform-interpreter", "uses iree-opt"},
           {"sed 's/T/f32/' %s | mlir-opt -transform-interpreter", "uses sed"},
           {"mlir-opt %s | FileCheck %s", "does not run the transform interpreter"},
           {"not mlir-opt %s -transform-interpreter", "expects its command to fail"},
           {"mlir-opt %s -test-pass -transform-interpreter", "uses test-pass"},
           {"mlir-transform-opt %t --transform=%s", "reads %t"},
           {"mlir-opt %S/other.mlir -transform-interpreter", "runs another file"},
           {"mlir-opt %s --pass-pipeline='builtin.module(func.func(transform-interpreter))'",
            "nested"}}) {
    Project project = run(command);
    EXPECT_THAT(project.inputs.settings.noRunReason, HasSubstr(reason)) << command;
    EXPECT_THAT(problems(project), IsEmpty()) << command;
  }
}

TEST_F(RunLines, SettingsCanAskForTheRunAnyway) {
  std::string line = "// RUN: my-opt %s --transform-interpreter=entry-point=go\n";
  Settings wanted{.entryPoint = "go"};
  EXPECT_EQ(open(line + "// transform-lsp: run=true").inputs.settings, wanted);
  EXPECT_EQ(open(line, {.payload = folder.write("model.mlir", "")}).inputs.settings, wanted);
  folder.write(".transform-lsp.json", R"({"version": 1, "drivers": ["my-opt"]})");
  EXPECT_EQ(open(line).inputs.settings, wanted);
}

TEST_F(RunLines, TheFirstReproducibleOneIsTaken) {
  EXPECT_EQ(of("mlir-opt %s -cse\n"
               "// RUN: other-opt %s -transform-interpreter=entry-point=a\n"
               "// RUN: mlir-opt %s -transform-interpreter=entry-point=b\n"
               "// RUN: mlir-opt %s -transform-interpreter=entry-point=c"),
            Settings{.entryPoint = "b"});
}

TEST_F(RunLines, AMissingLibraryIsAWarning) {
  Project project = run("mlir-transform-opt %s --transform-library=%p/gone.mlir");
  EXPECT_THAT(problems(project), ElementsAre(StartsWith("warning <%p/gone.mlir> cannot read")));
  EXPECT_THAT(project.inputs.settings.noRunReason, HasSubstr("gone.mlir"));
}

TEST_F(RunLines, DiagnosticsAreVerifiedOnlyAsTheLineDoes) {
  std::string line = "mlir-opt %s -verify-diagnostics -transform-interpreter";
  EXPECT_TRUE(run(line + " -canonicalize").verifiesDiagnostics);
  EXPECT_TRUE(run(line + " -split-input-file\n// -----").verifiesDiagnostics);
  EXPECT_TRUE(run(line + "\n// -----").verifiesDiagnostics) << "that line splits nothing";
  EXPECT_FALSE(run(line + " -convert-scf-to-cf").verifiesDiagnostics);
  EXPECT_FALSE(run(line + "\n// transform-lsp: entry-point=other").verifiesDiagnostics);
  EXPECT_FALSE(run("mlir-opt %s -transform-interpreter").verifiesDiagnostics);
  EXPECT_FALSE(run("my-" + line).verifiesDiagnostics);
}

} // namespace
} // namespace tlsp::test
