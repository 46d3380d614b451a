import errno
import re
from html.parser import HTMLParser

import numpy as np
import pytest
from matplotlib.figure import Figure
from scipy import stats

from dreamlabel import DreamlabelError
from dreamlabel.core.files import check_file_place
from dreamlabel.lab import write_report
from dreamlabel.lab.plots import Line, draw_curves


class Page(HTMLParser):
    def __init__(self, path):
        super().__init__()
        self.tags, self.texts = [], []
        self.feed(path.read_text(encoding="utf-8"))

    def handle_starttag(self, tag, attributes):
        self.tags.append(tag)

    def handle_data(self, text):
        self.texts.append((self.tags[-1] if self.tags else "", text))


@pytest.mark.parametrize("others", [0, 7])
def test_names_and_labels_are_shown_literally(others, simulate, blobs, tmp_path):
    name = r"_<b>$\oops{$ & 日本"
    train, test = ((vectors, [f"<i>{label}" for label in answers]) for vectors, answers in blobs)
    strategies = dict.fromkeys([name, *map(str, range(others))], "margin")
    write_report(simulate(train, test, strategies, budget=7), tmp_path / "out.html")
    page = Page(tmp_path / "out.html")
    assert {("td", name), ("text", name), ("dd", "<i>a, <i>b, <i>c")} <= set(page.texts)
    assert not {"b", "i"} & set(page.tags)


def test_a_sequence_report_has_three_charts_and_refers_to_nothing_outside(simulate, sentences, tmp_path):
    result = simulate(*sentences, "sesal", task="spans", encoder="offline", budget=8, repeats=1)
    write_report(result, path := tmp_path / "new" / "out.html")
    page = Page(path)
    assert page.tags.count("svg") == 3
    assert {("text", "items"), ("text", "words shown"), ("text", "words asked")} <= set(page.texts)
    assert not re.search(r'(href="|src="|url\()[^#]|<script|<link', path.read_text(encoding="utf-8"))


def test_curves_differ_without_colour_and_a_band_is_the_t_interval(rng):
    axes, runs = Figure().subplots(), rng.uniform(0.4, 0.6, (5, 3))
    draw_curves(axes, {name: Line(np.arange(3), runs) for name in ["random", *"abcdefghijkl"]})
    assert len({(line.get_linestyle(), line.get_marker()) for line in axes.lines}) == 13
    corners = axes.collections[0].get_paths()[0].vertices
    interval = stats.ttest_1samp(100 * runs[:, 1], 0).confidence_interval()
    assert sorted(corners[corners[:, 0] == 1, 1]) == pytest.approx(interval)


@pytest.mark.parametrize(
    ("name", "message"),
    [(".", "a folder"), ("data.csv", "one of the inputs"), ("data.csv/out.html", "cannot be written")],
)
def test_a_bad_path_is_refused_and_nothing_is_touched(name, message, tmp_path):
    (data := tmp_path / "data.csv").write_text("kept")
    with pytest.raises(DreamlabelError, match=message):
        check_file_place(tmp_path / name, "report", [data])
    assert [path.read_text() for path in tmp_path.iterdir()] == ["kept"]


def test_a_full_disk_is_found_before_the_work(tmp_path, monkeypatch):
    def refuse(*_):
        raise OSError(errno.ENOSPC, "No space left on device")

    monkeypatch.setattr("os.mkdir", refuse)
    with pytest.raises(DreamlabelError, match="cannot be written"):
        check_file_place(tmp_path / "out.html", "report")
