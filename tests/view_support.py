"""What the tests of the views share."""

import json
import shutil

import support

VITRO = support.BUILD / "bin" / "vitro"
SHAPES = support.TESTS / "views" / "shapes.c"
WORKLOADS = support.ROOT / "bench" / "workloads"


class ViewCase(support.TestCase):
    """Starts in a folder that holds the examples."""

    def setUp(self):
        super().setUp()
        shutil.copytree(support.ROOT / "examples", self.dir, dirs_exist_ok=True)
        shutil.copy(SHAPES, self.dir)

    def view(self, *words, **options):
        """The text of a view, which is checked to be ASCII and to fit the page."""
        text = self.command(VITRO, *words, **options).stdout
        self.assertNotRegex(text, r"[^ -~\n]|[^\n]{101}| \n")
        return text

    def facts(self, *words, **options):
        return json.loads(self.command(VITRO, *words, "--json", **options).stdout)


def by_name(items):
    return {item["name"]: item for item in items}
