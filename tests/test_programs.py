"""Each program in tests/programs checks itself, and must exit with 0 at every level.

`// flags: WORDS` adds to its command line, and `// levels: -O1 -O2` replaces the levels.
"""

import support


class Programs(support.TestCase):
    def check(self, path):
        source = path.read_text(errors="replace")
        for level in support.directive(source, "levels") or support.LEVELS:
            with self.subTest(level=level):
                self.cc(level, "-fverify-ir", path, *support.directive(source, "flags"), "-lm",
                        "-o", "program")
                self.command("./program")


support.add_cases(Programs, Programs.check, support.files_in("programs"))
