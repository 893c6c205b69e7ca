"""The server in the extension that scripts/package made, on a machine without LLVM."""

import shutil
import zipfile

from isolation import BUILD, PACKAGES, code_block, package
from program_checks import ProgramTest


class Vsix(ProgramTest):
    @classmethod
    def setUpClass(cls) -> None:
        super().setUpClass()
        with zipfile.ZipFile(package("*.vsix")) as archive:
            archive.extractall(cls.scratch)
            server = archive.getinfo("extension/dist/bin/transform-lsp")
        cls.program = cls.scratch / server.filename
        # As VS Code does, and Python does not.
        cls.program.chmod(server.external_attr >> 16)
        cls.machine.hide_llvm()

    def test_this_machine_cannot_run_the_usual_build(self) -> None:
        usual = shutil.copy(BUILD / "bin/transform-lsp", self.scratch)
        self.assertIn("libMLIR", self.machine.run(usual, "--version", status=127).stderr)

    def test_is_marked_for_linux_and_needs_no_library(self) -> None:
        manifest = (self.scratch / "extension.vsixmanifest").read_text()
        self.assertIn('TargetPlatform="linux-', manifest)
        headers = self.machine.run("objdump", "--private-headers", self.program).stdout
        self.assertIn("LOAD", headers)
        self.assertNotRegex(headers, "NEEDED|INTERP")

    def test_checks_examples(self) -> None:
        self.assert_checks_examples()

    def test_shows_op_documentation(self) -> None:
        self.assert_shows_op_documentation()

    def test_reads_tablegen_files(self) -> None:
        self.assert_reads_tablegen_files()

    def test_survives_a_crash_of_mlir(self) -> None:
        case = BUILD.parent / "test/cases/crash-forall-no-loops.mlir"
        script = shutil.copy(case, self.machine.folder)
        self.assertIn("error:", self.machine.run(self.program, "--check", script, status=1).stdout)

    def test_refuses_plugins_and_says_what_to_do(self) -> None:
        for option in ("--load-dialect-plugin", "--load-pass-plugin"):
            command = [option, "acme-plugin.so", "--check", "examples/mlp.mlir"]
            refusal = self.machine.run(self.program, *command, status=2).stderr
            self.assertRegex(refusal, "self-contained and cannot load plugins.*server.path")

    def test_the_documented_ci_step_annotates_a_mistake(self) -> None:
        folder = self.machine.folder
        step = code_block("docs/installing.md", "steps:").split("- run: ")[1]
        shutil.copytree(PACKAGES / "standalone", folder / "tools/transform-lsp")
        (folder / "schedules").mkdir()
        shutil.copy(folder / "examples/mlp.mlir", folder / "schedules")
        self.machine.run("sh", "-c", step)
        shutil.copy(folder / "examples/stale-handle.mlir", folder / "schedules")
        report = self.machine.run("sh", "-c", step, status=1).stdout
        self.assertRegex(report, r"(?m)^::error .*file=schedules/stale-handle.mlir")
