import zipfile
from pathlib import Path

import pytest
from editing import edit, rows_of, save, values, without_marks

from dreamlabel import DreamlabelError, Project
from dreamlabel.project import guidelines, notes
from dreamlabel.project.file_notes import FLAG, NOTE

TEXTS = [{"id": id, "text": f"Letter {id}", "note": "the user's own"} for id in "abc"]
AWKWARD = '=1+1, "or"\n007 𝒳'


def noted(project, **filters):
    return {each.id: (each.note, each.is_flagged) for each in project.notes(**filters)}


@pytest.fixture
def project(make):
    project = make(TEXTS)
    project.answer("a", "spam"), project.answer("b", "ham")
    project.note("a", AWKWARD, flag=True)
    return project


def test_a_note_and_a_flag_are_set_apart_filtered_and_cleared(project):
    project.note("c", "Ask the bank")
    project.note("b", flag=True)
    assert list(noted(project).items()) == [
        ("b", ("", True)),
        ("c", ("Ask the bank", False)),
        ("a", (AWKWARD, True)),
    ]
    assert [list(noted(project, **each)) for each in ({"flagged": True}, {"query": "BANK letter"})] == [
        ["b", "a"],
        ["c"],
    ]
    project.note("a", ""), project.note("b", flag=False), project.remove("c")
    assert noted(project) == {"a": ("", True)}
    assert [project.undo(), project.undo()] == ["c", "b"]
    assert (set(noted(project)), values(project)) == ({"a", "c"}, {"a": "spam"})


@pytest.mark.parametrize(
    ("change", "message"),
    [
        ({"id": "z", "text": "x"}, "no item"),
        ({"id": "a", "text": "x" * 2001}, "2,000 characters"),
        ({"id": "a", "text": "a\0b"}, "control character"),
        ({"id": "a", "text": "\ud800"}, "control character"),
        ({"id": "a", "text": 3}, "must be a text"),
        ({"id": "a", "text": "x", "flag": "no"}, "True or False"),
        ({"id": "a", "text": "x", "annotator": "nobody"}, "nobody"),
    ],
)
def test_a_bad_note_is_refused_and_changes_nothing(project, change, message):
    with pytest.raises(DreamlabelError, match=message):
        project.note(**change)
    assert noted(project) == {"a": (AWKWARD, True)}


def test_a_note_never_replaces_words_that_its_author_had_not_seen(project):
    store = project._store
    project.note("b", "first")
    seen = store.history.last_seq
    project.note("b", "first\nsecond")
    notes.write(store, "ana", "b", "first\nthird", seen=seen, request="once")
    notes.write(store, "ana", "b", "", seen=seen)
    assert noted(project)["b"] == ("first\nsecond\nthird", False)
    project.note("b", "")
    notes.write(store, "ana", "b", "first\nthird", seen=seen, request="once")
    assert "b" not in noted(project)


def test_two_notes_that_were_joined_past_the_limit_can_be_edited(project):
    seen = project._store.history.last_seq
    project.note("b", "a" * 1500)
    notes.write(project._store, "ana", "b", "b" * 1500, seen=seen)
    project.note("b", edited := noted(project)["b"][0].replace("b", "c"))
    assert noted(project)["b"][0] == edited == "a" * 1500 + "\n" + "c" * 1500


@pytest.mark.parametrize(
    ("name", "format"),
    [
        *((f"out.{ending}", None) for ending in ("csv", "tsv", "xlsx", "jsonl", "parquet")),
        *(("out.json", "label-studio"), ("out.jsonl", "prodigy"), ("out.jsonl", "doccano")),
    ],
)
def test_an_export_brings_its_notes_to_a_new_project_and_changes_none_in_its_own(
    project, make, tmp_path, name, format
):
    project.note("c", flag=True)
    file = tmp_path / name
    assert "only --all writes: 1." in " ".join(project.export(file, format).notes)
    project.export(file, format, all=True)
    before = project.history()
    project.add_answers(file)
    assert project.history() == before
    other = make(file)
    assert noted(other) == noted(project)
    assert not {NOTE, FLAG} & other._store.items.named("a").item.columns.keys()


def test_a_note_does_not_run_in_a_spreadsheet_and_its_escape_is_no_edit(project, tmp_path):
    project.export(file := tmp_path / "out.csv")
    assert [(row[NOTE], row[FLAG]) for row in rows_of(file)] == [(f"'{AWKWARD}", "yes"), ("", "")]
    project.add_answers(
        save(file, [{name: row[name] for name in row if name != "text"} for row in rows_of(file)])
    )
    assert noted(project) == {"a": (AWKWARD, True)}


