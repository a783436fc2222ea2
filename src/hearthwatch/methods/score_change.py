"""How well change scores from a home foretell the size of the change in a clinical score.

After Dawadi, Cook and Schmitter-Edgecombe 2014: linear support-vector regression, leaving one out.

Departures. The paper gives the correlation's absolute value. But a model that learns nothing predicts the mean of
the others, which is lowest when the one left out is highest, so its correlation is strongly negative. We keep the
sign, and count only a positive one. We also leave out one person at a time, since a person's pairs are alike, and
compare with predicting the mean.
"""

from typing import NamedTuple

import numpy as np

from hearthwatch.model.arrays import Flags, Floats, Ints

SIGNIFICANCE = 0.01  # for all the models together
_EPSILON = 0.1  # of the targets' spread


class Skill(NamedTuple):
    r: float  # between predictions and the truth; NaN if either is constant
    error: float  # mean absolute
    error_of_mean: float  # the same, for predicting the mean of the others
    p_value: float  # one-sided, allowing for several pairs from one person

    def shows_link(self, tries: int) -> bool:
        """With Bonferroni's correction for the number of models that were tried."""
        return self.p_value < SIGNIFICANCE / tries and self.error < self.error_of_mean


def predict(features: Floats, targets: Floats, folds: Ints) -> Floats:
    """Each row's prediction by a model that saw no row of its fold. A size is never below zero.

    >>> scores = np.arange(12.0)
    >>> predict(scores[:, None], 2 * scores, np.arange(12))[[3, 8]].round().tolist()
    [6.0, 16.0]
    """
    from sklearn import config_context
    from sklearn.svm import SVR

    predicted = np.empty(len(targets))
    with config_context(assume_finite=True, skip_parameter_validation=True):
        for fold in np.unique(folds):
            seen = folds != fold
            scaled, spread = _standardised(features, seen), targets[seen].std() or 1.0
            model = SVR(kernel="linear", epsilon=_EPSILON).fit(scaled[seen], targets[seen] / spread)
            predicted[~seen] = spread * model.predict(scaled[~seen])
    return np.maximum(predicted, 0)


def skill(predicted: Floats, targets: Floats, folds: Ints, people: Ints) -> Skill:
    """`folds` and `people` number the rows from 0."""
    from scipy.special import stdtr

    means = (targets.sum() - np.bincount(folds, targets)) / (len(targets) - np.bincount(folds))
    error, error_of_mean = (float(np.abs(guess - targets).mean()) for guess in (predicted, means[folds]))
    if not (np.ptp(predicted) and np.ptp(targets)):
        return Skill(np.nan, error, error_of_mean, 1.0)
    r = float(np.clip(np.corrcoef(predicted, targets)[0, 1], -0.999999, 0.999999))
    each = len(targets) / (people.max() + 1)
    independent = len(targets) / (1 + (each - 1) * _alikeness(predicted, people) * _alikeness(targets, people))
    freedom = max(independent - 2, 1)
    return Skill(r, error, error_of_mean, float(stdtr(freedom, -r * np.sqrt(freedom / (1 - r * r)))))


def _standardised(features: Floats, seen: Flags) -> Floats:
    spread = features[seen].std(axis=0)
    return np.asarray((features - features[seen].mean(axis=0)) / np.where(spread > 0, spread, 1))


def _alikeness(values: Floats, people: Ints) -> float:
    """The correlation between two rows of one person, from 0 to 1."""
    centred, counts = (values - values.mean()) / values.std(), np.bincount(people)
    pairs = (counts * (counts - 1)).sum()
    return float(np.clip(((np.bincount(people, centred) ** 2).sum() - len(values)) / pairs, 0, 1)) if pairs else 0.0
