import pytest

TEXTS = ["The parcel came late, and wet", "Where is my refund today?", "Thanks for all the help"]
LABELS = ["delivery", "billing", "delivery"]


def table(separator=",", header="text,label", before="", after="", end="\n"):
    rows = [f'"{text}"{separator}{label}{after}' for text, label in zip(TEXTS, LABELS, strict=True)]
    return before + end.join([header.replace(",", separator) + after] * bool(header) + rows) + end


@pytest.mark.parametrize("name", ["a.csv", "a.tsv"])
@pytest.mark.parametrize("header", ["text,label", " Review Text ,CATEGORY", "kommentar,label", ""])
@pytest.mark.parametrize(
    "changes",
    [
        {},
        {"separator": ";"},
        {"separator": "\t"},
        {"separator": "|"},
        {"end": "\r\n"},
        {"end": "\r"},
        {"end": "\n\n"},
        {"end": "\n,\n"},
        {"after": ",,"},
        {"before": "Tickets of May\n\n"},
        {"before": "sep=;\r\n", "separator": ";"},
    ],
    ids=str,
)
def test_ways_of_saving_a_table_read_alike(load, name, header, changes):
    found = load(name, table(header=header, **changes))
    assert (found.texts, found.values) == (TEXTS, LABELS)
    assert all(not item.columns for item in found.items)


@pytest.mark.parametrize("title", ["Tickets,\n,\n", "Feedback,\n", "Made by,Ana\n", "Tickets, May, 2024\n"])
def test_title_rows_are_passed_over_and_told(load, title):
    found = load("a.csv", table(before=title))
    assert (found.texts, found.values) == (TEXTS, LABELS)
    assert "Title rows above the table, passed over: 1 (a.csv, line 1)" in found.notes


@pytest.mark.parametrize(
    ("content", "texts"),
    [
        ("id;text\n1;late, cold, dear\n", ["late, cold, dear"]),
        ("text\nred; green\n", ["red; green"]),
        ("text\nred,green\nblue,pink\n", ["red,green", "blue,pink"]),
        ("late, and cold\nquick, and warm\n", ["late, and cold", "quick, and warm"]),
        ("it was late, cold, dear\nit was fine\n", ["it was late, cold, dear", "it was fine"]),
        ('text\n"one\n\nsay ""two"""\n', ['one\n\nsay "two"']),
        ('text,n\r\n" Hi\r\nfrom\r\nOslo ",1\r\n', [" Hi\r\nfrom\r\nOslo "]),
        ('id, text\n1, "late, cold"\n', ["late, cold"]),
        ("text,label\none,\ntwo,\nthree,\n", ["one", "two", "three"]),
        ("Great\nThe food was very bad\n", ["Great", "The food was very bad"]),
        ("text,\none,\ntwo,\n", ["one", "two"]),
        ("text,label\none,a\ntext,label\ntwo,b\n", ["one", "two"]),
        ("text,label\n'=1+1,a\n", ["'=1+1"]),
        ("text\n" + "ab " * 70000, ["ab " * 70000]),
    ],
    ids=lambda value: repr(value)[:30],
)
def test_texts_are_kept_whole(load, content, texts):
    assert load("a.csv", content).texts == texts


def test_cells_are_strings_as_written(load):
    found = load("a.csv", "id,text,label\n007,42,0\n7,1.50,1\n")
    assert (found.ids, found.texts, found.values) == (["007", "7"], ["42", "1.50"], ["0", "1"])
    found = load("a.csv", "text,label\nnull,NA\nNaN,None\nfine,\n")
    assert (found.texts, found.values) == (["null", "NaN", "fine"], ["NA", "None", None])


@pytest.mark.parametrize("last", ['on my way"', '"Great" she said', 'say "no" now'])
def test_stray_quotes_in_unquoted_tsv_swallow_no_rows(load, last):
    found = load("a.tsv", f'ham\tsee you at nine\nspam\t"Free entry now\nham\tfine by me\nham\t{last}\n')
    assert found.texts == ["see you at nine", '"Free entry now', "fine by me", last]
    assert found.values == ["ham", "spam", "ham", "ham"]


@pytest.mark.parametrize(
    ("content", "message"),
    [
        ('text,label\n"a\nb",x\nlate, cold,y\n', "line 4: the table has 2 columns, but this row has 3"),
        ("text,label\none,x\ntwo\n", "line 3: the table has 2 columns, but this row has 1"),
        ('text,label\nok,x\n"open,y\nnext,z\n', "line 3: a quote that opens in this row is never closed"),
        ('text,label\n"open,y\n"next",z\n', "line 2: a quote that opens in this row does not end"),
        ("a,b\n1,2\n3,4\n", "no column holds text"),
        ("text" + ",x" * 3000 + "\n", "the limit is 2,000"),
    ],
    ids=lambda value: value[:20],
)
def test_broken_tables_are_refused_at_their_line(refusal, content, message):
    assert message in refusal("a.csv", content)


