"""A round trip through the real Label Studio, on loopback: our export in, its annotations and exports back.

python -m venv ../studio && ../studio/bin/pip install --no-compile label-studio==1.23.2
.venv/bin/python .ci/label_studio.py ../studio/bin/label-studio
"""

import json
import os
import secrets
import signal
import socket
import subprocess
import sys
import time
from contextlib import contextmanager, suppress
from pathlib import Path
from tempfile import TemporaryDirectory, TemporaryFile

import httpx2 as httpx

from dreamlabel import Project

PATIENCE = 900  # seconds; its first start makes a database
EXPORTS = {"JSON": ".json", "JSON_MIN": ".json", "CSV": ".csv"}

# It contacts nothing but our server, which is on a local address.
SETTINGS = {
    "COLLECT_ANALYTICS": "false",
    "LATEST_VERSION_CHECK": "false",
    "SENTRY_DSN": "",
    "FRONTEND_SENTRY_DSN": "",
    "FEATURE_FLAGS_OFFLINE": "true",
    "ML_BLOCK_LOCAL_IP": "false",
    "SSRF_PROTECTION_ENABLED": "false",
}

TEXTS = {
    "kept": "😀 Ana flew to Oslo",
    "edited": "👩‍👩‍👧 Bo is in Lima 🇵🇪",
    "rivalled": "Zoe\u0308 left\r\nNew\nYork",
    "new": "𠮷田 saw 😀 Hanoi",
    "none": "It rained ❤️ all day",
    "open": "😀 Ana is in Oslo",
}


def marks(item, *pairs):
    return [(start := TEXTS[item].index(words), start + len(words), label) for words, label in pairs]


# For each task: its labels, the answers that we send, and those that are given there.
JOBS = {
    "classify": (
        ["trip & <stay>", "人名"],
        {"kept": "trip & <stay>", "edited": "人名", "rivalled": "人名"},
        {"edited": "trip & <stay>", "rivalled": "trip & <stay>", "new": "人名"},
    ),
    "multilabel": (
        ["travel", "family life"],
        {"kept": ["travel", "family life"], "edited": ["travel"], "rivalled": []},
        {"edited": ["family life"], "rivalled": ["travel"], "new": ["travel", "family life"], "none": []},
    ),
    "spans": (
        ["PER", "a place"],
        {
            "kept": marks("kept", ("Ana", "PER"), ("Oslo", "a place")),
            "edited": marks("edited", ("Bo", "PER")),
            "rivalled": marks("rivalled", ("York", "a place")),
        },
        {
            "edited": marks("edited", ("👩‍👩‍👧 Bo", "PER"), ("Lima", "a place")),
            "rivalled": marks("rivalled", ("Zoe\u0308", "PER"), ("New\nYork", "a place")),
            "new": marks("new", ("𠮷田", "PER"), ("Hanoi", "a place")),
            "none": [],
        },
    ),
}


def until(condition):
    deadline = time.monotonic() + PATIENCE
    while not (found := condition()):
        assert time.monotonic() < deadline
        time.sleep(0.5)
    return found


@contextmanager
def running(line, **options):
    with subprocess.Popen(line, text=True, **options) as process:
        try:
            yield process
        finally:
            process.send_signal(signal.SIGINT)


@contextmanager
def label_studio(program, home):
    """Yields a function that calls its API."""
    with socket.create_server(("127.0.0.1", 0)) as free:
        port, token = free.getsockname()[1], secrets.token_hex(20)
    line = [program, "start", "--no-browser", "--internal-host", "127.0.0.1", "--port", str(port)]
    line += ["--username", "owner@example.org", "--password", secrets.token_hex(), "--user-token", token]
    line += ["--data-dir", str(home), "--enable-legacy-api-token", "--log-level", "ERROR"]
    settings = {f"LABEL_STUDIO_{name}": value for name, value in SETTINGS.items()}
    settings |= {"HOME": str(home), "PATH": os.environ["PATH"]}
    client = httpx.Client(
        base_url=f"http://127.0.0.1:{port}",
        headers={"Authorization": f"Token {token}"},
        timeout=PATIENCE,
        trust_env=False,
    )

    def is_up():
        assert process.poll() is None, "Label Studio has stopped"
        with suppress(httpx.ConnectError):
            return client.get("/health").is_success

    def call(method, path, body=None, *, fails=False, **options):
        reply = client.request(method, f"/api/{path}", json=body, **options)
        assert reply.is_success != fails, (path, reply.status_code, reply.text)
        return reply

    with client, TemporaryFile("w+") as log, running(line, env=settings, stdout=log, stderr=log) as process:
        try:
            until(is_up)
            yield call
        except Exception:
            log.seek(0)
            print(*log.readlines()[-40:], sep="", file=sys.stderr)
            raise


