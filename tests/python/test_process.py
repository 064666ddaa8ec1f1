"""Ritzkit as a guest in a process that is not its own."""

import ast
import subprocess
import sys
import textwrap
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

import pytest

import ritzkit
from studies import bar, solve

PATIENCE = 120  # Seconds. Only work that never ends takes so long.

PRELUDE = """
import locale, os, signal, sys, threading, time

def state():
    with open("/proc/self/status") as status:
        fields = dict(line.split(":", 1) for line in status)
    masks = [fields[name] for name in ("SigIgn", "SigBlk", "Cpus_allowed")]
    caught = int(fields["SigCgt"], 16) % 2**31  # Those above are the C library's, for its threads.
    handlers = {s: signal.getsignal(s) for s in signal.Signals}
    with os.popen("env") as environment:  # As C has it.
        names = environment.read()
    return masks, caught, handlers, names, locale.setlocale(locale.LC_ALL), os.getcwd()

def has_loaded(name):
    with open("/proc/self/maps") as maps:
        return name in maps.read()

BAR = {"domain": {"box": [[0, 1]]}, "source": 8}
SQUARE = {"domain": {"box": [[0, 1], [0, 1]]}, "source": 1}
"""


def in_a_new_python(program):
    program = PRELUDE + textwrap.dedent(program)
    subprocess.run([sys.executable, "-B", "-c", program], check=True, timeout=PATIENCE)


def test_importing_and_solving_change_nothing_and_load_only_what_is_needed():
    in_a_new_python("""
        before = state()
        import ritzkit
        assert state() == before and len(os.listdir("/proc/self/task")) == 1
        ritzkit.run({"dirichlet": {**BAR, "ritz": {"degree": 2}, "reference": False}})
        assert not has_loaded("deal.ii") and "numpy" not in sys.modules
        ritzkit.run({"dirichlet": {**SQUARE, "fem": {"refine": 3}}})._repr_html_()
        assert has_loaded("deal.ii") and state() == before
    """)


@pytest.mark.parametrize(
    "endless",
    [
        """{"bayes": {"parameters": ["a"], "mcmc": {"draws": 10**6},
                      "data": {"y": [i / 1000 for i in range(100_000)]},
                      "model": "a ~ normal(0, 1) \\n y ~ cauchy(a, 100)"}}""",
        """{"sweep": {"k": "1..1000"},
            "dirichlet": {**SQUARE, "source": "k", "fem": {"degree": 2, "refine": 9}}}""",
    ],
)
def test_another_thread_can_interrupt_and_the_next_study_is_right(endless):
    """The timer runs only if the solve has released the lock, and Python ends only if it stops."""
    in_a_new_python(f"""
        import ritzkit
        threading.Timer(2, os.kill, (os.getpid(), signal.SIGINT)).start()
        try:
            ritzkit.run({endless})
            sys.exit("It was not interrupted.")
        except KeyboardInterrupt:
            assert abs(ritzkit.run({{"dirichlet": BAR}}).solution(0.5) - 1) < 1e-12
    """)


def test_threads_may_solve_at_once():
    def middle(q):
        method = {"fem": {"degree": 2, "cells": 64}} if q % 2 else {"ritz": {"degree": 9}}
        return solve(bar(**method), set={"q": q}).solution(0.5)

    with ThreadPoolExecutor(4) as pool:
        assert list(pool.map(middle, range(1, 17))) == pytest.approx([q / 8 for q in range(1, 17)])


def test_the_stubs_have_the_names_that_the_module_has():
    def names(body):
        return {node.name: node for node in body if hasattr(node, "name") and node.name[0] != "_"}

    def public(thing):
        return {name for name in vars(thing) if name[0] != "_"}

    stubs = names(ast.parse(Path(ritzkit.__file__).with_name("_core.pyi").read_text()).body)
    assert {*stubs, "version"} == public(ritzkit._core)
    for name, node in stubs.items():
        if isinstance(node, ast.ClassDef):
            assert set(names(node.body)) == public(getattr(ritzkit._core, name))
