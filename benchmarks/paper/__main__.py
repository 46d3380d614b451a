"""The experiments of Vu et al. 2019, each with plots, paired intervals and a verdict on every claim.

Every policy and every single run is kept in the output folder, so a restart loses at most one of them,
and experiments share the runs that they have in common.
"""

import json
from dataclasses import asdict, replace

from benchmarks.comparison import parser_for
from benchmarks.paper.figures import EXPERIMENTS
from benchmarks.paper.report import markdown, plots, verdicts
from benchmarks.paper.runs import Bench
from benchmarks.paper.scales import SCALES, WHOLE, departures
from dreamlabel import DreamlabelError


def main(arguments=None):
    parser = parser_for(__doc__)
    parser.add_argument("experiments", nargs="+", choices=[*EXPERIMENTS, "all"])
    parser.add_argument("--scale", choices=SCALES, default="paper")
    parser.add_argument("--repeats", type=int, help="in place of the scale's; the runs so far still count")
    parser.add_argument("--encoder", help="word vectors for every set, such as a word2vec text file")
    options = parser.parse_args(arguments)
    if options.repeats is not None and options.repeats < 2:
        parser.error("an interval needs at least 2 repeats")
    efforts = [replace(effort, repeats=options.repeats or effort.repeats) for effort in SCALES[options.scale]]
    try:
        for name in EXPERIMENTS if "all" in options.experiments else options.experiments:
            report(name, efforts, options)
    except DreamlabelError as error:
        parser.exit(1, f"error: {error}\n")


def report(name, efforts, options):
    experiment = EXPERIMENTS[name](*efforts)
    is_tagging = experiment.panels[0].target.is_tagging
    effort, folder = efforts[is_tagging], options.output / options.scale
    if experiment.shows_lengths:
        effort = replace(effort, pool=WHOLE)  # a smaller pool has fewer long sentences to find
    scale = f"Scale: {options.scale}. {departures(effort, is_tagging)}"
    scale += f" Word vectors: {options.encoder}." if options.encoder else ""
    print(f"{experiment.title}\n{scale}", flush=True)

    bench = Bench(options.data, options.output / "kept", effort, options.encoder)
    bench.check([panel.target for panel in experiment.panels])
    results = {target.title: bench.runs(target, arms) for target, arms in experiment.panels}
    judged = verdicts(experiment, results)
    folder.mkdir(parents=True, exist_ok=True)
    (folder / f"{name}.md").write_text(markdown(experiment, results, judged, scale), "utf-8")
    curves = {title: {arm: runs.as_json() for arm, runs in arms.items()} for title, arms in results.items()}
    record = {"scale": scale, "effort": asdict(effort), "claims": judged, "curves": curves}
    (folder / f"{name}.json").write_text(json.dumps(record))
    for ending, figure in plots(experiment, results).items():
        figure.savefig(folder / f"{name}{ending}.png", dpi=110)
    for claim in judged:
        print(f"  {claim['verdict']:13}{claim['claim']}")
    print(f"Wrote {folder / name}.md, with its plots and curves.\n")


if __name__ == "__main__":
    main()
