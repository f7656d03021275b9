"""The front end against gcc on generated programs.

Each generator writes a program that prints what the compiler decided: where members lie, what
constants come to, what bytes an initializer makes. Both compilers' programs must print the same.
"""

import random
import re

import support

INTEGERS = {"char": 8, "unsigned char": 8, "short": 16, "unsigned short": 16, "int": 32,
            "unsigned": 32, "long": 64, "unsigned long": 64, "__int128": 128}
PRELUDE = """int printf(const char *, ...);
static void dump(const void *object, unsigned long size) {
  for (unsigned long i = 0; i < size; i++) printf("%02x", ((const unsigned char *)object)[i]);
  printf("\\n");
}
"""


def program(top, lines):
    return f"{PRELUDE}{top}\nint main(void) {{\n" + "\n".join(lines) + "\nreturn 0;\n}\n"


def random_attribute(rng):
    return rng.choice([""] * 8 + [" __attribute__((packed))",
                                  f" __attribute__((aligned({1 << rng.randrange(6)})))"])


def random_member(rng, name, records):
    """Returns its declaration, and an initializer that sets its bits if it has a name."""
    kind = rng.choice(list(INTEGERS))
    choice = rng.random()
    if choice < 0.15:
        return f"{kind} : {rng.choice([0, rng.randint(1, INTEGERS[kind])])};", None
    if choice < 0.6:
        return f"{kind} {name} : {rng.randint(1, INTEGERS[kind])}{random_attribute(rng)};", "-1"
    if choice < 0.7 and records:
        return f"{rng.choice(records)} {name}{random_attribute(rng)};", "{1}"
    return f"{kind} {name}{random_attribute(rng)};", "-1"


def layouts(rng):
    records, top, lines = [], [], []
    for number in range(300):
        record = f"{rng.choice(['struct'] * 4 + ['union'])} R{number}"
        members = [("char m0;", "-1")]
        members += [random_member(rng, f"m{i}", records[:20]) for i in range(1, rng.randint(2, 7))]
        top.append(f"#pragma pack({rng.choice([''] * 6 + [1, 2, 4, 8])})\n{record} "
                   f"{{ {' '.join(text for text, _ in members)} }}{random_attribute(rng)};")
        lines.append(f'printf("{record} %d\\n", (int)_Alignof({record}));')
        lines += [f"{{ static {record} x = {{.m{i} = {value}}}; dump(&x, sizeof x); }}"
                  for i, (_, value) in enumerate(members) if value]
        records.append(record)
    return program("\n".join(top), lines)


def random_constant(rng, depth):
    if not depth:
        number = rng.choice([0, 1, 7, 255, 2**31 - 1, 2**31, 2**32 - 1, 2**63 - 1,
                             rng.getrandbits(rng.randint(1, 63))])
        return rng.choice([str(number), hex(number)]) + rng.choice(["", "", "u", "l", "ull"])
    a, b, c = (random_constant(rng, depth - 1) for _ in range(3))
    operator = rng.choice("+ - * & | ^ < <= == != > && ||".split())
    return "(" + rng.choice([
        f"{a} {operator} {b}", f"{a} {operator} {b}", f"{rng.choice('-~!+')}{a}",
        f"({rng.choice([*INTEGERS, '_Bool'])}){a}", f"{a} ? {b} : {c}",
        f"{a} {rng.choice('/%')} ({b} | 1)", f"{a} {rng.choice(['<<', '>>'])} ({b} & 31)",
        f"(int)((unsigned short){a} / 3.0f + (signed char){b} * 0.7)"]) + ")"


def constants(rng):
    expressions = [random_constant(rng, rng.randint(1, 3)) for _ in range(1000)]
    return program("", [f"{{ static __typeof__({text}) x = {text}; dump(&x, sizeof x); }}"
                        for text in expressions])


def math_calls(rng):
    calls = ["acos(-1)", "atan(1)", "sin(3.141592653589793)", "cos(0)", "log(1)", "log10(1000)",
             "log2(8)", "pow(3, 34)", "pow(-2, -3)", "pow(4, 0.5)", "exp2(10)", "hypot(3, 4)"]
    for _ in range(600):
        name = rng.choice("exp exp2 log log2 log10 sin cos tan asin acos atan "
                          "pow atan2 hypot fmax fmin".split())
        scale = 1 if name in ("asin", "acos") else rng.choice([0.001, 1, 10])
        first = rng.uniform(0 if name.startswith(("log", "pow")) else -scale, scale)
        second = f", {rng.uniform(-4, 4)}" if name in "pow atan2 hypot fmax fmin".split() else ""
        if name == "atan":
            first *= rng.choice([1, 1e9])
        calls.append(f"{name}{rng.choice(['', '', 'f', 'l'])}({first}{second})")
    return program("", [f"{{ static __typeof__(__builtin_{call}) x = __builtin_{call}; "
                        "dump(&x, sizeof x); }" for call in calls])


# With no padding, so that the bytes of a local are all defined. A shape is "int", a list of
# elements, or a dictionary of members.
PAIR = {"a": "int", "b": "int"}
SHAPE = {"n": "int", "pairs": [PAIR] * 3, "grid": [["int"] * 2] * 2,
         "inner": {"p": PAIR, "z": "int"}}
DECLARATION = """struct Pair { int a, b; };
struct Shape { int n; struct Pair pairs[3]; int grid[2][2];
               struct { struct Pair p; int z; } inner; };
"""


def random_designator(rng, shape):
    if isinstance(shape, dict):
        name = rng.choice(list(shape))
        text, shape = "." + name, shape[name]
    else:
        low = rng.randrange(len(shape))
        text, shape = f"[{low}]", shape[0]
    if shape == "int" or rng.random() < 0.4:
        return text, shape
    more, shape = random_designator(rng, shape)
    return text + more, shape


