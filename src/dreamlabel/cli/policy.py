"""How questions are picked: policy and strategies."""

from pathlib import Path
from typing import TYPE_CHECKING, Annotated

from typer import Option

import dreamlabel
from dreamlabel.cli import options
from dreamlabel.cli.console import note, say, say_json, say_table
from dreamlabel.cli.output import check_output
from dreamlabel.core.errors import DreamlabelError

if TYPE_CHECKING:
    from dreamlabel.store.kept_policy import PolicyStatus


def policy(
    folder: options.Folder,
    output: Annotated[
        Path | None, Option("--output", "-o", metavar="FILE", help="Save the policy as it is now.")
    ] = None,
    use: Annotated[
        str | None,
        Option(metavar="FILE", help="Start again from this policy, or from 'shipped'. The answers stand."),
    ] = None,
) -> None:
    """Show what a project's policy favours, save it, or replace it.

    \b
    Example:
      dreamlabel policy tickets -o tickets.policy
      dreamlabel init emails emails.csv --task classify --policy tickets.policy
    """
    if output is not None and use is not None:
        raise DreamlabelError("give -o or --use, not both. To keep the present policy, save it first.")
    check_output(output)
    with dreamlabel.Project.open(folder) as project:
        if output is not None:
            project.save_policy(output)
        if use is not None:
            project.use_policy(use)
        status = project.status(assess=False)
    if status.policy is None:
        raise DreamlabelError(f"the strategy {status.strategy} is a fixed rule, so it has no policy.")
    if status.policy.error:
        raise DreamlabelError(status.policy.error)
    say_table(policy_facts(status.policy).items(), left=2)
    if output is not None:
        say(f"Saved the policy to {output}.")


def strategies(as_json: options.Json = False) -> None:
    """List the strategies, and the tasks that each serves.

    Give a strategy its parameters as name:key=value:key=value.

    \b
    Example:
      dreamlabel strategies --json
    """
    from dreamlabel.loop.catalogue import STRATEGIES, kind_of, plug_in_names
    from dreamlabel.loop.plug_ins import package_of, registered

    entries, allowed, packages = dict(STRATEGIES), plug_in_names(), {}
    for name, points in registered().items():
        if name not in allowed:
            note(f"Left out: {name}, of the package {package_of(points[0])}, since that name is taken.")
            continue
        try:
            _ = (entry := kind_of(name)).parameters  # loads it
        except DreamlabelError as error:
            note(f"Left out: {error}")
        else:
            entries[name], packages[name] = entry, f"  from {package_of(points[0])}"
    if as_json:
        say_json({name: entry.tasks for name, entry in entries.items()})
        return
    for name, entry in entries.items():
        say(f"{name}  ({', '.join(entry.tasks)}){packages.get(name, '')}", f"    {entry.summary}")
        defaults = {
            key: "(required)" if parameter.default is parameter.empty else parameter.default
            for key, parameter in entry.parameters.items()
        } | {**entry.presets}
        if defaults:
            say(f"    Parameters: {', '.join(f'{key}={value}' for key, value in defaults.items())}")


def policy_facts(found: "PolicyStatus") -> dict[str, str]:
    if found.error:
        return {"Policy": "cannot be used"}
    return {
        "Policy": f"began as {found.source}",
        "Favours": found.favours or "what it has learnt, which cannot be put in words",
        "Dreams": f"{found.dreams:,}, of which {found.kept:,} changed the policy" if found.dreams else "none",
    }
