"""A digest, with what it was made from and where its links lead."""

from collections.abc import Sequence
from dataclasses import dataclass
from functools import cached_property
from urllib.parse import parse_qs, quote, urlencode, urlsplit

from dgm.analysis.digest.choosing import News
from dgm.analysis.digest.findings import findings_of
from dgm.analysis.digest.wording import Digest, Place, Section, digest_of
from dgm.analysis.estimates import no_progress
from dgm.analysis.recency import period_at
from dgm.errors import InputError, Remedy
from dgm.events.actors import Actors
from dgm.events.series import CREDIT, SERIES, SIMULATED
from dgm.events.table import Events, Origin
from dgm.figures import titles
from dgm.parameters import parameters_of
from dgm.phrasing import quoted
from dgm.settings import Selection, Settings
from dgm.timeline import Timeline


@dataclass(frozen=True, eq=False)
class Report:
    news: News
    actors: Actors
    origin: Origin
    settings: Settings  # only its period and types are set
    top: int  # lines in a section
    address: str  # of the page, without a query
    data: Place  # the parameters of a link that choose the data and the settings

    @cached_property
    def digest(self) -> Digest:
        return digest_of(self.news, self.actors, self.top)

    @property
    def timeline(self) -> Timeline:
        return self.news.findings.changes.timeline

    @property
    def title(self) -> str:
        return f"{self.origin.title}, {self.digest.title}"

    @property
    def footer(self) -> str:
        source = f"{titles.setting(self, None)} {titles.credit(self)}"
        return f"{self.digest.key} {source}" if self.sections else source

    @property
    def sections(self) -> list[Section]:
        """A quiet period has only its summary."""
        return self.digest.sections if self.news.has_news else []

    def link(self, place: Place) -> str:
        return f"{self.address}?{urlencode(self.data | place, doseq=True, quote_via=quote)}"

    def link_to_all(self, section: Section) -> str:
        return self.link(self.digest.place | {"top": [str(section.total)]})


def report_on(
    events: Events,
    settings: Settings,
    at: str,
    watch_list: Sequence[str],
    top: int,
    url: str,
) -> Report:
    """The digest of the period that holds `at`, with links to a server at `url`."""
    address, given = _address(url)
    watched = events.actors.require(watch_list)
    period = period_at(events, Timeline.spanning(*events.span, settings.period), at)
    (findings,) = findings_of(events, settings, no_progress, period)
    data = _built_in(events.origin) | given | {"period": [findings.changes.timeline.unit]}
    if settings.types:
        data["types"] = list(settings.types)
    if events.origin.level != events.origin.levels[0]:
        data["level"] = [events.origin.level]
    own = Settings(period=settings.period, types=settings.types)
    return Report(News.of(findings, watched), events.actors, events.origin, own, top, address, data)


def _address(url: str) -> tuple[str, Place]:
    """The page's address, and what a link that was copied from it says of the data."""
    try:
        parts = urlsplit(url)
    except ValueError:
        parts = urlsplit("")
    if parts.scheme not in ("http", "https") or not parts.netloc:
        raise InputError(
            f"{quoted(url)} is not an http:// or https:// address", Remedy(("url",), "change {}")
        )
    wanted = ("data", *parameters_of(Selection))
    given = {name: texts for name, texts in parse_qs(parts.query).items() if name in wanted}
    return quote(f"{parts.scheme}://{parts.netloc}{parts.path.rstrip('/')}/", safe=":/%[]@"), given


def _built_in(origin: Origin) -> Place:
    """A built-in series, with its selection. A server on files opens on those, and has their selection."""
    names = {series.title: name for name, series in SERIES.items() if origin.credit == CREDIT}
    if (name := SIMULATED if origin.simulated else names.get(origin.title)) is None:
        return {}
    declared = parameters_of(Selection).items()
    return {"data": [name]} | {
        option: parameter.texts(value)
        for option, parameter in declared
        if (value := getattr(origin.selection, option))
    }
