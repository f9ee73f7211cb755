"""A data file and a formula in, a client-ready regression report out."""

from typing import TYPE_CHECKING, Any

from .core.errors import InputError
from .version import VERSION as __version__

if TYPE_CHECKING:
    from .api import GroupedReport, Report, analyze, bootstrap, select, simulate

__all__ = [
    "GroupedReport",
    "InputError",
    "Report",
    "__version__",
    "analyze",
    "bootstrap",
    "select",
    "simulate",
]


def __getattr__(name: str) -> Any:
    # The numerical libraries take seconds to import, and --help needs none of them.
    if name not in __all__:
        raise AttributeError(f"module 'regreport' has no attribute {name!r}")
    from . import api

    return getattr(api, name)


def __dir__() -> list[str]:
    return __all__
