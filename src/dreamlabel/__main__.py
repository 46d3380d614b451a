"""Where the program starts, as `dreamlabel` or as `python -m dreamlabel`."""

import signal
import sys

INTERRUPTED = 130


def run() -> None:
    """Ctrl-C ends it quietly, even while a library loads: some turn that into an error of their own."""
    is_interrupted = False

    def interrupt(*_: object) -> None:
        nonlocal is_interrupted
        is_interrupted = True
        raise KeyboardInterrupt

    if signal.getsignal(signal.SIGINT) is signal.default_int_handler:  # a background job ignores it
        signal.signal(signal.SIGINT, interrupt)
    try:
        from dreamlabel.cli.main import main

        main()
    except (Exception, KeyboardInterrupt):
        if not is_interrupted:
            raise
        sys.exit(INTERRUPTED)
    finally:
        if (
            signal.getsignal(signal.SIGINT) is interrupt
        ):  # while Python closes down, it would print a traceback
            signal.signal(signal.SIGINT, signal.SIG_DFL)


if __name__ == "__main__":
    run()