def test_edited_cells_come_back_once_and_go_with_their_import(project, tmp_path):
    project.export(file := tmp_path / "out.csv", all=True)
    edit(file, {"a": "", "c": "Unreadable"}, column=NOTE), edit(file, {"b": "X"}, column=FLAG)
    with pytest.raises(DreamlabelError, match="lacks its note about 'a'"):
        project.export(file, all=True)
    assert "has changed: 3." in " ".join(project.add_answers(file).notes)
    assert noted(project) == {"a": ("", True), "b": ("", True), "c": ("Unreadable", False)}
    assert project.imports()[-1].answers == 0
    project.note("b", flag=False), project.note("c", "Read it after all")
    project.add_answers(file)
    assert noted(project) == {"a": ("", True), "c": ("Read it after all", False)}
    project.undo_import()
    assert noted(project) == {"a": (AWKWARD, True), "c": ("Read it after all", False)}


@pytest.mark.parametrize("has_marks", [True, False])
def test_an_old_export_undoes_no_newer_note(project, tmp_path, has_marks):
    project.export(file := tmp_path / "out.csv")
    project.note("a", "Settled", flag=False), project.note("b", "Newer")
    edit(file, {"b": "From the file"}, column=NOTE)
    project.add_answers(file if has_marks else without_marks(file))
    assert noted(project) == {"a": ("Settled", False), "b": ("Newer\nFrom the file", False)}


@pytest.mark.parametrize("cell", ["", "Unsure"])
def test_a_column_added_to_a_sheet_adds_to_a_note(project, tmp_path, cell):
    project.note("c", "Earlier")
    project.write_questions(file := tmp_path / "sheet.csv", 1)
    project.add_answers(save(file, [row | {"Dreamlabel note": cell} for row in rows_of(file)]))
    assert noted(project)["c"] == (f"Earlier\n{cell}".strip(), False)


@pytest.mark.parametrize(
    ("row", "message"),
    [
        ({"id": "b", "text": "Letter b", FLAG: "perhaps"}, "line 3: dreamlabel_flag holds yes, no"),
        ({"id": "z", "text": "Letter z", FLAG: "yes"}, "line 3: there is no item"),
        ({"id": "b", "text": "Another", FLAG: "yes"}, "line 3: the text of 'b' was"),
    ],
)
def test_a_file_with_a_bad_note_changes_nothing(project, tmp_path, row, message):
    file = save(tmp_path / "bad.csv", [{"id": "c", "text": "Letter c", FLAG: "yes"}, row])
    with pytest.raises(DreamlabelError, match=message):
        project.add_answers(file)
    assert list(noted(project)) == ["a"]


def test_only_the_owner_changes_the_guidelines_and_never_unseen(project):
    project.set_guidelines(" One\r\nTwo\n")
    with pytest.raises(DreamlabelError, match="only the project's owner"):
        guidelines.write(project._store, "ana", "Mine")
    with pytest.raises(DreamlabelError, match="were changed"):
        guidelines.write(project._store, "owner", "Mine", was="One")
    with pytest.raises(DreamlabelError, match="50,000 characters"):
        project.set_guidelines("x" * 50_001)
    assert project.guidelines == "One\nTwo"
    project.set_guidelines(None)
    assert project.guidelines == ""


def test_a_migrated_project_takes_notes_and_guidelines_and_its_copies_keep_them(tmp_path):
    with zipfile.ZipFile(Path(__file__).parents[1] / "release/formats/1.zip") as packed:
        (folder := tmp_path / "old").mkdir()
        (folder / "project.sqlite").write_bytes(packed.read("projects/classify/project.sqlite"))
    with Project.open(folder) as project:
        assert (project.notes(), project.guidelines) == ([], "")
        project.note("t0", AWKWARD, flag=True), project.set_guidelines("Be strict.")
        project.backup(tmp_path / "backup")
        held = project.notes(), project.guidelines, project.answers()
    Project.recover(folder, tmp_path / "recovered")
    (folder / "project.sqlite").write_bytes(b"ruined" * 1000)
    Project.recover(folder, tmp_path / "from its backups")
    for name in "backup", "recovered", "from its backups":
        with Project.open(tmp_path / name) as copy:
            assert (copy.notes(), copy.guidelines, copy.answers()) == held
