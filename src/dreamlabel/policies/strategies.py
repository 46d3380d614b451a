"""The learned strategies, as the catalogue lists them. Each is built for a task.

`given` stands in for the file that `policy` names.
"""

from collections.abc import Iterator
from contextlib import contextmanager, nullcontext
from os.path import expanduser
from pathlib import Path

from dreamlabel.core.errors import DreamlabelError, located, shorten
from dreamlabel.core.tasks import Task
from dreamlabel.policies.base import Learned
from dreamlabel.policies.dreaming import STARTS, Dreamer
from dreamlabel.policies.imagination import Aim, Annotator, Imagination, Length, Origin, Reward
from dreamlabel.policies.paper.askers import Ranker, Streamer, WakeDreamer, Waking
from dreamlabel.policies.paper.candidates import per_pick
from dreamlabel.policies.paper.dreams import Dreams
from dreamlabel.policies.paper.parameters import (
    BETA,
    RIVALS,
    SHORTLIST,
    STEPS,
    Chance,
    Count,
    DreamMode,
    Episodes,
    Rivals,
    ScorerName,
    StateName,
    Steps,
    WakeMode,
)
from dreamlabel.policies.paper.weights import RANKS, STREAMS, Weights
from dreamlabel.policies.policy import KIND
from dreamlabel.policies.policy_file import StoredPolicy, read_policy

_COLD = ("random",)  # none of the published policies is shipped


def dream(
    task: Task,
    given: StoredPolicy | None,
    *,
    policy: str = "shipped",
    annotator: Annotator = Imagination.annotator,
    origin: Origin = Imagination.origin,
    reward: Reward = Imagination.reward,
    length: Length = Imagination.length,
    goal: Aim = Imagination.goal,
) -> Learned:
    """A pretrained policy. Any other, or one with a goal, adapts to your texts between answers."""
    return _by_kind(task, given, policy, Imagination(annotator, origin, reward, length, goal))


def dream_frozen(task: Task, given: StoredPolicy | None, *, policy: str = "shipped") -> Learned:
    """The policy that dream starts from, with dreams off."""
    return _by_kind(task, given, policy, None)


def alil(
    task: Task,
    given: StoredPolicy | None,
    *,
    policy: str = "random",
    wake: WakeMode = "uncertainty",
    candidates: Count | None = None,
    shortlist: Count = SHORTLIST,
) -> Learned:
    """A frozen policy from `pretrain --method alil` (Liu et al. 2018); random weights without one."""
    with _opened(task, given, policy, _COLD) as start:
        waking = Waking(wake, per_pick(candidates, task.by_word), shortlist)
        return Ranker(Weights.starting(RANKS, task.by_word, start), waking)


def pal(
    task: Task,
    given: StoredPolicy | None,
    *,
    policy: str = "random",
    wake: WakeMode = "random",
    candidates: Count = 100,
    shortlist: Count = SHORTLIST,
) -> Learned:
    """A stream policy from `pretrain --method pal` (Fang et al. 2017); random weights without one."""
    with _opened(task, given, policy, _COLD) as start:
        return Streamer(Weights.starting(STREAMS, task.by_word, start), Waking(wake, candidates, shortlist))


def wake_dream(
    task: Task,
    given: StoredPolicy | None,
    *,
    policy: str = "random",
    wake: WakeMode = "uncertainty",
    candidates: Count | None = None,
    shortlist: Count = SHORTLIST,
    cycles: Count = 20,
    wake_length: Count | None = None,
    episodes: Episodes = 5,
    dream: DreamMode = "random",
    dream_length: Count = 10,
    dream_candidates: Rivals = RIVALS,
    beta: Chance = BETA,
    keep_memory: bool = False,
    steps: Steps = STEPS,
    state: StateName | None = None,
    scorer: ScorerName | None = None,
    sums: bool | None = None,
) -> Learned:
    """A policy that adapts by imitating roll-outs on the student's own labels (Vu et al. 2019)."""
    dreams = Dreams(
        cycles=cycles,
        wake_length=wake_length or (10 if task.by_word else 5),
        episodes=episodes,
        length=dream_length,
        candidates=dream_candidates,
        mode=dream,
        shortlist=shortlist,
        beta=beta,
        steps=steps,
        keeps_memory=keep_memory,
    )
    with _opened(task, given, policy, _COLD) as start:
        weights = Weights.starting(RANKS, task.by_word, start, state=state, scorer=scorer, sums=sums)
    return WakeDreamer(weights, Waking(wake, per_pick(candidates, task.by_word), shortlist), dreams)


def named_policy(name: str) -> StoredPolicy | None:
    """The file that `policy=` names; None for a built-in name."""
    # A shell leaves a ~ in the middle of an argument alone.
    return None if name in STARTS else read_policy(Path(expanduser(name)))  # noqa: PTH111


def _by_kind(task: Task, given: StoredPolicy | None, name: str, imagination: Imagination | None) -> Learned:
    with _opened(task, given, name, STARTS) as start:
        if start is None or start.kind == KIND:
            return Dreamer(task.by_word, start or name, imagination)
        if start.kind == RANKS:
            return (wake_dream if imagination else alil)(task, start)
        if start.kind == STREAMS:
            return pal(task, start)
        raise DreamlabelError(f"the policy is of an unknown kind, {shorten(start.kind)}. Upgrade dreamlabel.")


@contextmanager
def _opened(
    task: Task, given: StoredPolicy | None, name: str, built_in: tuple[str, ...]
) -> Iterator[StoredPolicy | None]:
    """The policy, or None for a built-in name. An error inside the block names the file."""
    is_file = given is None and name not in built_in
    if is_file and name in ("", *STARTS):
        raise DreamlabelError(f"policy= needs a file, or one of: {', '.join(built_in)}.")
    start = named_policy(name) if is_file else given
    with located(name) if is_file else nullcontext():
        if start is not None:
            start.check_fits(task)
        yield start
