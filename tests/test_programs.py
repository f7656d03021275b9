"""Each program in tests/programs checks itself, and must exit with 0 at every level.

`// flags: WORDS` adds to its command line. `// levels: -O1 -O2` replaces the levels, and
`// targets: i386` the targets.
"""

import support


class Programs(support.TestCase):
    def check(self, case):
        self.target, path = case
        source = path.read_text(errors="replace")
        for level in support.directive(source, "levels") or support.LEVELS:
            with self.subTest(level=level):
                self.cc(level, "-fverify-ir", path, *support.directive(source, "flags"), "-lm",
                        "-o", "program")
                self.run_program("./program")


def targets_of(path):
    names = support.directive(path.read_text(errors="replace"), "targets")
    return [target for target in support.TARGETS if not names or target.name in names]


support.add_cases(Programs, Programs.check, {
    f"{name}_{target.name}": (target, path)
    for name, path in support.files_in("programs").items() for target in targets_of(path)})
