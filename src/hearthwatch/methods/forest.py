"""Extremely randomised trees (Geurts, Ernst and Wehenkel), grown by scikit-learn and kept as plain arrays.

Two things are added. Rare classes are favoured, partly by weights and partly when the votes are counted. Voting stops
as soon as the leader is clear, which it mostly is after a few trees.
"""

from dataclasses import dataclass

import numpy as np
from numpy.typing import NDArray

from hearthwatch.methods.compiled import compiled
from hearthwatch.methods.slices import Features
from hearthwatch.model.arrays import Floats, Ints

ROUND = 8  # trees, which are walked side by side
TREES, MOST_LEAVES = 10 * ROUND, 2000
CLEAR = 1.6  # a lead of this many votes times the root of their number is over three standard errors
# A leaf leads to itself, and its feature is 0.
NODE = np.dtype([("feature", "<u4"), ("threshold", "<f4"), ("below", "<u4"), ("above", "<u4")])


@dataclass(frozen=True)
class Forest:
    roots: Ints
    nodes: NDArray[np.void]
    votes: NDArray[np.uint8]  # each leaf's shares of the classes, in 255ths, in the order of `nodes`
    favour: Floats  # what a vote for each class is worth

    @property
    def is_leaf(self) -> NDArray[np.bool_]:
        return np.asarray(self.nodes["below"] == np.arange(len(self.nodes)))

    def is_sound(self, features: int) -> bool:
        """Whether every walk stays within the arrays and ends, which the compiled loop takes on trust."""
        nodes, own, is_leaf = self.nodes, np.arange(len(self.nodes)), self.is_leaf
        children = np.stack((nodes["below"], nodes["above"]))
        return bool(
            len(self.roots) % ROUND == 0 < len(self.roots)
            and ((self.roots >= 0) & (self.roots < len(nodes))).all()
            and np.where(is_leaf, children == own, (children > own) & (children < len(nodes))).all()
            and (nodes["feature"] < features).all()
            and self.votes.shape == (is_leaf.sum(), len(self.favour))
            and (np.isfinite(self.favour) & (self.favour > 0)).all()
        )


def grow(features: Features, classes: Ints, weights: Floats, count: int) -> Forest:
    """For classes numbered below `count`. The same input gives the same forest."""
    from sklearn.ensemble import ExtraTreesClassifier

    totals = np.bincount(classes, weights, count)
    totals[totals == 0] = totals.max()
    grower = ExtraTreesClassifier(
        TREES, min_samples_leaf=4, max_features=0.35, max_leaf_nodes=MOST_LEAVES, n_jobs=-1, random_state=0
    )
    # Cuts are drawn evenly over a feature's range, so times and counts go on a log scale while the trees grow.
    # A cut reads one feature of many rows, which is quicker when columns lie together.
    grower.fit(np.log1p(features, order="F"), classes, weights / np.sqrt(totals[classes]))
    trees = [estimator.tree_ for estimator in grower.estimators_]
    roots = np.cumsum([0, *(tree.node_count for tree in trees)])
    nodes, shares = np.zeros(roots[-1], NODE), []
    for root, tree in zip(roots, trees, strict=False):
        own, is_leaf, number = nodes[root : root + tree.node_count], tree.feature < 0, np.arange(tree.node_count)
        own["feature"], own["threshold"] = np.maximum(tree.feature, 0), np.expm1(tree.threshold)
        own["below"] = root + np.where(is_leaf, number, tree.children_left)
        own["above"] = root + np.where(is_leaf, number, tree.children_right)
        shares.append(tree.value[is_leaf, 0])
    votes = np.zeros((sum(map(len, shares)), count), np.uint8)
    votes[:, grower.classes_] = np.round(255 * np.concatenate(shares))
    return Forest(roots[:-1], nodes, votes, (totals / totals.max()) ** -0.125)


class Voter:
    def __init__(self, forest: Forest) -> None:
        words = forest.nodes.view(np.uint32).reshape(-1, 4)
        worth = (forest.votes * forest.favour).astype(np.float32)
        self._arrays = (forest.roots, words, words.view(np.float32), forest.is_leaf.cumsum() - 1, worth)

    def __call__(self, features: Features) -> Ints:
        """The class of each row."""
        return _vote(features, *self._arrays)


@compiled
def _vote(
    features: Features, roots: Ints, words: NDArray[np.uint32], reals: Features, leaves: Ints, worth: Features
) -> Ints:
    """`words` and `reals` are two views of the nodes."""
    found, tally, places = np.empty(len(features), np.int64), np.empty(worth.shape[1]), np.empty(ROUND, np.uint32)
    for number, row in enumerate(features):
        tally[:] = 0
        for first in range(0, len(roots), ROUND):
            for tree in range(ROUND):
                places[tree] = roots[first + tree]
            is_moving = True
            while is_moving:
                is_moving = False
                for tree in range(ROUND):
                    node = places[tree]
                    places[tree] = words[node, 2 + (row[words[node, 0]] > reals[node, 1])]
                    is_moving |= places[tree] != node
            for tree in range(ROUND):
                leaf = leaves[places[tree]]
                for option in range(len(tally)):
                    tally[option] += worth[leaf, option]
            best, second, total = -1.0, 0.0, 0.0
            for option, votes in enumerate(tally):
                if votes > best:
                    found[number] = option
                best, second, total = max(best, votes), max(second, min(best, votes)), total + votes
            if (best - second) * np.sqrt(first + ROUND) > CLEAR * total:
                break
    return found
