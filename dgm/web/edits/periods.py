"""Edits that zoom, and that choose a period."""

from dgm.web.edits.editor import Edit, Editor
from dgm.web.page.markers import marked_periods, shown_period
from dgm.web.scene import Scene
from dgm.web.view import View


def _choosing(scene: Scene, period: int) -> View:
    period = min(max(period, scene.periods[0]), scene.periods[-1])
    return scene.view.changed({"at": scene.timeline.label(period)})


def choose_period(editor: Editor, period: int) -> View:
    return _choosing(editor.scene, period)


def explain_at(editor: Editor, x: str) -> View:
    """`x` is where the time axis was clicked."""
    return _choosing(editor.scene, editor.scene.timeline.nearest(x))


def explain_shown(editor: Editor) -> View:
    return _choosing(editor.scene, shown_period(editor.scene)).changed({"view": None})


def zoom(editor: Editor, start: str, end: str) -> View:
    """`start` and `end` are the two ends of a drag along the time axis."""
    timeline = editor.scene.timeline
    first, last = (min(max(timeline.nearest(x), 0), timeline.count - 1) for x in (start, end))
    view, reaches_end = editor.scene.view, last == timeline.count - 1
    if view.last and reaches_end:  # a link that stayed current still does
        return view.changed({"from": None, "to": None, "last": last - first + 1})
    return view.changed(
        {
            "from": timeline.label(first) if first > 0 else None,
            "to": None if reaches_end else timeline.label(last),
            "last": None,
        }
    )


def step_period(editor: Editor, by: int) -> View:
    """Where no period is shown yet, the first step only shows one."""
    scene = editor.scene
    is_shown = scene.at is not None or scene.tab.has_slider
    return _choosing(scene, shown_period(scene) + by if is_shown else shown_period(scene))


def start_playing(editor: Editor) -> View:
    scene = editor.scene
    goes_on = scene.at is not None and scene.at in scene.periods[:-1]
    return step_period(editor, 1) if goes_on else _choosing(scene, scene.periods[0])


def next_marker(editor: Editor) -> View:
    scene = editor.scene
    if not (marked := marked_periods(scene)):
        editor.message = "There is no marker in the periods shown"
        return scene.view
    later = [period for period in sorted(marked) if scene.at is None or period > scene.at]
    return _choosing(scene, later[0] if later else min(marked))


def kept_in_window(editor: Editor, view: View) -> View:
    """A chosen period is always among those shown: whichever the user did not just set gives way."""
    scene = editor.scene_of(view)
    if scene.at is None or scene.at in scene.periods:
        return view
    return view.changed(
        {"at": None} if view.at == editor.view.at else {"from": None, "to": None, "last": None}
    )


EDITS: dict[str, Edit] = {
    "choosePeriod": choose_period,
    "explainAt": explain_at,
    "explainShown": explain_shown,
    "zoom": zoom,
    "stepPeriod": step_period,
    "startPlaying": start_playing,
    "nextMarker": next_marker,
}
