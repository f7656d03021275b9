"""vitro debug. gdb on the native run is the oracle for stepping and for values."""

import fcntl
import os
import pty
import random
import re
import signal
import time
from pathlib import Path

import support
from debugger_support import GDB, GDB_MULTIARCH, SHOP, DebuggerCase
from support import VITRO

WRITEV = "20"  # its number on x86-64
BUILDS = {f"{name} {level}": (compiler, level) for level in ("-O0", "-O2")
          for name, compiler in (("vitro", support.CC), ("gcc", "gcc"))}

# Run at the last statement of `inspect` in values.c.
QUESTIONS = r"""info locals; p head; p *head.next; p zeros; p grid; p padded; p per_thread; p huge
p &grid[1]; p grid[1][2] * 2 + 1; p *grid[0]@4; p/x grid; p/c 65; p/t 10; p/o 8; p/x negative
p/d byte; p sizeof lengths; p sizeof(struct mixed); p (char)byte; p 7 / 2.0; p -7 / 2; p -7 % 2
p 1u - 2; p 1L << 40; p colour == BLUE; p (enum colour)5; p (enum rights)9; p GREEN; p word[1]
p word + 1; p *word@2; p &head; p head.next->next; p flag || 1 / 0; p mixed.signed_bits
p mixed.bytes; p inspect; p &inspect; p main::pair; p inspect::calls; p &zeros[5] - &zeros[1]
p "abc"; p 'a' + 1; p 0x10; p 1e3; p third * 3; p wide + 1; p $; p $$3; p *(node *)&tail
p ~byte; p {int}&grid[1]; p -1 < 1u; p (unsigned char)-1; p 1 ? 2 : 3; p (1, 2)
whatis head; whatis node; whatis &grid; whatis mixed.compare; whatis 1 + 1L; ptype node
ptype struct mixed; ptype enum colour; ptype head.next; ptype inspect; x/6dw grid; x/3xb grid
x/2s padded; x/2c padded; x/2fg mixed.weights; list 54,56; p $i = 4; p $i * 2
printf "%5d|%s|%.2f|%c|%lx\n", count, word, third, 65, -1L
p mixed.signed_bits = -9; p mixed.low; p count += 2; set print pretty on; p mixed
set disassembly-flavor intel; x/2i main"""


def lines_visited(text):
    return [int(number) for number in re.findall(r"(?m)^(\d+)\t", text)]


def comparable(text):
    return re.sub(r"0x7ff[0-9a-f]+", "ADDRESS", text).split("\n")


class LikeGdb(DebuggerCase):
    def both(self, commands):
        ours = self.session(["./program"], commands, status=None)
        return ours, self.session(["./program"], commands, GDB, status=None)

    def check_stepping(self, build):
        self.command(*build, "-g", "walk.c", "-o", "program")
        last = self.line_of("walk.c", "// last")
        for command in ("step", "next"):
            ours, theirs = map(lines_visited, self.both("start" + f"; {command}" * 50))
            self.assertEqual(ours[:ours.index(last)], theirs[:theirs.index(last)], command)

    def check_variables(self, build):
        self.command(*build, "-g", "walk.c", "-o", "program")
        ours, theirs = (re.findall(r"(?m)^(?:n|rest|product|total|\$\d+) = .*|^#\d ", text)
                        for text in self.both("break factorial if n == 1; run; bt; info args; up; "
                                              "info args; p total; finish; p n; p main::numbers"))
        self.assertEqual(ours, theirs)
        self.assertIn("n = 2", ours)

    def check_values(self, compiler):
        self.command(compiler, "-g", "-fno-pie", "-no-pie", "values.c", "-o", "program")
        ours, theirs = self.both("break make_pair; break make_large; break make_long; "
                                 f"break {self.line_of('values.c', '// inside')}; run; "
                                 + "finish; continue; " * 3 + "echo START\\n; " + QUESTIONS)
        results = re.findall("Value returned.*", ours)
        self.assertEqual(len(results), 3)
        self.assertEqual(results, re.findall("Value returned.*", theirs))
        self.assertEqual(comparable(ours.split("START")[1]), comparable(theirs.split("START")[1]))


support.add_cases(LikeGdb, LikeGdb.check_stepping, {f"stepping {k}": v for k, v in BUILDS.items()})
support.add_cases(LikeGdb, LikeGdb.check_variables, {f"frames {k}": v for k, v in BUILDS.items()})
support.add_cases(LikeGdb, LikeGdb.check_values, {"values vitro": support.CC, "values gcc": "gcc"})


