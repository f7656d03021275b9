"""The limits in docs/limits.md: input at each limit works, and input just past it is refused.

The assembler's and the linker's own are tested with those programs, and the preprocessor's too.
"""

import resource

import support
from support import CC, VITRO


def nest(depth, left, core, right=""):
    return left * depth + core + right * depth


def each(count, line):
    """Copies of the line, with @ as the number of each and $ as the next number."""
    return "".join(line.replace("@", str(i)).replace("$", str(i + 1)) + "\n" for i in range(count))


def program(top="", body=""):
    """It exits with 0 if `body` leaves x at 1."""
    return (f"volatile int one = 1;\nint f(int x) {{ return x; }}\n{top}\n"
            f"int main(void) {{\nint x = one;\n{body}\nreturn x - 1;\n}}\n")


def statements(left, core, right="", top=""):
    return lambda n: program(top, nest(n, left, core, right))


def expression(left, core, right="", top=""):
    return lambda n: program(top, nest(n, left, core, right) + ";")


def records(count, members="struct s@ m;", keyword="struct"):
    return f"{keyword} s0 {{ int m; }};\n" + each(count, f"{keyword} s$ {{ {members} }};")


def passed(name):
    return f"{name} g; __attribute__((noinline)) {name} pass({name} a) {{ return a; }}"


def twin_typedefs(count, declarator):
    """Two equal types, which a redeclaration compares."""
    lines = "".join(f"typedef {declarator.replace('t', name)};" for name in "tu")
    return f"typedef int t0, u0;\n{each(count, lines)}extern t{count} g; u{count} g;"


