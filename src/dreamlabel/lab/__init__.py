"""Simulated labelling: which strategy would have learnt most from the same budget."""

from dreamlabel.lab.pretraining import Pretrained, pretrain
from dreamlabel.lab.report import write_report
from dreamlabel.lab.results import Curves, Simulation
from dreamlabel.lab.simulation import simulate
from dreamlabel.lab.statistics import Difference, cost_to_reach, paired_difference

__all__ = [
    "Curves",
    "Difference",
    "Pretrained",
    "Simulation",
    "cost_to_reach",
    "paired_difference",
    "pretrain",
    "simulate",
    "write_report",
]
