"""A process that has loaded everything, and forks for each job on its input, so that a fault costs little."""

import json
import os
import resource
import signal
import sys
import time
import traceback
from concurrent.futures import ThreadPoolExecutor
from contextlib import redirect_stdout, suppress
from pathlib import Path
from tempfile import TemporaryDirectory

from dreamlabel.cli.main import main

PATIENCE = 120  # seconds; only a hang takes so long


def warm_up():
    with TemporaryDirectory() as folder, redirect_stdout(sys.stderr):
        os.chdir(folder)
        Path("in.csv").write_text("text,label\nlate parcel,delivery\nwrong invoice,billing\nno refund,\n")
        for line in "init p in.csv --task classify --encoder offline", "train p -o m", "export p -o out.xlsx":
            with suppress(SystemExit):
                main(line.split())
        os.chdir("..")


def perform(job):
    """Exits as the interpreter would."""
    os.chdir(job["folder"])
    signal.signal(signal.SIGINT, signal.default_int_handler)
    signal.alarm(PATIENCE)
    for name, most in job["limits"].items():
        if name == "AS":  # beyond what is loaded already
            most += int(Path("/proc/self/statm").read_text().split()[0]) * resource.getpagesize()
        resource.setrlimit(getattr(resource, f"RLIMIT_{name}"), (most, resource.RLIM_INFINITY))
    try:
        print(flush=True)  # ready
        exec(job["code"], {"main": main})
        os._exit(0)
    except SystemExit as ending:
        sys.stdout.flush()
        os._exit(ending.code or 0)
    except KeyboardInterrupt:
        os._exit(130)
    except BaseException:
        traceback.print_exc()
    finally:
        os._exit(70)


def fork(job):
    (out, out_end), (err, err_end) = os.pipe(), os.pipe()
    if not (child := os.fork()):
        os.dup2(out_end, 1)
        os.dup2(err_end, 2)
        perform(job)
    os.close(out_end)
    os.close(err_end)
    with os.fdopen(out) as out, os.fdopen(err) as err, ThreadPoolExecutor(2) as readers:
        out.readline()
        began, streams = time.monotonic(), [readers.submit(stream.read) for stream in (out, err)]
        if job["signal"]:
            time.sleep(job["after"])
            os.kill(child, job["signal"])
        code = os.waitstatus_to_exitcode(os.waitpid(child, 0)[1])
        return [code, *(stream.result() for stream in streams), time.monotonic() - began]


if __name__ == "__main__":
    warm_up()
    for line in sys.stdin:
        print(json.dumps(fork(json.loads(line))), flush=True)
