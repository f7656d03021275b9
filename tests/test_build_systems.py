"""A small project with a shared library, built unchanged by each of three build systems."""

import shutil

import support


class BuildSystems(support.TestCase):
    def check(self, case):
        library, *lines = case
        shutil.copytree(support.TESTS / "project", self.dir, dirs_exist_ok=True)
        (self.dir / "out").mkdir()
        for line in lines:
            self.command("sh", "-c", line, env={"CC": str(support.CC)})
        self.assertEqual(self.command("out/main").stdout, "5 8\n")
        exported = self.command("nm", "-D", "--defined-only", "-j", library).stdout
        self.assertEqual(exported.split(), ["shape_diagonal"])


support.add_cases(BuildSystems, BuildSystems.check, {
    "cmake": ("out/libshape.so.1", "cmake -B out", "cmake --build out"),
    "meson": ("out/libshape.so.1", "meson setup out", "ninja -C out"),
    "autotools": ("out/.libs/libshape.so.1", "autoreconf -i", "cd out && ../configure && make"),
})
