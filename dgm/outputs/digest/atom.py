"""Digests as an Atom feed (RFC 4287)."""

import re
import uuid
from collections.abc import Sequence
from datetime import datetime
from typing import NamedTuple
from xml.etree import ElementTree

from dgm.outputs.digest.formats import rendered
from dgm.outputs.digest.report import Report
from dgm.phrasing import capitalised

MEDIA_TYPE = "application/atom+xml"
_IDS = uuid.UUID("5d1c7a0e-8a43-4f0b-9c57-2f6e1b7d94a3")  # every feed's id derives from it: never change it
_NOT_IN_XML = re.compile("[^\t\n\r\x20-\ud7ff\ue000-\ufffd\U00010000-\U0010ffff]")


class Feed(NamedTuple):
    name: str  # what it follows, in a form that holds wherever and whenever it is served
    title: str
    subtitle: str
    address: str  # its own
    page: str
    updated: datetime  # in UTC


def as_atom(feed: Feed, entries: Sequence[tuple[Report, datetime]]) -> bytes:
    """`entries` are digests, newest first, each with the time of its last event."""
    root, feed_id = (
        ElementTree.Element("feed", xmlns="http://www.w3.org/2005/Atom"),
        uuid.uuid5(_IDS, feed.name),
    )
    _add_heading(root, feed_id, feed.title, feed.updated, feed.page)
    _add(root, "subtitle", feed.subtitle)
    _add(root, "link", rel="self", type=MEDIA_TYPE, href=feed.address)
    _add(_add(root, "author"), "name", "dgm")
    for report, updated in entries:
        entry, digest = _add(root, "entry"), report.digest
        entry_id = uuid.uuid5(feed_id, report.timeline.label(report.news.findings.period))
        _add_heading(
            entry,
            entry_id,
            f"{capitalised(digest.title)}: {digest.summary}",
            updated,
            report.link(digest.place),
        )
        _add(entry, "category", term="news" if report.news.has_news else "quiet")
        _add(entry, "content", rendered("entry.html", report), type="html")
    document: bytes = ElementTree.tostring(root, encoding="utf-8", xml_declaration=True)
    return document


def _add_heading(
    parent: ElementTree.Element, name: uuid.UUID, title: str, updated: datetime, page: str
) -> None:
    _add(parent, "id", name.urn)
    _add(parent, "title", title, type="text")
    _add(parent, "updated", f"{updated.isoformat(timespec='seconds')}Z")
    _add(parent, "link", rel="alternate", type="text/html", href=page)


def _add(parent: ElementTree.Element, tag: str, text: str = "", **attributes: str) -> ElementTree.Element:
    element = ElementTree.SubElement(parent, tag, attributes)
    element.text = _NOT_IN_XML.sub("\ufffd", text)
    return element