@contextmanager
def backend(project):
    line = [sys.executable, "-m", "dreamlabel", "label", project.folder, "--port", "0", "--no-browser"]
    with running(line, stdout=subprocess.PIPE) as server:
        yield server.stdout.readline().strip() + "label-studio"


def annotation(item, value, task):
    """As its editor submits one."""
    names = {"from_name": "label", "to_name": "text"}
    if task == "spans":
        bodies = [
            {
                "start": start,
                "end": end,
                "text": TEXTS[item][start:end].replace("\n", "\\n"),
                "labels": [label],
            }
            for start, end, label in value
        ]
    else:
        bodies = [{"choices": [value] if task == "classify" else value}] if value else []
    kind = "labels" if task == "spans" else "choices"
    result = [names | {"id": secrets.token_hex(5), "type": kind, "value": body} for body in bodies]
    return {"result": result, "lead_time": 3.5}


def answers(project):
    return {item: answer.value for item, answer in project.answers().items()}


def start(api, title, config, tasks):
    """A project there. Returns its number, and its tasks by our ids."""
    number = api("POST", "projects/", {"title": title, "label_config": config}).json()["id"]
    api("POST", f"projects/{number}/import", files={"file": ("tasks.json", tasks)})
    return number, {task["data"]["item_id"]: task for task in export(api, number, "JSON").json()}


def export(api, number, kind):
    return api("GET", f"projects/{number}/export", params={"exportType": kind, "download_all_tasks": "true"})


def saved(api, number, kind):
    (file := Path(f"export-{number}-{kind}{EXPORTS[kind]}")).write_bytes(export(api, number, kind).content)
    return file


def read_anew(file, task):
    """The texts and answers of a project that knows nothing but the file."""
    with Project.create(file.stem, task=task, encoder="offline") as project:
        project.add(file)
        project.export(ours := Path(f"{file.stem}.jsonl"), all=True)
        rows = map(json.loads, ours.read_bytes().splitlines())
        return {row["id"]: row["text"] for row in rows}, answers(project)


def round_trip(api, task):
    labels, sent, given = JOBS[task]
    with Project.create(task, task=task, labels=labels, encoder="offline") as project:
        project.add([{"id": item, "text": text} for item, text in TEXTS.items()])
        for item, value in sent.items():
            project.answer(item, value)
        project.export(file := Path(f"{task}.json"), "label-studio", predict=True)
        for kind in EXPORTS:
            project.backup(f"{task}-{kind}")
        config = file.with_suffix(".config.xml").read_text("utf-8")
        number, tasks = start(api, task, config, file.read_bytes())
        assert not any(one["ground_truth"] for each in tasks.values() for one in each["annotations"])

        with backend(project) as address:
            connected = api("POST", "ml/", {"project": number, "url": address, "title": "ours"}).json()
            assert connected["state"] == "CO", connected
            for item, value in given.items():
                if item == "edited":
                    path = f"annotations/{tasks[item]['annotations'][0]['id']}/"
                    api("PATCH", path, annotation(item, value, task))
                else:
                    api("POST", f"tasks/{tasks[item]['id']}/annotations/", annotation(item, value, task))
            until(lambda: answers(project) == sent | given)
            suggest_and_convert(api, number, tasks["open"]["id"], labels)
            assert answers(project) == sent | given
            value = labels[0] if task == "classify" else []
            made = api("POST", f"tasks/{tasks['open']['id']}/annotations/", annotation("open", value, task))
            until(lambda: answers(project) == sent | given | {"open": value})
            api("DELETE", f"annotations/{made.json()['id']}/")
            until(lambda: answers(project) == sent | given)
        assert not project.disputes() and not project.status(assess=False).untaken

    for kind in EXPORTS:
        with Project.open(f"{task}-{kind}") as earlier:
            earlier.add_answers(file := saved(api, number, kind))
            assert answers(earlier) == sent | given, (kind, answers(earlier))
        assert read_anew(file, task) == (TEXTS, sent | given), kind
    print(f"{task}: every label and offset came back, by the webhook and in JSON, JSON-MIN and CSV.")