class Targets(DebuggerCase):
    """gdb-multiarch, through --serve, is the oracle where the program cannot run natively."""

    def both(self, commands):
        ours = self.session(["./program"], commands.replace("BEGIN", "run"), status=None)
        self.serve("./program")
        commands = "target remote ./socket; " + commands.replace("BEGIN", "continue")
        return ours, self.session([], commands, GDB_MULTIARCH, status=None)

    def check_values(self, case):
        self.target, is_by_vitro = case
        (self.cc if is_by_vitro else self.gcc)("-g", "values.c", "-o", "program")
        questions = ("p head; p *head.next; p grid; p padded; p mixed; p word + 1; p third * 3; "
                     "p sizeof(long); p sizeof(long double); p (char)200; p -1L < 1u; p 1LL << 40; "
                     "whatis 1 + 1L; whatis 3000000000; p &zeros[5] - &zeros[1]; p $sp; p $pc")
        ours, theirs = self.both("break make_pair; break make_large; "
                                 f"break {self.line_of('values.c', '// inside')}; BEGIN; "
                                 + "finish; continue; " * 2 + "echo START\\n; " + questions)
        self.assertEqual(*(re.findall("Value returned.*", text) for text in (ours, theirs)))
        self.assertEqual(ours.split("START")[1], theirs.split("START")[1])
        text = self.session(["./program"], "break make_long; run; finish; p per_thread")
        self.assertRegex(text, r"Value returned is \$1 = 0.1(0{19}1)?\n\$2 = 77\n")

    def check_optimised(self):
        self.gcc("-g", "-O2", "optimised.c", "-o", "program")
        text = self.session(["./program"], "b note; b ignore; run; up; info locals; c; "
                                           "up; p pointer; p *pointer; p *text; down; p unused")
        self.assert_in_order(text, "twice = 3.75", "narrow = 0.5", "ratio = -7.5", "cut = 1\n",
                             "share = 613566752", "sum = 1099511627746",
                             "{low = 3, high = 77, count = -30}", r"\$1 = <synthetic pointer>",
                             r"\$2 = -29", r"\$3 = 116 't'", r"\$4 = 41")

    def check_results(self):
        rows = re.findall(r"(?m)^GIVES\((\w+),.*// (.*)", self.read("results.c"))
        breaks = "".join(f"break {name}; " for name, _ in rows)
        text = self.session(["results.c", *self.target.flags],
                            breaks + "run" + "; finish; continue" * len(rows))
        results = re.findall(r"Value returned is \$\d+ = (.*)", re.sub(r"0x\w+", "{}", text))
        self.assertEqual(results, [expected for _, expected in rows])

    def check_stack_and_why(self, case):
        self.target, place = case
        text = self.session([*SHOP, *self.target.flags],
                            "b cost.c:5; r; stack; until shop.c:9; why sold; rc; bt")
        self.assert_in_order(text, r"\{'p', 3, 250\}", place, r"sum +\| 750",
                             "sold = 790 .*<- due = 790, .*<- returned by cost", r"#1 .* in main ")

    def check_gdb_both_ways(self, target):
        self.serve("shop.c", "cost.c", *target.flags)
        text = self.session([], "target remote ./socket; b cost; c; finish; watch sold; c; p sold; "
                                "c; reverse-continue; p sold; b cost.c:5; rc; p sum; reverse-stepi",
                            GDB_MULTIARCH)
        self.assert_in_order(text, r"\$1 = 790", "New value = 790", r"\$2 = 790", "exit status 0",
                             "Old value = 790\nNew value = 0", r"\$3 = 0", r"\$4 = 750")


OTHER_TARGETS = {target.name: target for target in (support.I386, support.AARCH64)}
support.add_cases(Targets, Targets.check_values, {
    f"values {name} {compiler}": (target, compiler == "vitro")
    for name, target in OTHER_TARGETS.items() for compiler in ("vitro", "gcc")})
support.add_target_cases(Targets, Targets.check_optimised)
support.add_target_cases(Targets, Targets.check_results)
support.add_cases(Targets, Targets.check_stack_and_why, {
    "stack i386": (support.I386, "return address"),
    "stack aarch64": (support.AARCH64, "saved x30")})
support.add_cases(Targets, Targets.check_gdb_both_ways,
                  {f"gdb {name}": target for name, target in OTHER_TARGETS.items()})


