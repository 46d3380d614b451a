"""Which tool wrote a JSON object."""

from typing import Any

VERDICTS = ("accept", "reject", "ignore")


def tool_of(fields: dict[str, Any]) -> str | None:
    """The name of a format, or None for a plain item."""
    if isinstance(fields.get("data"), dict) and (
        any(isinstance(fields.get(key), list) for key in ("annotations", "completions", "predictions"))
        or fields.keys() <= {"id", "data", "meta"}
    ):
        return "label-studio"
    if (
        fields.keys() & {"_task_hash", "_input_hash", "_view_id"}
        or (fields.get("answer") in VERDICTS and fields.keys() & {"label", "spans", "accept"})
        or _lists_objects_with(fields, "tokens", "text", "start", "end", "id")
        or _lists_objects_with(fields, "options", "id", "text")
    ):
        return "prodigy"
    if (
        isinstance(fields.get("Comments"), list)
        or "annotation_approver" in fields
        or _lists_objects_with(fields, "entities", "start_offset")
        or (isinstance(fields.get("cats"), list) and isinstance(fields.get("entities"), list))
        or (isinstance(fields.get("data"), str) and isinstance(fields.get("label"), list))
    ):
        return "doccano"
    return None


def _lists_objects_with(fields: dict[str, Any], key: str, *inner: str) -> bool:
    found = fields.get(key)
    return (
        isinstance(found, list)
        and bool(found)
        and isinstance(found[0], dict)
        and found[0].keys() >= set(inner)
    )
