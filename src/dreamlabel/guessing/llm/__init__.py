"""Guesses from a language model, on any server that speaks OpenAI's chat API."""

from dreamlabel.guessing.llm.model import LanguageModel
from dreamlabel.guessing.llm.records import Brief, Reply, Request

__all__ = ["Brief", "LanguageModel", "Reply", "Request"]
