"""vitro debug --serve: with the real gdb, and packet by packet against gdb's manual."""

import socket

import support
from debugger_support import GDB, GDB_MULTIARCH, SHOP, DebuggerCase
from support import VITRO


class WithGdb(DebuggerCase):
    def test_gdb_steps_both_ways(self):
        server = self.serve("shop.c", "cost.c")
        text = self.session([], "target remote ./socket; b cost; c; finish; watch sold; c; c; "
                                "reverse-continue; reverse-step; reverse-step; p sum; "
                                "set var sum = 1; reverse-stepi; p $eflags; p $xmm0.v2_double", GDB)
        self.assert_in_order(text, r"Value returned is \$1 = 790", "New value = 790",
                             "exit status 0", "Old value = 790\nNew value = 0", "cost.c:6",
                             r"return sum \+ fee", "= 750", "Cannot access memory", r"IF \]",
                             "{0, ")
        self.assertEqual(server.wait(support.TIMEOUT), 0)
        self.assertFalse((self.dir / "socket").exists())

    def test_gdb_goes_back_from_a_crash(self):
        self.serve("crash.c")
        self.assert_in_order(
            self.session([], "target remote ./socket; c; watch -l box->contents; rc; bt", GDB),
            "received signal SIGSEGV", r"Old value = \(int \*\) 0x0", " forget ")

    def check_thread_locals(self):
        self.write("main.c", """#include <unistd.h>
            _Thread_local int before = 1, mine = 41;
            void done(void) {}
            int main(void) { mine += before; close(-1); done(); }""")
        for flags in [], ["-static"]:
            self.serve("main.c", *flags, *self.target.flags)
            text = self.session([], "target remote ./socket; b done; c; p mine; p (int)errno",
                                GDB_MULTIARCH)
            self.assertIn("$1 = 42\n$2 = 9\n", text)

    def test_what_a_recording_lacks_is_said(self):
        self.serve(*SHOP)
        text = self.session([], "target remote ./socket; p $cs; signal SIGUSR1; c", GDB)
        self.assert_in_order(text, "<unavailable>", "cannot be sent a signal", "exit status 0")

    def test_the_socket_replaces_no_file(self):
        self.refused(VITRO, "debug", *SHOP, "--serve", "cost.c", mention="Cannot listen on cost.c")
        self.assertIn("long cost", self.read("cost.c"))


support.add_target_cases(WithGdb, WithGdb.check_thread_locals)


