"""A new user's first minutes."""

from isolation import ROOT, IsolatedTest, Machine, code_block, run


class Clone(IsolatedTest):
    def test_runs_the_first_command_of_the_readme(self) -> None:
        clone = self.scratch / "clone"
        run(["git", "clone", "--quiet", self.publish(), clone])
        self.assertFalse((clone / "build").exists())
        # The clone takes the checkout's place. That hides the build tree, and gives the compiler
        # the same paths, so ccache has every object; precompiled headers hold absolute paths.
        machine = Machine(ROOT, covers={ROOT: clone})

        command = code_block("README.md", "scripts/run").splitlines()[0]
        result = machine.run("sh", "-c", command, status=1)
        self.assertIn(code_block("README.md", ": error: "), result.stdout)
        self.assertTrue((clone / "build/bin/transform-lsp").exists())
        self.assertEqual(run(["git", "status", "--porcelain"], clone).stdout, "")
