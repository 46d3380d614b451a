"""Seeded mutation of valid input. For a long run, in an empty folder: fuzzing.py TARGET FIRST LAST"""

import io
import json
import re
import signal
import sys
import traceback
import warnings
import zipfile
import zlib
from contextlib import contextmanager, nullcontext, suppress
from dataclasses import replace
from hashlib import sha256
from itertools import product
from pathlib import Path
from random import Random
from unittest.mock import patch

import numpy as np
from safetensors.numpy import load, save

from dreamlabel import DreamlabelError, Learner, Model, Project
from dreamlabel.core.items import Answer, Item, Prediction, Span
from dreamlabel.formats import FORMATS, Row, write
from dreamlabel.loop.catalogue import STRATEGIES
from dreamlabel.policies.policy_file import StoredPolicy
from dreamlabel.students.catalogue import STUDENTS

CPU_SECONDS = 20  # for one case; more is a hang
TEXTS = ["Ana left Oslo", 'Bo, "the" 😀 boss', "Eva is in Lima", "Dan saw Bo", "Oslo is cold", "Ana met Eva"]
VALUES = {
    "classify": ["a", "b"],
    "multilabel": [["a", "b"], ["b"]],
    "spans": [[Span(0, 3, "a"), Span(9, 13, "b")], [Span(0, 2, "b")]],
    "tags": [[Span(0, 3, "a"), Span(4, 8, "b"), Span(9, 13, "b")], None],
}
NUMBERS = [
    "0",
    "-1",
    "1",
    "2",
    "1.5",
    "1e999",
    "1e-320",
    "1e308",
    "nan",
    "NaN",
    "²",
    "٣",
    "9" * 12,
    "9" * 20,
    "9" * 5000,
]
PIECES = [
    *"\"',;:|=#[]{}<>&\\_-*.\t\n\r \0\x85\u2028\ufeff😀",
    "\\ud800",
    "\\u0000",
    "null",
    "B-",
    "\n\n",
    "[" * 3000,
]
ODD = [
    None,
    True,
    0,
    -1,
    2,
    1.5,
    2**63,
    10**400,
    1e308,
    float("nan"),
    "",
    " ",
    "a",
    "0",
    "\0",
    "\ud800",
    "x" * 300,
]
ODD += [[], {}, [[]], [{}], [None], [0], ["a", "a"], [[0, 1]], [[3, 1, "a"]], [[0, 99, "a"]], {"a": {}}]

CELL = '<table:table-cell office:value-type="string" table:number-columns-repeated="1"><text:p>{}</text:p>'
ODS = (
    '<office:spreadsheet><table:table table:name="S">'
    + "".join(
        '<table:table-row table:number-rows-repeated="1">'
        + "".join(f"{CELL.format(cell)}</table:table-cell>" for cell in row)
        + "</table:table-row>"
        for row in [("text", "label"), ('Ana<text:s text:c="2"/>left', "a")]
    )
    + "</table:table></office:spreadsheet>"
)

LAYOUTS = {
    "flags.csv": ("multilabel", "text,a,b\nAna ran,1,0\nBo ran,0,0.7\n"),
    "vectors.csv": ("multilabel", 'text,labels\nAna ran,[1 0]\nBo ran,"[0, 1]"\nEva ran,1;1\n'),
    "cats.jsonl": ("multilabel", '{"text": "Ana ran", "cats": {"a": 1.0, "b": 0}}\n'),
    "hashes.csv": ("multilabel", "id,text,label,Comments\n7,Ana ran,a#b,\n"),
    "words.csv": ("spans", "Sentence #,Word,n,Tag\nS 1,Ana,1,B_a\n,ran,2,O\nS 2,Oslo,1,B_b\n"),
    "words.jsonl": ("spans", '{"n": 1, "word": "Ana", "tag": "B-a"}\n{"n": 2, "word": "Bo", "tag": "O"}\n'),
    "nested.tsv": ("spans", "#\tweb\t[2010]\n1\tUni\tB-a\tO\n2\tOslo\tI-a\tB-b\n3\tran\tO\tO\n\n"),
    "numpy.csv": ("spans", "tokens,tags\n['Ana' 'ran'],['a-B' 'O']\n"),
    "quoted.jsonl": ("spans", '{"text": "😀 Bo", "spans": [{"start":3,"end":5,"label":"a","text":"Bo"}]}\n'),
    "survey.csv": ("classify", 'Progress,Q1\nProgress,Why?\n{"ImportId":1},{"ImportId":2}\n100,Ana ran\n'),
    "chat.jsonl": ("classify", '{"messages": [{"role": "Ana", "content": "Hi"}], "label": "a"}\n'),
    "records.ris": ("classify", "TY  - JOUR\nTI  - Tea\nAB  - We\nasked\nZZ  - 1\nER  - \n" * 2),
    "records.nbib": ("classify", "PMID- 71\nTI  - Tea\nMH  - We\n      asked\n\nPMID- 72\nBTI - Rats\n"),
}


