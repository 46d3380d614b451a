import shutil

import pytest
from fastapi.testclient import TestClient
from visiting import job, until, upload

from dreamlabel import Project
from dreamlabel.cli.main import main
from dreamlabel.formats.streams import source
from dreamlabel.serving import shelf as shelves
from dreamlabel.serving.service import served
from dreamlabel.serving.shelf import Shelf
from dreamlabel.web.app import ShelfApp

SITE = "http://127.0.0.1:8765"
TICKETS = b"key;subject;body;month\nk1;Late;My parcel is late;May\nk2;Bill;I was billed twice;June\n"


@pytest.fixture
def shelf(tmp_path, monkeypatch):
    monkeypatch.setattr(shelves, "LOOK_SECONDS", 0.05)
    with Shelf(tmp_path, "offline") as shelf:
        yield shelf


@pytest.fixture
def client(shelf):
    return TestClient(ShelfApp(shelf, "front"), base_url=f"{SITE}/for/front/api/")


@pytest.fixture
def project(make_project):
    return make_project("classify", ["spam", "ham"], ["win now", "see you"])


def screen_at(client, secret):
    return client.get(f"{SITE}/for/{secret}/api/screen")


def files_in(folder):
    return [path.name for path in folder.rglob("*") if path.is_file() and path.name != "lock"]


def test_a_project_is_made_as_its_preview_shows_with_the_goal_and_the_shown_columns(client, tmp_path):
    given = {
        "upload": upload(client, {"tickets.csv": TICKETS}),
        "task": "classify",
        "labels": ["late", "bill"],
    }
    given["reading"] = {"text": ["subject", "body"], "id": "key"}
    rows = job(client, "preview", **given)["facts"]["rows"]
    settings = {"find": "late", "recall": 0.9, "show": ["month"]}
    assert job(client, "create", name="May tickets", settings=settings, **given)["facts"]["items"] == 2
    assert "tickets.csv" not in files_in(tmp_path)
    with Project.open(tmp_path / "May tickets") as project:
        asked, kept = project.ask(2), project.configure()
    assert sorted((each.id, each.text) for each in asked) == [(row["id"], row["text"]) for row in rows]
    assert (kept.find, kept.recall, list(kept.show)) == ("late", 0.9, ["month"])
    [listed] = client.get("projects").json()["projects"]
    assert (listed["name"], listed["task"], listed["items"], listed["answered"]) == (
        "May tickets",
        "classify",
        2,
        0,
    )


@pytest.mark.parametrize(
    "files",
    [
        {"t.csv": b"id,text\n1,one text\n2,a comma, unquoted\n"},
        {"mail/a.txt": b"fine", "mail/b.txt": b"a\0b c\n" * 9},
    ],
    ids=["table", "folder"],
)
def test_a_bad_file_gets_the_commands_message_and_leaves_nothing(
    files, client, tmp_path, tmp_path_factory, monkeypatch, capsys
):
    monkeypatch.chdir(elsewhere := tmp_path_factory.mktemp("elsewhere"))
    for name, content in files.items():
        (elsewhere / name).parent.mkdir(exist_ok=True)
        (elsewhere / name).write_bytes(content)
    with pytest.raises(SystemExit):
        main(["init", "p", name.partition("/")[0], "--task", "classify", "--encoder", "offline"])
    report = job(client, "create", upload=(sent := upload(client, files)), name="p", task="classify")
    assert f"Error: {report['error']}\n" == capsys.readouterr().err
    client.post(f"uploads/{sent}/discard")
    assert files_in(tmp_path) == [] and not (tmp_path / "p").exists()


def test_an_upload_keeps_to_the_limits_and_to_its_own_folder(client, tmp_path, monkeypatch):
    def begin(count=1, size=1):
        return client.post("uploads", json={"count": count, "name": "big.csv", "size": size}).json()

    def refusal(name, content=b"text"):
        return client.put(f"uploads/{begin()['id']}", params={"name": name}, content=content).json()["error"]

    assert "big.csv: larger, unpacked, than the limit of 2,147,483,648" in begin(size=2**31 + 1)["error"]
    assert "1,000,000 files" in begin(count=1_000_001)["error"]
    for name in "../../beside.txt", str(tmp_path / "beside.txt"), "", "a\0b":
        assert "is no name for a file" in refusal(name)
    assert "cannot be stored" in refusal("long" * 100) and files_in(tmp_path) == []
    monkeypatch.setattr(source, "LARGEST_FILE", 10)
    assert "than the limit of 10 bytes" in refusal("understated.csv", b"x" * 11)
    assert "not complete" in client.post("preview", json={"upload": begin(count=2)["id"]}).json()["error"]


@pytest.mark.parametrize("name", ["", "..", "a/b", ".hidden", "NOTES", "x" * 61])
def test_a_name_that_is_taken_or_no_folders_is_refused(name, project, client):
    body = {"upload": upload(client, {"t.csv": TICKETS}), "task": "classify", "name": name}
    assert client.post("create", json=body).json()["error"].endswith(("either end.", "Choose another."))


def test_each_link_leads_to_its_own_project_and_only_the_first_to_the_start_page(
    project, client, tmp_path, monkeypatch
):
    ana = project.add_annotator("ana")
    assert screen_at(client, ana).json()["annotator"] == "ana"  # before the owner has opened it
    own = client.post("open", json={"name": "notes"}).json()["secret"]
    for secret in own, ana, "wrong":
        assert client.get(f"{SITE}/for/{secret}/api/projects").status_code in (403, 404)
    assert "unknown project" in client.post("open", json={"name": ".."}).json()["error"]

    shutil.copytree(project.folder, tmp_path / "copy")
    other = client.post("open", json={"name": "copy"}).json()["secret"]
    assert [screen_at(client, secret).json()["project"] for secret in (own, other)] == ["notes", "copy"]
    project.remove_annotator("ana")
    assert screen_at(client, ana).status_code == 403


def test_an_idle_project_is_let_go_and_one_that_is_served_elsewhere_says_so(
    project, shelf, client, monkeypatch
):
    own = client.post("open", json={"name": "notes"}).json()["secret"]
    with shelf.visit("notes") as service:
        monkeypatch.setattr(shelves, "IDLE_SECONDS", 0)
    until(lambda: service.trainer.process.poll() is not None)
    until(lambda: not shelf._seats["notes"]._turn.locked())
    with served(project):
        assert (reply := screen_at(client, own)).status_code == 503 and "served already" in reply.text
    assert screen_at(client, own).json()["texts"] == 2


def test_a_damaged_project_is_listed_with_its_fault(project, client, tmp_path):
    (tmp_path / "broken").mkdir()
    (tmp_path / "broken/project.sqlite").write_text("no database " * 100)
    notes = {each["name"]: each["note"] for each in client.get("projects").json()["projects"]}
    assert notes["notes"] is None and "damaged" in notes["broken"]
