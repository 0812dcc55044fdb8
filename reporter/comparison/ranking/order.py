"""The statistics of a ranking: the order, each value's interval, and which runs surely differ."""

from collections.abc import Sequence

import numpy as np

from reporter.arrays import Bools, Floats, Ints
from reporter.comparison.bootstrap import Bootstrap, Resampled
from reporter.comparison.intervals import bias, interval, sample_changes, standing_out
from reporter.comparison.metric import is_share


class Order:
    """Runs are named by their places in `runs`."""

    def __init__(self, bootstrap: Bootstrap, runs: Sequence[Resampled]) -> None:
        self._metric = bootstrap.metric
        self._units = int(bootstrap.support[self._metric.section][self._metric.index])
        values, samples = zip(*(bootstrap.deciding(run) for run in runs), strict=True)
        self.values, self._samples = np.array(values), np.array(samples)
        self.best_first: Ints = np.argsort(-self._metric.sign * self.values, kind="stable")
        """Undefined values come last."""

    def intervals(self) -> tuple[Floats, Floats]:
        """Centred on the values."""
        centred = self._samples - bias(self._samples, self.values)[:, None]
        low, high = interval(centred, np.full(len(centred), self._units))
        return low.clip(0, self.values), high.clip(self.values, 1 if is_share(self._metric.name) else np.inf)

    def surely_behind(self) -> Bools:
        """The leader was picked from all the runs, so every pair is allowed for, and not just its own."""
        first, second = np.triu_indices(len(self.values), 1)
        deltas = sample_changes(self._samples[first], self._samples[second])
        change = self.values[second] - self.values[first]
        differs = np.zeros((len(self.values),) * 2, bool)
        differs[first, second] = standing_out(change, deltas, np.full(len(first), self._units)) != 0
        behind: Bools = (differs | differs.T)[self.best_first[0]]
        return behind
