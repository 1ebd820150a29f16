"""Networks drawn from the model itself, so that the true paths and breaks are known."""

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np

from dgm.arrays import Floats, Ints
from dgm.events.actors import Actor
from dgm.events.kinds import CAMEO
from dgm.events.table import Origin, Rows

_FIRST_MONTH = np.datetime64("2010-01")
_STEMS = ("Ald", "Brev", "Cael", "Dorn", "Esk", "Farr", "Gild", "Hest", "Ilm", "Jor", "Kesh", "Lorn")
_ENDINGS = ("avia", "mark", "oria", "holm", "essa")
TITLE = "Simulated network"


class Simulation(NamedTuple):
    """Events, and the truth behind them on the reported scale."""

    rows: Rows
    sender: Floats  # (periods, actors), actors in the order of their codes
    receiver: Floats
    density: Floats  # (periods,)
    breaks: tuple[int, ...]


def simulate(
    actors: int = 60,
    periods: int = 120,
    *,
    ties: float = 2.5,
    spread: float = 1.0,
    drift: float = 0.1,
    breaks: Sequence[int] = (42, 86),
    shaken: float = 1.0,
    shifts: float = 0.0,
    noise: float = 0.0,
    seed: int = 1,
) -> Simulation:
    """Monthly graphs with about `ties` ties an actor.

    Effects have standard deviation `spread` and move by `drift` a month. At each of `breaks`,
    a share `shaken` of the actors draw new effects, and in any month each does so with
    probability `shifts`. Ties are drawn with `noise` added to the effects, which lasts for that
    month only and is no part of the truth.
    """
    random = np.random.default_rng(seed)
    effects = np.empty((2, periods, actors))
    state = _fresh_effects(random, actors, spread)
    # Pulling the walk back a little keeps the spread, and so the density, steady in long series.
    memory = np.sqrt(1 - (drift / spread) ** 2)
    density = np.log(ties / (actors - 1))
    drawn = []
    for period in range(periods):
        state = memory * state + drift * random.standard_normal(state.shape)
        redrawn = shaken if period in breaks else shifts
        if redrawn:
            moved = random.random(actors) < redrawn
            state = np.where(moved, _fresh_effects(random, actors, spread), state)
        effects[:, period] = _centred(state)
        passing = state
        if noise:
            passing = state + noise * random.standard_normal(state.shape)
        sender, receiver = _centred(passing)
        drawn.append(_draw_ties(random, sender, receiver, density))

    source, target = np.concatenate(drawn, axis=1)
    months = _FIRST_MONTH + np.arange(periods + 1)
    days = months.astype("datetime64[D]")
    counts = [pairs.shape[1] for pairs in drawn]
    offset = random.random(len(source)) * np.repeat(np.diff(days).astype(np.int8), counts)
    rows = Rows(
        time=(np.repeat(days[:-1], counts) + offset.astype(np.int8)).astype("datetime64[s]"),
        source=source,
        target=target,
        kind=random.integers(len(CAMEO), size=len(source), dtype=np.int16),
        labels=[Actor(name, name) for name in _names(actors)],
        kinds=CAMEO,
        origin=Origin(
            TITLE, "invented actors, drawn from the model", "name", ("name",), simulated=True, period="month"
        ),
    )
    planted = tuple(period for period in breaks if period < periods)
    return Simulation(rows, effects[0], effects[1], np.full(periods, density), planted)


def _centred(effects: Floats) -> Floats:
    centred: Floats = effects - np.log(np.exp(effects).mean(axis=1, keepdims=True))
    return centred


def _fresh_effects(random: np.random.Generator, actors: int, spread: float) -> Floats:
    """Those who send much tend to receive much."""
    return spread * (0.8 * random.standard_normal(actors) + 0.6 * random.standard_normal((2, actors)))


def _draw_ties(random: np.random.Generator, sender: Floats, receiver: Floats, density: float) -> Ints:
    """One graph, exactly, in time that grows with its ties and not with its pairs.

    Poisson draws at rate λ = e^η hit a pair with probability 1 − e^−λ, which thinning brings
    down to λ / (1 + λ).
    """
    actors = len(sender)
    total = random.poisson(np.exp(density) * actors**2)
    sources, targets = (
        np.repeat(np.arange(actors), random.multinomial(total, np.exp(effect) / np.exp(effect).sum()))
        for effect in (sender, receiver)
    )
    pairs = np.sort(sources * actors + random.permutation(targets))
    source, target = np.divmod(pairs[np.diff(pairs, prepend=-1) > 0], actors)
    rate = np.exp(sender[source] + receiver[target] + density)
    keep = (source != target) & (random.random(len(rate)) * -np.expm1(-rate) < rate / (1 + rate))
    return np.stack([source[keep], target[keep]]).astype(np.int32)


def _names(actors: int) -> list[str]:
    invented = sorted(stem + ending for stem in _STEMS for ending in _ENDINGS)
    if actors <= len(invented):
        return invented[:actors]
    return [f"Actor {number:0{len(str(actors))}}" for number in range(1, actors + 1)]
