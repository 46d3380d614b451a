"""Workbooks are made and checked with openpyxl, which dreamlabel itself does not use."""

import io
from datetime import date, datetime, time, timedelta
from zipfile import ZIP_DEFLATED, ZipFile

import openpyxl
import pytest
import xlsxwriter

from dreamlabel.core.errors import DreamlabelError
from dreamlabel.core.items import Answer, Item, Prediction, Span
from dreamlabel.formats import Row, write
from dreamlabel.formats.streams import source
from dreamlabel.formats.tables.workbook import writer

TABLE = [
    ["id", "text", "label"],
    [1, "The parcel came late", "delivery"],
    [2, "Where is my refund?", "billing"],
]
TEXTS, LABELS = [row[1] for row in TABLE[1:]], [row[2] for row in TABLE[1:]]


def workbook(change=None, **sheets):
    book = openpyxl.Workbook()
    book.remove(book.active)
    for name, rows in sheets.items():
        sheet = book.create_sheet(name)
        for row in rows:
            sheet.append(row)
    if change:
        change(book.worksheets[0])
    book.save(saved := io.BytesIO())
    return saved.getvalue()


def ods(rows):
    names = "".join(
        f' xmlns:{name}="urn:oasis:names:tc:opendocument:xmlns:{name}:1.0"'
        for name in ("office", "table", "text")
    )
    with ZipFile(saved := io.BytesIO(), "w") as archive:
        archive.writestr("mimetype", "application/vnd.oasis.opendocument.spreadsheet")
        archive.writestr("META-INF/manifest.xml", "<manifest/>")
        archive.writestr(
            "content.xml",
            f"<office:document-content{names}><office:body><office:spreadsheet>"
            f'<table:table table:name="One">{rows}</table:table>'
            "</office:spreadsheet></office:body></office:document-content>",
        )
    return saved.getvalue()


def ods_row(text, times=1, columns=1):
    cell = f'<table:table-cell table:number-columns-repeated="{columns}"'
    cell += f' office:value-type="string"><text:p>{text}</text:p></table:table-cell>' if text else "/>"
    return f'<table:table-row table:number-rows-repeated="{times}">{cell}</table:table-row>'


@pytest.mark.parametrize(
    "sheets",
    [
        {"data": TABLE},
        {"data": [["Tickets of May"], [], *TABLE]},
        {"data": [[], [], *([None, None, *row] for row in TABLE)]},
        {"data": [TABLE[0], [], TABLE[1], [None, " "], TABLE[2]]},
        {"empty": [], "data": TABLE},
        {"cover": [["These are the tickets of May, as exported from the help desk."] * 2], "data": TABLE},
        {"labels": [["label", "description"], ["billing", "About money"]], "data": TABLE},
    ],
    ids=range(7),
)
def test_ways_of_laying_out_a_workbook_read_alike(load, sheets):
    found = load("a.xlsx", workbook(**sheets))
    assert (found.ids, found.texts, found.values) == (["1", "2"], TEXTS, LABELS)
    assert all(not item.columns for item in found.items)


def test_the_sheet_is_told_and_can_be_chosen(load, refusal):
    content = workbook(May=TABLE, June=[[], ["text"], ["Thanks"]])
    assert "Sheet: 'May' (--sheet picks another: 'June')" in load("a.xlsx", content).notes
    assert load("a.xlsx", sheet="june").texts == load("a.xlsx", sheet="2").texts == ["Thanks"]
    assert load("a.xlsx", sheet="2").records[0].place == "a.xlsx, row 3"
    assert "Choose from: May, June" in refusal("a.xlsx", sheet="July")
    hidden = workbook(
        lambda sheet: setattr(sheet, "sheet_state", "hidden"), May=TABLE, June=[["text"], ["Thanks"]]
    )
    assert load("a.xlsx", hidden).texts == ["Thanks"]


