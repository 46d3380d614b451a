"""What a served model takes and gives, and the OpenAPI document that says so."""

from collections.abc import Sequence
from importlib.metadata import version
from typing import Annotated, Any

from pydantic import BeforeValidator, ConfigDict, Field

from dreamlabel.core.errors import DreamlabelError
from dreamlabel.core.items import Item, Prediction
from dreamlabel.core.words import join_tokens
from dreamlabel.formats.base import Output, Row
from dreamlabel.formats.tables.names import ANSWER_KEY
from dreamlabel.formats.tables.native import other_fields, own_objects
from dreamlabel.formats.tables.values import joined, read_text
from dreamlabel.formats.tokens import align
from dreamlabel.web.bodies import LARGEST_BODY, Body
from dreamlabel.web.model_guard import HEALTH

MOST_TEXTS = 1000
LIMITS = f"A request holds at most {MOST_TEXTS:,} texts and {LARGEST_BODY:,} bytes."


class Text(Body):
    """It has a text, tokens or both. Any other key comes back with the prediction."""

    model_config = ConfigDict(extra="allow")

    text: str | None = None
    tokens: list[Annotated[str, Field(min_length=1)]] | None = None
    id: str | int | None = None

    def item(self, text_columns: Sequence[Sequence[str]]) -> Item:
        """With the columns that the model learnt from, its text is in those."""
        columns = dict(self.model_extra or {})
        if self.tokens is None:
            given = columns | ({"text": self.text} if "text" in self.model_fields_set else {})
            choices = [*(() if "original_text" in given else text_columns), ["text"]]
            if (names := next((each for each in choices if given.keys() >= set(each)), None)) is None:
                raise DreamlabelError('it has neither "text" nor "tokens".')
            text, ranges = joined({name: read_text(given[name]) for name in names})[0], None
            columns |= {} if self.text in (None, text) else {"original_text": self.text}
        elif self.text is None:
            text, ranges = join_tokens(self.tokens)
        elif (ranges := align(self.tokens, text := self.text)) is None:
            raise DreamlabelError("its tokens, with white space between them, do not make up its text.")
        return Item(text, tokens=ranges, columns=columns)

    def result(self, number: int, item: Item, prediction: Prediction | None, task: str) -> dict[str, Any]:
        """The row that `dreamlabel predict` writes."""
        row = Row(item, prediction=prediction)
        own = own_objects(row, task) | {"id": f"item-{number}" if self.id is None else self.id}
        return own | other_fields(row, own, Output(task, escape_formulas=False))


def _as_object(given: Any) -> Any:
    return {"text": given} if isinstance(given, str) else given


class Batch(Body):
    texts: list[Annotated[Text, BeforeValidator(_as_object)]]
    precision: float | None = None


def openapi(task: str, labels: Sequence[str], *, has_token: bool) -> dict[str, Any]:
    """Written out, since the body is read by hand, to be refused before it is all in memory."""
    string, whole = {"type": "string"}, {"type": "integer"}
    label, chance = string | {"enum": list(labels)}, {"type": "number", "minimum": 0, "maximum": 1}
    span = _object(start=whole, end=whole, label=label, confidence=chance)
    span["properties"]["sure"] = sure = {"type": "boolean", "description": "Given with a precision."}
    answer = label if task == "classify" else _list(span if task == "spans" else label)
    answer = {"anyOf": [answer, {"type": "null", "description": "For a blank text."}]}
    row = _object(id={"type": ["string", "integer"]}, text=string, **{ANSWER_KEY[task]: answer})
    row["properties"] |= {"confidence": chance, "predicted": {"const": True}}
    row["properties"] |= {"tokens": _list(string), "sure": sure}
    texts = _list({"anyOf": [string, Text.model_json_schema()]}) | {"maxItems": MOST_TEXTS}
    request, reply = _object(texts=texts), _object(predictions=_list(row))
    request["properties"]["precision"] = {"type": "number", "exclusiveMinimum": 0, "exclusiveMaximum": 1}
    reply["properties"]["promise"] = string | {"description": "With a precision: how much is sure, in words."}
    refusals = {
        "400": "The body is not as described.",
        **({"401": "The token is missing or wrong."} if has_token else {"403": "It is from another site."}),
        "413": LIMITS,
        "415": "The body is not application/json.",
    }
    predict = {
        "operationId": "predict",
        "summary": "Label a batch of texts",
        "description": f"{LIMITS} Offsets are half-open ranges of code points.",
        "security": [{"token": []}] if has_token else [],
        "requestBody": _json("The texts.", request) | {"required": True},
        "responses": {"200": _json("A row for each text, in order.", reply)}
        | {status: _json(meaning, _object(error=string)) for status, meaning in refusals.items()},
    }
    health = {
        "operationId": "health",
        "summary": "Whether the model is ready",
        "responses": {"200": _json("It is.", _object(status={"const": "ok"}))},
    }
    return {
        "openapi": "3.1.0",
        "info": {"title": f"A dreamlabel {task} model", "version": version("dreamlabel")},
        "paths": {"/predict": {"post": predict}, HEALTH: {"get": health}},
        "components": {"securitySchemes": {"token": {"type": "http", "scheme": "bearer"}}},
    }


def _object(**properties: Any) -> dict[str, Any]:
    return {"type": "object", "properties": properties, "required": list(properties)}


def _list(items: Any) -> dict[str, Any]:
    return {"type": "array", "items": items}


def _json(description: str, schema: Any) -> dict[str, Any]:
    return {"description": description, "content": {"application/json": {"schema": schema}}}
