"""The XML that tells Label Studio what to show and what to ask."""

import re
from collections.abc import Sequence
from typing import Any, NamedTuple
from xml.etree.ElementTree import Element, ParseError, SubElement, indent, tostring

from defusedxml.ElementTree import fromstring

from dreamlabel.core.errors import DreamlabelError, shorten
from dreamlabel.core.tasks import get_task
from dreamlabel.formats.tables.values import plain, read_text

LONGEST_CONFIG = 1_000_000  # characters
CONTROL, TEXT = "label", "text"  # the names in a config of ours


class Config(NamedTuple):
    from_name: str  # the control's name
    to_name: str  # the text's name
    data_key: str  # where a task's `data` holds the text
    labels: list[str]  # as results spell them

    def text_in(self, data: dict[str, Any]) -> str:
        """The key may be a path, such as doc.body or posts[0].text."""
        found: Any = data
        for step in [self.data_key] if self.data_key in data else re.findall(r"[^.\[\]]+", self.data_key):
            steps = {str(at): inner for at, inner in enumerate(found)} if isinstance(found, list) else found
            if not isinstance(steps, dict) or (found := steps.get(step)) is None:
                raise DreamlabelError(f"a task's data has no text under {shorten(self.data_key)}.")
        return read_text(plain(found))


def read_config(xml: str, task: str) -> Config:
    """The one control that suits the task."""
    if len(xml) > LONGEST_CONFIG:
        raise DreamlabelError(f"the labelling config is longer than {LONGEST_CONFIG:,} characters.")
    try:
        root = fromstring(xml, forbid_dtd=True)
    except (ParseError, ValueError) as error:
        raise DreamlabelError(f"the labelling config is not plain XML: {shorten(str(error))}.") from None
    tag, option = _tags(task)
    # An entity's offsets in a dialogue count from its turn, so only a choice can be about one.
    kinds = ("Text", "Paragraphs") if tag == "Choices" else ("Text",)
    texts = {
        text.get("name"): text for text in root.iter() if text.tag in kinds and "$" in text.get("value", "")
    }
    controls = {
        name: control
        for control in root.iter(tag)
        if (name := control.get("name")) and control.get("toName", "") in texts
        if control.get("perRegion", "").lower() != "true"
    }
    if not controls:
        raise DreamlabelError(f'for {task}, the labelling config needs <{tag}> on a <Text value="$…">.')
    if len(controls) > 1:
        raise DreamlabelError(f"the labelling config has several <{tag}>: {shorten(list(controls))}.")
    [name] = controls
    to_name = controls[name].attrib["toName"]
    labels = [label.get("alias") or label.get("value", "") for label in controls[name].iter(option)]
    return Config(name, to_name, _data_key(texts[to_name]), list(filter(None, labels)))


def _data_key(text: Element) -> str:
    """Refuses a config whose page shows something other than what a task's data holds."""
    settings = {name.lower(): value for name, value in text.items()}
    if settings.get("valuetype", "").lower() == "url" or "resolver" in settings:
        raise DreamlabelError(
            f"in the labelling config, <{text.tag}> loads its text from an address, and dreamlabel gets only "
            "the address. Import the texts themselves, and take out valueType and resolver."
        )
    if not re.fullmatch(r"\$[^$]+", value := text.attrib["value"]):
        raise DreamlabelError(
            f"in the labelling config, <{text.tag}> shows {shorten(value)}. It must be one key, like $text."
        )
    return value[1:]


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
