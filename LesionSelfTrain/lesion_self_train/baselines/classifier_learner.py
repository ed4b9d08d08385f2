"""Methods whose whole model is a classifier of rows."""

from abc import ABC, abstractmethod
from dataclasses import dataclass

from ..crop.crop import Crop
from ..crop.seeds import Seeds
from ..estimate import Estimate
from ..progress import Progress
from ..rounds import Round
from .classifiers.classifier import Classifier
from .classifiers.stored import classifier_from, parameters_of
from .learner import Crops, Predictor
from .options import TrainingOptions
from .parameters import Parameters


class ClassifierLearner(ABC):
    """A `Learner`, given how to train its classifier and how to apply it."""

    @abstractmethod
    def columns(self, channels: int) -> int:
        """The length of a row."""

    @abstractmethod
    def train(self, labelled: Crops, unlabelled: Crops, progress: Progress) -> Classifier: ...

    @abstractmethod
    def apply(self, classifier: Classifier, crop: Crop, seeds: Seeds, progress: Progress) -> Estimate: ...

    def fit(self, labelled: Crops, unlabelled: Crops, options: TrainingOptions, progress: Progress) -> Predictor:
        return _ClassifierPredictor(self, self.train(labelled, unlabelled, progress))

    def restored(self, parameters: Parameters, channels: int) -> Predictor:
        return _ClassifierPredictor(self, classifier_from(parameters, self.columns(channels)))


@dataclass(frozen=True, eq=False)
class _ClassifierPredictor:
    learner: ClassifierLearner
    classifier: Classifier

    @property
    def rounds(self) -> tuple[Round, ...]:
        return self.classifier.rounds

    def __call__(self, crop: Crop, seeds: Seeds, progress: Progress) -> Estimate:
        return self.learner.apply(self.classifier, crop, seeds, progress)

    def parameters(self) -> Parameters:
        return parameters_of(self.classifier)
