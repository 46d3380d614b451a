"""Random transformers that load in no time. Each reads a letter or a byte a piece, in windows of 34."""

import string

TINY = {"hidden_size": 16, "num_attention_heads": 2, "intermediate_size": 32, "initializer_range": 0.3}


def bert(folder, layers=2):
    from transformers import BertConfig, BertTokenizer

    letters = [*string.ascii_letters, *string.digits, *string.punctuation]
    pieces = ["[PAD]", "[UNK]", "[CLS]", "[SEP]", "[MASK]", *letters, *(f"##{c}" for c in letters)]
    tokenizer = BertTokenizer(vocab=_numbered(pieces), do_lower_case=False)
    config = BertConfig(vocab_size=len(pieces), num_hidden_layers=layers, max_position_embeddings=34, **TINY)
    return _save(folder, tokenizer, config)


def roberta(folder):
    from tokenizers.pre_tokenizers import ByteLevel
    from transformers import RobertaConfig, RobertaTokenizer

    pieces = ["<s>", "<pad>", "</s>", "<unk>", "<mask>", *sorted(ByteLevel.alphabet())]
    tokenizer = RobertaTokenizer(vocab=_numbered(pieces), merges=[])
    config = RobertaConfig(vocab_size=len(pieces), num_hidden_layers=2, max_position_embeddings=36, **TINY)
    return _save(folder, tokenizer, config)


def modernbert(folder):
    """Like the real one's, its tokenizer has no class of its own, and so ignores `add_prefix_space`."""
    from tokenizers import Tokenizer, decoders, models, pre_tokenizers, processors
    from transformers import ModernBertConfig, PreTrainedTokenizerFast

    special = {"pad": "[PAD]", "unk": "[UNK]", "cls": "[CLS]", "sep": "[SEP]"}
    pieces = [*special.values(), *sorted(pre_tokenizers.ByteLevel.alphabet())]
    backend = Tokenizer(models.BPE(_numbered(pieces), []))
    backend.pre_tokenizer = pre_tokenizers.ByteLevel(add_prefix_space=False)
    backend.decoder = decoders.ByteLevel()
    backend.post_processor = processors.TemplateProcessing(
        single="[CLS] $A [SEP]", special_tokens=[("[CLS]", 2), ("[SEP]", 3)]
    )
    tokenizer = PreTrainedTokenizerFast(
        tokenizer_object=backend, **{f"{role}_token": piece for role, piece in special.items()}
    )
    places = {
        f"{role}_token_id": at for role, at in {"pad": 0, "cls": 2, "bos": 2, "sep": 3, "eos": 3}.items()
    }
    config = ModernBertConfig(
        vocab_size=len(pieces), num_hidden_layers=2, max_position_embeddings=34, **places, **TINY
    )
    return _save(folder, tokenizer, config)


def _numbered(pieces):
    return {piece: number for number, piece in enumerate(pieces)}


def _save(folder, tokenizer, config):
    import torch
    from transformers import AutoModel

    with torch.random.fork_rng():
        torch.manual_seed(0)
        AutoModel.from_config(config).save_pretrained(folder)
    tokenizer.save_pretrained(folder)
    return folder
