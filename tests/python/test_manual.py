"""The notebook and the manual's Python run as they stand."""

import json
import re
import sys

import nbclient
import nbformat
import pytest

from studies import ROOT

NOTEBOOK = ROOT / "examples" / "notebook.ipynb"
BLOCKS = re.compile(r"^```python\n(.*?)^```", re.DOTALL | re.MULTILINE)
PAGES = [p for p in [ROOT / "README.md", *ROOT.glob("docs/*.md")] if BLOCKS.search(p.read_text())]


def test_the_notebook_is_kept_without_outputs():
    for cell in nbformat.read(NOTEBOOK, as_version=4).cells:
        assert not cell.get("outputs")
        assert cell.get("execution_count") is None


def test_the_notebook_runs_and_shows_its_results(tmp_path, monkeypatch):
    kernel = tmp_path / "kernels" / "python3" / "kernel.json"  # Of this Python, and no other.
    kernel.parent.mkdir(parents=True)
    argv = [sys.executable, "-B", "-m", "ipykernel_launcher", "-f", "{connection_file}"]
    kernel.write_text(json.dumps({"argv": argv, "display_name": "Python", "language": "python"}))
    for name in ("JUPYTER_PATH", "JUPYTER_RUNTIME_DIR", "IPYTHONDIR"):
        monkeypatch.setenv(name, str(tmp_path))

    notebook = nbformat.read(NOTEBOOK, as_version=4)
    nbclient.execute(notebook, cwd=tmp_path)

    outputs = [output for cell in notebook.cells for output in cell.get("outputs", [])]
    shown = [output.get("data", {}) for output in outputs]
    assert sum("svg" in data.get("text/html", "") for data in shown) == 2
    assert sum("image/png" in data for data in shown) == 2
    printed = "".join(output.get("text", "") for output in outputs)
    assert float(re.search(r"off by (\S+) at most", printed)[1]) < 1e-9
    mean, sd = map(float, re.search(r"c = (\S+) ± (\S+)", printed).groups())
    assert abs(mean - 100) < 3 * sd < 10


@pytest.mark.parametrize("page", PAGES, ids=lambda page: page.name)
def test_a_pages_python_runs_from_top_to_bottom(page, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    exec("\n".join(BLOCKS.findall(page.read_text())), {})
