import re
from pathlib import Path

from dreamlabel import Model

MANUAL = Path(__file__).parents[2] / "docs/ship.md"


def test_the_manuals_component_gives_the_models_predictions(saved, examples):
    [example] = re.findall(r"^```python\n(.*?)^```", MANUAL.read_text("utf-8"), re.S | re.M)
    example = example.replace('"dreamlabel"', '"labeller"')  # spaCy takes a name once in a process
    exec(example.replace('"news-model"', repr(str(saved / "spans"))), names := {})
    nlp, texts = names["nlp"], examples["spans"][1][:10]
    found = [[(each.start_char, each.end_char, each.label_) for each in doc.ents] for doc in nlp.pipe(texts)]
    assert any(found) and found == Model.load(saved / "spans").predict(texts)

    nlp.add_pipe("labeller", "topics", config={"folder": str(saved / "classify")})
    model = Model.load(saved / "classify")
    assert nlp(texts[0]).cats == {label: label == model.predict(texts[:1])[0] for label in model.labels}