CODE = {
    "parentheses": expression("(", "x", ")"),
    "unary": expression("~", "x"),
    "casts": expression("(long)", "x"),
    "sizeof": expression("sizeof ", "x"),
    "generic": expression("_Generic(x, default: ", "x", ")"),
    "builtins": expression("__builtin_expect(", "x", ", 0)"),
    "assignments": expression("x = ", "1"),
    "conditionals": expression("x ? one : ", "1"),
    "calls": expression("f(", "x", ")"),
    "subscripts": expression("a[", "0", "]", "int a[1];"),
    "statement_expressions": statements("({", "x;", "});"),
    "literals": lambda n: program("", nest(n // 2, "(int){", "-" * (n % 2) + "x", "}") + ";"),
    "blocks": statements("{ int y = x;", "y;", "}"),
    "ifs": statements("if (one) {", "one;", "}"),
    "loops": statements("while (!one) ", "x--;"),
    "switches": statements("switch (one) case 1: ", "one;"),
    "attributes": lambda n: program(
        nest(n // 2, "int __attribute__((aligned(sizeof(", "int" + "[1]" * (n % 2), "))))") + "v;")}
TYPES = {
    "typeof": lambda n: program(nest(n, "__typeof__(", "int", ")") + " g;"),
    "structs": lambda n: program(nest(n, "struct {", "char c;", "} g;")),
    "anonymous_structs": lambda n: program(
        "struct {" + nest(n - 1, "struct {", "int c;", "};") + "} g = {.c = 1};", "x = g.c;"),
    "parameter_lists": lambda n: program(nest(n, "void h(", "void", ")") + "; int g;"),
    "braces": lambda n: program("int g = " + nest(n, "{", "1", "}") + ";", "x = g;"),
    "named_structs": lambda n: program(
        records(n - 1) + passed(f"struct s{n - 1}") + f"struct s{n - 1} h = {{{'.m' * n} = 1}};",
        f"g = pass(h); x = g{'.m' * n};"),
    "unions_that_double": lambda n: program(
        records(n - 1, "union s@ a, b;", "union") + passed(f"union s{n - 1}"), "g = pass(g);"),
    "pointer_typedefs": lambda n: program(twin_typedefs(n, "t@ *t$")),
    "array_typedefs": lambda n: program(twin_typedefs(n, "t@ t$[1]")),
    "function_typedefs_that_double": lambda n: program(twin_typedefs(n, "t@ (*t$)(t@, t@)"))}
DECLARATORS = {
    "pointers": lambda n: program("int " + nest(n, "*", "g") + ";"),
    "arrays": lambda n: program("int " + nest(n, "", "g", "[1]") + " = {1};"),
    "declarator_parentheses": lambda n: program("int " + nest(n, "(", "g", ")") + ";")}

LIST = "struct list { struct list *next, *(*call)(void); int bit : 2; } l, *p = &l;"
CHAINS = {
    "sum": lambda n: program("", "x = x" + " + one - one" * n + ";"),
    "logic": lambda n: program("", "x = x" + " && one" * n + ";"),
    "commas": lambda n: program("", "x++, x--, " * n + "x *= 1;"),
    "address_sum": lambda n: program("char a[2], *q = a" + " + 1 - 1" * n + " + 1;", "x = q - a;"),
    "suffixes": lambda n: program(
        LIST + "int calls; struct list *get(void) { calls++; return p; }",
        "l.next = p, l.call = get; p" + "->next[0].call()" * n + "->bit = 1;"
        f"x = l.bit && calls == {n};"),
    "else_ifs": lambda n: program("", each(n, "if (one == -@) x = 0; else") + "x = 1;"),
    "cases": lambda n: program("", "x = 0; switch (one) {" + each(n, "case @:") + "x++; }"),
    "labels": lambda n: program("", each(n, "goto l@; l@:") + ";"),
    "members": lambda n: program(f"struct {{{each(n, 'int m@;')}}} s = {{.m{n - 1} = 1}};",
                                 f"x = s.m{n - 1};"),
    "enumerators": lambda n: program(f"enum {{{each(n, 'E@,')}}};", f"x = E{n - 1} == {n - 1};"),
    "typedefs": lambda n: program(twin_typedefs(n, "t@ t$")),
    "arguments": lambda n: program(f"int last({each(n, 'int p@,')} int l) {{ return l; }}",
                                   "x = last(" + "0, " * n + "x);"),
    "variable_arrays": lambda n: program("", each(n // 4, "char a@[x]; if (!one) return 2;")),
    "macros": lambda n: program(each(n, "#define M@(a) M$(a)") + f"#define M{n}(a) a", "M0(x);"),
    "diagnostic_pragmas": lambda n: program(
        each(n, '#pragma GCC diagnostic ignored "-Wunused"\nstatic int u@;'))}


class Case(support.TestCase):
    def quickly(self, *words, **options):
        """Work that grows much faster than the input would use this up many times over."""
        return self.command(*words, preexec_fn=support.limited(resource.RLIMIT_CPU, 60), **options)

    def runs_right(self, source, *flags):
        self.quickly(CC, *self.target.flags, "-w", *flags, self.write("under.c", source))
        self.run_program("./a.out")

    def is_refused(self, source, mention, *flags):
        result = self.quickly(CC, *self.target.flags, *flags, "-c", self.write("over.c", source),
                              status=1)
        self.assertRegex(result.stderr, rf"over\.c:\d+:\d+: .*error: .*({mention})")


class Nesting(Case):
    def check(self, case):
        limit, generate, is_type = case
        self.runs_right(generate(limit), "-g")
        if is_type:
            for view in ("layout", "frames"):
                self.quickly(VITRO, view, "a.out")
        self.runs_right(generate(limit), "-O2", "-g")
        for target in (support.I386, support.AARCH64):
            self.quickly(CC, *target.flags, "-w", "-c", "under.c")
        for depth in (limit + 1, 5 * limit):
            self.is_refused(generate(depth), f"nested more than {limit} levels")

    def test_the_page(self):
        source = TYPES["structs"](4096).replace("return x - 1;", nest(4096, "{", "x++;", "}"))
        self.quickly(VITRO, "explain", self.write("deep.c", source))
        self.refused(VITRO, "explain", self.write("deep.c", CODE["blocks"](4097)),
                     mention="nested more than 4096")


class Chains(Case):
    def check(self, generate):
        self.runs_right(generate(15000), "-g")
        self.runs_right(generate(1500), "-O2")
        self.cc("-Wall", "-Wextra", "-fsyntax-only", self.write("long.c", generate(15000)))

    def test_computed_gotos(self):
        table = f"static void *table[] = {{{each(20000, '&&l@,')}}};"
        source = program("", table + each(20000, "l@: if (!one) goto *table[x];"))
        self.cc("-O2", self.write("gotos.c", source), preexec_fn=support.little_memory(1 << 30))
        self.command("./a.out")

    def test_input_files(self):
        sources = each(500, "int f$(void); int f@(void) { return f$(); }").splitlines()
        names = [self.write(f"{i}.c", source) for i, source in enumerate(sources)]
        self.write("last.c", "int f0(); int f500() { return 3; } int main() { return f0(); }")
        self.cc("@" + self.write("list", "\n".join(names)), "last.c",
                preexec_fn=support.limited(resource.RLIMIT_NOFILE, 100))
        self.command("./a.out", status=3)


class Growth(Case):
    def runs_in_little_memory(self, source, *flags):
        self.cc(*flags, self.write("growing.c", source),
                preexec_fn=support.little_memory(256 << 20))
        self.command("./a.out")

    def test_anonymous_structs_with_many_members(self):
        members = each(4000, "int a@, b@, c@; struct {") + "int last;" + "};" * 4000
        self.runs_in_little_memory(program(f"struct {{{members}}} g = {{.last = 1, .b7 = 2}};",
                                           "x = g.b7 - g.last;"))

    def test_describing_variably_modified_types(self):
        for count, declarator in (4000, "t$[x]"), (100, "(*t$)(t@, t@)"):
            types = "typedef char (*t0)[x];" + each(count, f"typedef t@ {declarator};")
            self.runs_in_little_memory(program("", types), "-g")

    def test_always_inline(self):
        def source(depth, body):
            line = f"static __attribute__((always_inline)) int i$(int a) {{ return {body}; }}"
            return program("#define i0(a) a\n" + each(depth, line), f"x = i{depth}(x);")
        self.runs_right(source(256, "i@(a)"))
        self.is_refused(source(257, "i@(a)"), "nested more than 256")
        self.is_refused(source(60, "i@(a) & i@(a)"), "more than 262144 always_inline calls")

    def test_many_values_live_across_many_blocks(self):
        count = 1500
        body = (each(count, "int v@ = one + @;")
                + "for (int i = 0; i < 3 * one; i++) {\n" + each(count, "if (one) v@ += one;") + "}"
                + each(count, "x += v@ != @ + 4;"))
        self.runs_right(program("", body), "-O2")

    def test_variables_stay_in_place_across_thousands_of_cases(self):
        count = 3000
        cases = "".join(f"case {i}: v{i % 20} += v{i * 7 % 20} * {i};"
                        f"if (v{i % 20} == 3) g(); break;"
                        for i in range(count))
        body = (each(20, "int v@ = g();") + f"for (int k; (k = g());) switch (k) {{ {cases} }}"
                + each(20, "x += v@;"))
        self.assertLess(len(self.instructions(program("int g(void);", body), "-O2")), 25 * count)

    def test_nested_loops_with_counters(self):
        depth = 1300
        body = (each(depth, "int i@ = 0; do { int j@ = one + @;") + "x--;"
                + "".join(f"x += j{i} == {i}; }} while (++i{i} < one);\n"
                          for i in reversed(range(depth))))
        self.runs_right(program("", f"x++; {{ {body} }}"), "-O2")

    def test_cleanups(self):
        line = "int c@ __attribute__((cleanup(clean))); if (!one) return 2;"
        self.is_refused(program("void clean(int *p);", each(800, line)), "262144 calls of cleanup")

    def test_queries_in_the_preprocessor(self):
        self.is_refused("#if " + nest(10**5, "__has_include(", "<a>", ")") + "\n#endif", "limit")


class Sizes(Case):
    def check_sizes(self):
        largest = 2**31 - 1
        frame = "void use(char *); void f(void) {{ char a[{}]; use(a); }}"
        for flags in (["-O0", "-g"], ["-O2"]):
            for source in (f"char a[{largest}];", frame.format(largest - 4096)):
                self.cc(*flags, "-c", self.write("under.c", source))
            self.is_refused(f"char a[{largest + 2}u];", "2 GB|maximum object size", *flags)
            self.is_refused(frame.format(largest), "2 GB", *flags)
        self.cc("-c", self.write("under.c", "_Alignas(1 << 28) char a;"))
        self.is_refused("_Alignas(1 << 29) char a;", "exceeds maximum")

    def test_large_objects_in_the_views(self):
        self.write("large.c", "char a[2000000000];\nint main(void) { char b[2000000000]; }")
        self.assertIn("2000000000", self.quickly(VITRO, "layout", "large.c", "--json").stdout)
        self.assertIn("2000000000", self.quickly(VITRO, "frames", "large.c", "--json").stdout)

    def test_response_files(self):
        self.write("more", "-w")
        self.cc(*["@more"] * 2000, "--version")
        self.refused(CC, *["@more"] * 2001, "--version", mention="more than 2000 response files")


for limit, is_type, cases in ((4096, False, CODE), (4096, True, TYPES), (1024, True, DECLARATORS)):
    support.add_cases(Nesting, Nesting.check,
                      {name: (limit, generate, is_type) for name, generate in cases.items()})
support.add_cases(Chains, Chains.check, CHAINS)
support.add_target_cases(Sizes, Sizes.check_sizes)
