"""The XML that tells Label Studio what to show and what to ask."""

from collections.abc import Sequence
from typing import NamedTuple
from xml.etree.ElementTree import Element, ParseError, SubElement, indent, tostring

from defusedxml.ElementTree import fromstring

from dreamlabel.core.errors import DreamlabelError, shorten
from dreamlabel.core.tasks import get_task

LONGEST_CONFIG = 1_000_000  # characters
CONTROL, TEXT = "label", "text"  # the names in a config of ours


class Config(NamedTuple):
    from_name: str  # the control's name
    to_name: str  # the text's name
    data_key: str  # where a task's `data` holds the text
    labels: list[str]  # as results spell them


def read_config(xml: str, task: str) -> Config:
    """The one control that suits the task."""
    if len(xml) > LONGEST_CONFIG:
        raise DreamlabelError(f"the labelling config is longer than {LONGEST_CONFIG:,} characters.")
    try:
        root = fromstring(xml, forbid_dtd=True)
    except (ParseError, ValueError) as error:
        raise DreamlabelError(f"the labelling config is not plain XML: {shorten(str(error))}.") from None
    tag, option = _tags(task)
    texts = {text.get("name"): text.get("value", "") for text in root.iter("Text")}
    controls = {
        name: control
        for control in root.iter(tag)
        if (name := control.get("name")) and texts.get(control.get("toName", ""), "").startswith("$")
        if control.get("perRegion", "").lower() != "true"
    }
    if not controls:
        raise DreamlabelError(f'for {task}, the labelling config needs <{tag}> on a <Text value="$…">.')
    if len(controls) > 1:
        raise DreamlabelError(f"the labelling config has several <{tag}>: {shorten(list(controls))}.")
    [name] = controls
    to_name = controls[name].attrib["toName"]
    labels = [label.get("alias") or label.get("value", "") for label in controls[name].iter(option)]
    return Config(name, to_name, texts[to_name][1:], list(filter(None, labels)))


def write_config(task: str, labels: Sequence[str]) -> str:
    tag, option = _tags(task)
    root = Element("View")
    text, control = Element("Text", name=TEXT, value=f"${TEXT}"), Element(tag, name=CONTROL, toName=TEXT)
    if tag == "Choices":
        control.set("choice", "multiple" if task == "multilabel" else "single")
    for label in labels:
        SubElement(control, option, value=label)
    root.extend([text, control] if tag == "Choices" else [control, text])
    indent(root)
    return tostring(root, encoding="unicode") + "\n"


def _tags(task: str) -> tuple[str, str]:
    return ("Labels", "Label") if get_task(task).by_word else ("Choices", "Choice")
