"""What a reader does with the page: copy, save, slide, scroll, darken and print."""

import itertools
import json
import math
import re
import subprocess
from xml.etree import ElementTree

import pytest

SVG = "{http://www.w3.org/2000/svg}"


def test_a_copied_table_has_numbers_that_a_spreadsheet_reads(browser, report):
    shown = report("paired")
    browser.open(shown.page)
    text = browser.copied(".table:has([download='dirichlet-fem-q1.csv']) table")
    headings, first, *_ = (line.split("\t") for line in text.strip().splitlines())
    row = dict(zip(map(str.strip, headings), map(str.strip, first), strict=True))
    assert float(row["gap"]) == 15.8
    assert float(row["F"]) == pytest.approx(-29.97577, abs=1e-2)
    assert "e-2" in text
    assert not re.search("[×−]", text)


def test_tables_are_saved_as_the_files_of_the_results_folder(browser, report):
    shown = report("awkward")
    browser.open(shown.page)
    names = browser.ask("return all('h4 a').map((link) => link.download);")
    assert len(names) >= 2 * browser.ask("return all('table').length;")
    awkward_label = [name for name in names if "long-label" in name]
    worked = [name for name in names if "worked" in name]
    assert len(awkward_label) == 2
    for name in [*awkward_label, *worked, "bayes-answer.csv"]:
        assert browser.saved(name) == (shown.folder / "tables" / name).read_bytes(), name


def test_a_figure_is_saved_with_all_its_panels_and_its_data(browser, report):
    shown = report("paired")
    browser.open(shown.page)
    assert browser.ask("return all('figure[data-name]:not(:has([download$=svg]))').length;") == 0
    name = browser.ask("return all('figure.several')[0].dataset.name;")
    saved = ElementTree.fromstring(browser.saved(name + ".svg"))
    file = ElementTree.parse(shown.folder / "figures" / f"{name}.svg")

    def words(drawing):
        return {"".join(text.itertext()).strip() for text in drawing.iter(SVG + "text")}

    assert {word for word in words(file) if word[:1].isalpha()} <= words(saved)
    corners = [(panel.get("x"), panel.get("y")) for panel in saved.findall(SVG + "svg")]
    assert len(set(corners)) == len(corners) > 1
    data = "bayes-posterior.csv"
    assert browser.saved(data) == (shown.folder / "figures" / data).read_bytes()


def frames_at(browser, fraction):
    """For each side, the place of its visible frame and the number of its frames."""
    script = """
        const slider = all('#size')[0];
        slider.value = args[0] * slider.max;
        slider.dispatchEvent(new Event('input'));
        return all('section', chapter('basis')).map((side) => {
          const visible = all('figure', side).map((frame) => frame.offsetHeight > 0);
          return [visible.indexOf(true), visible.lastIndexOf(true), visible.length];
        });"""
    sides = browser.ask(script, fraction)
    assert all(first == last for first, last, _ in sides)
    return [(place, count) for place, _, count in sides]


def test_the_slider_moves_both_sides_from_their_first_frames_to_their_last(browser, report):
    browser.open(report("separable").page)
    assert [place for place, _ in frames_at(browser, 0)] == [0, 0]
    assert all(0 < place < count - 1 for place, count in frames_at(browser, 0.5))
    assert all(place == count - 1 for place, count in frames_at(browser, 1))


def test_the_first_frame_shows_a_narrow_gaussian_up_to_its_peak(chromium, report):
    shown = report("corner-and-peaks")
    series = json.loads((shown.folder / "results.json").read_text())["bayes"]["series"]
    sd = next(each for each in series if each["method"] == "ritz")["rows"][0]["sd"]["x"]
    chromium.open(shown.page)
    tallest = chromium.ask("""
        const address = all('img', all('.frames').at(-1))[0].src;
        const svg = document.body.appendChild(document.createElement('div'));
        svg.innerHTML = decodeURIComponent(address.slice(address.indexOf(',') + 1));
        const [low, high] = all('[text-anchor=end] text', svg);  // The first two ticks of y.
        const perUnit = (box(low).top - box(high).top) / (high.textContent - low.textContent);
        const curves = all('path', svg).filter((path) => path.getAttribute('d').length > 500);
        const zero = (box(low).top + box(low).bottom) / 2;
        return (zero - Math.min(...curves.map((curve) => box(curve).top))) / perUnit;""")
    assert tallest == pytest.approx(1 / (sd * math.sqrt(2 * math.pi)), rel=0.02)


def test_a_side_with_nothing_to_show_leaves_no_blank(chromium, report):
    chromium.open(report("awkward").page)
    assert chromium.ask("return all('section').filter((s) => s.children.length < 2);") == []
    chromium.open(report("paired").page)
    unused = chromium.ask("""
        return all('.sides').map((row) => box(row).right - box(row.lastElementChild).right);""")
    assert max(unused[:-1]) < 1  # The last is the glossary, whose third part is under the others.


