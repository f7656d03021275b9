"""Random statements over every arithmetic type give the results that they do with gcc."""

import random_expressions
import support

STATEMENTS = 300


class Expressions(support.TestCase):
    def check(self, seed):
        source = random_expressions.generate(seed, STATEMENTS)
        self.assert_prints_as_with_gcc(self.write("random.c", source), "-fwrapv")


support.add_cases(Expressions, Expressions.check, {f"seed_{seed}": seed for seed in range(1, 4)})