class Commands(DebuggerCase):
    def test_the_return_address_is_on_top_of_the_stack(self):
        text = self.session(SHOP, "break *cost; run; p $rsp; x $rsp; x /i *(void **)$rsp; "
                                  "disassemble main")
        self.assertRegex(text, r"Breakpoint 1, cost \(it=&pen\) at cost.c:3   \[step \d+\]")
        match = re.search(r"\(void \*\) (\w+)\n\1:\t0x0+(\w+) <main(\+\d+)>   return address\n"
                          r"   0x\2 <main\3>:\tmov .*# due\n", text)
        self.assertRegex(text, rf"call .*<cost>\n   0x0+{match[2]} <\{match[3]}>")

    def test_why_and_watching_backwards(self):
        text = self.session(SHOP, "break cost; run; until shop.c:9; why sold; watch sold; rc")
        match = re.search(r"sold = 790  written at step (\d+), shop.c:8  <- due = 790, step \d+"
                          r"  <- returned by cost, step \d+\n", text)
        self.assertIn("Watchpoint 2: sold 790 -> 0, main () at shop.c:8   "
                      f"[step {int(match[1]) - 1}]\n", text)

    def test_why_knows_what_was_never_set(self):
        self.assert_in_order(self.session(SHOP, "start; why due; why fee; b cost.c:5; c; why sum"),
                             "unset", "fee = 40  never written", r"sum = 750 .*<- pen\.\w+ = ")

    def test_back_from_a_crash(self):
        self.assert_in_order(
            self.session(["crash.c"], "run; bt; why box->contents; watch -l box->contents; rc; bt"),
            "SIGSEGV, Segmentation fault: read", r"#0 .*open_box \(box=&box\).*\n#1 .* main ",
            r"box->contents = 0x0  written at step \d+( by memset)?, crash.c:8",
            "Watchpoint 1: box->contents 0x0 -> 0x7f", "forget ")

    def test_reverse_stepping_visits_the_same_lines(self):
        for command, count in (("step", 30), ("next", 11)):
            text = self.session(["walk.c"], f"start; {command} {count}; echo BACK; "
                                            f"reverse-{command} {count}")
            forwards, backwards = map(lines_visited, text.replace("BACK", "BACK\n").split("BACK"))
            openings = {7, 12}
            expected = forwards[-2::-1]
            visited = [line for line in backwards if line not in openings]
            self.assertEqual(visited, expected[:len(visited)], command)
            self.assertGreater(len(visited), count * 2 // 3)

    def test_going_back_restores_the_registers(self):
        text = self.session(["walk.c"], "start; info registers all; echo ==; nexti 50; "
                                        "reverse-nexti 50; echo ==; info registers all")
        before, _, after = text.split("==")
        self.assertTrue(before.endswith(after))
        self.assertIn("xmm15", after)

    def test_until_leaves_a_loop(self):
        self.assertEqual(lines_visited(self.session(["walk.c"], "start" + "; until" * 4)),
                         [24, 25, 26, 25, 28])

    def test_breakpoints(self):
        self.assert_in_order(
            self.session(["walk.c"], "b square if side == 2; tbreak compare; b factorial; "
                                     "ignore 3 1; b printf; dis 4; r; c; bt; c; enable; d 2-3; c; "
                                     "up; i b; rc; reverse-finish; rc"),
            r"Breakpoint 1, square \(side=2\)", r"Temporary breakpoint 2, compare \(left=&?numbers",
            "from libc.so.6", r"in main \(", r"Breakpoint 3, factorial \(n=2\)",
            r"Breakpoint 4, .*printf", "stop only if side == 2", "Breakpoint 1, ", "Run back",
            "No more reverse-execution history")

    def test_a_watched_local_ends_with_its_call(self):
        for level in ("-O0", "-Og"):
            self.assert_in_order(self.session(["walk.c", level], "b 26; r; d; watch i; c; c; c; c"),
                                 "i 0 -> 1", "i 1 -> 2", "Watchpoint 2 deleted")

    def test_stack_shows_an_overwritten_return_address(self):
        text = self.session(SHOP, "b cost.c:5; r; stack; set {long}($rbp + 8) = 7; stack; bt")
        self.assert_in_order(text, r"main  shop.c:7", r"\| due +\| unset", r"\{'p', 3, 250\}",
                             r"return address +\| \w+ <main\+\d+>\ncost  cost.c:5\n",
                             r"saved rbp.*<- rbp", r"sum +\| 750", "0x7, OVERWRITTEN", "in main ")

    def test_changing_the_past_asks_first(self):
        lines = "b cost\nrun\nset var fee = 1\nc\nrc\nset var fee = 2\nn\nc\nrc\n" \
                "set var fee = 3\ny\nc\nd\nrun\n"
        text = self.command(VITRO, "debug", *SHOP, input=lines).stdout
        self.assertEqual(re.findall(r"(?m)^due \d+|y or n\) .", text),
                         ["due 751", "y or n) n", "y or n) y", "due 753", "due 790"])

    def test_arguments(self):
        text = self.session(["walk.c", "--", "first"], "b 31; run; p argv[1]; run 'a b'; p argv[1]")
        self.assert_in_order(text, '"first"', '"a b"')

    def test_input_from_a_file(self):
        self.write("read.c", '#include <stdio.h>\nint n;\nint main() { scanf("%d", &n); }\n')
        self.write("an input", "42")
        text = self.session(["read.c"], "run < 'an input'; why n; set var n = 1; run; p n")
        self.assert_in_order(text, r"n = 42  written at step \d+ by \w*scanf, read.c:3", "= 42")

    def test_assembly_written_by_hand(self):
        self.write("push.s", ".globl _start\n_start:\npush $7\nlater:\npush $8\nud2\n")
        text = self.session(["push.s", "-nostdlib", "-static"], "b later; r; n; stack")
        self.assert_in_order(text, "push.s:5", r"\| 0x7\n.*\| 0x8  <- rsp")

    def test_a_decimal_float_is_not_taken_for_an_integer(self):
        self.gcc("-g", self.write("main.c", "_Decimal64 price = 1.5dd; int main(void) {}"))
        self.assertIn("unknown type", self.session(["a.out"], "p price", status=1))

    def test_an_entry_value_reads_memory_as_it_was(self):
        self.write("main.c", "void clear(int *p) {\nstatic int old;\n*p = 0;\n}\n"
                             "int main(void) { clear(&(int){7}); }")
        # In the nine bytes of the address: two nops, entry_value(breg5 0, deref_size 4), the end.
        self.write("main.s", re.sub(r"\.byte\s+0x3\s+\.quad\s+old.*",
                                    ".byte 0x96, 0x96, 0xa3, 4, 0x75, 0, 0x94, 4, 0x9f",
                                    self.gcc("-g", "-S", "main.c", "-o", "-").stdout))
        self.gcc("main.s")
        self.assertIn("$1 = 7\n$2 = 0", self.session(["a.out"], "break main.c:4; run; p old; p *p"))

    def test_saved_recording(self):
        self.session(SHOP, "run; save shop.run")
        self.assertIn("is not a recording", self.session(SHOP, "save cost.c", status=1))
        (self.dir / "cost.c").unlink()
        text = self.session(["shop.run"], "goto end; b cost; rc; p *it; info output; set var fee=1",
                            status=1)
        self.assert_in_order(text, "exited normally", r"long sum = it->qty", "qty = 3", "cannot be")
        self.assertNotIn("due 790", text)

    def test_scripts_and_their_order(self):
        self.write("steps.gdb", "\ufeff# totals\r\nbreak square\r\ncommands\r\n p side\r\n c\r\n"
                                "end\r\ndisplay total\r\n")
        text = self.command(VITRO, "debug", "walk.c", "-batch", "-ex", "echo first\\n",
                            "-x", "steps.gdb", "-ex", "run").stdout
        self.assert_in_order(text, "^first", r"1: total = 0\n\$1 = 3", r"\$2 = 1", r"\$3 = 2",
                             "exited normally")
        self.write("self.gdb", "source self.gdb\n")
        self.refused(VITRO, "debug", "walk.c", "-batch", "-x", "self.gdb", mention="too deeply")

    def test_a_silent_breakpoint_prints_only_its_commands(self):
        self.write("quiet.gdb", "b square\ncommands\nsilent\noutput side\nc\nend\nrun\n")
        self.assertRegex(self.session(["walk.c", "-x", "quiet.gdb"], "info b"),
                         r"line \d+\.\n312(?!.*Breakpoint 1, )")

    def test_mistakes(self):
        cases = {"step": "not being run", "brake main": 'Did you mean "break"', "re": "Ambiguous",
                 "b cots": 'Did you mean "cost"', "b none.c:1": "No source file named none.c",
                 "b cost.c:99": "No line 99", "b cost if due": 'No symbol "due"',
                 "start; p 1 +": "syntax error", "p 1 / 0": "Division by zero",
                 "p *(int *)0": "Cannot access memory at address 0x0", "p pen.nope": "no member",
                 "p cost(0)": "not supported", "p 'ab": "Unmatched", "p 1 = 2": "not an lvalue",
                 "p " + "(" * 4096 + "7" + ")" * 4096: "= 7", "p " + "(" * 4097 + "1": "than 4096",
                 "p " + "~" * 4096 + "8": "= 8", "p " + "-" * 9000 + " 1": "than 4096",
                 "p " + "0 ? 1 : " * 4096 + "9": "= 9", "p " + "1?1:" * 4097 + "1": "than 4096",
                 "p (int" + "*" * 4097 + ")0": "than 4096", "p fee@999999999": "the limit",
                 "p " + "1+" * 40000 + "1": "longer than", "x/99999999 &fee": "limit",
                 "p fee = 1 )": "syntax error", "set logging on": "neither", "up": "go up"}
        results = self.session(SHOP, "; echo ==; ".join(cases) + "; p fee").split("==")
        for expected, result in zip(cases.values(), results, strict=True):
            self.assertIn(expected, result)
        self.assertTrue(results[-1].endswith(" = 40\n"))

    def test_random_commands_never_crash(self):
        generator = random.Random(7)
        words = ("mixed head grid word lengths wide turn zeros inspect $rax $xmm0 $ $v 0 1 -1 2.5 "
                 "'a' \"s\" ( ) [ ] * & . -> next bytes @ + - / % << = += ++ ? : , && ! ~ sizeof "
                 "(int) (node*) (char[4]) (float) (void) {node} :: struct 9999999999").split()
        commands = "p p p p p/x p/c x/2 x/i ptype whatis why watch display list b output".split()
        lines = [f"{generator.choice(commands)} "
                 + " ".join(generator.choices(words, k=generator.randint(1, 5)))
                 for _ in range(4000)]
        script = "\n".join(["b 59", "r", *lines, "undisplay", "rs", "stack", "p 6 * 7"])
        self.assertTrue(self.command(VITRO, "debug", "values.c", input=script).stdout
                        .endswith(" = 42\n"))


class Interactive(DebuggerCase):
    def type_at(self, source, dialogue):
        """`dialogue` has keys to type, or None for Ctrl-C, each with the answer to wait for."""
        ours, theirs = pty.openpty()
        self.addCleanup(os.close, ours)
        process = self.start(source, stdin=theirs, stdout=theirs, stderr=theirs)
        os.close(theirs)
        for keys, answer in (*dialogue, ("quit\n", "quit")):
            if keys:
                self.wait_for(ours, "(vitro) ")
                os.write(ours, keys.encode())
            else:
                process.send_signal(signal.SIGINT)
            self.wait_for(ours, answer)
        self.assertEqual(process.wait(support.TIMEOUT), 0)

    def test_history_lasts_between_runs(self):
        self.type_at("walk.c", [("p 6 * 7\n", "$1 = 42")])
        self.type_at("walk.c", [("\x10\x10\n", "$1 = 42"), ("set history save off\n", "off")])
        self.assertNotIn("save", self.read("vitro/history"))
        self.assertEqual((self.dir / "vitro/history").stat().st_mode & 0o077, 0)

    def test_the_editor_reads_its_own_settings(self):
        self.write("editrc", "bind ^T ed-newline\n")
        self.type_at("walk.c", [("p 6 * 7\x14", "$1 = 42")])

    def test_an_answer_is_not_history(self):
        self.type_at("walk.c", [("b main\n", "line"), ("delete\ny\n", "y or n")])
        self.assertNotIn("\ny\n", self.read("vitro/history"))

    def test_control_c_while_output_is_held_up_loses_none(self):
        reading, writing = os.pipe()
        os.write(writing, b" " * fcntl.fcntl(writing, fcntl.F_GETPIPE_SZ))
        process = self.start("walk.c", "-batch", "-ex", "p 6", "-ex", "p 7", stdout=writing)
        os.close(writing)
        threads = Path(f"/proc/{process.pid}/task")
        while WRITEV not in (call.read_text().split()[0] for call in threads.glob("*/syscall")):
            time.sleep(0.01)
        process.send_signal(signal.SIGINT)
        while re.search(r"ShdPnd:\s+0*2", (threads.parent / "status").read_text()):
            time.sleep(0.01)
        with open(reading) as output:
            self.assertEqual(output.read().lstrip(), "$1 = 6\n$2 = 7\n")

    def test_completion_history_and_interruption(self):
        self.write("spin.c", "#include <unistd.h>\nstruct { long rounds; } counter;\nint main() {\n"
                             'write(1, "going", 5);\nfor (;;) counter.rounds++;\n}\n')
        self.type_at("spin.c", [("prin\t cou\t.r\t\n", "$1 = 0"), ("\x10\n", "$2 = 0"),
                                ("run\n", "going"), (None, "stopped by Ctrl-C")])
