"""Building a deck. The deck is in the URL; assets/decks.js sends the edits."""

from dash import dcc, html
from dash.development.base_component import Component

from dgm.web import deck
from dgm.web.page.controls import action, attributes, change, download, labelled, link
from dgm.web.view import View

STORY_LINK = View(deck=deck.STORY, slide=1).query()


def form() -> list[Component]:
    title = dcc.Input(
        id="slide-title",
        value="",
        maxLength=deck.MAX_TITLE,
        placeholder="The chart’s own",
        autoComplete="off",
    )
    caption = dcc.Textarea(id="slide-caption", value="", maxLength=deck.MAX_CAPTION, rows=3)
    buttons = [
        action("Add this view", "addSlide", "button primary unless-editing"),
        action("Save slide", "saveSlide", "button primary if-editing"),
        action("Cancel", "stopEditing", "button if-editing"),
    ]
    return [
        labelled("Slide title", title),
        labelled("Caption", caption),
        html.Div(buttons, className="row"),
        html.Div(id="slides"),
    ]


def listing(view: View) -> list[Component]:
    slides = deck.decode(view.deck) if view.deck else ()
    if not slides:
        advice = "Add views to make a deck. It lives in the page’s link, so copy the link to keep it. Or see "
        return [html.P([advice, link("the method’s story", STORY_LINK), "."], className="hint")]
    rows = [_row(at, slide, len(slides)) for at, slide in enumerate(slides)]
    actions = [
        change("Present the deck", {"slide": "1"}),
        action("Copy the deck’s link", "copyDeckLink"),
        download("Download the deck", "deck.html"),
    ]
    return [
        html.Div(actions, className="stacked"),
        html.Ol(rows),
        change("Start a new deck", {"deck": None}, "quiet"),
    ]


def _row(at: int, slide: deck.Slide, count: int) -> Component:
    def edit(sign: str, name: str, to: int | None = None) -> Component:
        named = attributes(data_action="moveSlide", data_at=str(at), aria_label=f"{name} slide {at + 1}")
        if to is not None:
            named |= {"data-to": str(to), "disabled": to not in range(count)}
        return html.Button(sign, className="tool", title=name, **named)

    fields = attributes(
        data_at=str(at), data_title=slide.title, data_caption=slide.caption, data_query=slide.query
    )
    opener = html.Button(
        slide.title, className="slide", title="Show and edit", **attributes(data_action="editSlide"), **fields
    )
    return html.Li(
        [opener, edit("↑", "Move up", at - 1), edit("↓", "Move down", at + 1), edit("×", "Remove")]
    )
