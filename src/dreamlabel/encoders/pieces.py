"""Texts and words as windows of a model's word pieces."""

from collections.abc import Sequence
from typing import Any

import numpy as np

from dreamlabel.core.ragged import Ragged
from dreamlabel.encoders.windows import even_windows

MID_SENTENCE = "a "  # byte-level tokenizers mark the start of a word by the space before it


class Pieces:
    """`lead` is split into pieces together with each text or word: a prompt, or `MID_SENTENCE`."""

    def __init__(self, tokenizer: Any, longest: int, lead: str, *, lower_case: bool, by_word: bool) -> None:
        self.tokenizer, self.longest, self.lead, self.lower_case = (
            tokenizer.backend_tokenizer,
            longest,
            lead,
            lower_case,
        )
        self.tokenizer.no_truncation()
        self.tokenizer.no_padding()
        self.tokenizer.encode_special_tokens = True  # "[SEP]" in a text is text
        self.padding, self.unknown = tokenizer.pad_token_id or 0, tokenizer.unk_token_id or 0
        example = self.tokenizer.encode("a")
        inside = [at for at, sequence in enumerate(example.sequence_ids) if sequence is not None]
        self.opening, self.closing = example.ids[: inside[0]], example.ids[inside[-1] + 1 :]
        self.lead_size = len(self._split(lead.rstrip(" ")))
        self.before_text = len(self.opening) + (0 if by_word else self.lead_size)
        self.room = longest - self.before_text - len(self.closing)

    def window(self, pieces: Sequence[int] | np.ndarray) -> list[int]:
        return [*self.opening, *pieces, *self.closing]

    def of_text(self, text: str) -> list[tuple[list[int], int]]:
        """Windows that each begin with the lead, and how many of the text's pieces each holds."""
        pieces = self._split((self.lead + text.strip()).strip())
        lead, own = pieces[: self.lead_size], pieces[self.lead_size :]
        return [
            (self.window(lead + own[start:end]), end - start)
            for start, end in even_windows(len(own), self.room)
        ]

    def of_words(self, words: Sequence[str]) -> Ragged:
        """Each word's pieces. A word that the tokenizer drops gets the unknown piece."""
        known = {
            word: self._split(self.lead + word)[self.lead_size :] or [self.unknown] for word in set(words)
        }
        pieces = np.array([piece for word in words for piece in known[word]], np.int64)
        return Ragged.from_lengths(pieces, [len(known[word]) for word in words])

    def _split(self, text: str) -> list[int]:
        text = text.encode("utf-8", "replace").decode()  # the tokenizer refuses lone surrogates
        return self.tokenizer.encode(text.lower() if self.lower_case else text, add_special_tokens=False).ids
