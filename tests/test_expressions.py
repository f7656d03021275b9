"""Random statements over every arithmetic type give the results that they do with gcc."""

import random_expressions
import support

STATEMENTS = 300


class Expressions(support.TestCase):
    def check(self, seed):
        source = random_expressions.generate(seed, STATEMENTS)
        self.command("gcc", "-w", "-fwrapv", self.write("oracle.c", source), "-o", "oracle")
        expected = self.command("./oracle").stdout.split("\n")
        for level in support.LEVELS:
            with self.subTest(level=level):
                actual = self.output_of(source, level, "-w", "-fwrapv", "-fverify-ir").split("\n")
                differences = [pair for pair in zip(actual, expected) if pair[0] != pair[1]]
                self.assertEqual(differences[:1], [])
                self.assertEqual(len(actual), len(expected))


support.add_cases(Expressions, Expressions.check, {f"seed_{seed}": seed for seed in range(1, 4)})
