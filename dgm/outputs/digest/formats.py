"""The files that a digest can be."""

import json
import math
from functools import cache
from typing import Any

import jinja2
import numpy as np
import polars as pl

from dgm.analysis.change_list import changes_table
from dgm.analysis.digest.findings import FINDING
from dgm.analysis.digest.wording import Line
from dgm.arrays import Array, Floats
from dgm.figures.style import COLOURS, THEMES
from dgm.outputs.digest.report import Report
from dgm.outputs.markdown import as_text
from dgm.outputs.provenance import VERSION, provenance
from dgm.settings import GRAPH_SETTINGS

_BLOCKS = "▁▂▃▄▅▆▇█"


def heights(counts: Floats) -> Floats:
    """From 0 to 1, for bars that start at no events. NaN stays."""
    shares: Floats = counts / max(np.nan_to_num(counts).max(), 1)
    return shares


def spark(line: Line) -> str:
    """The line's small chart, as text. A dot is a period without data."""
    shares = heights(line.recent).tolist()
    bars = ("·" if math.isnan(share) else _BLOCKS[round(share * (len(_BLOCKS) - 1))] for share in shares)
    return "".join(bars).lstrip("·")


def as_markdown(report: Report) -> str:
    """Its addresses come at the end, so that it reads well as plain text too."""
    digest, addresses = report.digest, []

    def link(label: str, address: str) -> str:
        addresses.append(address)
        return f"[{label}][{len(addresses)}]"

    blocks = [f"# {as_text(report.title)}", as_text(digest.caution)]
    if not report.sections:
        blocks.append(as_text(digest.summary))
    for section in report.sections:
        items = [
            f"- `{spark(line)}` {as_text(f'{line.text} {line.detail}'.strip())} "
            + link("Chart", report.link(line.place))
            for line in section.lines
        ]
        if section.note:
            items.append(f"- {as_text(section.note)}")
        if section.more:
            items.append(f"- {link(f'List all {section.total:,}', report.link_to_all(section))}")
        blocks += [f"## {section.title}", "\n".join(items)]
    opening = link("Open in dgm", report.link(digest.place))
    blocks += ["---", f"{opening}. {as_text(report.footer)} Made by dgm {VERSION}."]
    blocks.append("\n".join(f"[{number}]: {address}" for number, address in enumerate(addresses, 1)))
    return "\n\n".join(filter(None, blocks)) + "\n"


def as_html(report: Report) -> str:
    """Tables and inline styles only: mail programs drop style sheets, scripts, SVG and embedded images."""
    colours = {
        name: COLOURS[colour][0] for name, colour in {"up": "orange", "down": "blue", "link": "teal"}.items()
    }
    return rendered("mail.html", report, theme=THEMES["light"], colours=colours, version=VERSION)


def rendered(template: str, report: Report, **more: Any) -> str:
    return _templates().get_template(template).render(report=report, digest=report.digest, **more)


@cache
def _templates() -> jinja2.Environment:
    templates = jinja2.Environment(
        loader=jinja2.PackageLoader("dgm", "outputs/digest"),
        autoescape=True,
        trim_blocks=True,
        lstrip_blocks=True,
        undefined=jinja2.StrictUndefined,
    )
    templates.globals.update(spark=spark, heights=lambda counts: _listed(heights(counts)))
    return templates


def changes_of(report: Report) -> pl.DataFrame:
    """Every change that is news, in the digest's order. The rows of one `happening` share its number."""
    found = [rows[rows["probability"] > 0] for rows in report.news.changed + report.news.first_seen]
    found = [rows for rows in found if len(rows)]
    table = changes_table(report.news.findings.changes, report.actors, _joined(found))
    numbers = np.repeat(np.arange(len(found)) + 1, [len(rows) for rows in found] or 0)
    return table.drop("many_at_once", "renaming").with_columns(happening=numbers)


def as_data(report: Report) -> dict[str, Any]:
    """Only `sections` is cut to the digest's length."""
    news, digest, timeline = report.news, report.digest, report.timeline
    findings, network = news.findings, news.findings.network

    def records(rows: Array, **numbers: Array) -> list[dict[str, Any]]:
        table = changes_table(findings.changes, report.actors, rows)
        return _records(
            table.select("actor", "partner", "class", "actor_name", "partner_name").with_columns(**numbers)
        )

    new, above = _joined(news.first_seen + news.changed), _joined(news.to_watch)
    new = new[new["is_new"]]
    (start,) = _records(pl.DataFrame({"period": timeline.starts()[-1:]}))
    return {
        **start,
        "title": report.title,
        "summary": digest.summary,
        "has_news": news.has_news,
        "in_progress": findings.in_progress,
        "watch_list": [report.actors.codes[actor] for actor in news.watch_list],
        "series_watched": news.watched,
        "link": report.link(digest.place),
        "network": {
            "events": network.events,
            "expected": _listed(network.expected)[0],
            "unusual": news.is_network_unusual,
            "many_at_once": bool(findings.changes.many_at_once[-1]),
            "gap": network.is_gap,
        },
        "changes": _records(changes_of(report)),
        "first_seen": records(new, events=new["recent"][:, -1].astype(int)),
        "to_watch": records(
            above,
            usual=above["before"],
            level=above["after"],
            **dict(zip(("next", "next_low", "next_high"), above["ahead"].T, strict=True)),
        ),
        "sections": [
            {
                "name": section.name,
                "title": section.title,
                "more": section.more,
                "note": section.note,
                "lines": [
                    {
                        "text": line.text,
                        "detail": line.detail,
                        "counts": _listed(line.recent),
                        "link": report.link(line.place),
                    }
                    for line in section.lines
                ],
            }
            for section in report.sections
        ],
        **provenance(report.origin, report.settings, GRAPH_SETTINGS),
    }


def as_json(report: Report) -> str:
    return f"{json.dumps(as_data(report), indent=2, ensure_ascii=False)}\n"


def _joined(found: list[Array]) -> Array:
    return np.concatenate([np.empty(0, FINDING), *found])


def _records(table: pl.DataFrame) -> list[dict[str, Any]]:
    dates = pl.selectors.temporal()
    return table.with_columns(dates.dt.to_string("iso:strict")).to_dicts()


def _listed(values: Floats) -> list[float | None]:
    return [None if math.isnan(value) else value for value in values.tolist()]


FORMATS = {"md": as_markdown, "html": as_html, "json": as_json}
