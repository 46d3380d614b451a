"""Active learning where the question is not "which item of this pool?"."""

from dreamlabel.scenarios.bisection import Bisection
from dreamlabel.scenarios.class_selection import ClassSelection
from dreamlabel.scenarios.clustering import ActiveClustering
from dreamlabel.scenarios.feature_acquisition import FeatureAcquisition
from dreamlabel.scenarios.sequence_synthesis import SequenceSynthesis
from dreamlabel.scenarios.spending import Rate, Threshold
from dreamlabel.scenarios.stream import StreamLearner

__all__ = [
    "ActiveClustering",
    "Bisection",
    "ClassSelection",
    "FeatureAcquisition",
    "Rate",
    "SequenceSynthesis",
    "StreamLearner",
    "Threshold",
]
