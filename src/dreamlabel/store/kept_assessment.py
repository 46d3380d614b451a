"""The latest assessment and likely mistakes. They take a while to work out, so the store keeps them."""

from dataclasses import asdict, dataclass
from typing import Any

from pydantic import TypeAdapter

from dreamlabel.loop.quality.assessment import Assessment, Share
from dreamlabel.store.store import Store

Stamp = dict[str, Any]  # all that an assessment depends on
Suspected = tuple[int, int, Any]  # a text's first row, a passage's start, and the model's value for it


@dataclass(frozen=True)
class Findings:
    """What an assessment says of the project's own texts."""

    last_row: int  # then
    unlike: dict[str, float | None]  # for each import that it left out, the share unlike the answered texts
    shares: dict[str, Share] | None


_ASSESSMENT, _FINDINGS = TypeAdapter(Assessment), TypeAdapter(Findings)


class KeptAssessment:
    def __init__(self, store: Store) -> None:
        self._store = store

    def stamp(self) -> Stamp:
        store, settings = self._store, self._store.settings
        reading = [
            settings.labels,
            settings.descriptions,
            settings.encoder,
            len(store.items),
            settings.guessed,
        ]
        return {"seq": store.history.last_seq, "changes": store.label_changes.version, "reading": reading}

    @property
    def is_current(self) -> bool:
        return self._store.settings.assessed == self.stamp()

    @property
    def seq(self) -> int:
        """The last action that it knows of."""
        return (self._store.settings.assessed or {}).get("seq", 0)

    def read(self) -> Assessment | None:
        kept = self._store.settings.assessment
        return _ASSESSMENT.validate_python(kept) if kept else None

    def findings(self) -> Findings | None:
        kept = self._store.settings.findings
        return _FINDINGS.validate_python(kept) if kept else None

    def suspects(self) -> list[Suspected]:
        return self._store.settings.suspects or []

    def keep(
        self, stamp: Stamp, assessment: Assessment, findings: Findings, suspects: list[Suspected]
    ) -> None:
        """Unless its labels have been changed meanwhile, or another process has kept a later one."""
        with self._store.caching():
            if stamp["changes"] == self._store.label_changes.version and stamp["seq"] >= self.seq:
                self._write(stamp, asdict(assessment), asdict(findings), suspects)

    def discard(self) -> None:
        self._write(None, None, None, None)

    def _write(self, *parts: Any) -> None:
        settings = self._store.settings
        settings.assessed, settings.assessment, settings.findings, settings.suspects = parts