class Packets(DebuggerCase):
    def connect(self, *inputs):
        self.server = self.serve(*inputs)
        self.client = self.enterContext(socket.socket(socket.AF_UNIX))
        self.client.settimeout(support.TIMEOUT)
        self.client.connect(str(self.dir / "socket"))

    def send(self, packet):
        self.client.sendall(f"${packet}#{sum(packet.encode()) % 256:02x}".encode())

    def reply(self):
        framed = b"".join(iter(lambda: self.client.recv(1), b"#"))
        self.acknowledgement, packet = framed.split(b"$")
        self.assertEqual(int(self.client.recv(2, socket.MSG_WAITALL), 16), sum(packet) % 256)
        self.assertNotIn(b"*", packet)
        first, *escaped = packet.split(b"}")
        unescaped = (bytes([part[0] ^ 0x20]) + part[1:] for part in escaped)
        return (first + b"".join(unescaped)).decode("latin-1")

    def ask(self, packet):
        self.send(packet)
        return self.reply()

    def assert_replies(self, *exchanges):
        for packet, expected in exchanges:
            self.assertEqual(self.ask(packet), expected, packet)

    def test_registers_and_breakpoints(self):
        self.connect(*SHOP)
        registers = self.ask("g")
        self.assert_replies(("G07" + registers[2:], "OK"), ("p0", "07" + registers[2:16]))
        place = int.from_bytes(bytes.fromhex(self.ask("p10")), "little") + 1
        self.assert_replies(
            (f"Z0,{place:x},1", "OK"), (f"Z0,{place:x},1", "OK"), ("c", "T05"),
            (f"z0,{place:x},1", "OK"), ("s", "T05"), ("bc", "T05replaylog:begin;"),
            ("?", "T05replaylog:begin;"), ("D", "OK"))
        self.assertEqual(self.server.wait(support.TIMEOUT), 0)

    def test_acknowledgements(self):
        self.connect(*SHOP)
        registers = self.ask("g")
        self.client.sendall(b"-")
        self.assertEqual(self.reply(), registers)
        self.client.sendall(b"$g#00")
        self.assertEqual(self.client.recv(1), b"-")
        self.assertEqual((self.ask("QStartNoAckMode"), self.acknowledgement), ("OK", b"+"))
        self.client.sendall(b"+$g#00")
        self.assertEqual((self.reply(), self.acknowledgement), (registers, b""))
        self.send("k")
        self.assertEqual(self.client.recv(1), b"")

    def test_what_is_unknown_gets_an_empty_reply(self):
        self.connect(*SHOP)
        self.assert_replies(*((packet, "") for packet in (
            "", "b", "bcx", "Z3,0,1", "vMustReplyEmpty", "vKiller", "qSupportedToo", "qAttachedTo",
            "QStartNoAckModes", "qXfer:none:read::0,1", "qXfer:auxv:write::0:", "vFile:opened:0")))

    def test_malformed_fields_are_errors(self):
        self.connect(*SHOP)
        self.assert_replies(
            *((packet, "E16") for packet in (
                "m", "m0", "m-1,1", "m10000000000000000,1", "p", "Pffff=", "P0=", "G00", "M0,8:z",
                "M0,8:00", "Z0", "z0,", "Z2,1", "cz", "qGetTLSAddr:1", "qXfer:auxv:read::ffff,1")),
            *((f"qXfer:{rest}", "E00") for rest in (
                "features:read:none.xml:0,9", "features:read:target.xml", "auxv:read:x:0,9",
                "auxv:read::0,0", "auxv:read::z,1")),
            ("m0,ffffffffffff", "E0e"), ("vFile:open:", "F-1,16"))

    def test_files(self):
        self.cc(*SHOP, "-o", "program")
        self.connect("program")
        path = self.ask("qXfer:exec-file:read::0,99")[1:].encode().hex()
        contents = self.read_bytes("program").decode("latin-1")
        self.assert_replies(
            (f"vFile:open:{path},1,0", "F-1,1e"), (f"vFile:open:{b'/shop.c'.hex()},0,0", "F-1,2"),
            (f"vFile:open:{path},0,0", "F0"), ("vFile:pread:0,1000,0", "F1000;" + contents[:4096]),
            (f"vFile:pread:0,9,{len(contents):x}", "F0;"), ("vFile:close:0", "F0"),
            *((f"vFile:{rest}", "F-1,9") for rest in ("pread:99,9,9", "fstat:99", "close:99")))
        status = self.ask("vFile:fstat:0").removeprefix("F40;").encode("latin-1")
        self.assertEqual([int.from_bytes(field, "big") for field in (status[8:12], status[28:36])],
                         [0o100400, len(contents)])

    def test_an_interrupt_stops_the_program_once(self):
        self.connect(self.write("spin.c", "int main(void) { for (long i = 0;; i++); }"))
        self.client.sendall(b"\x03")
        self.assert_replies(("qAttached", "0"), ("s", "T02"), ("?", "T02"), ("s", "T05"))
        self.send("c")
        self.client.sendall(b"\x03")
        self.assertEqual(self.reply(), "T02")
        self.client.sendall(b"$s#73+")
        self.assertEqual(self.reply(), "T05")

    def test_signals_have_the_numbers_of_gdb(self):
        self.connect(self.write("main.c", "#include <signal.h>\nint main(void) { raise(40); }"))
        for packet in "c", "C34":
            self.assertIn(b"killed by", bytes.fromhex(self.ask(packet)[1:]))
            self.assertEqual(self.reply(), "T34")
