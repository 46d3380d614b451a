"""What may be sent, and the reply's form. Only the shape is checked here; the project judges the meaning."""

import json
from collections.abc import Sequence
from typing import Annotated, Any, ClassVar, Self

from fastapi import HTTPException, Request, Response
from pydantic import BaseModel, ConfigDict, Field, JsonValue, ValidationError

from dreamlabel.core.errors import DreamlabelError, shorten

LARGEST_BODY = 1_000_000  # bytes; an answer holds offsets and labels, never the text

Offset = Annotated[int, Field(ge=0, lt=2**53)]


class Body(BaseModel):
    model_config = ConfigDict(strict=True, extra="forbid", allow_inf_nan=False)

    largest: ClassVar[int] = LARGEST_BODY

    @classmethod
    def of(cls, parsed: Any) -> Self:
        try:
            return cls.model_validate(parsed)
        except ValidationError as error:
            raise DreamlabelError(complaint(error.errors())) from None

    @classmethod
    async def read(cls, request: Request) -> Self:
        if request.headers.get("content-type", "").partition(";")[0].strip().lower() != "application/json":
            raise HTTPException(415, "the body must be JSON, sent as application/json.")
        raw = bytearray()
        async for chunk in request.stream():
            raw += chunk
            if len(raw) > cls.largest:
                raise HTTPException(413, f"the body is larger than {cls.largest:,} bytes.")
        try:
            # Unlike the json module, this parser refuses lone surrogates, which SQLite cannot store.
            return cls.model_validate_json(raw)
        except ValidationError as error:
            raise DreamlabelError(complaint(error.errors())) from None


class FromPage(Body):
    project_key: str | None = None  # of the project that the sender believes is being served

    def given(self) -> dict[str, Any]:
        """The fields that were sent, as the arguments of an action."""
        return {name: getattr(self, name) for name in self.model_fields_set - {"project_key"}}


class NewLabel(FromPage):
    name: str
    description: str | None = None


class Description(FromPage):
    name: str
    description: str | None


class AuditRun(FromPage):
    count: Annotated[int, Field(ge=0, le=1000)]


class Reading(FromPage):
    id: str
    part: Offset


class Settings(FromPage):
    model_config = ConfigDict(extra="allow")

    def given(self) -> dict[str, Any]:
        return dict(self.model_extra or {})


class Action(FromPage):
    request: Annotated[str, Field(min_length=1, max_length=100)]


class Undo(Action):
    seq: Offset | None = None


class Rename(Action):
    name: str
    to: str


class Merge(Action):
    name: str
    into: str


class Removal(Action):
    name: str
    confirmed: bool = False


class Skip(Action):
    id: str
    ranges: Annotated[list[tuple[Offset, Offset]], Field(min_length=1)]
    chosen_by: str | None = None


class Answer(Skip):
    value: JsonValue
    seen: Offset = 0
    labels_seen: Offset | None = None
    seconds: Annotated[float, Field(ge=0)]


def complaint(faults: Sequence[Any]) -> str:
    """The first of pydantic's."""
    place = shorten(".".join(map(str, faults[0]["loc"]))) if faults[0]["loc"] else "the body"
    return f"{place}: {faults[0]['msg']}."


def as_json(content: object, status: int = 200) -> Response:
    # Escaped to ASCII, since a folder's name need not be valid Unicode.
    return Response(json.dumps(content, allow_nan=False, default=vars), status, media_type="application/json")
