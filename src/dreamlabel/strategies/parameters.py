"""The ranges of parameters that several strategies share. The upper ends bound time and memory."""

from typing import Annotated

from pydantic import Field

Candidates = Annotated[int, Field(ge=1, le=50_000)]
Members = Annotated[int, Field(ge=2, le=20)]
Paths = Annotated[int, Field(ge=1, le=50)]
References = Annotated[int, Field(ge=1, le=5000)]
