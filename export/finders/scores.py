"""COCO's average precision, with the precision and recall of the fruit that `grade` would report."""

from collections.abc import Sequence
from dataclasses import replace
from typing import Any

import numpy as np
from faster_coco_eval import COCO, COCOeval_faster

from edge.vision.boxes import Detections, DetectRule, overlaps
from export.annotations.boxed import BoxedPhoto
from export.annotations.coco import coco_document

MATCH = 0.5
FAINTEST = 0.001  # average precision is taken over the whole ranking, far below what a station would act on
MOST_PER_CLASS = 100  # COCO's limit on a photo's boxes, which grows here if a photo has more fruit


def for_ranking(rule: DetectRule) -> DetectRule:
    return replace(rule, found=FAINTEST)


def reported(found: Detections, rule: DetectRule) -> Detections:
    """Of a whole ranking, the fruit that `rule` itself finds."""
    return found[found.presence(rule) > rule.found]


def score_detections(
    classes: Sequence[str], truths: Sequence[BoxedPhoto], rankings: Sequence[Detections], rule: DetectRule
) -> dict[str, Any]:
    """Means are over the classes that have true boxes."""
    graded = [reported(each, rule) for each in rankings]
    precision = _average_precision(classes, truths, coco_results(rankings))
    as_graded = _average_precision(classes, truths, coco_results(graded, best_class_only=True))
    counts = sum(confusion(classes, *pair) for pair in zip(truths, graded, strict=True))
    assert isinstance(counts, np.ndarray)
    true, said = counts.sum(axis=1), counts.sum(axis=0)
    by_class = {
        name: {
            "boxes": int(true[index]),
            "precision": float(counts[index, index] / max(said[index], 1)),
            "recall": float(counts[index, index] / true[index]),
            "map50": float(precision[0, index]),
            "map50_95": float(precision[:, index].mean()),
        }
        for index, name in enumerate(classes)
        if true[index]
    }
    means = {
        score: float(np.mean([each[score] for each in by_class.values()]))
        for score in ("map50", "map50_95", "precision", "recall")
    }
    return {
        **means,
        "map50_as_graded": float(as_graded[0, true[:-1] > 0].mean()),
        "photos": len(truths),
        "boxes": int(true[:-1].sum()),
        "by_class": by_class,
        "classes": list(classes),
        "confusion": counts.tolist(),
    }


def coco_results(rankings: Sequence[Detections], best_class_only: bool = False) -> list[dict[str, Any]]:
    """As is usual for detectors, a box enters each class's ranking with its score for that class."""
    results = []
    for number, found in enumerate(rankings, 1):
        scores = found.scores
        floor = scores.max(axis=1, keepdims=True) if best_class_only else FAINTEST
        xywh = np.hstack([found.xyxy[:, :2], found.xyxy[:, 2:] - found.xyxy[:, :2]]).tolist()
        results += [
            {
                "image_id": number,
                "category_id": label + 1,
                "bbox": xywh[row],
                "score": float(scores[row, label]),
            }
            for row, label in np.argwhere(scores >= floor).tolist()
        ]
    return results


def _average_precision(
    classes: Sequence[str], truths: Sequence[BoxedPhoto], results: list[dict[str, Any]]
) -> np.ndarray:
    """A row for each overlap from 0.5 to 0.95, and a column for each class."""
    if not results:
        return np.zeros((10, len(classes)))
    truth = COCO(coco_document(truths, classes))
    scorer = COCOeval_faster(truth, truth.loadRes(results), "bbox", print_function=lambda *_: None)
    scorer.params.maxDets = [max(MOST_PER_CLASS, *(len(each.boxes) for each in truths))]
    scorer.params.areaRng, scorer.params.areaRngLbl = scorer.params.areaRng[:1], ["all"]
    scorer.evaluate()
    scorer.accumulate()
    return scorer.eval["precision"][..., 0, 0].mean(axis=1)


def confusion(classes: Sequence[str], truth: BoxedPhoto, found: Detections) -> np.ndarray:
    """Rows are the truth and columns the grade. The last of each stands for no fruit at all."""
    nothing, labels = len(classes), truth.labels(classes)
    counts = np.zeros((nothing + 1, nothing + 1), int)
    surest = np.argsort(-found.scores.max(axis=1), kind="stable")
    xyxy, guesses = found.xyxy[surest], found.scores[surest].argmax(axis=1)
    overlap, paired = overlaps(xyxy, truth.xyxy), np.full(len(xyxy), -1)
    # Right classes pair first, as in COCO; what is left shows which classes are mistaken for which.
    for allowed in (guesses[:, None] == labels, np.ones_like(overlap)):
        for row in np.flatnonzero(paired < 0):
            if (options := overlap[row] * allowed[row]).max(initial=0) >= MATCH:
                paired[row] = options.argmax()
                overlap[:, paired[row]] = 0
    for box, guess, pair in zip(xyxy, guesses, paired, strict=True):
        if pair >= 0 or not _in_crowd(box, classes[guess], truth):
            counts[labels[pair] if pair >= 0 else nothing, guess] += 1
    np.add.at(counts[:, nothing], np.delete(labels, paired[paired >= 0]), 1)
    return counts


def _in_crowd(xyxy: np.ndarray, name: str, truth: BoxedPhoto) -> bool:
    crowds = np.array([box.xyxy for box in truth.boxes if box.crowd and box.name == name]).reshape(-1, 4)
    shared = (np.minimum(xyxy[2:], crowds[:, 2:]) - np.maximum(xyxy[:2], crowds[:, :2])).clip(0).prod(axis=1)
    return bool((shared >= MATCH * (xyxy[2:] - xyxy[:2]).prod()).any())
