"""The process in which one job runs. It ends when its input closes, so it never outlives the server."""

import os
import sys

from dreamlabel.serving.children import settle_in


def main() -> None:
    reports = settle_in(int(sys.argv[1]))  # before the slow imports, which are no more urgent than the job

    from dreamlabel.serving.bench import run

    run(sys.stdin.buffer, reports)
    sys.stderr.flush()
    os._exit(0)  # a plain exit would wait for the thread that is reading our input


if __name__ == "__main__":
    main()
