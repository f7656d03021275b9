"""vitro explain: the command, and its pages in a browser. page/browser.js has the latter checks."""

import base64
import fcntl
import json
import re
import shutil
import tempfile
import unittest
import zlib
from pathlib import Path

import support
from support import AARCH64, EXAMPLES, I386, SANITIZED, TESTS, VITRO

SCRIPT = TESTS / "page" / "browser.js"
SHOP = ["shop.c", "cost.c"]
PAGES = {
    **{name: [f"{name}.c"] for name in
       "recursion list by_value overrun dangling spill sound text long straight".split()},
    **{name: [f"{name}.c", "--", "word"] for name in ("kinds", "tree", "large")},
    "astray": ["astray.c"],
    "astray_optimised": ["astray.c", "-O2"],
    **{f"{name}_{target.name}": [*words, *target.flags] for target in (I386, AARCH64)
       for name, words in (("shop", SHOP), ("astray", ["astray.c"]), ("sound", ["sound.c"]),
                           ("kinds", ["kinds.c"]), ("overrun", ["overrun.c"]))},
    "targets": [*SHOP, "--vs", "--target=aarch64"],
    "shop": SHOP,
    "quiz": [*SHOP, "--quiz"],
    "midway": [*SHOP, "--from", "cost", "--limit", "5"],
    "saved": ["shop.recording"],
    "optimise": ["optimise.c", "--vs", "-O1"],
    "sound_optimised": ["sound.c", "-O2"],
}

# Made before the runner forks, so that all its processes share one start of the browser.
SHARED = tempfile.TemporaryDirectory(prefix="vitro-pages-")


class ExplainCase(support.TestCase):
    def setUp(self):
        super().setUp()
        for source in [*EXAMPLES.glob("*.c"), *TESTS.glob("page/*.c")]:
            shutil.copy(source, self.dir)

    def explain(self, *words, **options):
        return self.command(VITRO, "explain", *words, **options)

    def write_pages(self):
        self.command(VITRO, "trace", *SHOP, "-o", "shop.recording")
        stores = "".join(f"n = {value};\n" for value in range(1, 500))
        self.write("straight.c", f"int main(void) {{ int n; {stores} }}")
        functions = "".join(f"int f{i}(int n) {{\n  return n + {i};\n}}\n" for i in range(1500))
        self.write("large.c", f"{functions}int main(void) {{ return f1499(-1499); }}")
        for name, words in PAGES.items():
            self.explain("-o", f"{name}.html", *words, input="<i>\n")

    def unpacked(self, page):
        """The text of the facts, and the bytes of the first build's steps."""
        text = re.search(r'id="facts">(.*?)</script>', page)[1]
        if not text.startswith("{"):
            text = zlib.decompress(base64.b64decode(text + "==")).decode()
        return text, base64.b64decode(json.loads(text)["builds"][0]["steps"] + "==")


class Command(ExplainCase):
    def test_pages_are_small_and_hold_no_paths(self):
        self.write_pages()
        for name in PAGES:
            page = self.read(f"{name}.html")
            self.assertLess(len(page), 5_000_000, name)
            self.assertEqual(page.count("</script>"), 2, name)
            facts, steps = self.unpacked(page)
            self.assertNotRegex(re.sub(r'"steps": ".*?"', "", facts) + steps.decode("latin-1"),
                                rf"/usr/|/lib/|{re.escape(str(self.dir))}", name)

    def test_same_input_gives_same_bytes(self):
        self.assertEqual(self.explain("list.c").stdout[:20], "Wrote explain.html: ")
        self.write("else where/list.c", self.read("list.c"))
        other = self.explain("list.c", "-o", "-", cwd=self.dir / "else where", env={"A": "b" * 99})
        self.assertEqual(other.stdout, self.read("explain.html"))

    def test_environment_and_folders_stay_out(self):
        page = self.explain(self.dir / "list.c", f"-I{self.dir}/sub", "--env", "GIVEN=swordfish",
                            "--from", "prepend", "-o", "-", env={"KEPT": "swordfish"}).stdout
        steps = self.unpacked(page)[1]
        for secret in ["swordfish", self.dir.name]:
            self.assertNotIn(secret, page)
            self.assertNotIn(secret.encode(), steps)

    def test_a_folder_may_have_any_name(self):
        folder = self.dir / "Ada's lab (1), late"
        self.write(f"{folder.name}/list.c", self.read("list.c"))
        page = self.explain(folder / "list.c", f"-I{folder}/sub", "-isystem", folder / "own",
                            "-o", "-", cwd=TESTS).stdout
        self.assertNotRegex(page, r"Ada|late/")
        self.assertIn('"title": "list.c","options": "-Isub -isystem own"', page)

    def check_held(self):
        """What the program itself holds stays out."""
        source = self.write("caf\u00e9 at the end of a long private road/holds.c",
                            self.read("holds.c"))
        (self.dir / "elsewhere").mkdir()
        page = self.explain(self.dir / source, "--env", "KEY=swordfish", "-o", "-",
                            *self.target.flags, "--", "/home/ada/x",
                            cwd=self.dir / "elsewhere").stdout
        facts, steps = self.unpacked(page)
        self.assertIn(b"*/holds.c ********* KEY=********* *********/x", steps)
        for secret in ["swor", "fish", self.dir.name, "private", "/home"]:
            self.assertNotIn(secret, re.sub(r'"steps": ".*?"', "", facts))
            self.assertNotIn(secret.encode(), steps)
        self.assertNotRegex(" ".join(json.loads(facts)["builds"][0]["sentences"]), r"'[wrfi]'")

    def test_both_builds_read_the_same_input(self):
        self.write("first.c", "#include <stdio.h>\nint main(void) { return getchar(); }")
        told = self.explain("first.c", "--vs", "-O1", input="A").stdout
        self.assertEqual(told.count("exit status 65"), 2)

    def test_heavy_steps_fill_a_page_early(self):
        self.write("wipe.c", "#include <string.h>\nchar all[60000];\n"
                             "int main(void) { for (int i = 1;; i++) memset(all, i, 60000); }")
        self.assertIn("the page is full", self.explain("wipe.c").stdout)

    def test_a_warning_is_given_once(self):
        self.write("idle.c", "int main(void) { int idle; }\n")
        self.assertEqual(self.explain("idle.c", "-Wall").stderr.count("warning:"), 1)

    def test_refusals_write_nothing(self):
        self.refused(VITRO, "explain", "list.c", "-o", "list.c", mention="same as output")
        self.refused(VITRO, "explain", "list.c", "--from", "nowhere", mention="nowhere")
        self.refused(VITRO, "explain", "shop.c", mention="cost")
        self.explain("list.c", "--limit", "many", status=2)
        self.explain("list.c", "--json", status=2)
        self.assertIn("prepend", self.read("list.c"))
        self.assertFalse((self.dir / "explain.html").exists())


support.add_target_cases(Command, Command.check_held)


@unittest.skipIf(SANITIZED, "the pages are the same in every build")
class Browser(ExplainCase):
    def check(self, name):
        with open(Path(SHARED.name) / "results.json", "a+") as results:
            fcntl.flock(results, fcntl.LOCK_EX)
            results.seek(0)
            text = results.read()
            if not text:
                self.write_pages()
                text = self.command("node", SCRIPT, shutil.which("chromium"), self.dir).stdout
                results.write(text)
        failure = json.loads(text)[name]
        if failure:
            self.fail(failure)


support.add_cases(Browser, Browser.check,
                  {name: name for name in re.findall(r'(?m)^check\("(.*)",', SCRIPT.read_text())})