def test_cells_read_as_the_person_sees_them(load):
    cases = [
        (7.0, "General", "7"),
        (0.1 + 0.2, "General", "0.3"),
        (0.00001, "General", "0.00001"),
        (123456789012345, "General", "123456789012345"),
        (7, "000", "007"),
        (1.5, "0.00", "1.50"),
        (2.675, "0.0#", "2.68"),
        (0.256, "0%", "26%"),
        (-1234.5, '#,##0.00 "kr"', "-1,234.50 kr"),
        (-5, "[$€-407]0;[Red]\\(0\\)", "(5)"),
        (0.5, "# ?/?", "0.5"),
        (True, "General", "TRUE"),
        (date(2024, 2, 1), "dd/mm/yyyy", "2024-02-01"),
        (datetime(2024, 2, 1, 9, 30), "dd/mm/yyyy hh:mm", "2024-02-01 09:30:00"),
        (time(9, 30), "hh:mm", "09:30:00"),
        (timedelta(hours=26), "[h]:mm", "26:00:00"),
        ("007", "General", "007"),
    ]

    def change(sheet):
        for row, (value, number_format, _) in enumerate(cases, 3):
            sheet.cell(row, 2, "some words")
            sheet.cell(row, 3, value).number_format = number_format

    found = load("a.xlsx", workbook(change, data=[[], [None, "text", "cell"]]))
    assert [item.columns["cell"] for item in found.items] == [seen for _, _, seen in cases]


def test_a_merged_label_counts_for_each_of_its_rows(load):
    assert (
        load("a.xlsx", workbook(lambda sheet: sheet.merge_cells("C2:C3"), data=TABLE)).values
        == ["delivery"] * 2
    )


def test_errors_and_formulas_with_no_result_are_counted(load):
    found = load("a.xlsx", workbook(data=[["text", "label"], ["one", "#N/A"], ["two", "=A1"]]))
    assert found.values == [None, None]
    assert "read as empty: 2 (first at a.xlsx, row 2)" in found.notes


def test_contents_count_for_more_than_the_name(load):
    assert load("a.csv", workbook(data=TABLE)).texts == TEXTS
    assert load("a.xls", "text\tlabel\nso good\ta\n").values == ["a"]


def test_ods_is_read_with_its_endless_empty_rows(load):
    assert (
        load("a.ods", ods(ods_row("text") + ods_row("so good", 2) + ods_row("", 10**6, 1024))).texts
        == ["so good"] * 2
    )


def test_a_small_file_that_would_fill_the_memory_is_refused(refusal, monkeypatch):
    for address, message in ("XFD1048576", "the limit is 2,000"), ("ALL1048576", "50,000,000 cells"):
        assert message in refusal(
            "a.xlsx", workbook(lambda sheet, at=address: sheet.__setitem__(at, "x"), data=TABLE)
        )
    assert "50,000,000 cells" in refusal("a.ods", ods(ods_row("x", 10**6, 1000)))
    assert "larger, unpacked" in refusal("a.ods", ods(ods_row('x<text:s text:c="9999999999"/>')))
    monkeypatch.setattr(source, "LARGEST_FILE", 100_000)
    with xlsxwriter.Workbook(repeats := io.BytesIO()) as book:
        book.add_worksheet().write_column(0, 0, ["word " * 1000] * 50)
    assert "limit of 100,000 bytes" in refusal("a.xlsx", repeats.getvalue())
    with ZipFile(lying := io.BytesIO(), "w", ZIP_DEFLATED) as archive:
        archive.writestr("xl/workbook.xml", " " * 150_000)
        archive.infolist()[0].file_size = 10
    assert "limit of 100,000 bytes" in refusal("a.xlsx", lying.getvalue())


def test_damaged_workbooks_are_refused(refusal):
    whole = workbook(data=TABLE)
    assert "damaged or cut short" in refusal("a.xlsx", whole[:-100])
    assert "not a whole xlsx, xls or ods" in refusal("a.xls", b"\xd0\xcf\x11\xe0" + bytes(600))
    assert "empty" in refusal("a.xlsx", workbook(data=[]))


