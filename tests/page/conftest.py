"""Browsers are dear, so each is started once, and each study is run once."""

import functools
import subprocess
from pathlib import Path

import pytest
from browsers import Chromium, Firefox

BUILD = Path(__file__).parents[2] / "build"


@pytest.fixture(scope="session")
def chromium(tmp_path_factory):
    started = Chromium(tmp_path_factory.mktemp("chromium"))
    yield started
    started.quit()


@pytest.fixture(scope="session")
def firefox(tmp_path_factory):
    started = Firefox(tmp_path_factory.mktemp("firefox"))
    yield started
    started.quit()


@pytest.fixture(params=["chromium", "firefox"])
def browser(request):
    return request.getfixturevalue(request.param)


class Report:
    """The results of a built-in study or of one in studies/, and its page in a folder alone."""

    def __init__(self, name, scratch):
        own = Path(__file__).parent / "studies" / f"{name}.toml"
        self.folder = scratch / "results"
        study = own if own.exists() else name
        arguments = [
            BUILD / "ritzkit",
            "run",
            study,
            "--figures",
            "svg",
            "--out",
            self.folder,
        ]
        run = subprocess.run(arguments, capture_output=True, text=True, check=False)
        assert run.returncode == (1 if name == "awkward" else 0), run.stderr
        self.terminal = run.stdout
        self.page = (self.folder / "report.html").rename(scratch / "sent.html")


@pytest.fixture(scope="session")
def report(tmp_path_factory):
    return functools.cache(lambda name: Report(name, tmp_path_factory.mktemp(name)))
