"""Driving the page as a person would, and reading what it shows."""

_SETTLED = """() => document.body?.dataset.shown === location.search
    && !document.body.matches('.busy, .settling')
    && !document.querySelector('[aria-busy=true]')"""


def settle(page):
    for _ in range(2):
        page.wait_for_function(_SETTLED, timeout=90_000)
        page.evaluate("() => new Promise(done => requestAnimationFrame(() => setTimeout(done, 40)))")
    return page


def click(page, name, role="button"):
    page.get_by_role(role, name=name, exact=True).first.click()
    settle(page)


def pick(page, text):
    before = page.url
    page.fill("#search", text)
    page.press("#search", "Enter")
    page.wait_for_url(lambda url: url != before)
    settle(page)


def lines(page):
    """Each actor's name and colour, as labelled in the top panel."""
    labels = "#chart .subplot.xy .textpoint text"
    return dict(
        page.eval_on_selector_all(labels, "all => all.map(t => [t.textContent.trim(), t.style.fill])")
    )


def picture(page):
    return page.evaluate(
        """() => { const chart = document.querySelector('#chart');
        return JSON.stringify([document.title, chart.data, chart.layout.xaxis.range]); }"""
    )


def point_in_chart(page, share):
    box = page.locator("#chart .nsewdrag").first.bounding_box()
    return box["x"] + share * box["width"], box["y"] + box["height"] / 2


def drag_to_zoom(page, start, end):
    before = page.url
    page.mouse.move(*point_in_chart(page, start))
    page.mouse.down()
    page.mouse.move(*point_in_chart(page, end), steps=4)
    page.mouse.up()
    page.wait_for_url(lambda url: url != before)
    settle(page)


def download(page, name, folder):
    with page.expect_download() as started:
        page.get_by_role("button", name=name, exact=True).click()
    started.value.save_as(path := folder / started.value.suggested_filename)
    return path