def test_no_cell_is_a_formula_and_none_is_escaped(folder):
    texts = ["=1+1", "@sam hi", "-5 degrees", "{=A1}", "https://example.org", "007"]
    write(
        folder / "f.xlsx",
        [Row(Item(text, text, columns={"=c": 1}), Answer("=x")) for text in texts],
        "classify",
    )
    header, *rows = openpyxl.load_workbook(folder / "f.xlsx").active.iter_rows()
    assert [[cell.value for cell in row] for row in rows] == [[text, text, "=x", "1"] for text in texts]
    assert {cell.data_type for row in (header, *rows) for cell in row} == {"s"}


@pytest.mark.parametrize("count", [2, 77, 1000])
def test_questions_have_a_drop_down_and_are_read_back(folder, load, count):
    labels = [f"late, and {number}" for number in range(count)]
    rows = [
        Row(Item(text, f"00{at}"), None, Prediction(labels[0], 0.5), ((0, len(text)),), why="It is new.")
        for at, text in enumerate(TEXTS)
    ]
    write(folder / "q.xlsx", rows, "classify", labels=labels)
    book = openpyxl.load_workbook(folder / "q.xlsx")
    assert [cell.value for cell in book.active[1]] == ["id", "text", "suggestion", "label", "why"]
    (rule,) = book.active.data_validations.dataValidation
    sheet, cells = rule.formula1.split("!")
    assert (rule.type, str(rule.sqref)) == ("list", "D2:D3")
    assert [cell.value for (cell,) in book[sheet][cells.replace("$", "")]] == labels
    book.active["D3"] = labels[-1]
    book.save(folder / "q.xlsx")
    found = load("q.xlsx", known_labels=labels, needs_text=False)
    assert (found.ids, found.values) == (["000", "001"], [None, labels[-1]])


@pytest.mark.parametrize(
    ("typed", "value"),
    [("late, cold", ["late, cold"]), ("late, cold; wet", ["late, cold", "wet"]), ("[]", [])],
)
def test_several_labels_can_be_typed_in_a_sheet(load, typed, value):
    content = workbook(data=[["id", "labels"], ["1", typed]])
    assert load("q.xlsx", content, "multilabel", ["late, cold", "wet"], needs_text=False).values == [value]


def test_spans_typed_in_a_sheet_cover_only_the_asked_part(folder, load):
    write(
        folder / "q.xlsx", [Row(Item("Ana left. Ana ran", "1"), asked=((10, 17),))], "spans", labels=["PER"]
    )
    book = openpyxl.load_workbook(folder / "q.xlsx")
    book.active.cell(2, [cell.value for cell in book.active[1]].index("spans") + 1, "Ana = PER")
    book.save(folder / "q.xlsx")
    assert load("q.xlsx", task="spans", needs_text=False).answers == [
        Answer([Span(10, 13, "PER")], ((10, 17),))
    ]


def test_what_a_sheet_cannot_hold_is_refused_and_not_cut(tmp_path, load, monkeypatch):
    write(tmp_path / "full.xlsx", [Row(Item("x" * 32767, "a"))], "classify")
    assert load(tmp_path / "full.xlsx").texts == ["x" * 32767]
    with pytest.raises(DreamlabelError, match="'text' of 'b' has 32,768 characters"):
        write(tmp_path / "a.xlsx", [Row(Item("😀" * 16384, "b"))], "classify")
    monkeypatch.setattr(writer, "MOST_ROWS", 3)
    with pytest.raises(DreamlabelError, match="3 rows of 3 columns do not fit"):
        write(tmp_path / "a.xlsx", [Row(Item("a"))] * 3, "classify")
    assert [path.name for path in tmp_path.iterdir()] == ["full.xlsx"]
