"""Simulated labelling: which strategy would have learnt most from the same budget."""

from dreamlabel.lab.pretraining import pretrain
from dreamlabel.lab.report import write_report
from dreamlabel.lab.results import Curves, Simulation
from dreamlabel.lab.simulation import simulate
from dreamlabel.lab.statistics import Difference, paired_difference

__all__ = ["Curves", "Difference", "Simulation", "paired_difference", "pretrain", "simulate", "write_report"]
