"""A recipe's scaling and its chain of reducers, fitted."""

from dataclasses import dataclass
from typing import Any

import numpy as np

from export.graphs.ops import Var
from export.heads.examples import Examples
from export.heads.reducers import REDUCERS
from export.heads.scaling import Scaling
from export.heads.transforms import Projection, Rows, Selection
from export.recipe import Recipe


@dataclass(frozen=True)
class Reduction:
    scaling: Scaling
    transforms: list[Projection | Selection]
    names: list[str]  # of the columns that come out

    @classmethod
    def fit(cls, recipe: Recipe, examples: Examples, cache: dict[Any, Any] | None = None) -> "Reduction":
        """Fits on the same `examples` may share a `cache`, and then share all that their chains do."""
        cache = {} if cache is None else cache
        chain: tuple[str, ...] = (recipe.scale,)
        if chain not in cache:
            rows, labels = examples.training_rows()
            scaling = Scaling.fit(rows, examples.blocks, recipe.scale)
            names = [name for block in examples.blocks for name in block.names]
            cache[chain] = scaling, Rows(scaling.apply(rows), labels, names)
        scaling, data = cache[chain]
        transforms = []
        for step in recipe.reducers:
            chain += (str(step),)
            if chain not in cache:
                transform = REDUCERS[step.name](data, **step.settings)
                cache[chain] = transform, data.through(transform)
            transform, data = cache[chain]
            transforms.append(transform)
        return cls(scaling, transforms, data.names)

    @property
    def selected(self) -> list[str] | None:
        """The names that a closing selector kept, best first."""
        return self.names if self.transforms and isinstance(self.transforms[-1], Selection) else None

    def apply(self, rows: np.ndarray) -> np.ndarray:
        flat = self.scaling.apply(rows.reshape(-1, rows.shape[-1]))
        for transform in self.transforms:
            flat = transform.apply(flat)
        return flat.reshape(*rows.shape[:-1], len(self.names))

    def graph(self, rows: Var) -> Var:
        rows = self.scaling.graph(rows)
        for transform in self.transforms:
            rows = transform.graph(rows)
        return rows
