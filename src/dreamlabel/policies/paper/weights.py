"""A policy's weights as plain arrays: new, stored, or carried over to another task."""

from collections.abc import Mapping
from dataclasses import dataclass, field, replace
from typing import TYPE_CHECKING, Any, Self

import numpy as np
from pydantic import BaseModel, NonNegativeInt, ValidationError

from dreamlabel.core.errors import DreamlabelError, shorten
from dreamlabel.policies.paper.layout import FIRST_LAYER, Design, Layout, Sizes
from dreamlabel.policies.paper.states import sizes_of
from dreamlabel.policies.policy_file import StoredPolicy
from dreamlabel.strategies.view import View

if TYPE_CHECKING:
    from dreamlabel.policies.paper.network import Network

RANKS, STREAMS = "scorer", "q-network"  # the kinds of policy file


class _Header(BaseModel, extra="forbid"):
    design: Design
    sizes: tuple[NonNegativeInt, NonNegativeInt] | None


@dataclass(frozen=True, eq=False)
class Weights:
    """A cold policy has no sizes and no layers, until it meets a task."""

    kind: str
    by_word: bool
    design: Design
    sizes: Sizes | None = None
    layers: Mapping[str, np.ndarray] = field(default_factory=dict)

    @classmethod
    def starting(cls, kind: str, by_word: bool, start: StoredPolicy | None, **design: Any) -> Self:
        """Those of `start`, or cold ones. A part of the design that is None was not asked for."""
        asked = {key: value for key, value in design.items() if value is not None}
        if start is None:
            return cls(kind, by_word, Design(**asked))
        weights = cls.read(start, kind)
        for key, value in asked.items():
            if (own := getattr(weights.design, key)) != value:
                raise DreamlabelError(f"this policy was made with {key}={own}. Leave out {key}={value}.")
        return weights

    @classmethod
    def read(cls, stored: StoredPolicy, kind: str) -> Self:
        stored.check_kind(kind)
        try:
            header = _Header.model_validate(stored.settings)
        except ValidationError:
            raise DreamlabelError(f"the policy has unknown settings: {shorten(stored.settings)}.") from None
        sizes = None if header.sizes is None else Sizes(*header.sizes)
        weights = cls(kind, stored.by_word, header.design, sizes)
        wanted = {} if sizes is None else weights.layout.layers
        found = {name: tensor.shape for name, tensor in stored.tensors.items()}
        for name in sorted(wanted.keys() | found.keys()):
            if found.get(name) != wanted.get(name):
                raise DreamlabelError(
                    f"the policy is damaged: its layer {shorten(name)} is {found.get(name, 'missing')}, "
                    f"but should be {wanted.get(name, 'absent')}."
                )
        return replace(weights, layers={name: stored.tensors[name].astype(np.float32) for name in wanted})

    def stored(self) -> StoredPolicy:
        header = _Header(design=self.design, sizes=self.sizes)
        return StoredPolicy(self.kind, self.by_word, dict(self.layers), header.model_dump(mode="json"))

    @property
    def layout(self) -> Layout:
        assert self.sizes is not None
        return Layout(self.design, self.by_word, self.kind == STREAMS, self.sizes)

    def suited(self, view: View) -> Self:
        """For this pool and student. It leaves the view's random draws as they would have been."""
        return self.resized(sizes_of(view, self.design), view.rng.spawn(1)[0])

    def resized(self, sizes: Sizes, rng: np.random.Generator) -> Self:
        """What reads the labels or the vectors starts afresh if their number changed. All else is kept."""
        if sizes == self.sizes:
            return self
        layout = replace(self, sizes=sizes).layout
        layers = {
            name: (rng.uniform(-1, 1, shape) / np.sqrt(shape[0])).astype(np.float32)
            for name, shape in layout.layers.items()
        }
        if self.sizes is not None:
            old, new = _by_part(self.layers[FIRST_LAYER], self.layout), _by_part(layers[FIRST_LAYER], layout)
            first = [
                ours if ours.shape == fresh.shape else fresh for ours, fresh in zip(old, new, strict=True)
            ]
            layers |= {
                name: layer for name, layer in self.layers.items() if layer.shape == layers[name].shape
            }
            layers[FIRST_LAYER] = np.vstack(first)
        return replace(self, sizes=sizes, layers=layers)

    def network(self) -> "Network":
        from dreamlabel.policies.paper.network import Network  # torch is slow to import

        return Network(self)


def _by_part(layer: np.ndarray, layout: Layout) -> list[np.ndarray]:
    """The rows that read each part of the state, and then the bias."""
    return np.split(layer, np.cumsum(list(layout.parts.values())))
