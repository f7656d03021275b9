"""What the tests of vitro debug share."""

import os
import re
import select
import shutil
import subprocess

import support
from support import VITRO
from view_support import ViewCase

SHOP = ["shop.c", "cost.c", "-fno-pie", "-no-pie"]
GDB = ["gdb", "-q", "-nx", "-batch", "-iex", "set debug-file-directory none",
       "-iex", "set debuginfod enabled off"]
GDB_MULTIARCH = ["gdb-multiarch", *GDB[1:]]


class DebuggerCase(ViewCase):
    def setUp(self):
        super().setUp()
        shutil.copytree(support.TESTS / "debugger", self.dir, dirs_exist_ok=True)

    def session(self, inputs, commands, program=(VITRO, "debug", "-batch"), **options):
        """Runs commands that are parted by "; " or newlines. Gives both streams as one text."""
        words = [word for each in re.split(r"; |\n", commands) for word in ("-ex", each)]
        return self.command(*program, *words, *inputs, stderr=subprocess.STDOUT, **options).stdout

    def line_of(self, name, comment):
        return self.read(name).split(comment)[0].count("\n") + 1

    def assert_in_order(self, text, *patterns):
        self.assertRegex(text, "(?s)" + ".*".join(patterns))

    def start(self, *words, **options):
        settings = {"TERM": "xterm", "XDG_STATE_HOME": str(self.dir), "EDITRC": "editrc"}
        process = subprocess.Popen([VITRO, "debug", *words], cwd=self.dir, **options,
                                   env=support.ENVIRONMENT | settings)
        self.addCleanup(process.communicate)
        self.addCleanup(process.kill)
        return process

    def serve(self, *inputs):
        server = self.start(*inputs, "--serve", "socket", stdout=subprocess.PIPE)
        self.assertIn(b"target remote", server.stdout.readline())
        return server

    def wait_for(self, descriptor, text):
        seen = b""
        while text.encode() not in seen:
            self.assertTrue(select.select([descriptor], [], [], support.TIMEOUT)[0], seen)
            seen += os.read(descriptor, 1)
