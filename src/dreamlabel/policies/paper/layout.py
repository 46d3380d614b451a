"""The parts of each state vector, and the shapes of the network that reads it."""

from dataclasses import dataclass
from functools import cached_property
from typing import NamedTuple

from pydantic import BaseModel

from dreamlabel.policies.paper.parameters import ScorerName, StateName

HIDDEN, LIFTED = 256, 64
WORD_WINDOWS, WORD_FILTERS = (3, 4, 5), 128
LABEL_WINDOW, LABEL_FILTERS = 3, 20
ENTROPY_WINDOWS, ENTROPY_FILTERS = (2, 3, 4), 20
FIRST_LAYER = "scorer.first"

Shape = tuple[int, int]  # a layer's inputs, with one more for a bias, and its outputs


class Design(BaseModel, frozen=True, extra="forbid"):
    """What is chosen when a policy is made, and stays with it."""

    state: StateName = "paper"
    scorer: ScorerName = "hidden"
    sums: bool = False  # the paper's sums over the answers and the candidates, in place of means


class Sizes(NamedTuple):
    """What a task and its student set."""

    labels: int  # M: classes, or the states of a word
    width: int  # of h(x), or of a word's vector


@dataclass(frozen=True)
class Layout:
    design: Design
    by_word: bool
    streams: bool  # PAL: a shorter state, and a value each for skipping and for asking
    sizes: Sizes

    @cached_property
    def parts(self) -> dict[str, int]:
        """The state vector, in order: each part's name and number of values."""
        labels, width = self.sizes
        if self.design.state == "portable":
            return {"likeliest": 3, "entropy statistics": 3, "confidence": 1, "length": 1, "density": 1}
        if not self.by_word:
            own = {"h": width, "probabilities": labels}
            context = {"answered h": width, "candidate h": width, "frequencies": labels}
            return own | ({"confidence": 1} if self.streams else context)
        own = {"words": len(WORD_WINDOWS) * WORD_FILTERS, "marginals": LABEL_FILTERS}
        if self.streams:
            return own | {"confidence": 1}
        return own | {
            "candidate words": width,
            "answers": LABEL_FILTERS,
            "confidence": 1,
            "entropies": len(ENTROPY_WINDOWS) * ENTROPY_FILTERS,
            "entropy statistics": 3,
        }

    @cached_property
    def layers(self) -> dict[str, Shape]:
        """A layer's last row is its bias. Those of the label CNN have none: the scorer's would absorb it."""
        (labels, width), outputs = self.sizes, 1 + self.streams
        layers: dict[str, Shape] = {}
        if "words" in self.parts:
            layers |= {f"words.{span}": (span * width + 1, WORD_FILTERS) for span in WORD_WINDOWS}
            layers["labels.lift"] = labels, LIFTED
            layers["labels.filters"] = LABEL_WINDOW * LIFTED, LABEL_FILTERS
        if "entropies" in self.parts:
            layers["entropies.lift"] = 2, LIFTED
            layers |= {f"entropies.{span}": (span * LIFTED + 1, ENTROPY_FILTERS) for span in ENTROPY_WINDOWS}
        inputs = sum(self.parts.values()) + 1
        if self.design.scorer == "linear":
            return layers | {FIRST_LAYER: (inputs, outputs)}
        return layers | {FIRST_LAYER: (inputs, HIDDEN), "scorer.last": (HIDDEN + 1, outputs)}
