"""The thread pool, and its share of make's jobs."""

import os
import resource

import support

PROGRAM = support.unit_program("threads")


class Threads(support.TestCase):
    def most_running(self, threads, flags="", **options):
        environment = {"VITRO_THREADS": str(threads), "MAKEFLAGS": flags}
        return int(self.command(PROGRAM, env=environment, **options).stdout)

    def test_work_is_done_once_and_in_order(self):
        for threads in (1, 2, 3, 16):
            self.assertLessEqual(self.most_running(threads), threads)

    def test_tokens_from_an_inherited_pipe_are_returned(self):
        reader, writer = os.pipe()
        self.addCleanup(os.close, reader)
        self.addCleanup(os.close, writer)
        os.write(writer, b"ab")
        flags = f"-j3 --jobserver-auth={reader},{writer}"
        self.assertLessEqual(self.most_running(16, flags, pass_fds=(reader, writer)), 3)
        self.assertEqual(sorted(os.read(reader, 10)), list(b"ab"))

    def test_tokens_from_a_named_pipe_are_returned(self):
        os.mkfifo(self.dir / "jobs")
        pipe = os.open(self.dir / "jobs", os.O_RDWR)
        self.addCleanup(os.close, pipe)
        os.write(pipe, b"+")
        self.assertLessEqual(self.most_running(16, "--jobserver-auth=fifo:jobs -j2"), 2)
        self.assertEqual(os.read(pipe, 10), b"+")

    def test_a_jobserver_out_of_reach_means_one_thread(self):
        self.assertEqual(self.most_running(16, "-j8 --jobserver-auth=40,41"), 1)

    def test_no_room_for_a_stack_means_one_thread(self):
        if support.SANITIZED:
            self.skipTest("the sanitizers need more address space")
        limit = support.limited(resource.RLIMIT_AS, 64 << 20)
        self.assertEqual(self.most_running(16, preexec_fn=limit), 1)
