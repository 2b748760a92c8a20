"""Cross-validation folds that never part a group."""

import numpy as np

FOLDS = 5


def strata(labels: np.ndarray) -> np.ndarray:
    """Classes as they are, and a numeric target by fifths."""
    if labels.dtype.kind != "f":
        return labels
    return np.unique(np.digitize(labels, np.quantile(labels, [0.2, 0.4, 0.6, 0.8])), return_inverse=True)[1]


def assign_folds(labels: np.ndarray, groups: np.ndarray, count: int = FOLDS, seed: int = 0) -> np.ndarray:
    """A fold number for each sample.

    Each group, largest first, joins the fold that has least of its classes. Unlike scikit-learn's
    StratifiedGroupKFold this takes classes of two groups, and 10,000 groups in a blink.
    """
    labels, groups = strata(labels), np.unique(groups, return_inverse=True)[1]
    held = np.zeros((groups.max() + 1, labels.max() + 1), np.float32)
    np.add.at(held, (groups, labels), 1)
    rarity = 1 / held.sum(axis=0).clip(1)
    shuffled = np.random.default_rng(seed).permutation(len(held))
    filled, fold_of = np.zeros((min(count, len(held)), held.shape[1])), np.zeros(len(held), int)
    for group in shuffled[np.argsort(-held.sum(axis=1)[shuffled], kind="stable")]:
        fold_of[group] = np.lexsort((filled.sum(axis=1), filled @ (held[group] * rarity**2)))[0]
        filled[fold_of[group]] += held[group]
    return fold_of[groups]
