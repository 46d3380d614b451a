"""Starting the server's helper processes. They get messages on their input, and report on their output."""

import os
import subprocess
import sys
from typing import BinaryIO


def spawn(module: str, argument: object, environment: dict[str, str]) -> "subprocess.Popen[bytes]":
    """While a multiprocessing.Process starts, Ctrl-C reaches it and the user's files shadow modules."""
    return subprocess.Popen(
        [sys.executable, "-P", "-m", f"dreamlabel.serving.{module}", str(argument)],
        stdin=subprocess.PIPE,
        stdout=subprocess.PIPE,
        # Out of Ctrl-C's reach. A session of its own would get a full share of Linux, however nice it is.
        process_group=0,
        creationflags=getattr(subprocess, "CREATE_NEW_PROCESS_GROUP", 0),  # the same on Windows
        env=environment,
    )


def settle_in(niceness: int) -> BinaryIO:
    """A child's first step. Returns the stream for its reports, apart from whatever a library prints."""
    if hasattr(os, "nice"):
        os.nice(niceness)
    reports = os.fdopen(os.dup(1), "wb")
    os.dup2(2, 1)
    return reports