def garbled(data, rng):
    for _ in range(rng.choice([1, 1, 2, 4])):
        start = rng.randrange(len(data) + 1)
        end = start + rng.choice([0, 1, 1, 4, 30])
        piece = rng.choice(
            [b"", rng.randbytes(end - start), data[start:end] * 2, rng.choice(PIECES).encode()]
        )
        if rng.random() < 0.5 and (
            words := list(re.finditer(rng.choice([rb"\d+", rb"\w+", rb".+\n"]), data))
        ):
            start, end = rng.choice(words).span()
            piece = rng.choice([piece, rng.choice(NUMBERS).encode(), rng.choice(words)[0]])
        data = data[:start] + piece + (data[end:] if rng.random() < 0.97 else b"")
    return data


def twisted(value, rng):
    """Still JSON, with one part dropped, repeated or of another kind."""
    if not isinstance(value, dict | list) or not value or rng.random() < 0.12:
        return rng.choice([*ODD, [value]])
    key, changed = rng.choice(list(value) if isinstance(value, dict) else range(len(value))), value.copy()
    if (luck := rng.random()) < 0.1:
        del changed[key]
    elif luck < 0.15 and isinstance(value, list):
        changed.append(value[key])
    else:
        changed[key] = twisted(value[key], rng)
    return changed


def mutated(data, rng):
    """Mostly behind the packing, whose checksums would stop nearly everything."""
    if rng.random() < 0.2:
        return garbled(data, rng)
    if data.startswith(b"PK"):
        with zipfile.ZipFile(io.BytesIO(data)) as old, zipfile.ZipFile(packed := io.BytesIO(), "w") as new:
            names = old.namelist()
            chosen = rng.choice(names + [name for name in names if re.search("sheet|content", name)] * 3)
            for name in names:
                new.writestr(name, garbled(old.read(name), rng) if name == chosen else old.read(name))
        return packed.getvalue()
    with suppress(zlib.error):
        return zlib.compress(garbled(zlib.decompress(data), rng))
    for parts in [data], data.splitlines():
        with suppress(ValueError):
            values = [json.loads(part) for part in parts]
            at = rng.randrange(len(values))
            values[at] = twisted(values[at], rng)
            return "\n".join(map(json.dumps, values)).encode()
    return garbled(data, rng)


def reshaped(tensors, rng):
    if not tensors:
        return {"stray": np.ones(3)}
    name = rng.choice(sorted(tensors))
    old = tensors[name]
    new = [
        old[:0],
        old[:1],
        old.ravel()[:-1],
        old[None],
        old[..., :-1],
        old[::-1],
        -old,
        old * 0,
        old.astype(rng.choice([int, float, bool])),
        old * np.nan,
        old.astype(float) * 1e60,
        np.array(1.0),
    ]
    return tensors | {name: np.array(rng.choice(new), order="C")}


def made(task, **options):
    project = Project.create(
        f"{task}{len(list(Path().iterdir()))}", task, ["a", "b"], encoder="offline", **options
    )
    project.add([{"id": str(number), "text": text} for number, text in enumerate(TEXTS)])
    for number, value in enumerate(VALUES[task]):
        if value:
            project.answer(str(number), value)
    return project


class Undone(Exception):
    pass


