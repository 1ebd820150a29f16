"""A Kalman filter for graphs.

>>> import dgm
>>> fit = dgm.fit(dgm.load("simulated"))
>>> fit.paths, fit.periods, fit.plot(["Aldavia"])  # doctest: +SKIP
"""

from importlib import import_module
from typing import TYPE_CHECKING, Any

from dgm.errors import ConvergenceError, DataUnavailableError, DgmError, DgmWarning, InputError, LimitError

if TYPE_CHECKING:
    from dgm.api import Events, Fit, fit, fit_static, forecast, load, score

__all__ = [
    "ConvergenceError",
    "DataUnavailableError",
    "DgmError",
    "DgmWarning",
    "Events",
    "Fit",
    "InputError",
    "LimitError",
    "fit",
    "fit_static",
    "forecast",
    "load",
    "score",
]


def __getattr__(name: str) -> Any:
    # Imported on first use, so that `dgm --help` does not wait for NumPy.
    if name == "models":
        return import_module("dgm.models")
    if name in __all__:
        return getattr(import_module("dgm.api"), name)
    raise AttributeError(f"module 'dgm' has no attribute {name!r}")


def __dir__() -> list[str]:
    return __all__
