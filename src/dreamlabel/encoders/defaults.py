"""Which encoder suits a pool when the user names none."""

from collections.abc import Sequence

ENGLISH_DOCUMENTS = "sentence-transformers/all-MiniLM-L6-v2"
OTHER_DOCUMENTS = "sentence-transformers/paraphrase-multilingual-MiniLM-L12-v2"
WORDS = "google-bert/bert-base-multilingual-cased"

SAMPLE = 200


def default_encoder(texts: Sequence[str], *, by_word: bool) -> str:
    if by_word:
        return WORDS
    from py3langid import classify

    sample = [texts[i * len(texts) // SAMPLE] for i in range(SAMPLE)] if len(texts) > SAMPLE else texts
    foreign = sum(len(text) > 30 and classify(text[:500])[0] != "en" for text in sample)
    return OTHER_DOCUMENTS if foreign > 0.3 * len(sample) else ENGLISH_DOCUMENTS
