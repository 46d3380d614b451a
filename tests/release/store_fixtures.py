"""Store projects, models and policies as today's code writes them, with what they hold.

python tests/release/store_fixtures.py tests/release/formats/N.zip

Run it once for each new format version. An archive that was released is never made again.
"""

import json
import os
import runpy
import shutil
import sys
import zipfile
from dataclasses import replace
from pathlib import Path
from tempfile import TemporaryDirectory

import numpy as np

from dreamlabel import Learner, Model, Project, lab
from dreamlabel.models.folder import write_model
from dreamlabel.models.model import parts_of
from dreamlabel.models.parts import Tuning
from dreamlabel.policies.policy_file import read_policy, write_policy
from dreamlabel.students import transform

TINY_MODELS = Path(__file__).resolve().parents[1] / "support/tiny_models.py"
TEXTS = ["Ana paid in Oslo", "the parcel for Bo is late", "Zoë 👩‍🚀 left Lima\r\n", "a refund for Ana"]
ANSWERS = {
    "classify": ["money", "post", "post"],
    "multilabel": [["money", "post"], ["post"], []],
    "spans": [[(0, 3, "post"), (12, 16, "money")], [(15, 17, "post")], []],
    "tags": [["post", "money", "money", "post"], ["money"] * 3 + ["post", None, "money"], None],
}
STUDENTS = {"classify": ["logistic", "cnn"], "spans": ["feature-crf", "hmm", "gaussian-hmm"]}


def make_project(name, task, **settings):
    """With a row in every table: a repeat, a skip, an undo, a team, a renamed label and a handout."""
    project = Project.create(name, task, {"money": "what is paid", "mail": None}, **settings)
    project.add([{"id": f"t{at}", "text": text, "from": "web"} for at, text in enumerate([*TEXTS, TEXTS[0]])])
    project.add([f"note {number} on {text}" for number, text in enumerate(TEXTS)])
    project.add_annotator("second")
    project.configure(audit=0.2, overlap=0.1, budget=50)
    project.skip("t3")
    project.answer("t1", json.loads(json.dumps(ANSWERS[task][1]).replace("post", "mail")))
    project.rename_label("mail", "post")
    project.answer("t0", ANSWERS[task][0], annotator="second")
    project.skip("t2")
    project.undo()
    if ANSWERS[task][2] is not None:
        project.answer("t2", ANSWERS[task][2], [(0, 3)] if task == "spans" else None)
    project.ask(1, annotator="second")
    project.status()
    return project


def add_notes_and_guesses(project):
    project.set_guidelines("A refund is money.")
    project.note("t0", "paid or posted?", flag=True, annotator="second")
    project.configure(show=["from"])
    key = {"classify": "label", "multilabel": "labels"}.get(project.task, project.task)
    project.add_guesses([{"id": "t0", "text": TEXTS[0], key: ANSWERS[project.task][0]}], source="old")
    Path("names.csv").write_text("phrase,label\nrefund,money\nOslo,post\n")
    project.add_patterns("names.csv")
    Path("scratch/mail.csv").write_text("key;subject;body\nm1;Late;No parcel for Bo\n")
    project.add(Path("scratch/mail.csv"), text=["subject", "body"], id="key")


def held_by_project(project):
    status = project.status(assess=False)
    project.export(exported := Path(f"{project.folder}.jsonl"), all=True)
    rows = [json.loads(line) for line in exported.read_text("utf-8").split("\n") if line]
    exported.unlink()
    for row in rows:
        del row["dreamlabel_mark"]  # it names a point in the history, which a migration renumbers
    kept = (
        "task",
        "items",
        "repeats",
        "answered",
        "skipped",
        "labels",
        "descriptions",
        "started_from",
        "settings",
    )
    return {
        "rows": rows,
        "history": project.history(),
        "status": {name: getattr(status, name) for name in kept},
        "annotators": status.team.annotators,
        "policy": status.policy.source,
        "guidelines": project.guidelines,
        "notes": project.notes(),
        "sources": [(source.name, source.kind, source.guesses) for source in status.sources],
    }


def held_by_model(model):
    said = model.predict_with_confidence(TEXTS)
    return {
        "labels": model.labels,
        "probabilities": np.vstack(model.predict_proba(TEXTS)).tolist(),
        "confidences": [each for one in said for each in (one.confidence, *one.span_confidences)],
        "predictions": [one.value for one in said],
        "is_tuned": model.is_tuned,
    }


