"""A compile leaves the program that asks for it alone."""

import os
import signal
import time
import unittest
from collections.abc import Iterator
from concurrent.futures import Future, ThreadPoolExecutor
from contextlib import contextmanager
from pathlib import Path

from hiprtc import DEVICE, Program


def build(name: str) -> None:
    code = Program(f"{DEVICE} int {name};").build().get("Code")
    assert name.encode() in code


def signal_state() -> list[str]:
    lines = Path("/proc/thread-self/status").read_text().splitlines()
    return [s for s in lines if s.startswith(("SigBlk", "SigIgn", "SigCgt"))]


@contextmanager
def stalled_compile(pipe: str) -> Iterator[None]:
    """Meanwhile, the compiler is waiting to read a header."""
    os.mkfifo(pipe)
    program = Program(f'#include "{os.path.abspath(pipe)}"')
    with ThreadPoolExecutor() as pool:
        done: Future[Program] = pool.submit(program.build)
        with open(pipe, "wb"):
            yield
        done.result()


class Host(unittest.TestCase):
    def test_children_and_descriptors(self) -> None:
        heard: list[int] = []
        signal.signal(signal.SIGCHLD, lambda number, _: heard.append(number))
        self.addCleanup(signal.signal, signal.SIGCHLD, signal.SIG_DFL)
        reader, writer = os.pipe()
        os.set_inheritable(writer, True)
        os.set_blocking(reader, False)
        with stalled_compile("children"):
            self.assertRaises(ChildProcessError, os.waitpid, -1, os.WNOHANG)
            os.close(writer)
            self.assertEqual(os.read(reader, 1), b"")
        self.assertEqual(heard, [])

    def test_ignored_and_blocked_signals(self) -> None:
        signal.signal(signal.SIGCHLD, signal.SIG_IGN)
        self.addCleanup(signal.signal, signal.SIGCHLD, signal.SIG_DFL)
        mask = signal.pthread_sigmask(signal.SIG_BLOCK, [signal.SIGTERM])
        self.addCleanup(signal.pthread_sigmask, signal.SIG_SETMASK, mask)
        before = signal_state()
        build("ignored")
        self.assertEqual(signal_state(), before)

    def test_threads(self) -> None:
        with ThreadPoolExecutor(4) as pool:
            list(pool.map(build, ["one", "two", "two", "three"]))

    def test_fork_during_a_compile(self) -> None:
        with stalled_compile("fork"):
            child = os.fork()
            if child == 0:
                try:
                    # As a daemon has it.
                    os.closerange(0, 3)
                    build("forked")
                    os._exit(0)
                finally:
                    os._exit(1)
            self.assertEqual(os.waitpid(child, 0)[1], 0)

    def test_killed_program_leaves_nothing(self) -> None:
        os.mkfifo("killed")
        child = os.fork()
        if child == 0:
            Program(f'#include "{os.path.abspath("killed")}"').build()
            os._exit(1)
        with open("killed", "wb"):
            os.kill(child, signal.SIGKILL)
            os.waitpid(child, 0)
            deadline = time.monotonic() + 60
            while os.listdir("tmp") and time.monotonic() < deadline:
                time.sleep(0.02)
        self.assertEqual(os.listdir("tmp"), [])


unittest.main()
