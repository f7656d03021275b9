"""Vector extensions: each operator on each shape of vector gives what it gives lane by lane."""

import random

import support

LANES = {"int8_t": 1, "uint8_t": 1, "int16_t": 2, "uint16_t": 2, "int32_t": 4, "uint32_t": 4,
         "int64_t": 8, "uint64_t": 8, "float": 4, "double": 8}
SIZES = [2, 4, 8, 16, 32, 64]
SEED = 1
TEMPLATE = support.TESTS / "runtime" / "vector_checks.h"


def shuffles(count, chance):
    """Constant picks from two vectors: the patterns that have an instruction, and near misses."""
    for _ in range(30):
        group = max(1, count >> chance.randrange(3))
        start = chance.choice([0, 1, group // 2, chance.randrange(2 * count)])
        local = [chance.randrange(group) + chance.choice([0, count]) for _ in range(group)]
        rule = chance.choice([
            lambda i: start,
            lambda i: start + i,
            lambda i: start + 2 * i,
            lambda i: i ^ start,
            lambda i: i + chance.choice([0, count]),
            lambda i: i - i % group + start + i % group // 2 + i % 2 * count,
            lambda i: i - i % group + local[i % group],
            lambda i: i - i % group + local[i % group] % count + i % group * 2 // group * count,
        ])
        picks = [rule(i) % (2 * count) for i in range(count)]
        if chance.random() < 0.3:
            picks = [pick % count for pick in picks]
        if chance.random() < 0.2:
            picks[chance.randrange(count)] = chance.randrange(2 * count)
        yield f"SHUFFLE({', '.join(map(str, picks))});"


def program(lane):
    """The template is included once for each size."""
    sizes = [size for size in SIZES if size >= LANES[lane]]
    lines = [f"#define LANE {lane}", f"#define MASK_LANE int{8 * LANES[lane]}_t",
             f"#define IS_INTEGER {int('int' in lane)}"]
    for size in sizes:
        picks = " ".join(shuffles(size // LANES[lane], random.Random(f"{SEED} {lane} {size}")))
        lines += [f"#define SIZE {size}", f"#define SHUFFLES {picks}", f'#include "{TEMPLATE}"',
                  "#undef SIZE", "#undef SHUFFLES"]
    calls = " ".join(f"check_{size}();" for size in sizes)
    return "\n".join(lines) + f"\nint main(void) {{ for (int i = 0; i < 50; i++) {{ {calls} }} }}\n"


class Vectors(support.TestCase):
    def check(self, case):
        self.target, lane, machines = case
        if not support.processor_has("avx2"):
            machines = machines[:1]
        for level in support.LEVELS:
            for machine in machines:
                self.assertEqual(self.output_of(program(lane), "-w", "-fwrapv", level, machine), "",
                                 (level, machine))


X86_MACHINES = ["-msse2", "-msse4.2", "-mavx2"]
support.add_cases(Vectors, Vectors.check, {
    f"{lane}_{target.name}": (target, lane, machines) for target, lanes, machines in (
        (support.X86_64, LANES, X86_MACHINES),
        # There a byte needs one of four registers, and a lane of 64 bits needs two.
        (support.I386, ("int8_t", "int64_t"), [*X86_MACHINES, "-mavx"]),
        (support.AARCH64, LANES, ["-march=armv8-a"])) for lane in lanes})
