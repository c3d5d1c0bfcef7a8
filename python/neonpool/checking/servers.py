"""Gives each command that poolcheck starts a server: a fork of this process, or a thread of it.

So the function need not be importable or fit for pickling, and its libraries load only once.
"""

import contextlib
import faulthandler
import multiprocessing
import os
import shlex
import socket
import sys
import threading
import traceback
import warnings
from collections.abc import Callable
from multiprocessing.connection import wait
from multiprocessing.process import BaseProcess
from pathlib import Path
from typing import Self

from neonpool.checking.protocol import message, serve
from neonpool.checking.subject import Subject

_POLL_SECONDS = 0.05


class Servers:
    def __init__(self, subject: Subject, folder: Path, fork: bool) -> None:
        self._subject, self._fork = subject, fork
        self._listener = socket.socket(socket.AF_UNIX)
        self._listener.bind(str(folder / "socket"))
        self._listener.listen()
        self._children: dict[socket.socket, BaseProcess] = {}
        relay = Path(__file__).with_name("relay.py")
        self.command = shlex.join([sys.executable, "-I", "-S", str(relay), str(folder / "socket")])

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_: object) -> None:
        for connection in list(self._children):
            self._end(connection)
        self._listener.close()

    def serve_while(self, running: Callable[[], bool]) -> None:
        while running():
            ends = {child.sentinel: connection for connection, child in self._children.items()}
            ready = wait([self._listener, *self._children, *ends], _POLL_SECONDS)
            # Either the child has ended, or poolcheck has killed the relay of one that hangs.
            for sentinel, connection in ends.items():
                if sentinel in ready or connection in ready:
                    self._end(connection)
            if self._listener in ready:
                self._start(self._listener.accept()[0])

    def _start(self, connection: socket.socket) -> None:
        pipes = socket.recv_fds(connection, 1, 2)[1]
        if not pipes:
            connection.close()
        elif not self._fork:
            threading.Thread(target=self._in_thread, args=(connection, pipes), daemon=True).start()
        else:
            child = multiprocessing.get_context("fork").Process(target=self._in_child, args=[pipes])
            with warnings.catch_warnings(action="ignore", category=DeprecationWarning):
                child.start()
            self._children[connection] = child
            for pipe in pipes:
                os.close(pipe)

    def _end(self, connection: socket.socket) -> None:
        child = self._children.pop(connection)
        child.join(_POLL_SECONDS)
        child.kill()
        child.join()
        _say_goodbye(connection, child.exitcode or 0)

    def _in_child(self, pipes: list[int]) -> None:
        def serve_and_exit() -> None:
            code = self._serve(pipes)
            sys.stdout.flush()
            sys.stderr.flush()
            os._exit(code)

        # pytest turns it on, and each step of shrinking a crash would print all stacks.
        faulthandler.disable()
        # GNU OpenMP keeps a team for each thread, and this thread's did not survive the fork.
        thread = threading.Thread(target=serve_and_exit, daemon=True)
        thread.start()
        with contextlib.suppress(KeyboardInterrupt):
            thread.join()

    def _in_thread(self, connection: socket.socket, pipes: list[int]) -> None:
        _say_goodbye(connection, self._serve(pipes))

    def _serve(self, pipes: list[int]) -> int:
        """Returns an exit code."""
        try:
            with open(pipes[0], "rb") as requests, open(pipes[1], "wb") as replies:
                serve(self._subject, requests, replies)
        except BrokenPipeError:
            pass
        except SystemExit as leaving:
            return leaving.code if isinstance(leaving.code, int) else 1
        except BaseException:
            traceback.print_exc()
            return 1
        return 0


def _say_goodbye(connection: socket.socket, code: int) -> None:
    """Tells poolcheck how the server ended, in case it waits for a reply."""
    last = message("fault", signal=-code) if code < 0 else message("fault", exit_code=code)
    with connection, contextlib.suppress(OSError):
        connection.sendall(last)
