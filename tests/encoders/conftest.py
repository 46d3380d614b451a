import shutil
import string
import subprocess
import sys

import pytest

from dreamlabel.core.items import Passage
from dreamlabel.core.words import split_words

TINY = {"hidden_size": 16, "num_attention_heads": 2, "intermediate_size": 32, "initializer_range": 0.3}


def _save(folder, tokenizer, config):
    import torch
    from transformers import AutoModel

    with torch.random.fork_rng():
        torch.manual_seed(0)
        AutoModel.from_config(config).save_pretrained(folder)
    tokenizer.save_pretrained(folder)
    return folder


@pytest.fixture(scope="session")
def make_bert(tmp_path_factory):
    """Random BERTs that read a letter a piece, in windows of 34."""

    def make(layers):
        from transformers import BertConfig, BertTokenizer

        letters = [*string.ascii_letters, *string.digits, *string.punctuation]
        pieces = ["[PAD]", "[UNK]", "[CLS]", "[SEP]", "[MASK]", *letters, *(f"##{c}" for c in letters)]
        tokenizer = BertTokenizer(vocab={piece: i for i, piece in enumerate(pieces)}, do_lower_case=False)
        config = BertConfig(
            vocab_size=len(pieces), num_hidden_layers=layers, max_position_embeddings=34, **TINY
        )
        return _save(tmp_path_factory.mktemp("bert"), tokenizer, config)

    return make


@pytest.fixture(scope="session")
def bert(make_bert):
    return make_bert(2)


@pytest.fixture(scope="session")
def roberta(tmp_path_factory):
    from tokenizers.pre_tokenizers import ByteLevel
    from transformers import RobertaConfig, RobertaTokenizer

    pieces = ["<s>", "<pad>", "</s>", "<unk>", "<mask>", *sorted(ByteLevel.alphabet())]
    tokenizer = RobertaTokenizer(vocab={piece: i for i, piece in enumerate(pieces)}, merges=[])
    config = RobertaConfig(vocab_size=len(pieces), num_hidden_layers=2, max_position_embeddings=36, **TINY)
    return _save(tmp_path_factory.mktemp("roberta"), tokenizer, config)


@pytest.fixture
def own_bert(bert, tmp_path):
    """A copy that the test may change."""
    return shutil.copytree(bert, tmp_path / "model")


@pytest.fixture
def float32(monkeypatch):
    import torch

    monkeypatch.setattr("dreamlabel.encoders.transformer.choose_device", lambda: ("cpu", torch.float32))


@pytest.fixture
def passages():
    return lambda *texts: [Passage(text, split_words(text)) for text in texts]


@pytest.fixture
def python():
    """Run code in a new process, which must succeed."""

    def run(code, *arguments, env=None):
        command = [sys.executable, "-c", code, *map(str, arguments)]
        done = subprocess.run(command, env=env, capture_output=True, text=True, timeout=120)
        assert done.returncode == 0, done.stderr
        return done

    return run
