import re
from pathlib import Path

import pytest

from dreamlabel import Model

MANUAL = Path(__file__).parents[2] / "docs/shipping.md"


def test_the_manuals_component_gives_the_models_predictions(saved, examples):
    [example] = re.findall(r"^```python\n(.*?)^```", MANUAL.read_text("utf-8"), re.S | re.M)
    exec(example.replace('"news-model"', repr(str(saved / "spans"))), names := {})
    nlp, texts = names["nlp"], examples["spans"][1][:10]
    found = [[(each.start_char, each.end_char, each.label_) for each in doc.ents] for doc in nlp.pipe(texts)]
    assert any(found) and found == Model.load(saved / "spans").predict(texts)

    nlp.add_pipe("dreamlabel", "topics", config={"folder": str(saved / "classify")})
    model = Model.load(saved / "classify")
    expected = dict(zip(model.labels, model.predict_proba(texts[:1])[0], strict=True))
    assert nlp(texts[0]).cats == pytest.approx(expected)
