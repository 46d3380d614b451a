"""Putting a model to work elsewhere: package and serve."""

import shlex
from pathlib import Path
from typing import TYPE_CHECKING, Annotated

from typer import Argument, Option

import dreamlabel
from dreamlabel.cli import options
from dreamlabel.cli.console import command, note, progress_bar, say
from dreamlabel.cli.output import check_output
from dreamlabel.core.errors import DreamlabelError
from dreamlabel.store.folder import is_project

if TYPE_CHECKING:
    from dreamlabel import Model

Saved = Annotated[Path, Argument(metavar="MODEL", help="A folder from `dreamlabel train`.")]


def package(
    model: Saved,
    output: Annotated[
        Path,
        Option("--output", "-o", metavar="FOLDER", help="A new folder, or an earlier package to replace."),
    ],
) -> None:
    """Write a folder that predicts without dreamlabel or torch.

    Its predict.py reads and writes JSONL, and needs only onnxruntime, tokenizers and numpy.

    \b
    Example:
      dreamlabel package model -o shipped
    """
    from dreamlabel.models.model import predictor_of
    from dreamlabel.models.package.folder import SCRIPT_FILE, write_package

    check_output(output, model)
    with progress_bar() as progress:
        write_package(output, predictor_of(loaded := _load(model)), progress)
    say(f"Packaged a {loaded.task} model in {output}.")
    note(f"Next: python {shlex.quote(str(output / SCRIPT_FILE))} < texts.jsonl")


def serve(
    model: Saved,
    port: Annotated[int, Option(min=0, max=65535, metavar="N", help="0 takes any free one.")] = 8000,
    host: Annotated[
        str,
        Option(metavar="ADDRESS", help="Where to listen. Beyond loopback, set DREAMLABEL_TOKEN to a secret."),
    ] = "127.0.0.1",
    precision: options.Precision = None,
) -> None:
    """Answer JSON over HTTP with a model's predictions.

    It prints its address and serves until Ctrl-C. POST {"texts": ["..."]} to /predict, with at most 1,000
    texts and 1,000,000 bytes. There are also /health and /openapi.json.

    \b
    Example:
      dreamlabel serve model --port 8000
    """
    from dreamlabel.web.model_bodies import LIMITS
    from dreamlabel.web.model_server import serve_model, token_for
    from dreamlabel.web.server import until_stopped

    def announce(address: str) -> None:
        say(address)
        note(f'Serving {model}: POST {{"texts": ["..."]}} to {address}predict. {LIMITS} Ctrl-C stops.')

    token = token_for(host)
    with until_stopped():
        loaded = _load(model)
        if precision is not None:
            note(loaded.promise(precision))
        serve_model(loaded, port=port, host=host, token=token, announce=announce, precision=precision)


def _load(folder: Path) -> "Model":
    if is_project(folder):
        first = command("train", folder, "-o", "MODEL")
        raise DreamlabelError(f"{folder} is a project, not a model. Save its model first: {first}")
    return dreamlabel.Model.load(folder)
