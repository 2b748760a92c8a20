"""95% intervals that count fruit, since ten views of one fruit are worth less than ten fruit."""

from dataclasses import dataclass

import numpy as np
from scipy.stats import norm, t


@dataclass(frozen=True)
class Evidence:
    """How far the samples behind a score are independent."""

    groups: np.ndarray
    cross_validated: bool = False

    def __getitem__(self, chosen: np.ndarray) -> "Evidence":
        return Evidence(self.groups[chosen], self.cross_validated)

    @property
    def _widening(self) -> int:
        """In cross-validation each fruit also taught the others' judges, which can double the variance."""
        return 2 if self.cross_validated else 1

    def share(self, flags: np.ndarray) -> list[float]:
        """Wilson's interval, on Korn and Graubard's count of how many separate samples these are worth."""
        if not len(flags):
            return [0.0, 1.0]
        share, spread, separate = float(flags.mean()), self._variance(flags), len(np.unique(self.groups))
        count = float(separate)
        if spread and separate > 1:
            doubt = (t.ppf(0.975, separate - 1) / t.ppf(0.975, len(flags) - 1)) ** 2  # of the spread itself
            count = float(np.clip(share * (1 - share) / spread / doubt, separate, len(flags)))
        pull = float(norm.ppf(0.975)) ** 2 * self._widening / count
        centre, reach = share + pull / 2, (pull * share * (1 - share) + pull**2 / 4) ** 0.5
        return [max(0.0, (centre - reach) / (1 + pull)), min(1.0, (centre + reach) / (1 + pull))]

    def mean(self, values: np.ndarray) -> list[float] | None:
        """Student's interval, for which one fruit is not enough."""
        separate = len(np.unique(self.groups))
        if separate < 2:
            return None
        variance = self._variance(values) * self._widening * separate / (separate - 1)
        reach = float(t.ppf(0.975, separate - 1)) * variance**0.5
        return [float(values.mean()) - reach, float(values.mean()) + reach]

    def _variance(self, values: np.ndarray) -> float:
        """Of their mean."""
        return float((np.bincount(self.groups, values - values.mean()) ** 2).sum()) / len(values) ** 2
