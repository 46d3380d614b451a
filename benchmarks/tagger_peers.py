"""Entity taggers that people would train instead. Each returns a function from lists of tokens to spans."""

import numpy as np

from dreamlabel.core.bio import spans_from_tags
from dreamlabel.core.words import join_tokens

SPACY_EPOCHS, SPACY_DROPOUT = 30, 0.1
BERT, BERT_EPOCHS, BERT_RATE, BATCH = "google-bert/bert-base-cased", 8, 5e-5, 16


def spacy_tagger(taught, seed):
    """spaCy's default entity recogniser, from nothing."""
    import spacy
    from spacy.tokens import Doc
    from spacy.training import Example

    spacy.util.fix_random_seed(seed)
    nlp, rng = spacy.blank("en"), np.random.default_rng(seed)
    nlp.add_pipe("ner")
    examples = [
        Example.from_dict(Doc(nlp.vocab, words), {"entities": [tuple(span) for span in spans]})
        for words, spans in zip(taught.texts, taught.values, strict=True)
    ]
    optimiser = nlp.initialize(lambda: examples)
    for batch in batches(len(examples), SPACY_EPOCHS, rng):
        nlp.update([examples[at] for at in batch], sgd=optimiser, drop=SPACY_DROPOUT)

    def predict(texts):
        docs = nlp.pipe(Doc(nlp.vocab, words) for words in texts)
        return [[(each.start_char, each.end_char, each.label_) for each in doc.ents] for doc in docs]

    return predict


def bert_tagger(taught, seed):
    """All twelve layers with a softmax on each word's first piece, as in transformers' own example."""
    import torch
    from transformers import AutoModelForTokenClassification, AutoTokenizer, get_linear_schedule_with_warmup

    from dreamlabel.encoders.runner import choose_device

    torch.manual_seed(seed)
    tags = ["O", *(f"{prefix}-{label}" for label in taught.labels for prefix in "BI")]
    tokenizer = AutoTokenizer.from_pretrained(BERT)
    model = AutoModelForTokenClassification.from_pretrained(
        BERT, num_labels=len(tags), attn_implementation="eager"
    ).train()

    def scores(texts):
        """A row for each word."""
        given = tokenizer(texts, is_split_into_words=True, padding=True, truncation=True, return_tensors="pt")
        with torch.autocast("cpu", torch.bfloat16, enabled=choose_device() == ("cpu", torch.bfloat16)):
            logits = model(**given).logits.float()
        firsts = (
            [(given.word_to_tokens(at, word) or [0])[0] for word in range(len(words))]
            for at, words in enumerate(texts)
        )
        return [own[places] for own, places in zip(logits, firsts, strict=True)]

    targets = [
        [tags.index(tag) for tag in bio(*pair)] for pair in zip(taught.texts, taught.values, strict=True)
    ]
    steps = list(batches(len(targets), BERT_EPOCHS, np.random.default_rng(seed)))
    optimiser = torch.optim.AdamW(model.parameters(), BERT_RATE, fused=True)
    schedule = get_linear_schedule_with_warmup(optimiser, len(steps) // 10, len(steps))
    for batch in steps:
        wanted = torch.tensor([tag for at in batch for tag in targets[at]])
        torch.nn.functional.cross_entropy(
            torch.cat(scores([taught.texts[at] for at in batch])), wanted
        ).backward()
        optimiser.step()
        schedule.step()
        optimiser.zero_grad()
    model.eval()

    @torch.no_grad()
    def predict(texts):
        found = (rows for at in range(0, len(texts), BATCH) for rows in scores(texts[at : at + BATCH]))
        spans = (spans_from_tags(tags[best] for best in rows.argmax(1)) for rows in found)
        return [
            [(words[first][0], words[stop - 1][1], label) for first, stop, label in own]
            for own, (_, words) in zip(spans, map(join_tokens, texts), strict=True)
        ]

    return predict


def batches(count, epochs, rng):
    for _ in range(epochs):
        yield from np.array_split(rng.permutation(count), -(-count // BATCH))


def bio(tokens, spans):
    return [
        next(
            (
                f"{'B' if start == left else 'I'}-{label}"
                for left, right, label in spans
                if left <= start < right
            ),
            "O",
        )
        for start, _ in join_tokens(tokens)[1]
    ]
