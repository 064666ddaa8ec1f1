"""A study means the same in each of its forms, and a mistake is named."""

import json
import pickle
import subprocess
import tomllib

import numpy as np
import pytest

import ritzkit
from studies import COMMAND, ROOT, bar, normal_mean, solve


def without_times(value):
    if isinstance(value, dict):
        return {key: without_times(v) for key, v in value.items() if key != "seconds"}
    return [without_times(v) for v in value] if isinstance(value, list) else value


def functional(results):
    return results["dirichlet"]["summary"]["functional"]


@pytest.mark.parametrize("name", ["bounds", "by-hand", "hydrogen", "regression", "model-choice"])
def test_every_form_of_a_study_gives_what_the_command_writes(name, tmp_path, monkeypatch):
    monkeypatch.chdir(ROOT / "examples" / "studies")
    subprocess.run([COMMAND, "run", name, "--figures", "none", "--out", tmp_path], check=True)
    written = without_times(json.loads((tmp_path / "results.json").read_text()))

    text = ritzkit.example(name)
    for study in (name, f"{name}.toml", text, tomllib.loads(text)):
        assert without_times(solve(study)) == written


def test_set_takes_numbers_and_formulas():
    for value, q in ((3, 3), (np.float32(0.5), 0.5), ("2*pi", 2 * np.pi), (-1e-3, -1e-3)):
        assert functional(solve(bar(), set={"q": value})) == pytest.approx(-(q**2) / 12)


def test_pythons_and_numpys_own_types_stand_for_lists_and_numbers():
    study = bar(probes=np.array([[0.25], [0.5]]), ritz={"degree": range(3)}, exact=None)
    study["dirichlet"]["domain"]["box"] = ((np.int64(0), 1.0),)
    results = solve(study)
    assert [row["size"] for row in results["dirichlet"]["series"][0]["rows"]] == [0, 1, 2]
    assert results["dirichlet"]["summary"]["probes"] == pytest.approx([0.75, 1])


def nested_in_itself():
    study = bar()
    study["dirichlet"]["ritz"] = study
    return study


@pytest.mark.parametrize(
    ("study", "message"),
    [
        (bar(sorce=1), r'^dirichlet\.sorce: .* Did you mean "source"'),
        (bar(source="2 * w"), r"(?s)^dirichlet\.source:1:5: .*2 \* w\n +\^"),
        (bar(source=""), r"^dirichlet\.source: "),
        (bar(ritz={"degree": [1, -2]}), r"^dirichlet\.ritz\.degree\[1\]: .*-2"),
        (bar(source=lambda x: x), r"^dirichlet\.source: .*function.*as a string"),
        (bar(source=1j), r"^dirichlet\.source: .*complex"),
        (bar(source=10**400), r"^dirichlet\.source: .*too large"),
        (bar(source="x\0"), r"^dirichlet\.source: .*no character"),
        (bar(source="\ud800"), r"^dirichlet\.source: .*no character"),
        (bar(conductivity=-1), r"^dirichlet\.conductivity: "),
        ({"dirichlet": {(1, 2): 3}}, r"^dirichlet\.\(1, 2\): a key must be a string"),
        (nested_in_itself(), "nested more than 32 deep"),
        (bar(probes=range(10**12)), r"^dirichlet\.probes: .*limit"),
        ({}, "nothing to solve"),
        ("pared", 'Did you mean "paired"'),
        ("[dirichlet]\nsource = 2 x\n", r"^study:2:"),
        (7, "of type int"),
    ],
)
def test_a_mistake_names_its_key(study, message):
    for verb in (ritzkit.run, ritzkit.check):
        with pytest.raises(ritzkit.InputError, match=message):
            verb(study)


@pytest.mark.parametrize(
    "options", [{"set": {"p": 1}}, {"set": {"q": [1]}}, {"set": {"q": np.nan}}, {"seed": -1}]
)
def test_a_wrong_option_is_refused(options):
    with pytest.raises(ritzkit.InputError, match=next(iter(options))):
        solve(bar(), **options)


def test_a_solve_that_did_not_converge_does_not_pass_in_silence():
    study = bar(functional="integral(sqrt(1 + phi'^2) - phi)", ritz={"degree": 8, "iterations": 1})
    del study["dirichlet"]["source"]
    study["dirichlet"]["boundary"] = 0
    with pytest.warns(ritzkit.SolveWarning, match="did not converge"):
        results = solve(study)
    assert not results.succeeded
    assert not results.row("ritz")["converged"]
    with pytest.raises(ritzkit.SolveError, match="no row of dirichlet is the best"):
        results.solution(0.5)


@pytest.mark.parametrize(
    ("setting", "message"),
    [
        ({"tables": {"columns": ["zzz"]}}, r'tables\.columns\[0\].*no table has a column "zzz"'),
        ({"figures": {"zzz": {"title": "a"}}}, r'figures\.zzz.*no figure "zzz"'),
    ],
)
def test_a_setting_that_fits_nothing_does_not_pass_in_silence(setting, message):
    with pytest.warns(ritzkit.SolveWarning, match=f"(?s){message}"):
        results = ritzkit.run({**bar(), **setting})
    assert not results.succeeded
    assert "zzz" in repr(results)
    assert results.solution(0.5) == pytest.approx(1)


def test_settings_that_fit_are_no_mistakes():
    assert ritzkit.run({**bar(), "figures": {"dirichlet-solution": {"title": "a"}}}).succeeded
    assert solve({**bar(), "figures": {"zzz": {"title": "a"}}}).succeeded  # As --figures none.


def test_results_are_plain_data_to_json_and_pickle():
    results = solve(normal_mean({"y": 2}))
    assert json.loads(json.dumps(results)) == results == pickle.loads(pickle.dumps(results))


def test_write_makes_the_commands_folder_and_spares_the_users_files(tmp_path):
    (tmp_path / "mine.txt").write_text("mine")
    results = ritzkit.run(bar())
    results.write(tmp_path, ["svg"])
    assert json.loads((tmp_path / "results.json").read_text()) == results
    assert "<svg" in (tmp_path / "report.html").read_text()
    assert list(tmp_path.glob("figures/*.svg"))
    assert (tmp_path / "mine.txt").read_text() == "mine"
    with pytest.raises(ritzkit.InputError, match="jpg"):
        results.write(tmp_path, "jpg")
    with pytest.raises(NotADirectoryError):
        results.write(tmp_path / "mine.txt")


def test_a_notebook_gets_figures_and_the_users_text_as_text():
    html = ritzkit.run({**bar(), "title": "<script>1</script>"})._repr_html_()
    assert "svg" in html
    assert "<script" not in html
    assert "<html" not in html


def test_the_built_in_studies_are_listed_with_their_titles():
    files = (ROOT / "examples" / "studies").glob("*.toml")
    assert ritzkit.examples() == {f.stem: tomllib.loads(f.read_text())["title"] for f in files}
