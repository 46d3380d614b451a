"""How the files behind a model were read. Its card carries this."""

from dataclasses import replace

from dreamlabel.core.layout import Layout
from dreamlabel.models.model import Model, parts_of, predictor_of


def layouts_of(model: Model) -> list[Layout]:
    card = parts_of(model).card
    return [] if card is None else card.layouts


def with_layouts(model: Model, layouts: list[Layout]) -> Model:
    parts = parts_of(model)
    card = parts.card and replace(parts.card, layouts=layouts)
    return Model(replace(predictor_of(model), parts=replace(parts, card=card)))