def suggest_and_convert(api, number, task, labels):
    """Have the backend predict a task, and make an annotation of that in bulk."""

    def act(action):
        chosen = {"selectedItems": {"all": False, "included": [task]}}
        api("POST", "dm/actions/", chosen, params={"id": action, "project": number})

    def suggested():
        act("delete_tasks_predictions")
        act("retrieve_tasks_predictions")
        made = api("GET", "predictions/", params={"task": task}).json()
        return [one for one in made if one["score"]]

    [prediction] = until(suggested)
    assert prediction["model_version"].startswith("dreamlabel-")
    for body in (part["value"] for part in prediction["result"]):
        assert set(body.get("labels") or body["choices"]) <= set(labels)
        assert "text" not in body or TEXTS["open"][body["start"] : body["end"]] == body["text"]
    act("predictions_to_annotations")
    assert len(api("GET", f"tasks/{task}/annotations/").json()) == 1


def awkward_projects(api):
    """A nested key, spans that overlap, an unknown label, and a text that is loaded from an address."""
    config = """<View><Text name="text" value="$doc.body"/>
    <Labels name="label" toName="text"><Label value="PER"/><Label value="LOC"/></Labels></View>"""
    rows = json.dumps([{"data": {"item_id": item, "doc": {"body": TEXTS[item]}}} for item in ("kept", "new")])
    given = {
        "kept": marks("kept", ("Ana flew", "PER"), ("Ana", "PER")),
        "new": marks("new", ("Hanoi", "LOC")),
    }
    with Project.create("awkward", task="spans", labels=["PER"], encoder="offline") as project:
        project.add([{"id": item, "text": TEXTS[item]} for item in given])
        with backend(project) as address:
            number, tasks = start(api, "nested", config, rows)
            api("POST", "ml/", {"project": number, "url": address, "title": "ours"})
            for item, value in given.items():
                api("POST", f"tasks/{tasks[item]['id']}/annotations/", annotation(item, value, "spans"))
            until(lambda: len(project.status(assess=False).untaken) == 2)

            by_address = {"title": "addresses", "label_config": config.replace("/>", ' valueType="url"/>', 1)}
            number = api("POST", "projects/", by_address).json()["id"]
            refusal = api("POST", "ml/", {"project": number, "url": address, "title": "ours"}, fails=True)
            assert "400 Client Error" in refusal.text
        assert answers(project) == {"kept": given["kept"][:1]}
        project.add_label("LOC")
        for file in project.status(assess=False).untaken:
            project.add(Path(file))
        assert answers(project) == {"kept": given["kept"][:1], "new": given["new"]}
    print("What did not fit was kept, and could be added.")


def dialogues(api):
    """Turns in the place of a text, and two people who disagree about one."""
    config = """<View><Paragraphs name="text" value="$dialogue" layout="dialogue"/>
    <Choices name="label" toName="text"><Choice value="late"/><Choice value="paid"/></Choices></View>"""
    said = {"agreed": "Not yet 😀", "disputed": "It was paid"}
    asked = {"author": "Ana", "text": "Is it sent?"}
    rows = [{"item_id": item, "dialogue": [asked, {"author": "Bo", "text": said[item]}]} for item in said]
    texts = {item: f"Ana: Is it sent?\nBo: {text}" for item, text in said.items()}
    number, tasks = start(api, "dialogues", config, json.dumps(rows))
    with Project.create("dialogues", task="classify", labels=["late", "paid"], encoder="offline") as project:
        project.add(saved(api, number, "JSON"))
        with backend(project) as address:
            api("POST", "ml/", {"project": number, "url": address, "title": "ours"})
            for item, label in ("disputed", "late"), ("disputed", "paid"), ("agreed", "late"):
                api("POST", f"tasks/{tasks[item]['id']}/annotations/", annotation(item, label, "classify"))
            until(lambda: answers(project).get("agreed") == "late")
        assert len(project.disputes()) == 1
    for kind in EXPORTS:
        assert read_anew(saved(api, number, kind), "classify") == (texts, {"agreed": "late"}), kind
    print("Dialogues came back as texts, and annotations that differ gave no answer.")


if __name__ == "__main__":
    program = str(Path(sys.argv[1]).absolute())
    with TemporaryDirectory() as folder:
        os.chdir(folder)
        os.environ["DREAMLABEL_CACHE"] = str(Path("cache").resolve())
        with label_studio(program, Path("home").resolve()) as api:
            for task in JOBS:
                round_trip(api, task)
            awkward_projects(api)
            dialogues(api)
