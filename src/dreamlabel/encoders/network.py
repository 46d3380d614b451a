"""A pretrained model in torch, from passages to vectors. The only module that touches transformers."""

import warnings
from collections.abc import Callable, Iterable, Iterator, Sequence
from contextlib import contextmanager
from itertools import pairwise
from pathlib import Path

import numpy as np
import torch
from torch import Tensor, nn
from transformers import AutoConfig, AutoModel, AutoTokenizer
from transformers.utils import logging

from dreamlabel.core.errors import DreamlabelError
from dreamlabel.core.items import Passage
from dreamlabel.encoders.base import word_texts
from dreamlabel.encoders.folders import first_line, unusable
from dreamlabel.encoders.pieces import MID_SENTENCE, Pieces
from dreamlabel.encoders.revision import Revision
from dreamlabel.encoders.sentence import Pooling, SentenceSettings
from dreamlabel.encoders.windows import overlapping_windows

WORD_LAYERS = 6
WORD_WINDOW = 256
DOCUMENT_WINDOW = 512  # unless the model states its own
_LOCAL = {"local_files_only": True, "trust_remote_code": False}

Window = list[int]
Read = Callable[[list[Window]], Iterable[tuple[int, Tensor]]]  # each window's index and output, in any order


class Network(nn.Module):
    """In float32. A window's output is a vector, or for words the state of each of its pieces."""

    def __init__(self, folder: Path, name: str, revision: Revision, *, by_word: bool) -> None:
        super().__init__()
        self.name, self.by_word = name, by_word
        try:
            with quiet():
                self._load_model(folder)
                self._load_pieces(folder, revision, settings := SentenceSettings.read(folder, revision))
                self.pooling = None if by_word else Pooling(folder, name, settings, self.pieces.before_text)
                self.eval().requires_grad_(False)
                window = self.pieces.window([self.pieces.unknown] * (self.pieces.lead_size + 1))
                self.width = self.run([window], len(window))[0].shape[-1]
        except DreamlabelError:
            raise
        except Exception as error:  # the libraries share no error class for a damaged or unfit model
            raise unusable(name, f"it does not load ({first_line(error)})") from error

    def forward(self, pieces: Tensor) -> Tensor:
        """For windows of one length."""
        states = self.model(input_ids=pieces).last_hidden_state
        return states if self.pooling is None else self.pooling(states)

    def run(self, windows: list[Window], length: int) -> list[Tensor]:
        """For windows that are padded to `length`. The outputs are float32."""
        pieces = np.full((len(windows), length), self.pieces.padding, np.int64)
        mask = np.zeros_like(pieces)
        for row, window in enumerate(windows):
            pieces[row, : len(window)], mask[row, : len(window)] = window, 1
        given, shown = (torch.from_numpy(each).to(self.model.device) for each in (pieces, mask))
        states = self.model(input_ids=given, attention_mask=shown).last_hidden_state.float()
        found = [rows[: len(window)] for rows, window in zip(states, windows, strict=True)]
        return found if self.pooling is None else [self.pooling(rows).float() for rows in found]

    def vectors(self, passages: Sequence[Passage], read: Read) -> Tensor:
        """A row for each passage, or for each of their words."""
        return self._words(passages, read) if self.by_word else self._documents(passages, read)

    def _documents(self, passages: Sequence[Passage], read: Read) -> Tensor:
        """The windows of each text, averaged by their length and scaled to length 1."""
        owned = [
            (at, *each) for at, passage in enumerate(passages) for each in self.pieces.of_text(passage.text)
        ]
        sums = torch.zeros(len(passages), self.width, device=self.model.device)
        for index, vector in read([window for _, window, _ in owned]):
            owner, _, size = owned[index]
            sums[owner] += max(size, 1) * vector
        return nn.functional.normalize(sums, dim=1)

    def _words(self, passages: Sequence[Passage], read: Read) -> Tensor:
        """The mean of each word's pieces. A piece counts in the window that centres it."""
        words, device = [word_texts(passage) for passage in passages], self.model.device
        pieces = self.pieces.of_words([word for passage in words for word in passage])
        windows, kept = [], []
        for first, stop in pairwise(pieces.offsets[np.cumsum([0, *map(len, words)])]):
            for (start, end), (left, right) in overlapping_windows(stop - first, self.pieces.room):
                windows.append(self.pieces.window(pieces.values[first + start : first + end]))
                skipped = self.pieces.before_text + left - start
                kept.append((slice(skipped, skipped + right - left), slice(first + left, first + right)))
        sums, owners = torch.zeros(len(pieces), self.width, device=device), torch.from_numpy(pieces.owners)
        for index, states in read(windows):
            in_window, in_chunk = kept[index]
            sums.index_add_(0, owners[in_chunk].to(device), states[in_window])
        return sums / torch.from_numpy(pieces.lengths)[:, None].to(sums)

    def _load_model(self, folder: Path) -> None:
        config = AutoConfig.from_pretrained(folder, **_LOCAL)
        if config.is_encoder_decoder:
            raise unusable(self.name, f"it is a {config.model_type} model, not a BERT-like one")
        if self.by_word:
            layers = config.num_hidden_layers
            config.num_hidden_layers = min(layers, max(WORD_LAYERS, layers // 2))
        self.model, report = AutoModel.from_pretrained(
            folder,
            config=config,
            dtype=torch.float32,
            use_safetensors=True,
            output_loading_info=True,
            **_LOCAL,
        )
        # transformers fills missing weights with random ones. Only the pooler's are never used.
        if missing := sorted(key for key in report["missing_keys"] if not key.startswith("pooler.")):
            raise unusable(self.name, f"its weights lack {missing[0]}")
        if type(getattr(self.model, "pooler", None)).__name__.endswith("Pooler"):
            self.model.pooler = None

    def _load_pieces(self, folder: Path, revision: Revision, settings: SentenceSettings) -> None:
        spacing = {"add_prefix_space": True} if self.by_word and revision.recipe == 1 else {}
        tokenizer = AutoTokenizer.from_pretrained(folder, **spacing, **_LOCAL)
        wanted = min(WORD_WINDOW if self.by_word else DOCUMENT_WINDOW, tokenizer.model_max_length)
        if settings.longest and not self.by_word:
            wanted = settings.longest
        longest = min(wanted, self._positions() or wanted)
        lead = "" if spacing else MID_SENTENCE if self.by_word else settings.prompt
        self.pieces = Pieces(tokenizer, longest, lead, lower_case=settings.lower_case, by_word=self.by_word)
        if self.pieces.room < 1:
            raise unusable(self.name, f"its window of {longest} pieces has no room for text")
        if self.pieces.tokenizer.get_vocab_size() > self.model.config.vocab_size:
            raise unusable(self.name, "its tokenizer has more pieces than its weights")

    def _positions(self) -> int:
        """How many pieces the model can place, or 0 if it has no limit."""
        table = getattr(getattr(self.model, "embeddings", None), "position_embeddings", None)
        reserved = getattr(table, "padding_idx", None)  # RoBERTa counts positions from after this one
        positions = max(getattr(self.model.config, "max_position_embeddings", 0), 0)
        return positions if reserved is None else positions - reserved - 1


@contextmanager
def quiet() -> Iterator[None]:
    """Hold back load reports and bars, and leave the host program's settings as they were."""
    verbosity = logging.get_verbosity()
    logging.set_verbosity(logging.CRITICAL)
    hook = logging.set_tqdm_hook(lambda bar, args, options: bar(*args, **options | {"disable": True}))
    try:
        with warnings.catch_warnings(action="ignore"):
            yield
    finally:
        logging.set_verbosity(verbosity)
        logging.set_tqdm_hook(hook)
