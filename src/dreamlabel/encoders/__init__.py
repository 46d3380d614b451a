"""Passages to vectors. Importing this loads no model and no heavy library."""

from dreamlabel.encoders.base import Encoder
from dreamlabel.encoders.cache import cached
from dreamlabel.encoders.defaults import default_encoder
from dreamlabel.encoders.registry import check_encoder_name, has_word_vectors, load_encoder

__all__ = ["Encoder", "cached", "check_encoder_name", "default_encoder", "has_word_vectors", "load_encoder"]
