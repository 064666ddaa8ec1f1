"""What the page says."""

import json
import re

import pytest

KINDS = [
    "paired",
    "string",
    "cantilever",
    "weighted-residuals",
    "regression",
    "model-choice",
    "ising",
    "inverse",
]
PHONE = 375


@pytest.fixture(params=KINDS)
def any_kind(request, chromium, report):
    shown = report(request.param)
    chromium.open(shown.page)
    return shown


def test_the_first_screen_has_values_a_verdict_and_a_picture(chromium, any_kind):
    assert chromium.ask("return all('h2')[0].textContent;") == "Answer"
    for part in ("td.number", ".verdict", "img"):
        top = chromium.ask("return box(all(args[0], all('.answer')[0])[0]).top;", part)
        assert top < 900, part
    assert chromium.ask("return all('.answer .wide').length;") == 0


def test_the_terminal_ends_with_the_answers_of_the_page(chromium, any_kind):
    ending = " ".join(any_kind.terminal[any_kind.terminal.index("\nAnswer") :].split())
    verdicts = chromium.ask("return all('.verdict').map((p) => p.textContent);")
    assert verdicts
    assert all(verdict in ending for verdict in verdicts)
    assert ending.endswith(tuple(verdicts))
    printed = {float(x) for x in re.findall(r"(?<!\S)-?\d+(?:\.\d+)?(?:e[-+]\d+)?(?!\S)", ending)}
    cells = chromium.ask("return all('.answer td.number').map((cell) => cell.textContent);")
    assert {float(cell) for cell in cells if re.match(r"-?\d", cell)} <= printed


def test_every_picture_is_drawn_and_described_by_its_numbers(chromium, any_kind):
    pictures = chromium.ask("return all('img').map((image) => [image.naturalWidth, image.alt]);")
    assert pictures
    for width, description in pictures:
        assert width > 0
        assert re.search(r"\d", description), description


def test_every_formula_is_set_in_the_embedded_font_alone(chromium, any_kind):
    chromium.ask("""
        const ownText = (each) => [...each.childNodes].filter((n) => n.data).map((n) => n.data);
        const distinct = new Map(all('.formula *').map((e) => [e.tagName + ownText(e), e]));
        for (const each of distinct.values()) each.classList.add('sample');""")
    chromium.devtools("DOM.enable", {})
    chromium.devtools("CSS.enable", {})
    root = chromium.devtools("DOM.getDocument", {})["root"]["nodeId"]
    nodes = chromium.devtools("DOM.querySelectorAll", {"nodeId": root, "selector": ".sample"})
    users = {}
    for node in nodes["nodeIds"]:
        for font in chromium.devtools("CSS.getPlatformFontsForNode", {"nodeId": node})["fonts"]:
            users[font["familyName"]] = chromium.devtools("DOM.getOuterHTML", {"nodeId": node})
    assert list(users) == ["Ritzkit Math"], users


def test_nothing_sticks_out_of_a_phone(chromium, any_kind):
    chromium.resize(PHONE)
    assert chromium.ask("await settled(); return document.documentElement.scrollWidth;") <= PHONE


def test_the_font_makes_integrals_and_brackets_grow(browser, report):
    browser.open(report("paired").page)
    integral, bracket, matrix, em = browser.ask("""
        const height = (element) => box(element).height;
        const matrix = all('mtable', chapter('worked'))[0];
        return [height(all('mo').find((sign) => sign.textContent === '∫')),
                height(matrix.previousElementSibling), height(matrix),
                parseFloat(getComputedStyle(matrix).fontSize)];""")
    assert integral > 2 * em
    assert bracket > 0.9 * matrix > 4 * em


def test_the_panels_of_the_main_picture_share_a_row_on_a_desk(chromium, report):
    chromium.open(report("cantilever").page)
    first, second, *_ = chromium.ask("return all('.answer img').map((image) => box(image).top);")
    assert first == second


def test_the_answer_on_the_page_is_the_true_minimum(chromium, report):
    minimum = -45.7266271474194359  # By exact integration.
    chromium.open(report("paired").page)
    cells = chromium.ask("return all('td.number', all('.answer')[0]).map((c) => c.textContent);")
    assert pytest.approx(minimum, abs=1e-8) in [float(cell) for cell in cells if cell]
    results = json.loads((report("paired").folder / "results.json").read_text())
    assert results["dirichlet"]["answer"]["trust"] == "checked"


def test_the_glossary_defines_a_heading_once_and_the_heading_shows_it(chromium, report):
    chromium.open(report("model-choice").page)
    entries = chromium.ask("return all('dt').map((t) => [t.innerText, t.nextSibling.innerText]);")
    assert len({tuple(entry) for entry in entries}) == len(entries)
    tip = chromium.ask("return all('th').find((th) => th.textContent === 'gap').title;")
    assert ["gap", tip] in entries


def test_models_share_their_derivations_and_the_comparison_comes_first(chromium, report):
    chromium.open(report("model-choice").page)
    for step in ("trial", "system", "solve"):
        methods = chromium.ask("return all('h4', chapter(args[0])).map((h) => h.innerText);", step)
        assert "; ".join(methods).count("Gaussian") == 1
    sides = chromium.ask("return all('.answer h3').map((h) => h.textContent);")
    assert sides[0] == "Comparison of the models"
    assert len(sides) == 4


def test_what_did_not_converge_never_looks_finished(chromium, report):
    shown = report("awkward")
    rows = json.loads((shown.folder / "results.json").read_text())["bayes"]["series"][0]["rows"]
    short = sum(not row["converged"] for row in rows)
    assert short > 0
    chromium.open(shown.page)
    sentence = f"NOT CONVERGED in {short} of {len(rows)} rows"
    assert sentence in chromium.ask("return chapter('answer').innerText;")
    assert sentence in shown.terminal
    assert chromium.ask("return all('tr.failed').length;") == short
    frames = chromium.ask("""
        return all('.frames figure').filter((frame) => /not converged/i.test(frame.textContent))
            .map((frame) => getComputedStyle(all('img', frame)[0]).outlineStyle);""")
    assert frames == short * ["dashed"]


def test_a_users_text_stays_text(chromium, report):
    chromium.open(report("awkward").page)
    assert chromium.ask("return all('h1')[0].innerText;") == "Three <b>sides</b> & </script> 100%"
    assert chromium.ask("return all('b, i').length;") == 0
