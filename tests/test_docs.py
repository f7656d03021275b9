"""The manual holds together: its links lead somewhere, and the README lists every page."""

import re
import unittest

import support

README = support.ROOT / "README.md"
PAGES = sorted((support.ROOT / "docs").glob("*.md"))


def prose(page):
    return re.sub(r"(?ms)^```.*?^```$", "", page.read_text())


def links(page):
    """The file and the anchor of each link."""
    targets = re.findall(r"\]\(([^)#]*)#?([^)]*)\)", re.sub(r"`.*?`", "", prose(page)))
    return [((page.parent / name).resolve() if name else page, anchor) for name, anchor in targets]


def anchors(page):
    return [re.sub(r"[^\w -]", "", heading).lower().replace(" ", "-")
            for heading in re.findall(r"(?m)^#+ (.*)", prose(page))]


class Docs(unittest.TestCase):
    def test_links_lead_somewhere(self):
        broken = [f"{page.name}: {target.name}#{anchor}"
                  for page in (README, *PAGES) for target, anchor in links(page)
                  if not target.exists() or (anchor and anchor not in anchors(target))]
        self.assertEqual(broken, [])

    def test_the_readme_lists_every_page(self):
        self.assertEqual(set(PAGES) - {target for target, _ in links(README)}, set())
