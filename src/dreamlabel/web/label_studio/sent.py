"""What Label Studio sends."""

from typing import Any, ClassVar

from pydantic import BaseModel, ConfigDict, Field

from dreamlabel.core.items import Item
from dreamlabel.formats.exchange.label_studio import Config
from dreamlabel.formats.exchange.records import OUR_ID
from dreamlabel.web.bodies import Body

MOST_TASKS = 10_000


class Sent(Body):
    """Label Studio sends much more, its access token included. That is dropped unread."""

    model_config = ConfigDict(extra="ignore")
    largest: ClassVar[int] = 50_000_000  # these hold the texts


class Task(BaseModel):
    data: dict[str, Any]

    def item(self, config: Config) -> Item:
        return Item(config.text_in(self.data), None if (own := self.data.get(OUR_ID)) is None else str(own))


class Annotation(BaseModel):
    id: int
    result: Any = None
    was_cancelled: bool = False


class Project(BaseModel):
    id: int
    label_config: str = ""


class Setup(Sent):
    config: str = Field(alias="schema")


class Predict(Sent):
    tasks: list[Task] = Field(max_length=MOST_TASKS)
    label_config: str


class Event(Sent):
    action: str
    project: Project | None = None
    task: Any = None  # these differ from action to action
    annotation: Any = None
    annotations: Any = None


class Annotated(Sent):
    project: Project
    task: Task
    annotation: Annotation


class Deleted(Sent):
    project: Project
    annotations: list[Annotation]
