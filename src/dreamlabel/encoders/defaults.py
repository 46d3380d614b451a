"""Which encoder suits a pool when the user names none."""

from collections.abc import Sequence

import numpy as np
import regex

from dreamlabel.encoders.base import utf8

E5, ROBERTA = "intfloat/e5-small-v2", "FacebookAI/roberta-base"
PARAPHRASE = "sentence-transformers/paraphrase-multilingual-MiniLM-L12-v2"
MULTILINGUAL_BERT = "google-bert/bert-base-multilingual-cased"
# These also go by their names without the organisation.
KNOWN = (
    *(E5, ROBERTA, PARAPHRASE, MULTILINGUAL_BERT, "intfloat/e5-base-v2"),
    *("sentence-transformers/all-MiniLM-L6-v2", "ibm-granite/granite-embedding-107m-multilingual"),
)

ENGLISH_DOCUMENTS, OTHER_DOCUMENTS = E5, PARAPHRASE
ENGLISH_WORDS, OTHER_WORDS = f"{ROBERTA}+{E5}", MULTILINGUAL_BERT
WORD_VECTORS, WORD_TABLE = "word-vectors", MULTILINGUAL_BERT  # that model's table of pieces

SAMPLE = 200
CLEAR_LEAD = 10  # log-likelihood over English; slang, names and single words get small leads by chance
MIXED_SHARE = 0.15
FULL_VOTE = 100  # bytes; a shorter text says less, and counts for less
_NOT_LANGUAGE = regex.compile(r"(?:https?://|www\.|[@#])[!-~]+|[^\p{L}\p{M}'’]")


def default_encoder(texts: Sequence[str], *, by_word: bool) -> str:
    """The English one, unless a sample clearly holds other languages."""
    sample = np.random.default_rng(0).choice(len(texts), min(len(texts), SAMPLE), replace=False)
    wordings = sorted({_wording(texts[index]) for index in sample.tolist()} - {""})
    if wordings and _is_foreign(wordings):
        return OTHER_WORDS if by_word else OTHER_DOCUMENTS
    return ENGLISH_WORDS if by_word else ENGLISH_DOCUMENTS


def _wording(text: str) -> str:
    return " ".join(_NOT_LANGUAGE.sub(" ", text[:1000]).lower().split())


def _is_foreign(texts: list[str]) -> bool:
    """Whether enough texts are clearly not English, or, however short each is, all together are not."""
    from py3langid import rank

    scores = [dict(rank(text)) for text in texts]
    leads = np.array([[score[language] - score["en"] for language in scores[0]] for score in scores])
    votes = np.array([min(len(utf8(text)), FULL_VOTE) for text in texts])
    # English starts with one full vote, or a few odd words would decide a tiny pool.
    share = votes[leads.max(axis=1) > CLEAR_LEAD].sum() / (votes.sum() + FULL_VOTE)
    return bool(share > MIXED_SHARE or leads.sum(axis=0).max() > CLEAR_LEAD)