def make_tuned_model(name, task):
    """With lifts or a calibration of entities, shifted weights, and the only copies of a joined encoder."""
    runpy.run_path(str(TINY_MODELS))["bert"](Path("scratch/e5-small"))
    Path("scratch/words.txt").write_text("Ana 1 0\nlate 0 1\nLima 1 1\n")
    texts = [f"{text} {number}" for number in range(4) for text in TEXTS[:3]]
    learner = Learner(texts, ["money", "post"], task=task, encoder="scratch/e5-small+scratch/words.txt")
    for index, answer in enumerate(ANSWERS[task] * 4):
        learner.tell(index, answer)
    parts = parts_of(learner.model())
    shifts = {"model.encoder.layer.0.output.dense.bias": np.linspace(-1, 1, 16, dtype=np.float16)}
    student = parts.student.with_tensors({"weights": parts.student.tensors()["weights"] / 2})
    decision = replace(parts.decision, lifts=np.array([0.5 * (task == "classify"), 0]))
    write_model(Path(name), replace(parts, decision=decision, tuning=Tuning([shifts, {}], student)))
    shutil.rmtree("scratch")


def make_model_with_edges(name):
    """It marks "Os" in "Oslo"."""
    texts = [f"{TEXTS[0]} {number}" for number in range(12)]
    learner = Learner(texts, ["money", "post"], task="spans", encoder="offline")
    for index in range(len(texts)):
        learner.tell(index, [(12, 14, "post")])
    learner.model().save(name)


def held_by_policy(file):
    policy = read_policy(file)
    return {name: float(np.abs(tensor).sum(dtype=float)) for name, tensor in policy.tensors.items()}


def as_json(held):
    return json.loads(json.dumps(held, default=vars))


def thinned(tensor):
    """Mostly zeros if it is large, so that it packs small."""
    return tensor * (np.arange(tensor.size) % (1 + tensor.size // 999) == 0).reshape(tensor.shape)


def make_everything():
    Path("policies").mkdir()
    source = [f"{text} {number}" for number in range(40) for text in TEXTS[:2]], ["money", "post"] * 40
    for method in "search", "alil", "pal":
        file = Path(f"policies/{method}.policy")
        lab.pretrain([source], file, method=method, encoder="offline", episodes=4, budget=4)
        policy = read_policy(file)
        write_policy(
            file, replace(policy, tensors={name: thinned(each) for name, each in policy.tensors.items()})
        )
    Path("scratch").mkdir()
    for task in ANSWERS:
        with make_project(f"projects/{task}", task, encoder="offline") as project:
            add_notes_and_guesses(project)
            project.model().save(f"models/{task}")
        for student in STUDENTS.get(task, []):
            with make_project(f"scratch/{student}", task, encoder="offline", student=student) as project:
                project.model().save(f"models/{student}")
    make_project(
        "projects/warm", "classify", model="models/classify", policy="policies/search.policy"
    ).close()
    make_model_with_edges("models/edges")
    for task in "classify", "spans":
        make_tuned_model(f"models/tuned-{task}", task)


def main(archive):
    os.environ["DREAMLABEL_PRECISION"] = "float32"  # which every processor reproduces
    # A real weighting is four megabytes of noise. This one packs into little, and shows a transposition.
    transform._favour_main_axes = lambda rows: np.eye(rows.shape[1]) + np.eye(rows.shape[1], k=1) / 2
    with TemporaryDirectory() as folder, zipfile.ZipFile(archive, "x", zipfile.ZIP_LZMA) as packed:
        os.chdir(folder)
        make_everything()
        held = {path.as_posix(): held_by_model(Model.load(path)) for path in Path().glob("models/*")}
        held |= {path.as_posix(): held_by_policy(path) for path in Path().glob("policies/*")}
        for path in Path().glob("projects/*/"):
            with Project.open(path) as project:
                held[path.as_posix()] = held_by_project(project)
        packed.writestr("held.json", json.dumps(as_json(held), indent=1, sort_keys=True))
        for pattern in "projects/*/project.sqlite", "models/**/*.*", "policies/*":
            for path in sorted(Path().glob(pattern)):
                packed.write(path)


if __name__ == "__main__":
    main(Path(sys.argv[1]).resolve())
