"""Ties as GEXF 1.3 (gexf.net) and GraphML, in pieces of text, so that a large file is never held whole."""

import html
import re
from collections.abc import Iterator

import numpy as np
import polars as pl

from dgm.outputs.provenance import VERSION, Provenance, as_json, as_texts
from dgm.outputs.ties import Ties

_DECLARATION = '<?xml version="1.0" encoding="UTF-8"?>\n'
_NOT_IN_XML = re.compile("[\x00-\x1f\ufffe\uffff]")
_ROWS_AT_ONCE = 50_000
_SLIVER = 1e-3  # of a period of plain numbers: how far before the next one it ends


def gexf(ties: Ties, made_from: Provenance) -> Iterator[str]:
    """One edge for each pair, with a spell and a weight for each period in which it was tied."""
    time_format, rows = _with_times(ties)
    yield (
        f'{_DECLARATION}<gexf xmlns="http://gexf.net/1.3" version="1.3">\n'
        f"<meta><creator>dgm {VERSION}</creator>"
        f"<description>{_escaped(as_json(made_from))}</description></meta>\n"
        f'<graph mode="dynamic" defaultedgetype="{_direction(ties)}" timeformat="{time_format}" '
        'timerepresentation="interval">\n<attributes class="edge" mode="dynamic">\n'
    )
    for name in ties.edge_attributes:
        yield f'<attribute id="{name}" title="{name}" type="double"/>\n'
    yield "</attributes>\n<nodes>\n"
    # An actor is there from its first tie to its last. One without any is left out.
    ends = pl.concat(rows.select("period", "start", "end", actor=side) for side in ("source", "target"))
    lives = ends.group_by("actor").agg(
        pl.col("start").get(pl.col("period").arg_min()), pl.col("end").get(pl.col("period").arg_max())
    )
    nodes = _nodes(ties).join(lives, on="actor", maintain_order="left")
    yield from _lines(nodes, pl.format('<node id="{}" label="{}" start="{}" end="{}"/>', *nodes.columns))
    yield "</nodes>\n<edges>\n"
    yield from _gexf_edges(ties, rows)
    yield "</edges>\n</graph>\n</gexf>\n"


def _gexf_edges(ties: Ties, rows: pl.DataFrame) -> Iterator[str]:
    """An edge's own weight is that of all time, for programs that know nothing of periods."""
    during = pl.format('start="{}" end="{}"/>', "start", "end")
    values = pl.concat_str(
        pl.format(f'<attvalue for="{name}" value="{{}}" {{}}', column, during)
        for name, column in ties.edge_attributes.items()
    )
    edge = pl.format(
        '<edge id="{}" source="{}" target="{}" weight="{}">\n'
        "<attvalues>\n{}\n</attvalues>\n<spells>\n{}\n</spells>\n</edge>",
        *("id", "source", "target", "events", "values", "spells"),
    )
    rows = rows.sort("source", "target", "period").with_columns(id=pl.struct("source", "target").rle_id())
    # A pair's rows stay together, in the part where they begin.
    part = (pl.int_range(pl.len()) // _ROWS_AT_ONCE).alias("part")
    for _, some in rows.with_columns(part).group_by(pl.min("part").over("id"), maintain_order=True):
        edges = (
            some.with_columns(values=values, spells="<spell " + during)
            .group_by("id", "source", "target", maintain_order=True)
            .agg(pl.sum("events"), pl.col("values", "spells").str.join("\n"))
        )
        yield from _lines(edges, edge)


def graphml(ties: Ties, made_from: Provenance) -> Iterator[str]:
    """GraphML knows nothing of time, so a pair has an edge for each period, which says when it begins."""
    time_format, rows = _with_times(ties)
    about = as_texts(made_from)
    keys = [
        *((name, "graph", "string") for name in about),
        ("label", "node", "string"),
        ("period", "edge", "double" if time_format == "double" else "string"),
        *((name, "edge", "long") for name in ties.edge_attributes),
    ]
    yield f'{_DECLARATION}<graphml xmlns="http://graphml.graphdrawing.org/xmlns">\n'
    for name, owner, kind in keys:
        yield f'<key id="{name}" for="{owner}" attr.name="{name}" attr.type="{kind}"/>\n'
    yield f'<graph edgedefault="{_direction(ties)}">\n'
    for name, text in about.items():
        yield f'<data key="{name}">{_escaped(text)}</data>\n'
    yield from _lines(
        _nodes(ties), pl.format('<node id="{}"><data key="label">{}</data></node>', "actor", "name")
    )
    columns = {"period": "start"} | ties.edge_attributes
    data = "".join(f'<data key="{name}">{{}}</data>' for name in columns)
    edge = f'<edge source="{{}}" target="{{}}">{data}</edge>'
    yield from _lines(rows, pl.format(edge, "source", "target", *columns.values()))
    yield "</graph>\n</graphml>\n"


def _direction(ties: Ties) -> str:
    return "directed" if ties.events.origin.directed else "undirected"


def _escaped(text: str) -> str:
    """XML cannot hold control characters at all, so they are spelt out."""
    return html.escape(_NOT_IN_XML.sub(lambda found: repr(found[0])[1:-1], text))


def _nodes(ties: Ties) -> pl.DataFrame:
    actors = ties.events.actors
    return pl.DataFrame({"actor": [*map(_escaped, actors.codes)], "name": [*map(_escaped, actors.names)]})


def _with_times(ties: Ties) -> tuple[str, pl.DataFrame]:
    """GEXF's name for the times, and the ties with their actors' codes and their `start` and `end` as text.

    An interval includes its end, so it stops short of the next period, which it must not overlap.
    """
    periods, which = np.unique(ties.rows["period"].to_numpy(), return_inverse=True)
    start, following = ties.timeline.starts(periods), ties.timeline.starts(periods + 1)
    if not ties.events.is_dated:
        time_format, end = "double", following - (following - start) * _SLIVER
    else:
        time_format, unit = ("dateTime", "s") if ties.timeline.unit == "hour" else ("date", "D")
        start, end = start.astype(f"datetime64[{unit}]"), following.astype(f"datetime64[{unit}]") - 1
    codes = _nodes(ties)["actor"]
    return time_format, ties.rows.with_columns(
        source=codes[ties.rows["source"]],
        target=codes[ties.rows["target"]],
        start=pl.Series(start.astype(str), dtype=pl.String)[which],
        end=pl.Series(end.astype(str), dtype=pl.String)[which],
    )


def _lines(rows: pl.DataFrame, line: pl.Expr) -> Iterator[str]:
    for part in rows.iter_slices(_ROWS_AT_ONCE):
        yield part.select(line.str.join("\n")).item() + "\n"
