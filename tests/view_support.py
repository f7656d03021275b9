"""What the tests of the views share."""

import json
import shutil

import support
from support import VITRO

SHAPES = support.TESTS / "views" / "shapes.c"


class ViewCase(support.TestCase):
    """Starts in a folder that holds the examples."""

    def setUp(self):
        super().setUp()
        shutil.copytree(support.EXAMPLES, self.dir, dirs_exist_ok=True)
        shutil.copy(SHAPES, self.dir)

    def compile(self, compiler, *words):
        """With "vitro" or "gcc" for the test's target, or with any other command."""
        if compiler in ("vitro", "gcc"):
            return (self.cc if compiler == "vitro" else self.gcc)(*words)
        return self.command(compiler, *words)

    def view(self, *words, **options):
        """The text of a view, which is checked to be ASCII and to fit the page."""
        text = self.command(VITRO, *words, **options).stdout
        self.assertNotRegex(text, r"[^ -~\n]|[^\n]{101}| \n")
        return text

    def facts(self, view, *words, **options):
        return json.loads(self.command(VITRO, view, "--json", *words, **options).stdout)


def by_name(items):
    return {item["name"]: item for item in items}
