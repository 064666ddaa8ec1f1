"""The view that a notebook shows, inside a page that is not ours."""

import ritzkit

HOST = """<!DOCTYPE html><meta charset="utf-8">
<body style="color: white; background: black"><div id="host">
<h3>A</h3><h4>B</h4><p class="failed">C</p><figure><img><figcaption>D</figcaption></figure>
<table><tr><th>E<tr><td class="number">1</table></div>"""


def test_the_view_restyles_nothing_around_it_and_takes_the_hosts_ink(chromium, tmp_path):
    styles = """
        return all('#host *').map((each) => getComputedStyle(each))
            .map((style) => [...style].map((name) => style.getPropertyValue(name)).join());"""
    page = tmp_path / "notebook.html"
    page.write_text(HOST + "<div style='height: 200vh'></div>")  # As long, for the scroll bar.
    chromium.open(page)
    alone = chromium.ask(styles)

    page.write_text(HOST + 2 * ritzkit.run("paired")._repr_html_())
    chromium.open(page)
    assert chromium.ask(styles) == alone
    assert chromium.ask("return all('.answer img').filter((i) => i.naturalWidth).length;") >= 4
    ink = chromium.ask("return getComputedStyle(all('.verdict')[0]).color;")
    assert ink == "rgb(255, 255, 255)"
