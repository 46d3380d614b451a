"""Asking a language model about a project's texts. Each reply is stored as it comes."""

from collections import Counter
from collections.abc import Callable, Iterator
from typing import Any

import numpy as np

from dreamlabel.core.items import Answer
from dreamlabel.core.progress import Progress
from dreamlabel.guessing.llm import Brief, LanguageModel, Reply, Request
from dreamlabel.loop.engine import Engine
from dreamlabel.project.guesses import Guessed, labels_to_guess
from dreamlabel.project.learning.working_set import WorkingSet
from dreamlabel.store.guesses import LLM
from dreamlabel.store.store import Store
from dreamlabel.students.familiarity import points_of

EXAMPLES, LONGEST_EXAMPLE = 4, 2000  # answers in a prompt; characters
RANKED = 200  # picks of the strategy, after which the most doubted texts follow
NEWS_EVERY = 200  # replies, after which an open page learns from them


def consult(
    store: Store,
    working: WorkingSet,
    model: LanguageModel,
    source: str,
    limit: int,
    guidelines: str,
    announce: Callable[[str], None] | None,
    progress: Progress,
) -> Guessed:
    """Until the source has been asked about `limit` passages in all."""
    store.refuse_if_read_only()
    labels_to_guess(store)
    tried, seq = store.guesses.tried(source.strip()), store.history.last_seq
    wanted = max(0, limit - len(tried))
    engine = working.prepare(progress, questions=limit) if wanted else None
    untried = np.array([place not in tried for place in working.places], bool)
    picks = _worth_asking(engine, untried, wanted) if engine else []
    requests = list(_requests(engine, [row for row, _ in working.places], picks)) if engine and picks else []
    shown = {part for each in requests for part, _ in each.examples}
    if requests and announce:
        examples = f", and {len(shown):,} answered ones as examples," if shown else ""
        announce(f"Sending {len(requests):,} texts{examples} to {model.address}.")
    with store.transaction():
        done, unfit = (
            Guessed(store.guesses.begin(source, LLM, model.name.encode(errors="replace"))),
            Counter[str](),
        )
    brief = Brief(store.task, store.settings.described_labels(), guidelines)
    replies: Any = model.replies(brief, requests)
    try:
        for count, reply in enumerate(replies, 1):
            with store.transaction():
                store.guesses.add(done.source, working.places[reply.key], _in_text(working, reply), seq)
                if count % NEWS_EVERY == 0:
                    store.guesses.note_change()
            unfit.update([reply.unfit] if reply.unfit else [])
            done.guesses, done.abstentions = count - unfit.total(), unfit.total()
            done.prompt_tokens += reply.prompt_tokens
            done.reply_tokens += reply.reply_tokens
            progress(f"Guessing\t({done.prompt_tokens + done.reply_tokens:,} tokens)", count, len(requests))
    finally:
        replies.close()
        with store.transaction():
            store.guesses.note_change()
            if not store.guesses.tried(done.source):
                store.guesses.remove(done.source)
    done.notes += [f"Abstained, {cause}: {count:,}." for cause, count in unfit.most_common()]
    if tried:
        way_on = " Raise --limit for more, or name a new --source to ask afresh." * (not wanted)
        done.notes.append(f"Asked before, and not again: {len(tried):,}.{way_on}")
    return done


def _worth_asking(engine: Engine, is_untried: np.ndarray, count: int) -> list[int]:
    """Some answered items, which show how far to trust the source, then the open ones that teach most."""
    answered = np.array([index for index in engine.fitter.order if is_untried[index]], int)
    answered = engine.picker.rng(0).permutation(answered)
    choices = np.intersect1d(engine.picker.open(), np.flatnonzero(is_untried))
    first = answered[: max(count // 4, count - len(choices))].tolist()
    ranked = engine.picker.rank(min(count - len(first), RANKED), among=choices)
    rest = engine.picker.rng(0).permutation(np.setdiff1d(choices, ranked))
    if len(rest) and len(first + ranked) < count and not engine.fitter.no_model:
        vectors = engine.pool.vectors.take(rest)
        rest = rest[
            np.argsort(-vectors.like(engine.fitter.student().believe(vectors).doubts).max(), kind="stable")
        ]
    return [*first, *ranked, *rest.tolist()][:count]


def _requests(engine: Engine, rows: list[int], picks: list[int]) -> Iterator[Request]:
    """With the most alike whole answers, but never one about the text itself: it is scored on that."""
    passages, answers = engine.pool.passages, engine.fitter.answers
    known = [
        index
        for index, answer in answers.items()
        if answer.ranges is None
        and not answer.unknown_labels
        and len(passages[index].text) <= LONGEST_EXAMPLE
    ]
    points = points_of(engine.pool.vectors.take(np.array(known))) if known else None
    for index in picks:
        alike = []
        if points is not None:
            likeness = points @ points_of(engine.pool.vectors.take(np.array([index])))[0]
            nearest = (known[at] for at in np.argsort(-likeness)[: 10 * EXAMPLES])
            own = passages[index].text.casefold().split()
            alike = [
                at
                for at in nearest
                if rows[at] != rows[index] and passages[at].text.casefold().split() != own
            ]
        yield Request(index, passages[index], [(passages[at], answers[at].value) for at in alike[:EXAMPLES]])


def _in_text(working: WorkingSet, reply: Reply) -> Answer | None:
    assert working.engine is not None
    passage = working.engine.pool.passages[reply.key]
    return None if reply.value is None else Answer(working.engine.task.gather([reply.value], [passage]))
