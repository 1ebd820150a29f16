"""The tracker: a level that drifts and sometimes leaps, followed exactly on a grid (docs/models.md).

    x[t] = x[t−1] + N(0, drift²), or with probability `shifts`, x[t−1] + leap
    z[t] = x[t] + N(0, noise²), and with probability `bursts`, + leap as well

The data depend on z, through any likelihood. K moves a belief from x[t−1] to x[t], and E from x to z.
"""

from collections.abc import Iterator
from functools import cache, cached_property, lru_cache
from typing import NamedTuple

import numpy as np
from numpy.typing import DTypeLike

from dgm.arrays import Array, Floats, Ints
from dgm.errors import InputError
from dgm.models.grid import Grid

LEAP = ((0.8, 1.5), (0.2, 4.0))  # a mixture of normals, as (share, sd)
# No transition or likelihood is less likely than this. So nothing is ever ruled out, and a product of three
# stays above the denormal numbers of single precision, on which processors are many times slower.
FLOOR = 1e-12
BLOCK_CELLS = 2_000_000  # beliefs held at once; more would fall out of the processor's cache
_FEWEST_IN_BLOCK = 16  # series; with fewer, the time goes on Python's loop over periods
_WORTH_A_STEP = 0.01  # of evidence; less may be rounding


class Pace(NamedTuple):
    """How quickly series move. The defaults are where learning starts."""

    drift: float = 0.13  # sd of the level's step in one period
    noise: float = 0.35  # sd of what passes within one period
    shifts: float = 0.01  # probability of a lasting leap
    bursts: float = 0.01  # probability of a passing leap


LADDERS = {
    "drift": (0.02, 0.04, 0.06, 0.09, 0.13, 0.19, 0.28, 0.4, 0.6),
    "noise": (0.0, 0.15, 0.25, 0.35, 0.5, 0.7, 1.0),
    "shifts": (0.001, 0.003, 0.01, 0.03, 0.1),
    "bursts": (0.001, 0.003, 0.01, 0.03, 0.1),
}


class Likelihoods(NamedTuple):
    """What was seen of many series. Equal observations share a row, and a gap is a row of ones."""

    rows: Array  # (distinct, cells): L, the likelihood of each z
    which: Ints  # (periods, series): positions in `rows`

    def of_series(self, series: slice | Ints) -> "Likelihoods":
        """Only these `series`, and only the rows that they use."""
        which = self.which[:, series]
        used = np.zeros(len(self.rows), dtype=bool)
        used[which] = True
        return Likelihoods(self.rows[used], (np.cumsum(used) - 1)[which])


class Tracked(NamedTuple):
    beliefs: Array  # about x: (series, cells) for one period, or (periods, series, cells)
    evidence: Floats  # (series,): the log probability of what was seen


class Hindsight(NamedTuple):
    filtered: Array  # (periods, series, cells): about x, from the periods up to each
    smoothed: Array  # the same, from all periods
    evidence: Floats  # (series,)


