"""What the page may send. Only the shape is checked here; the project judges the meaning."""

from typing import Annotated, Self

from fastapi import HTTPException, Request
from pydantic import BaseModel, ConfigDict, Field, JsonValue, ValidationError

from dreamlabel.core.errors import DreamlabelError, shorten

LARGEST_BODY = 1_000_000  # bytes; an answer holds offsets and labels, never the text

Offset = Annotated[int, Field(ge=0, lt=2**53)]


class Body(BaseModel):
    model_config = ConfigDict(strict=True, extra="forbid", allow_inf_nan=False)

    project: str | None = None  # the project that the sender believes is being served

    @classmethod
    async def read(cls, request: Request) -> Self:
        if request.headers.get("content-type", "").partition(";")[0].strip().lower() != "application/json":
            raise HTTPException(415, "the body must be JSON, sent as application/json.")
        raw = bytearray()
        async for chunk in request.stream():
            raw += chunk
            if len(raw) > LARGEST_BODY:
                raise HTTPException(413, f"the body is larger than {LARGEST_BODY:,} bytes.")
        try:
            # Unlike the json module, this parser refuses lone surrogates, which SQLite cannot store.
            return cls.model_validate_json(raw)
        except ValidationError as error:
            fault = error.errors()[0]
            place = shorten(".".join(map(str, fault["loc"]))) if fault["loc"] else "the body"
            raise DreamlabelError(f"{place}: {fault['msg']}.") from None


class NewLabel(Body):
    name: str


class Action(Body):
    request: Annotated[str, Field(min_length=1, max_length=100)]


class Skip(Action):
    id: str
    ranges: Annotated[list[tuple[Offset, Offset]], Field(min_length=1)]


class Reply(Skip):
    value: JsonValue
    seconds: Annotated[float, Field(ge=0)]