def random_list(rng, shape):
    if shape == "int":
        return str(rng.randint(1, 99))
    items = [str(rng.randint(1, 99)) for _ in range(rng.randrange(3))]
    for _ in range(rng.randrange(4)):
        designator, inner = random_designator(rng, shape)
        items.append(f"{designator} = {random_list(rng, rng.choice([inner, 'int']))}")
        items += [str(rng.randint(1, 99)) for _ in range(rng.randrange(3))]
    return "{" + ", ".join(items) + "}"


def initializers(rng):
    lists = [random_list(rng, SHAPE) for _ in range(200)]
    return program(DECLARATION, [f"{{ {storage} struct Shape x = {text}; dump(&x, sizeof x); }}"
                                 for text in lists for storage in ("static", "auto")])


class AgreesWithGcc(support.TestCase):
    def check(self, generate):
        source = generate(random.Random(1))
        ours = self.output_of(source, "-w").splitlines()
        self.command("gcc", "-w", "-Wno-packed-bitfield-compat", "main.c", "-o", "oracle")
        theirs = self.command("./oracle").stdout.splitlines()
        statements = source[source.index("int main"):].splitlines()[1:]
        for statement, our_line, their_line in zip(statements, ours, theirs):
            self.assertEqual(our_line, their_line, statement)
        self.assertEqual(len(ours), len(theirs))


support.add_cases(AgreesWithGcc, AgreesWithGcc.check,
                  {generate.__name__: generate
                   for generate in (layouts, constants, math_calls, initializers)})


class Tables(support.TestCase):
    """They are searched by halving, so a row that is out of order hides others."""

    def test_every_builtin_is_found(self):
        text = (support.ROOT / "src" / "c" / "builtin_list.h").read_text()
        names = [name if name.startswith(("__atomic", "__sync")) else "__builtin_" + name
                 for name in re.findall(r'\{"(\w+)", "', text)]
        self.assertGreater(len(names), 300)
        self.write("ask.c", "".join(f"__has_builtin({name})\n" for name in names))
        self.assertEqual(self.cc("-E", "-P", "ask.c").stdout.split(), ["1"] * len(names))

    def test_attributes_are_in_order(self):
        text = (support.ROOT / "src" / "c" / "attribute.c").read_text()
        names = re.findall(r'(?<!\{)\{"(\w+)", ATTRIBUTE_', text)
        self.assertGreater(len(names), 80)
        self.assertEqual(names, sorted(names))


class Batches(support.TestCase):
    def test_a_directive_after_every_token(self):
        """Each directive ends a batch of tokens, so the parser's place in the batch repeats."""
        tokens = "void f ( register x ) ; int y ;".split()
        source = "".join(f"#if 1\n{token}\n#endif\n" for token in tokens)
        self.cc("-std=c89", "-fsyntax-only", self.write("apart.c", source))


class SystemHeaders(support.TestCase):
    def test_inline_bodies_are_parsed_on_first_use(self):
        self.write("system/inline.h", """
static inline int broken(void) { return this is not C; }
static inline int inner(int x) { return x + 1; }
static inline int outer(int x) { return inner(x) * 2; }
""")
        source = '#include <inline.h>\nint printf(const char *, ...);\nint main(void) { %s; }'
        self.assertEqual(self.output_of(source % 'printf("%d", outer(1))', "-isystemsystem"), "4")
        self.refused(support.CC, "-c", "-isystemsystem", self.write("use.c", source % "broken()"),
                     mention="inline.h:2:.*error")

    def write_on_demand(self):
        self.write("system/many.h", """typedef int number;
#pragma vitro on_demand
/*broken*/ static inline int broken(nothing x) { return x; }
/*twice*/ static inline number twice(number x) { return 2 * x; }
/*four_times*/ static inline number four_times(number x) { return twice(twice(x)); }
/*negate*/ static inline number negate(number x) { return -x; }
/*show*/ static inline void show(number *x) { __builtin_printf(" %d", *x); }
enum { AFTER = 5 };
""")

    def test_definitions_on_demand_are_read_as_at_file_scope(self):
        self.write_on_demand()
        source = """struct { int negate; } seen_before;
#include <many.h>
int main(void) {
  char number = 1, twice = 100, sized[AFTER + number];
  __attribute__((cleanup(show))) int last = 7;
again:
  __builtin_printf("%d %d %d %d", four_times(300), twice, negate(number), (int)sizeof sized);
  if (!number) goto again;
}"""
        for flags in ("-O0", "-O2"):
            output = self.output_of(source, "-isystemsystem", "-g", flags)
            self.assertEqual(output, "1200 100 -1 6 7")

    def test_definitions_on_demand_still_conflict(self):
        self.write_on_demand()
        for before, after, mention in (("", "int twice;", "twice.*different kind"),
                                       ("int twice;", "", "twice.*different kind"),
                                       ("", "enum { twice };", "twice.*different kind"),
                                       ("", "void *p = broken;", "many.h:3:.*error"),
                                       ("", "void *p = four_tines;", "did you mean 'four_times'")):
            with self.subTest(before + after):
                source = self.write("use.c", f"{before}\n#include <many.h>\n{after}\n")
                self.refused(support.CC, "-c", "-isystemsystem", source, mention=mention)

    def test_nothing_of_the_users_own_is_read_on_demand(self):
        self.write_on_demand()
        source = self.write("use.c", "#include <many.h>\n")
        self.refused(support.CC, "-c", "-Isystem", source, mention="many.h:3:.*error")
        self.assertIn("four_times(number x)", self.cc("-E", "-isystemsystem", source).stdout)