def test_options_override_every_guess(load, refusal):
    content = "Subject^Body^Kind^No\nLate^It came late^x^1\n^Only a body^y^2\n"
    found = load("a.csv", content, separator="^", text=("subject", "2"), label="KIND", id="4")
    assert found.texts == ["Late\n\nIt came late", "Only a body"]
    assert (found.values, found.ids) == (["x", "y"], ["1", "2"])
    assert load("a.csv", "text\nhello\n", header=False).texts == ["text", "hello"]
    assert load("a.csv", "What did you make of it?\nGood\n", header=True).texts == ["Good"]
    assert load("a.csv", "a,b\nc,d\n", separator="none", header=False).texts == ["a,b", "c,d"]
    assert "Did you mean 'text'?" in refusal("a.csv", table(), text=("txt",))
    assert "both --text and --label" in refusal("a.csv", table(), text=("1",), label="text")
    assert "--separator must be one character" in refusal("a.csv", table(), separator="::")


def test_label_none_keeps_the_column_as_the_users(load):
    found = load("a.csv", table(), label="none")
    assert found.values == [None] * 3
    assert [item.columns["label"] for item in found.items] == LABELS


def test_an_unrelated_column_is_named_but_not_imported(load):
    found = load("a.csv", table(header="text,channel"))
    assert found.values == [None] * 3
    assert "If 'channel' holds them, name it with --label" in found.notes


def test_labels_of_another_task_are_not_dropped_in_silence(load):
    assert "'label' does not suit the task spans" in load("a.csv", table(), "spans").notes


def test_known_labels_find_their_column(load):
    assert load("a.csv", table(header="text,queue"), known_labels=["Billing", "delivery"]).values == LABELS
    assert load("a.csv", table(header="text,category"), known_labels=["urgent"]).values == [None] * 3
    assert load("a.csv", table(header="text,suggestion"), known_labels=LABELS).values == [None] * 3
    assert load("a.csv", "text,is_retweet\nhello,0\nbye,1\n", known_labels=["0", "1"]).values == [None] * 2


def test_the_text_is_found_by_content(load):
    rows = [f"https://example.org/{'x' * 90}{n},{text.replace(',', '')},{n}" for n, text in enumerate(TEXTS)]
    found = load("a.csv", "\n".join(["link,anliegen,review", *rows]))
    assert found.texts[1:] == TEXTS[1:]
    assert "Text: 'anliegen', which has the most words" in found.notes


@pytest.mark.parametrize(
    ("content", "values"),
    [
        (
            "how does it work,question\nit works well,praise\nis it on,question\n",
            ["question", "praise", "question"],
        ),
        ("great review,pos\nawful film,neg\n", ["pos", "neg"]),
        ("1,what a good film\n0,what a bad film\n", ["1", "0"]),
        ("1,what a good film\n2,what a bad film\n3,so so\n", [None] * 3),
        ("a good film,pos,no\na bad film,neg,no\na fine film,pos,se\n", [None] * 3),
    ],
)
def test_headerless_files_keep_their_first_row(load, content, values):
    assert load("a.csv", content).values == values


def test_rows_without_text_are_counted(load):
    found = load("a.csv", "id,text,label\n1,one,a\n2, ,\n3,,b\n")
    assert found.ids == ["1"]
    assert "Rows with no text, passed over: 1 (a.csv, line 3)" in found.notes
    assert "Rows with a label but no text, passed over: 1 (a.csv, line 4)" in found.notes


def test_answers_need_an_id_but_no_text(load, refusal):
    found = load("a.csv", "id,label,comment\n7,a,not sure\n8,,\n", needs_text=False)
    assert (found.ids, found.texts, found.values) == (["7", "8"], ["", ""], ["a", None])
    assert "--id" in refusal("a.csv", table(), needs_text=False)
    assert "--id" in refusal("a.csv", table(header=""), needs_text=False)


def test_typed_label_lists(load, refusal):
    cells = ["a; b", "a|b", '"[""a"", ""b""]"', "\"['a', 'b']\"", '"a, b"', "[]", ""]
    found = load("a.csv", "text,labels\n" + "".join(f"words,{cell}\n" for cell in cells), None)
    assert (found.task, found.values) == ("multilabel", [["a", "b"]] * 4 + [["a, b"], [], None])
    assert load("a.csv", 'text,labels\nwords,"a, b"\n', "multilabel").values == [["a", "b"]]
    assert "line 2" in refusal("a.csv", "text,labels\nwords,\"['a' 'b', 'c']\"\n", "multilabel")


def test_typed_spans_mark_whole_words_wherever_they_are(load, refusal):
    found = load(
        "a.csv", "text,spans\nAna Ruiz met Ana in Anatolia,Ana = PER; Ana Ruiz=PER\nNo one,[]\n", "spans"
    )
    assert found.values == [[(0, 8, "PER"), (13, 16, "PER")], []]
    assert "line 2: 'Bo' is not in" in refusal("a.csv", "text,spans\nBob left,Bo = PER\n", "spans")
    assert "is not spans" in refusal("a.csv", "text,spans\nBob left,Bob\n", "spans")
