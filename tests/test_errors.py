"""Each file in tests/errors says which diagnostics it must get, and it must get no others.

A comment such as `// error: TEXT` or `// warning: TEXT` expects, on its own line, a message that
contains TEXT. One line may have several. `// error@+1: TEXT` means the next line, and `@-1` the one
before. `// note: TEXT` is checked too, but notes need not be listed. `// flags: WORDS` adds to the
command line.
"""

import re

import support

EXPECTATION = re.compile(r"// (error|warning|note)(?:@([-+]\d+))?: (.*?)\s*(?=// |$)")
MESSAGE = re.compile(r"(?m)^(\S+?):(\d+):\d+: (?:fatal )?(error|warning|note): (.*)$")


def expectations(source):
    return [(number + int(shift or 0), severity, text)
            for number, line in enumerate(source.split("\n"), 1)
            for severity, shift, text in EXPECTATION.findall(line)]


class Errors(support.TestCase):
    def check(self, path):
        source = path.read_text(errors="replace")
        expected = expectations(source)
        result = self.cc("-c", path.name, *support.directive(source, "flags"),
                         "-o", self.dir / "out.o", cwd=path.parent, status=None)
        messages = MESSAGE.findall(result.stderr)
        problems = []
        for line, severity, text in expected:
            found = next((message for message in messages
                          if message[:3] == (path.name, str(line), severity)
                          and text in message[3]), None)
            if found:
                messages.remove(found)
            else:
                problems.append(f"missing: {path.name}:{line}: {severity}: {text}")
        problems += [f"unexpected: {name}:{line}: {severity}: {text}"
                     for name, line, severity, text in messages if severity != "note"]
        self.assertFalse(problems, "\n" + "\n".join(problems))
        fails = any(severity == "error" for _, severity, _ in expected)
        self.assertEqual(result.returncode, int(fails), result.stderr)
        self.assertEqual((self.dir / "out.o").exists(), not fails)


support.add_cases(Errors, Errors.check, support.files_in("errors"))
