"""What `cmake --install` gives, after the prefix has been moved."""

import re

from isolation import BUILD, ROOT, code_block, commit_all, run
from program_checks import ProgramTest


class CMakeInstall(ProgramTest):
    @classmethod
    def setUpClass(cls) -> None:
        super().setUpClass()
        run(["cmake", "--install", BUILD, "--prefix", cls.scratch / "staged"])
        (cls.scratch / "staged").rename(cls.scratch / "prefix")
        cls.program = cls.scratch / "prefix/bin/transform-lsp"

    def test_checks_examples(self) -> None:
        self.assert_checks_examples()

    def test_shows_op_documentation(self) -> None:
        self.assert_shows_op_documentation()

    def test_reads_tablegen_files(self) -> None:
        self.assert_reads_tablegen_files()

    def test_man_page_has_every_row_of_the_help(self) -> None:
        pages = self.scratch / "prefix/share/man"
        man = ["env", "LC_ALL=C", "man", "--warnings", f"--manpath={pages}"]
        shown = self.machine.run(*man, "transform-lsp")
        self.assertEqual(shown.stderr, "")
        rows = re.findall(r"^ +(-.*)", self.machine.run(self.program, "--help").stdout, re.M)
        self.assertGreater(len(rows), 20)
        for row in rows:
            self.assertIn(" ".join(row.split()), " ".join(shown.stdout.split()))
        # A row that was split wrongly would have its name and its text in one font.
        tags = re.findall(r"^\\fB(\S+?)\\fI", (pages / "man1/transform-lsp.1").read_text(), re.M)
        self.assertEqual([tag.replace("\\", "") for tag in tags], [row.split()[0] for row in rows])

    def test_plugin_and_main_build_through_find_package(self) -> None:
        prefix = f"-DCMAKE_PREFIX_PATH={self.scratch}/prefix"
        # The user's compiler need not be the one that built transform-lsp.
        self.machine.run("cmake", "-GNinja", "-Sexamples/dialect", "-Bacme", prefix)
        self.machine.run("cmake", "--build", "acme")

        preview = ["--preview", "examples/dialect/async-copy.mlir"]
        self.machine.run(self.program, *preview, status=1)
        own = self.machine.run("acme/acme-lsp", *preview).stdout
        self.assertRegex(own, r"(?s)= acme\..*arith\.mulf.*acme\.")
        plugins = [f"--load-{kind}-plugin=acme/acme-plugin.so" for kind in ("dialect", "pass")]
        self.assertEqual(self.machine.run(self.program, *plugins, *preview).stdout, own)

    def test_pre_commit_hook_stops_a_stale_handle(self) -> None:
        url = self.publish()
        commit = run(["git", "ls-remote", url, "HEAD"]).stdout.split()[0]
        config = code_block("docs/installing.md", "repos:")
        project = self.machine.folder / "project"
        run(["git", "init", "--quiet", project])
        config = config.replace("REPOSITORY", url).replace("COMMIT", commit)
        (project / ".pre-commit-config.yaml").write_text(config)
        (project / "good.mlir").write_text((ROOT / "examples/mlp.mlir").read_text())
        commit_all(project)

        script = f'cd project && PATH="{self.program.parent}:$PATH" pre-commit run "$@"'
        hook = ["env", f"PRE_COMMIT_HOME={self.scratch}/pre-commit", "sh", "-c", script, "sh"]
        self.assertIn("Passed", self.machine.run(*hook, "--all-files").stdout)
        (project / "bad.mlir").write_text((ROOT / "examples/stale-handle.mlir").read_text())
        run(["git", "add", "bad.mlir"], project)
        self.assertRegex(self.machine.run(*hook, status=1).stdout, r"bad.mlir:.*use-after-consume")
