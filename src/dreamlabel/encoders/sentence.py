"""How sentence-transformers makes one vector of a window's states, as a model's folder describes it."""

import json
from collections.abc import Callable
from dataclasses import dataclass
from pathlib import Path
from typing import Any, Self

import torch
from safetensors.torch import load_file
from torch import Tensor, nn

from dreamlabel.encoders.folders import WEIGHTS, unusable
from dreamlabel.encoders.revision import FAMILY_PROMPTS, Revision


def _weighted_mean(states: Tensor, skipped: int) -> Tensor:
    weights = torch.ones_like(states[..., :1]).cumsum(-2) + skipped
    return (states * weights).sum(-2) / weights.sum(-2)


# (..., pieces, width) -> (..., width), given how many pieces were left out before these.
_POOLINGS: dict[str, Callable[[Tensor, int], Tensor]] = {
    "cls": lambda states, _: states[..., 0, :],
    "max": lambda states, _: states.amax(-2),
    "mean": lambda states, _: states.mean(-2),
    "mean_sqrt_len_tokens": lambda states, _: states.sum(-2) / torch.ones_like(states).sum(-2).sqrt(),
    "weightedmean": _weighted_mean,
    "lasttoken": lambda states, _: states[..., -1, :],
}
_SWITCHES = {
    "pooling_mode_cls_token": "cls",
    "pooling_mode_max_tokens": "max",
    "pooling_mode_mean_tokens": "mean",
    "pooling_mode_mean_sqrt_len_tokens": "mean_sqrt_len_tokens",
    "pooling_mode_weightedmean_tokens": "weightedmean",
    "pooling_mode_lasttoken": "lasttoken",
}


@dataclass(frozen=True)
class SentenceSettings:
    pooling: tuple[str, ...]
    longest: int | None
    lower_case: bool
    prompt: str
    pools_prompt: bool
    later_modules: list[dict[str, Any]]  # those of modules.json that follow the pooling

    @classmethod
    def read(cls, folder: Path, revision: Revision) -> Self:
        general = _json(folder / "sentence_bert_config.json")
        pooling = _json(min(folder.glob("*Pooling/config.json"), default=folder / "1_Pooling/config.json"))
        modes = pooling.get("pooling_mode") or [mode for key, mode in _SWITCHES.items() if pooling.get(key)]
        prompt, modules = "", []
        if revision.recipe > 1:
            prompt = _prompt(folder) or FAMILY_PROMPTS.get(revision.family, "")
            modules = [each for each in _json(folder / "modules.json") if _kind(each) != "Transformer"]
            modules = modules[1:] if modules and _kind(modules[0]) == "Pooling" else modules
        return cls(
            (modes,) if isinstance(modes, str) else tuple(modes or ["mean"]),
            general.get("max_seq_length"),
            bool(general.get("do_lower_case")),
            prompt,
            pooling.get("include_prompt", True),
            modules,
        )


class Pooling(nn.Module):
    def __init__(self, folder: Path, name: str, settings: SentenceSettings, before_text: int) -> None:
        """`before_text` counts the opening's and the prompt's pieces."""
        super().__init__()
        if strange := set(settings.pooling) - set(_POOLINGS):
            raise unusable(name, f"its pooling mode {strange.pop()!r} is unknown")
        self._modes = settings.pooling
        self._skipped = before_text if settings.prompt and not settings.pools_prompt else 0
        self.layers = nn.Sequential(*(_layer(folder, name, module) for module in settings.later_modules))

    def forward(self, states: Tensor) -> Tensor:
        states = states[..., self._skipped :, :]
        return self.layers(torch.cat([_POOLINGS[mode](states, self._skipped) for mode in self._modes], -1))


class _Dense(nn.Module):
    def __init__(self, config: dict[str, Any], activation: nn.Module) -> None:
        super().__init__()
        sizes = config["in_features"], config["out_features"]
        self.linear, self.activation = nn.Linear(*sizes, config.get("bias", True), device="meta"), activation
        self.residual = None
        if config.get("use_residual"):
            self.residual = nn.Identity() if sizes[0] == sizes[1] else nn.Linear(*sizes, False, device="meta")

    def forward(self, vectors: Tensor) -> Tensor:
        found = self.activation(self.linear(vectors))
        return found if self.residual is None else found + self.residual(vectors)


class _Norm(nn.Module):
    """To length 1, unless it is given a width to learn a layer norm in."""

    def __init__(self, width: int | None = None) -> None:
        super().__init__()
        self.norm = None if width is None else nn.LayerNorm(width)

    def forward(self, vectors: Tensor) -> Tensor:
        return nn.functional.normalize(vectors, dim=-1) if self.norm is None else self.norm(vectors)


def _layer(folder: Path, name: str, module: dict[str, Any]) -> nn.Module:
    if (kind := _kind(module)) == "Normalize":
        return _Norm()
    if kind == "Dropout":
        return nn.Identity()
    place = folder / Path(module["path"]).name
    config = _json(place / "config.json")
    if kind not in ("Dense", "LayerNorm") or config.get("module_input_name") == "token_embeddings":
        raise unusable(name, f"its module {module['type']} is not one that dreamlabel can apply")
    if not (place / WEIGHTS[0]).exists():
        raise unusable(
            name, f"its {place.name} has no {WEIGHTS[0]}, and weights in other formats can run code"
        )
    if kind == "LayerNorm":
        layer: nn.Module = _Norm(config["dimension"])
    else:
        source, _, activation = config.get("activation_function", "torch.nn.Tanh").rpartition(".")
        if not source.startswith("torch.nn"):
            raise unusable(name, f"its activation {source}.{activation} is not one of torch's")
        layer = _Dense(config, getattr(nn, activation)())
    layer.load_state_dict(load_file(place / WEIGHTS[0]), assign=True)
    return layer.float()


def _prompt(folder: Path) -> str:
    """The default one or, failing that, the one for classification."""
    config = _json(folder / "config_sentence_transformers.json")
    prompts = {key.lower(): prompt for key, prompt in (config.get("prompts") or {}).items()}
    return prompts.get((config.get("default_prompt_name") or "classification").lower()) or ""


def _kind(module: dict[str, Any]) -> str:
    return str(module["type"]).rpartition(".")[2]


def _json(path: Path) -> Any:
    return json.loads(path.read_bytes()) if path.exists() else {}
