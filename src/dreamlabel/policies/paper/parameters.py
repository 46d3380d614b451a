"""The settings of the published methods. The upper ends bound time and memory."""

from typing import Annotated, Literal

from pydantic import Field

WakeMode = Literal["random", "uncertainty", "diverse", "all"]
DreamMode = Literal["random", "certainty", "mixed"]
StateName = Literal["paper", "portable"]
ScorerName = Literal["hidden", "linear"]
Schedule = Literal["linear", "exponential", "sigmoid"]

Count = Annotated[int, Field(ge=1, le=10_000)]
Episodes = Annotated[int, Field(ge=0, le=1000)]
Rivals = Annotated[int, Field(ge=2, le=100)]
Steps = Annotated[int, Field(ge=1, le=100)]
Chance = Annotated[float, Field(ge=0, le=1)]

SHORTLIST = 100
RIVALS = 5  # the candidates of a simulated step
BETA = 0.5
STEPS = 5  # of the optimiser in a roll-out, which starts from the present student
