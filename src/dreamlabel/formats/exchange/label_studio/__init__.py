"""Label Studio: its labelling config, its results, and its files of tasks."""

from dreamlabel.formats.exchange.label_studio.config import Config, read_config, write_config
from dreamlabel.formats.exchange.label_studio.results import from_result, to_result

__all__ = ["Config", "from_result", "read_config", "to_result", "write_config"]
