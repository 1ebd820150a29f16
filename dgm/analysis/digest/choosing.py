"""Which of a period's findings are news, to everyone or to those who watch some actors."""

from collections.abc import Sequence
from dataclasses import dataclass, replace

import numpy as np

from dgm.analysis.changes import is_downward
from dgm.analysis.digest.findings import Findings, is_among
from dgm.analysis.digest.happenings import happenings
from dgm.arrays import Array, Bools
from dgm.models.turning_points import FEWEST_EVENTS


@dataclass(frozen=True, eq=False)
class News:
    """Each list holds happenings, the largest first. A happening is rows of FINDING, and the first leads."""

    findings: Findings
    watch_list: tuple[int, ...]  # empty for everyone
    watched: int  # series
    changed: list[Array]
    first_seen: list[Array]
    to_watch: list[Array]

    @classmethod
    def of(cls, findings: Findings, watch_list: Sequence[int] = ()) -> "News":
        def concerns(actor: Array, partner: Array) -> Bools:
            if not watch_list:
                return np.ones(len(actor), dtype=bool)
            return np.isin(actor, watch_list) | np.isin(partner, watch_list)

        changed, new, above = (
            rows[concerns(rows["actor"], rows["partner"])]
            for rows in (findings.changes.rows, findings.first_seen, findings.above_usual)
        )
        watched = int(concerns(*findings.watched.T).sum())
        changed = changed[replace(findings.changes, watched=watched).is_news(changed)]
        found = happenings(np.concatenate([changed, new[~is_among(new, changed)]]))
        above = above[~is_among(above, changed[is_downward(changed)])]  # those are on their way back
        return cls(
            findings,
            tuple(watch_list),
            watched,
            changed=[rows for rows in found if not rows[0]["is_new"]],
            first_seen=[rows for rows in found if rows[0]["is_new"]],
            to_watch=happenings(above),
        )

    @property
    def is_network_unusual(self) -> bool:
        network = self.findings.network
        return network.is_gap or len(network.change) > 0 or bool(self.findings.changes.many_at_once[-1])

    @property
    def has_news(self) -> bool:
        """A newcomer with a few events is none, nor is a level that is still high."""
        if self.changed or self.notable_newcomers or self.findings.network.is_gap:
            return True
        return self.is_network_unusual and not self.watch_list

    @property
    def notable_newcomers(self) -> list[Array]:
        return [rows for rows in self.first_seen if self._is_notable(rows)]

    @property
    def minor_newcomers(self) -> list[Array]:
        return [rows for rows in self.first_seen if not self._is_notable(rows)]

    def _is_notable(self, rows: Array) -> bool:
        return bool(self.watch_list or rows[0]["after"] >= FEWEST_EVENTS)
