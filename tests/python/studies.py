"""Studies whose answers are known in closed form."""

import os
from pathlib import Path

import ritzkit

ROOT = Path(__file__).parents[2]
COMMAND = os.environ.get("RITZKIT_COMMAND", ROOT / "build" / "ritzkit")


def bar(**keys):
    """−φ″ = q on (0, 1) has φ = q x(1 − x)/2 and F = −q²/12."""
    return {"define": {"q": 8}, "dirichlet": {"domain": {"box": [[0, 1]]}, "source": "q", **keys}}


def normal_mean(data, **keys):
    """With n values of y, the posterior of mu is normal(Σy / (n + 1), 1 / √(n + 1))."""
    model = "mu ~ normal(0, 1) \n y ~ normal(mu, 1)"
    return {"bayes": {"parameters": ["mu"], "data": data, "model": model, **keys}}


def solve(study, **options):
    return ritzkit.run(study, figures=False, **options)