class Tracker:
    """Follows independent series on one `grid`, at one `pace`, in the precision `dtype`.

    A belief is a row of probabilities, one for each cell. Every method takes many rows at once.
    """

    def __init__(self, grid: Grid, pace: Pace, dtype: DTypeLike = np.float64) -> None:
        if not (0 <= pace.drift < np.inf and 0 <= pace.noise < np.inf):
            raise InputError(f"drift and noise must be finite and at least 0, not as in {pace}")
        if not (0 <= pace.shifts <= 1 and 0 <= pace.bursts <= 1):
            raise InputError(f"shifts and bursts must be between 0 and 1, not as in {pace}")
        self.grid, self.pace, self.dtype = grid, pace, np.dtype(dtype)
        leap, noise = _leap(grid), grid.blur(pace.noise)
        self.transition = self._floored((1 - pace.shifts) * grid.blur(pace.drift) + pace.shifts * leap)  # K
        self.emission = self._floored((1 - pace.bursts) * noise + pace.bursts * noise @ leap)  # E
        self._ones = np.ones(len(grid), self.dtype)

    def predict(self, beliefs: Array) -> Array:
        """b·K: from `beliefs` (..., cells) about one period's x, those about the next period's."""
        return self._moved(beliefs, self.transition)

    def about_z(self, beliefs: Array) -> Array:
        """b·E: from `beliefs` (..., cells) about x, those about the same period's z, before it is seen."""
        return self._moved(beliefs, self.emission)

    def forecast(self, beliefs: Array, *, leaps: bool = True) -> Array:
        """b·K·E: from `beliefs` (..., cells) about one period's x, those about the next period's z.

        With `leaps` false, it is the forecast if there is neither a shift nor a burst.
        """
        return self._moved(beliefs, self._ahead if leaps else self._calmly_ahead)

    def update(self, predicted: Array, likelihood: Array, which: Ints | None = None) -> Tracked:
        """b ∘ (L·E'), normalised: the `predicted` beliefs (series, cells) once their period is seen.

        `likelihood` is L, (series, cells). If series share rows, it is (distinct, cells), and `which`
        (series,) gives the row of each.
        """
        weights, log_peaks = self._weights(likelihood)
        if which is not None:
            weights, log_peaks = weights.take(which, axis=0), log_peaks.take(which)
        beliefs = np.multiply(predicted, weights, dtype=self.dtype)
        return Tracked(beliefs, np.log(self._normalise(beliefs)) + log_peaks)

    def filter(self, start: Array, seen: Likelihoods) -> Tracked:
        """The beliefs (periods, series, cells) after each period of `seen`.

        `start` is the belief about x in the first period, before it is seen: (cells,) or (series, cells).
        """
        weights, log_peaks = self._weights(seen.rows)
        beliefs = np.empty((*seen.which.shape, len(self.grid)), self.dtype)
        totals = self._forward(start, weights, seen.which, beliefs)
        return Tracked(beliefs, _evidence(totals, log_peaks, seen.which))

    def evidence(self, start: Array, seen: Likelihoods) -> Floats:
        """(series,): the log probability of `seen`, from `start`, as in `filter`, but keeping no beliefs."""
        return self._evidence_by(start, seen.which, *self._weights(seen.rows))

    def hindsight(self, start: Array, seen: Likelihoods) -> Hindsight:
        """`filter` from `start` over `seen`, and then back: b[t] ∘ β[t], with β[t−1] ∝ (β[t] ∘ L[t]·E')·K'.

        It holds every belief of every series. For many series, use `hindsight_in_blocks`.
        """
        weights, log_peaks = self._weights(seen.rows)
        filtered = np.empty((*seen.which.shape, len(self.grid)), self.dtype)
        totals = self._forward(start, weights, seen.which, filtered)
        smoothed = np.empty_like(filtered)
        smoothed[-1:] = filtered[-1:]
        backward = np.ascontiguousarray(self.transition.T)
        later = np.ones(filtered.shape[1:], self.dtype)  # β
        for period in range(len(filtered) - 1, 0, -1):
            later *= weights.take(seen.which[period], axis=0)
            later /= totals[period, :, None]  # which keeps Σ b ∘ β at 1
            later = later @ backward
            np.multiply(filtered[period - 1], later, out=smoothed[period - 1])
        return Hindsight(filtered, smoothed, _evidence(totals, log_peaks, seen.which))

    def hindsight_in_blocks(self, start: Array, seen: Likelihoods) -> Iterator[tuple[slice, Hindsight]]:
        """`hindsight` from `start` over `seen`, for one slice of the series at a time, in bounded memory."""
        periods, series = seen.which.shape
        starts = np.broadcast_to(start, (series, len(self.grid)))
        size = max(BLOCK_CELLS // (periods * len(self.grid)), _FEWEST_IN_BLOCK)
        for first in range(0, series, size):
            block = slice(first, min(first + size, series))
            yield block, self.hindsight(starts[block], seen.of_series(block))

    def _evidence_by(self, start: Array, which: Ints, weights: Array, log_peaks: Floats) -> Floats:
        latest = np.empty((1, which.shape[1], len(self.grid)), self.dtype)
        return _evidence(self._forward(start, weights, which, latest), log_peaks, which)

    def _forward(self, start: Array, weights: Array, which: Ints, beliefs: Array) -> Array:
        """Fills `beliefs`, going round if it is short, and returns the normalisers (periods, series)."""
        if np.shape(start) not in (beliefs.shape[1:], beliefs.shape[2:]):
            raise InputError(
                f"start must have shape {beliefs.shape[2:]} or {beliefs.shape[1:]}, not {np.shape(start)}"
            )
        totals = np.empty(which.shape, self.dtype)
        predicted = self._floored(start)
        for period, rows in enumerate(which):
            current = beliefs[period % len(beliefs)]
            np.multiply(predicted, weights.take(rows, axis=0), out=current)
            totals[period] = self._normalise(current)
            predicted = current @ self.transition
        return totals

    def _weights(self, likelihood: Array) -> tuple[Array, Floats]:
        """L·E', the likelihood of each x, from the `_scaled` L; and the logs of its peaks."""
        scaled, log_peaks = self._scaled(likelihood)
        return scaled @ self.emission.T, log_peaks

    def _scaled(self, likelihood: Array) -> tuple[Array, Floats]:
        """L with each row divided by its peak; and the peaks' logs."""
        if likelihood.ndim != 2 or likelihood.shape[1] != len(self.grid):
            raise InputError(f"likelihoods must have shape (rows, {len(self.grid)}), not {likelihood.shape}")
        peaks = likelihood.max(axis=1)
        if not (np.isfinite(peaks) & (peaks > 0)).all():
            raise InputError("each likelihood must be finite, and above 0 somewhere on the grid")
        return self._floored(likelihood / peaks[:, None]), np.log(peaks, dtype=float)

    def _normalise(self, beliefs: Array) -> Array:
        totals: Array = beliefs @ self._ones  # quicker than a sum
        beliefs /= totals[..., None]
        return totals

    def _moved(self, beliefs: Array, matrix: Array) -> Array:
        moved: Array = beliefs.astype(self.dtype, copy=False).reshape(-1, beliefs.shape[-1]) @ matrix
        return moved.reshape(beliefs.shape)

    def _floored(self, probabilities: Array) -> Array:
        floored: Array = np.maximum(probabilities, FLOOR).astype(self.dtype, copy=False)
        return floored

    @cached_property
    def _ahead(self) -> Array:
        return self._floored(self.transition @ self.emission)

    @cached_property
    def _calmly_ahead(self) -> Array:
        return self._floored(self.grid.blur(float(np.hypot(self.pace.drift, self.pace.noise))))


def learn_pace(grid: Grid, start: Array, seen: Likelihoods, dtype: DTypeLike = np.float64) -> Pace:
    """The pace on `LADDERS` with the most evidence for all of `seen`, climbing from the default.

    `grid`, `start` and `dtype` are as in `Tracker.filter`. About a hundred busy series are enough: pick them
    with `Likelihoods.of_series`. With no series, the pace stays at the default.
    """
    scaled, log_peaks = Tracker(grid, Pace(), dtype)._scaled(seen.rows)

    @lru_cache(maxsize=3)  # the best rung so far, and its two neighbours
    def weights(noise: float, bursts: float) -> Array:
        return scaled @ Tracker(grid, Pace(noise=noise, bursts=bursts), dtype).emission.T

    @cache
    def evidence(pace: Pace) -> float:
        of_x = weights(pace.noise, pace.bursts)
        return float(Tracker(grid, pace, dtype)._evidence_by(start, seen.which, of_x, log_peaks).sum())

    def climbed(pace: Pace, name: str, direction: int) -> Pace:
        ladder = LADDERS[name][::direction]
        for rung in ladder[ladder.index(getattr(pace, name)) + 1 :]:
            higher = pace._replace(**{name: rung})
            if evidence(higher) <= evidence(pace) + _WORTH_A_STEP:
                break
            pace = higher
        return pace

    pace, before = Pace(), None
    while pace != before:
        before = pace
        for name in LADDERS:
            pace = climbed(climbed(pace, name, 1), name, -1)
    return pace


@lru_cache(maxsize=32)
def _leap(grid: Grid) -> Floats:
    return np.asarray(sum(share * grid.blur(sd) for share, sd in LEAP))


def _evidence(totals: Array, log_peaks: Floats, which: Ints) -> Floats:
    evidence: Floats = (np.log(totals) + log_peaks[which]).sum(axis=0)
    return evidence
