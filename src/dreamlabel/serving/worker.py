"""The process in which one job runs. It ends when its input closes, so it never outlives the server."""

import os
import signal
import sys


def main() -> None:
    # These come before the slow imports, which are no more urgent than the job.
    if hasattr(os, "nice"):
        os.nice(int(sys.argv[1]))
    signal.signal(signal.SIGINT, signal.SIG_IGN)  # on Windows the server's Ctrl-C comes here too
    reports = os.fdopen(os.dup(1), "wb")  # apart from whatever a library prints
    os.dup2(2, 1)

    from dreamlabel.serving.bench import run

    run(sys.stdin.buffer, reports)
    sys.stderr.flush()
    os._exit(0)  # a plain exit would wait for the thread that is reading our input


if __name__ == "__main__":
    main()
