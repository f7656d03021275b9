"""The output in the tutorial and in the views' manual is what their commands print."""

import support
import tutorial


class Pages(support.TestCase):
    def check(self, page):
        self.assertEqual(tutorial.without_addresses(page.read_text()),
                         tutorial.without_addresses(tutorial.refreshed(page)),
                         "if the new output is right, tests/tutorial.py puts it in the page")


support.add_cases(Pages, Pages.check, {page.stem: page for page in tutorial.PAGES})
