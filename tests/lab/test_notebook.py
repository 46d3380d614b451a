import re
import sys
from base64 import b64decode
from html import escape
from xml.etree import ElementTree

import numpy as np
import pytest
from matplotlib.figure import Figure

from dreamlabel import DreamlabelError
from dreamlabel.lab.plots import Line, draw_curves


def test_a_notebook_gets_the_table_and_the_curves_with_names_as_text(simulate, blobs):
    def metric(truths, predictions):
        return 0.5

    name, metric.__name__ = "<script>alert(1)</script> $x^$", '"><b>mine'
    result = simulate(*blobs, {name: "margin"}, metric=metric)
    result.notes[:] = ["<i>noted \udcff"]
    shown = result._repr_html_()
    assert set(re.findall(r"<(\w+)", shown.encode().decode())) == {
        "div",
        "p",
        "table",
        "tr",
        "th",
        "td",
        "img",
    }
    assert f"<td>{escape(name)}</td>" in shown
    drawing = ElementTree.fromstring(b64decode(re.search('base64,([^"]+)', shown)[1]))
    assert {name, "random"} <= set(drawing.itertext())
    assert len(repr(result)) < 200


def test_the_data_frame_has_a_row_for_each_point_of_each_run(simulate, blobs, monkeypatch):
    result = simulate(*blobs, "margin")
    frame = result.to_pandas()
    assert list(frame) == ["strategy", "run", "cost", "score", "spent", "items", "shown", "asked"]
    for name in "random", "margin":
        runs = frame[frame.strategy == name].pivot(index="run", columns="cost", values="score")
        assert np.array_equal(runs, result[name].runs) and np.array_equal(runs.columns, result[name].cost)
    monkeypatch.setitem(sys.modules, "pandas", None)
    with pytest.raises(DreamlabelError, match="needs pandas"):
        result.to_pandas()


def test_the_band_of_a_metric_that_is_no_share_lies_around_its_curve():
    axes = Figure().subplots()
    draw_curves(axes, {"loss": Line(np.arange(2), np.array([[-2.0, -2.0], [-2.1, -2.1]]))})
    band = axes.collections[0].get_paths()[0].vertices[:, 1]
    assert band.min() < -205 < band.max() < 0