@contextmanager
def files(formats=None):
    projects, samples = {task: made(task, strategy="random") for task in VALUES}, []
    for task, (first, second) in VALUES.items():
        items = [Item(text, str(number), columns={"n": number}) for number, text in enumerate(TEXTS)]
        rows = [Row(items[0], Answer(first)), Row(items[1], second and Answer(second)), Row(items[2])]
        asked = [Row(items[0], None, Prediction(first, 0.5), ((0, 13),), why="Why not?"), *rows[:1]]
        for name, entry in FORMATS.items():
            if entry.write and task in entry.tasks and (name != "spacy" or formats):
                for number, content in enumerate([rows, asked][: 1 + entry.asks]):
                    ending = entry.extensions[0] if entry.extensions else "" if name == "brat" else ".json"
                    path = Path(f"{task}-{name}{number}{'.parquet' if name == 'huggingface' else ending}")
                    write(path, content, task, name, labels=["a", "b"])
                    samples += [(task, path)] * (not formats or name in formats)
    Path("prefixed.txt").write_text("__label__a Ana left\n__label__b __label__a Bo came\n")
    Path("typed.csv").write_text('id,text,spans\n0,Ana left Oslo,"Ana = a; Oslo = b"\n2,Eva is in Lima,[]\n')
    with zipfile.ZipFile("sheet.ods", "w") as book:
        book.writestr("mimetype", "application/vnd.oasis.opendocument.spreadsheet")
        book.writestr("META-INF/manifest.xml", "<manifest/>")
        book.writestr("content.xml", ODS)
    samples += [("classify", Path("sheet.ods"))] * 3
    samples += [] if formats else [("multilabel", Path("prefixed.txt")), ("spans", Path("typed.csv"))]
    for name, (task, content) in () if formats else LAYOUTS.items():
        Path(name).write_text(content, encoding="utf-8")
        samples += [(task, Path(name))] * 2

    def case(rng):
        task, path = rng.choice(samples)
        project = projects[task if rng.random() < 0.9 else rng.choice(list(VALUES))]
        file = rng.choice(sorted(path.rglob("*.*"))) if path.is_dir() else path
        valid = file.read_bytes()
        file.write_bytes(mutated(valid, rng))
        try:
            joined = patch.object(project._store, "transaction", nullcontext)  # so that it is undone too
            with suppress(Undone), project._store.transaction(), joined:
                project.add_answers(path) if rng.random() < 0.3 else project.add(
                    path, id=rng.choice([None, "none"])
                )
                assert project._store.database.is_sound() and project.answers()
                raise Undone
        finally:
            file.write_bytes(valid)

    yield case


@contextmanager
def strategies():
    keys, tunable = ["cost", "threshold"], [name for name, entry in STRATEGIES.items() if entry.parameters]
    words = [*NUMBERS, "", "auto", "true", "words", "inf", "/", "\0", "\ud800", *["0.5", "1", "3", "20"] * 5]

    def case(rng):
        name, task = (
            rng.choice(tunable if rng.random() < 0.8 else list(STRATEGIES)),
            rng.choice(["classify", "spans"]),
        )
        for _ in range(rng.choice([1, 1, 2])):
            key = rng.choice([*STRATEGIES[name.partition(":")[0]].parameters] or keys)
            name += f":{key}={rng.choice(list(STRATEGIES) if key == 'base' else words)}"
        name = (
            garbled(name.encode(errors="replace"), rng).decode(errors="replace")
            if rng.random() < 0.3
            else name
        )
        made(task, strategy=name).close() if rng.random() < 0.05 else None
        taught(task, strategy=name)

    yield case


def taught(task, **options):
    learner = Learner(TEXTS, ["a", "b"], task=task, encoder="offline", audit=0, **options)
    for number, value in enumerate(VALUES[task]):
        learner.tell(number, value)
    assert len(learner.ask(2)) == 2


@contextmanager
def policies(strategies=("dream",)):
    samples = []
    for task, strategy in product(["classify", "spans"], strategies):
        with made(task, strategy=strategy) as project:
            project.save_policy("saved")
            samples.append((task, Path("saved").read_bytes()))

    def case(rng):
        task, content = rng.choice(samples)
        policy = StoredPolicy.from_bytes(content)
        changes = [{"tensors": reshaped(policy.tensors, rng)}, {"settings": twisted(policy.settings, rng)}]
        changes += [{"kind": rng.choice(["alil", "pal", "paper", 1, ""])}]
        signed = replace(policy, **rng.choice(changes)).to_bytes()
        Path("changed").write_bytes(rng.choice([signed, signed, garbled(content, rng)]))
        taught(task, policy="changed")

    yield case


@contextmanager
def models(students=("softmax", "sigmoid", "crf")):
    samples = []
    for student, task in ((name, task) for name in students for task in STUDENTS[name].tasks):
        with made(task, strategy="random", student=student) as project:
            project.model().save("model")
        samples.append(
            (Path("model/model.json").read_bytes(), Path("model/weights.safetensors").read_bytes())
        )

    def case(rng):
        settings, weights = rng.choice(samples)
        if rng.random() < 0.5:
            settings = mutated(settings, rng)
        else:
            head = garbled(weights[:400], rng) + weights[400:]
            weights = rng.choice([head, save(reshaped(load(weights), rng))])
        with suppress(ValueError, TypeError, KeyError, RecursionError):
            if rng.random() < 0.8:  # as another program would write it, with checksums that fit
                fields = json.loads(settings) | {"weights_sha256": sha256(weights).hexdigest()}
                del fields["settings_sha256"]
                digest = sha256(json.dumps(fields, sort_keys=True).encode()).hexdigest()
                # Any other encoder would be looked for on the hub.
                if fields["encoder"] == "offline" or not isinstance(fields["encoder"], str):
                    settings = json.dumps(fields | {"settings_sha256": digest}).encode()
        Path("model/model.json").write_bytes(settings)
        Path("model/weights.safetensors").write_bytes(weights)
        model = Model.load("model")
        assert len(model.predict(TEXTS)) == len(TEXTS)
        assert all(np.isfinite(chances).all() for chances in model.predict_proba(TEXTS))

    yield case


