"""Commands that only tell: status and strategies."""

from dataclasses import asdict

import dreamlabel
from dreamlabel.cli import options
from dreamlabel.cli.console import command, counted, note, progress_bar, say, say_json, say_table
from dreamlabel.cli.models import suggest_training
from dreamlabel.cli.policy import policy_facts
from dreamlabel.cli.team import say_team


def status(folder: options.Folder, as_json: options.Json = False) -> None:
    """Show where a project stands, how good its model is, and whether to stop.

    \b
    Example:
      dreamlabel status tickets --json
    """
    from dreamlabel.cli.quality import label_rows, quality_facts

    with dreamlabel.Project.open(folder) as project, progress_bar() as project.progress:
        found = project.status()
    if as_json:
        say_json(asdict(found))
        return
    repeats = f" ({counted(found.repeats, 'repeated text')})" if found.repeats else ""
    facts = {
        "Task": found.task,
        "Items": f"{found.items:,}{repeats}",
        "Answered": f"{found.answered:,}",
        "Skipped": f"{found.skipped:,}",
        "Left to ask": f"{found.remaining:,}",
        "Model": "ready to train" if found.no_model is None else f"none yet: {found.no_model}",
        **quality_facts(found.assessment, found.advice),
        "Encoder": found.encoder or "not chosen yet",
        "Student": found.student + (f", started from {found.started_from}" if found.started_from else ""),
        "Strategy": found.strategy,
        **(policy_facts(found.policy) if found.policy else {}),
    }
    say_table(facts.items(), left=2)
    say("")
    if found.quality:
        say("Each answer, judged by a model that had not seen it. Most were asked as hard cases.")
        say_table(label_rows(found.quality, found.labels), left=2)
    elif found.labels:
        say_table([("Label", "Uses"), *((label, f"{uses:,}") for label, uses in found.labels.items())])
    else:
        say("No labels yet.")
    if found.descriptions:
        say("", *(f"{label}: {text}" for label, text in found.descriptions.items()))
    if len(found.team.annotators) > 1:
        say("")
        say_team(found.team)
    if found.policy and found.policy.error:
        note(f"Warning: {found.policy.error}")
        return
    if (found.no_model is not None or not found.answered) and found.remaining:
        note(f"Next: {command('label', folder)}")
    suggest_training(folder, found)


def strategies(as_json: options.Json = False) -> None:
    """List the strategies, and the tasks that each serves.

    Give a strategy its parameters as name:key=value:key=value.

    \b
    Example:
      dreamlabel strategies --json
    """
    from dreamlabel.loop.catalogue import STRATEGIES

    if as_json:
        say_json({name: entry.tasks for name, entry in STRATEGIES.items()})
        return
    for name, entry in STRATEGIES.items():
        say(f"{name}  ({', '.join(entry.tasks)})", f"    {entry.summary}")
        defaults = {key: parameter.default for key, parameter in entry.parameters.items()} | {**entry.presets}
        if defaults:
            say(f"    Parameters: {', '.join(f'{key}={value}' for key, value in defaults.items())}")
