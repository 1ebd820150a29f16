"""GEXF and GraphML, as a table with a row for each edge, or for each time that it has."""

from collections import Counter
from collections.abc import Iterable, Iterator
from xml.etree.ElementTree import Element, iterparse

import polars as pl

from dgm.events.reading.containers import File
from dgm.events.reading.options import NoTableError
from dgm.events.reading.sheets import Sheet, of_frame, parsing

_TIMES = ("start", "timestamp", "end")
_Record = dict[str, str]


def edges(file: File) -> list[Sheet]:
    """Streamed, and with parallel edges kept, as each is an event."""
    titles: _Record = {}  # of attributes, by id
    labels: _Record = {}  # of nodes, by id
    defaults: _Record = {}  # of the edges' attributes
    rows: list[_Record] = []
    graph: _Record = {}
    with parsing(file, "GEXF or GraphML"):
        for _, element in iterparse(file.path):
            element.tag = tag = element.tag.rpartition("}")[2]
            if tag == "key":
                titles[element.attrib["id"]] = element.get("attr.name", element.attrib["id"])
                defaults |= _defaults([element] if element.get("for") == "edge" else [], titles)
            elif tag == "attributes" and element.get("class") == "edge":
                titles |= {one.attrib["id"]: one.get("title", one.attrib["id"]) for one in element}
                defaults |= _defaults(element, titles)
            elif tag == "node":
                own = element.attrib | _values(element, titles)
                labels[element.attrib["id"]] = own.get("label") or own.get("name") or element.attrib["id"]
            elif tag == "edge":
                rows += _rows(element, titles)
            elif tag == "graph":
                graph = element.attrib
            if tag in ("node", "edge"):
                element.clear()
    if not rows:
        raise NoTableError(f"{file.name} has no edges")
    uses = Counter(labels.values())
    names = {node: label if uses[label] == 1 else f"{label} ({node})" for node, label in labels.items()}
    # GEXF's edges are undirected unless it says otherwise, and a slice of time has the graph's own time.
    usual = {"directedness": graph.get("defaultedgetype") or graph.get("edgedefault") or "undirected"}
    usual |= {name: graph[name] for name in _TIMES if name in graph and graph.get("mode") == "slice"}
    frame = pl.DataFrame([defaults | usual | row for row in rows], infer_schema_length=None).lazy()
    form = "GraphML" if element.tag == "graphml" else "GEXF"
    return [
        of_frame(file.name, frame.with_columns(pl.col("source", "target").replace(names)), {"format": form})
    ]


def _defaults(attributes: Iterable[Element], titles: _Record) -> _Record:
    return {titles[one.attrib["id"]]: text for one in attributes if (text := one.findtext("default"))}


def _values(element: Element, titles: _Record) -> _Record:
    """Those that hold at all times."""
    data = {one.attrib["key"]: one.text or "" for one in element.iterfind("data")}
    data |= {_attribute(one): one.get("value", "") for one in element.iter("attvalue") if not _times(one)}
    return {titles.get(name, name): value for name, value in data.items()}


def _attribute(value: Element) -> str:
    return value.get("for") or value.attrib["id"]


def _times(element: Element) -> _Record:
    return {name: element.attrib[name] for name in _TIMES if name in element.attrib}


def _rows(edge: Element, titles: _Record) -> Iterator[_Record]:
    own = {name: value for name, value in edge.attrib.items() if name not in ("id", "type", "directed")}
    own = _values(edge, titles) | own
    if direction := edge.get("type") or {"true": "directed", "false": "undirected"}.get(
        edge.get("directed", "")
    ):
        own["directedness"] = direction
    # Values that change have times of their own, which say more than the edge's spells.
    timed: dict[tuple[tuple[str, str], ...], _Record] = {}
    for value in (one for one in edge.iter("attvalue") if _times(one)):
        name = titles.get(_attribute(value), _attribute(value))
        timed.setdefault(tuple(_times(value).items()), _times(value))[name] = value.get("value", "")
    for spell in list(timed.values()) or [_times(one) for one in edge.iter("spell")] or [{}]:
        yield own | spell