@contextmanager
def requests():
    from visiting import as_owner

    from dreamlabel.serving.service import Service

    config = '<View><Text name="t" value="$m"/><Labels name="n" toName="t"><Label value="a"/></Labels></View>'
    region = {
        "from_name": "n",
        "to_name": "t",
        "type": "labels",
        "value": {"start": 0, "end": 3, "labels": ["a"]},
    }
    task, annotation = (
        {"id": 9, "data": {"m": TEXTS[0], "item_id": "0"}},
        {"id": 1, "task": 9, "result": [region]},
    )
    event, asked = (
        {"project": {"id": 4, "label_config": config}},
        {"id": "2", "ranges": [[0, 14]], "request": ""},
    )
    bodies = [
        *[("api/answer", asked | {"value": [[0, 3, "a"]], "seconds": 1, "chosen_by": "audit"})] * 4,
        ("api/skip", asked),
        ("api/undo", {"request": ""}),
        ("api/audit", {"count": 3}),
        (
            "api/settings",
            {"audit": 0.2, "overlap": 0.1, "budget": 9, "target": 0.9, "stable": True, "doubted_words": True},
        ),
        ("api/add-label", {"name": "c", "description": "the third"}),
        ("api/describe-label", {"name": "c", "description": "another"}),
        ("api/rename-label", {"name": "c", "to": "d", "request": ""}),
        ("api/merge-label", {"name": "d", "into": "b", "request": ""}),
        ("api/remove-label", {"name": "c", "confirmed": True, "request": ""}),
        ("label-studio/setup", {"schema": config}),
        ("label-studio/predict", {"tasks": [task], "label_config": config}),
        *[
            (
                "label-studio/webhook",
                event | {"action": "ANNOTATION_CREATED", "task": task, "annotation": annotation},
            )
        ]
        * 3,
        (
            "label-studio/webhook",
            event | {"action": "ANNOTATIONS_CREATED", "task": [task], "annotation": [annotation]},
        ),
        ("label-studio/webhook", event | {"action": "ANNOTATIONS_DELETED", "annotations": [annotation]}),
    ]
    with made("spans") as project, Service(project) as service:
        service.trainer.process.kill()
        with as_owner(service) as client:

            def case(rng):
                route, body = rng.choice(bodies)
                body = body | {"request": str(rng.random())} if "request" in body else body
                content = mutated(json.dumps(body).encode(), rng)
                reply = client.post(route, content=content, headers={"content-type": "application/json"})
                assert reply.status_code in (200, 400, 409), reply.text
                client.get(rng.choice(["api/screen", "api/status", "api/answers"])).raise_for_status()
                if reply.status_code != 200:
                    raise DreamlabelError(reply.json()["error"])

            yield case


TARGETS = {job.__name__: job for job in (files, strategies, policies, models, requests)}
TARGETS["paper-policies"] = lambda: policies(["alil", "pal", "wake-dream"])
TARGETS["other-models"] = lambda: models(["logistic", "cnn", "feature-crf", "hmm", "gaussian-hmm"])
TARGETS["binary-files"] = lambda: files(["spacy", "parquet", "huggingface", "xlsx"])


def fuzz(target, seeds):
    """Prints each different failure, and then how many cases were taken and how many refused."""

    def hang(*_):
        raise SystemError("it hangs")

    signal.signal(signal.SIGPROF, hang)
    warnings.simplefilter("ignore")
    seen, taken, refused = set(), 0, 0
    with TARGETS[target]() as case:
        for seed in seeds:
            Path("seed").write_text(str(seed))  # in case the process dies
            signal.setitimer(signal.ITIMER_PROF, CPU_SECONDS)
            try:
                case(Random(seed))
                taken += 1
            except DreamlabelError:
                refused += 1
            except BaseException as error:  # a panic in a Rust library is no Exception
                frames = [
                    f for f in traceback.extract_tb(error.__traceback__) if "site-packages" not in f.filename
                ]
                if (
                    place := f"{type(error).__name__} at {frames[-1].filename}:{frames[-1].lineno}"
                ) not in seen:
                    seen.add(place)
                    print(f"seed {seed}: {place}: {str(error)[:150]!a}", file=sys.stderr, flush=True)
    signal.setitimer(signal.ITIMER_PROF, 0)
    print(taken, refused, flush=True)


if __name__ == "__main__":
    fuzz(sys.argv[1], range(int(sys.argv[2]), int(sys.argv[3]) + 1))
