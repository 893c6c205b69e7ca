"""The Debian packages that scripts/package made, unpacked into a scratch folder."""

import re
from pathlib import Path

from isolation import package, run
from program_checks import ProgramTest


def dependencies(deb: Path) -> set[str]:
    depends = run(["dpkg-deb", "--field", deb, "Depends"]).stdout
    return {entry.split()[0] for entry in depends.split(",")}


def owners(pattern: str) -> set[str]:
    return set(re.findall(r"^[^: ]+", run(["dpkg-query", "--search", pattern]).stdout, re.M))


class Deb(ProgramTest):
    program_deb: Path
    development_deb: Path

    @classmethod
    def setUpClass(cls) -> None:
        super().setUpClass()
        cls.program_deb = package("transform-lsp_*.deb")
        cls.development_deb = package("transform-lsp-dev_*.deb")
        run(["dpkg-deb", "--extract", cls.program_deb, cls.scratch / "root"])
        cls.program = cls.scratch / "root/usr/bin/transform-lsp"

    def test_checks_examples(self) -> None:
        self.assert_checks_examples()

    def test_shows_op_documentation(self) -> None:
        self.assert_shows_op_documentation()

    def test_has_a_compressed_man_page_and_a_licence(self) -> None:
        share = self.scratch / "root/usr/share"
        page = run(["zcat", share / "man/man1/transform-lsp.1.gz"]).stdout
        self.assertIn(".SH OPTIONS", page)
        self.assertIn("Apache License", (share / "doc/transform-lsp/copyright").read_text())

    def test_depends_on_the_package_of_each_library_and_no_other(self) -> None:
        headers = run(["objdump", "--private-headers", self.program]).stdout
        libraries = re.findall(r"NEEDED +(\S+)", headers)
        depends = dependencies(self.program_deb)
        self.assertIn("libmlir-22", depends)
        providers = [owners(f"*/{library}") & depends for library in libraries]
        self.assertTrue(all(providers), f"{depends} lacks one of {libraries}")
        self.assertEqual(set().union(*providers), depends)

    def test_apt_can_install_both(self) -> None:
        debs = [self.program_deb, self.development_deb]
        plan = run(["apt-get", "install", "--simulate", "--reinstall", *debs]).stdout
        self.assertRegex(plan, r"(?m)^Inst transform-lsp ")
        self.assertRegex(plan, r"(?m)^Inst transform-lsp-dev ")

    def test_development_package_is_found_by_cmake(self) -> None:
        run(["dpkg-deb", "--extract", self.development_deb, self.scratch / "root"])
        prefix = f"-DCMAKE_PREFIX_PATH={self.scratch}/root/usr"
        self.machine.run("cmake", "-GNinja", "-Sexamples/dialect", "-Bacme", prefix)
        # A dry run fails if a library to be linked is missing.
        self.assertIn("acme-lsp", self.machine.run("ninja", "-n", "-Cacme").stdout)