def test_sides_stand_side_by_side_on_a_desk_and_stack_on_a_phone(browser, report):
    places = "return all('.answer').map(box).map(({top, bottom}) => [top, bottom]);"
    browser.open(report("paired").page)
    left, right = browser.ask(places)
    assert left[0] == right[0]
    browser.open(report("paired").page, width=500)
    above, below = browser.ask(places)
    assert above[1] <= below[0]


def test_a_wide_table_says_that_it_scrolls_and_keeps_its_first_column(browser, report):
    state = """
        const scroller = all('.scroll', chapter('tables'))[0];
        scroller.scrollLeft = args[0];
        scroller.scrollIntoView();
        await settled();
        const [first, second] = all('td', scroller).map((td) => box(td).left - box(scroller).left);
        return {hint: scroller.previousSibling.offsetHeight > 0, first, second,
                fades: getComputedStyle(scroller).maskImage !== 'none'};"""
    browser.open(report("paired").page, width=500)
    start, end = browser.ask(state, 0), browser.ask(state, 10000)
    assert start["hint"]
    assert start["fades"]
    assert not end["fades"]
    assert end["second"] < 0
    assert abs(end["first"]) < 1
    browser.open(report("paired").page)
    assert not browser.ask(state, 0)["hint"]


def brightness_of_first_picture(chromium):
    """The mean of what is on the screen there, from 0 to 255."""
    picture = chromium.driver.find_element("css selector", "img").screenshot_as_base64
    script = """
        const image = Object.assign(new Image(), {src: 'data:image/png;base64,' + args[0]});
        await image.decode();
        const canvas = new OffscreenCanvas(image.width, image.height).getContext('2d');
        canvas.drawImage(image, 0, 0);
        const greens = canvas.getImageData(0, 0, image.width, image.height).data
            .filter((_, i) => i % 4 === 1);
        return greens.reduce((sum, each) => sum + each) / greens.length;"""
    return chromium.ask(script, picture)


def test_the_dark_theme_darkens_the_page_and_its_figures(chromium, report):
    ground = "return getComputedStyle(document.documentElement).backgroundColor;"
    chromium.open(report("cantilever").page)
    chromium.prefer("dark")
    dark = chromium.ask(ground), brightness_of_first_picture(chromium)
    chromium.prefer("light")
    light = chromium.ask(ground), brightness_of_first_picture(chromium)
    assert dark[0] == "rgb(26, 26, 26)"
    assert light[0] == "rgb(255, 255, 255)"
    assert dark[1] < 60
    assert light[1] > 200


def printed_words(browser):
    """For each sheet, its words with their boxes in points."""
    boxes = subprocess.run(
        ["pdftotext", "-bbox", "-", "-"],
        input=browser.pdf(),
        capture_output=True,
        check=True,
    ).stdout.decode(errors="replace")
    word = r'xMin="(.*?)" yMin="(.*?)" xMax="(.*?)" yMax="(.*?)">(.*?)</word>'
    return [
        [(text, *map(float, edges)) for *edges, text in re.findall(word, sheet)]
        for sheet in boxes.split("<page ")[1:]
    ]


def overlap(a, b):
    """Whether two words share more than half a line's height, and more than a point's width."""
    wide = min(a[3], b[3]) - max(a[1], b[1])
    high = min(a[4], b[4]) - max(a[2], b[2])
    return wide > 1 and high > 0.5 * max(a[4] - a[2], b[4] - b[2])


def test_in_print_three_sides_and_a_long_formula_cover_nothing_and_lose_nothing(browser, report):
    browser.open(report("awkward").page)
    sheets = printed_words(browser)
    middle, right_margin = 595.3 / 2, 595.3 - 28  # Of A4, in points.
    (end_of_long_fraction,) = (word for sheet in sheets for word in sheet if "atan" in word[0])
    assert end_of_long_fraction[3] < middle
    for sheet in sheets:
        words = [word for word in sheet if re.fullmatch("[A-Za-z]{4,}", word[0])]
        assert [pair for pair in itertools.combinations(words, 2) if overlap(*pair)] == []
        assert all(word[3] < right_margin for word in sheet)
    text = " ".join(word[0] for sheet in sheets for word in sheet)
    on_screen = browser.ask("return document.body.innerText;")
    for last_of_its_line in ("tanh", "atan", "iterations", "CONVERGED"):
        assert text.count(last_of_its_line) >= on_screen.count(last_of_its_line) > 0
    assert "LaTeX" not in text
    assert "Scroll" not in text
