import pytest
from seqeval.metrics.sequence_labeling import get_entities

from dreamlabel.core.errors import DreamlabelError
from dreamlabel.core.items import Answer, Item, Span
from dreamlabel.core.words import split_passages
from dreamlabel.formats import Row, write

TWO_PEOPLE = [(0, 8, "PER"), (9, 11, "PER")]


@pytest.fixture
def written(folder):
    def written(*rows, task="spans"):
        result = write(folder / "out.conll", rows, task)
        return (folder / "out.conll").read_text(encoding="utf-8"), "\n".join(result.notes)

    return written


def answered(text, *spans, ranges=None):
    return Row(Item(text), Answer([Span(*span) for span in spans], ranges))


@pytest.mark.parametrize("name", ["a.conll", "a.txt", "a.testb"])
@pytest.mark.parametrize(
    "content",
    [
        "-DOCSTART- -X- -X- O\n\nAna I-PER\nRuiz I-PER\nBo B-PER\nleft O\n",
        "-DOCSTART- O\r\nAna  B-PER\r\nRuiz\tE-PER \r\nBo S-PER\r\nleft O\r\n \r\n",
        "###MEDLINE:1\n\nAna\tB-PER\nRuiz\tL-PER\nBo\tU-PER\nleft\tO\n\t\n",
        "# id = 3\nAna N I-NP B-PER\nRuiz N I-NP I-PER\nBo N I-NP B-PER\nleft V I-VP O",
        "B-PER\tAna\nI-PER\tRuiz\nB-PER\tBo\nO\tleft\n",
        "Ana B-PER\nRuiz M-PER\nBo B-PER\nleft O\n",
        "1\tAna\tB-PER\n2\tRuiz\tI-PER\n3\tBo\tB-PER\n4\tleft\tO\n",
    ],
)
def test_layouts_and_schemes_read_alike(load, name, content):
    found = load(name, content, None)
    assert (found.task, found.texts, found.values) == ("spans", ["Ana Ruiz Bo left"], [TWO_PEOPLE])


@pytest.mark.parametrize("name", ["a.conll", "a.txt", "a.tsv"])
@pytest.mark.parametrize("prefix", ["I-", ""])
def test_io_tags_are_read_with_or_without_their_prefix(load, name, prefix):
    content = f"Ana\t{prefix}PER\nRuiz\t{prefix}PER\nOslo\t{prefix}LOC\nand\tO\nthen\tO\n"
    assert load(name, content, None).values == [[(0, 8, "PER"), (9, 13, "LOC")]]


def test_a_hash_is_a_token_unless_the_line_is_a_remark(load):
    found = load("a.conll", "#Oslo\tB-LOC\nis\tO\n#\tO\n1\tO\n\n# from the web\n# O\n2 O\n", "spans")
    assert (found.texts, found.values) == (["#Oslo is # 1", "# 2"], [[(0, 5, "LOC")], []])


def test_tokens_without_tags_are_unlabelled(load):
    assert load("a.conll", "Ana\nleft\n\nBo\n", "spans").values == [None, None]
    assert load("a.conll", "Ana B-PER\n\nBo\nleft\n", "spans").values == [[(0, 3, "PER")], None]


def test_plain_tags_and_chosen_columns(load):
    found = load("a.txt", "Ana\tNOUN\nleft\tVERB\n.\tPUNCT\n\nBo\tNOUN\nran\tVERB\n", None)
    assert (found.task, found.values[1]) == ("tags", [(0, 2, "NOUN"), (3, 6, "VERB")])
    assert load("a.conll", "Ana NNP B-PER\n", None, label="2").values == [[(0, 3, "NNP")]]
    assert load("a.conll", "NOUN Ana\n", "tags", label="1").texts == ["Ana"]
    assert load("a.conll", "Ana B-PER\n", "spans", label="none").values == [None]
    assert "none imported" in load("a.conll", "Ana B-PER\n", "classify").notes


@pytest.mark.parametrize(
    "content", ["good film\nbad film\n\nvitamin O", "Room 1\nRoom 2\nRoom 3\n\nRoom 4\nRoom 5"]
)
def test_short_texts_are_not_taken_for_conll(load, content):
    assert load("a.txt", content, "spans").texts == [line for line in content.splitlines() if line]


@pytest.mark.parametrize("line", ["Bo", "New York B-LOC", "Bo PER"])
def test_a_broken_line_is_refused(refusal, line):
    assert refusal("a.conll", f"Ana B-PER\nmet O\n{line}\nthere O\n", "spans").startswith("a.conll, line 3: ")


def test_neighbours_stay_two_entities(written):
    content, _ = written(answered("Ana Ruiz Bo left", *TWO_PEOPLE))
    assert content == "Ana\tB-PER\nRuiz\tI-PER\nBo\tB-PER\nleft\tO\n\n"
    tags = [line.split("\t")[1] for line in content.strip().splitlines()]
    assert get_entities(tags) == [("PER", 0, 1), ("PER", 2, 2)]


def test_words_are_split_at_span_edges(written):
    content, notes = written(
        answered("日米会", (0, 1, "LOC"), (1, 2, "LOC")), answered("pumpA7inlet", (4, 6, "PART"))
    )
    assert content == "日\tB-LOC\n米\tB-LOC\n会\tO\n\npump\tO\nA7\tB-PART\ninlet\tO\n\n"
    assert "Words split at the edge of an entity: 1" in notes


def test_unknown_text_is_never_written_as_outside(written, load):
    assert written(Row(Item("Ana left")))[0] == "Ana\t_\nleft\t_\n\n"
    assert written(answered("Ana left", (0, 3, "PER"), ranges=((0, 3),)))[0] == ""
    text = "Ana left the town early. " * 40
    first, second, *others = split_passages(Item(text))
    _, notes = written(answered(text, (0, 3, "PER"), ranges=((0, second.start + 3),)))
    found = load("out.conll", task="spans")
    assert ([len(item.tokens) for item in found.items], found.values) == (
        [len(first.words)],
        [[(0, 3, "PER")]],
    )
    assert f"not wholly judged (JSONL keeps them): {len(others) + 1}" in notes


def test_labels_with_spaces_come_back_to_a_project_that_knows_them(written, load):
    content, notes = written(answered("Oslo", (0, 4, "big city")))
    assert content == "Oslo\tB-big_city\n\n"
    assert "'big city' is written as 'big_city'" in notes
    assert load("out.conll", task="spans", known_labels=["big city"]).values == [[(0, 4, "big city")]]
    with pytest.raises(DreamlabelError, match="Rename one"):
        written(answered("a b", (0, 1, "x y"), (2, 3, "x_y")))
