"""How the package says that something is wrong."""

import difflib
import importlib
import os
import sys
import warnings
from collections.abc import Iterable
from itertools import islice
from numbers import Real
from types import FrameType, ModuleType
from typing import Any, get_args

import numpy as np

_PACKAGE = os.path.dirname(os.path.dirname(__file__)) + os.sep


class PrepWarning(UserWarning):
    """Some rows could not be computed, or a result needs a second look.

    Examples
    --------
    A pipeline that must not carry on past a NaN row turns it into an error:

    >>> import warnings
    >>> import prep_adapters as prep
    >>> with warnings.catch_warnings():
    ...     warnings.simplefilter("error", prep.PrepWarning)
    ...     prep.tidy(prep.Effects(statistic=[2.1, None], df=20))
    Traceback (most recent call last):
    prep_adapters.checks.errors.PrepWarning: 1 of 2 rows could not be computed...
    """


def warn(message: str) -> None:
    """Give a PrepWarning that points at the user's own line."""
    warnings.warn(message, PrepWarning, stacklevel=caller()[1])


def caller() -> tuple[FrameType, int]:
    """Return the frame that called into this package, and how far up it is."""
    frame, depth = sys._getframe(), 0
    while frame.f_back and frame.f_code.co_filename.startswith(_PACKAGE):
        frame, depth = frame.f_back, depth + 1
    return frame, depth


def shown(value: object) -> str:
    """Return a value as the user would type it, cut to fit in a message."""
    text = repr(value.item() if isinstance(value, np.generic) else value)
    return text if len(text) <= 60 else f"{text[:57]}..."


def listed(values: Iterable[object], most: int = 8) -> str:
    """Return the first few values, for a message."""
    first = [shown(value) for value in islice(values, most + 1)]
    return ", ".join(first if len(first) <= most else [*first[:most], "..."])


def suggestion(wanted: object, choices: Iterable[object]) -> str:
    """Return " Did you mean ...?" if one of the choices is close to `wanted`."""
    folded = {str(choice).strip().casefold(): choice for choice in choices}
    close = difflib.get_close_matches(str(wanted).strip().casefold(), folded, n=1)
    return f" Did you mean {shown(folded[close[0]])}?" if close else ""


def check_choice(name: str, value: object, options: Any) -> str:
    """Return the option that `value` spells, in any letter case, or raise.

    `options` is a collection of strings, or a `Literal` type.
    """
    choices = get_args(options) or list(options)
    if isinstance(value, str) and value.strip().lower() in choices:
        return value.strip().lower()
    raise ValueError(
        f"{name}={shown(value)} is unknown. Use one of {listed(choices, 40)}."
        + suggestion(value, choices)
    )


def check_between(name: str, value: object, low: float = 0, high: float = 1) -> float:
    """Return `value` if it is one number strictly between two limits, or raise."""
    wanted = f"{name} must be a number above {low:g} and below {high:g}"
    if not isinstance(value, Real):
        raise TypeError(f"{wanted}, got {shown(value)}.")
    if not low < float(value) < high:
        raise ValueError(f"{wanted}, got {shown(value)}.")
    return float(value)


def check_flag(name: str, value: object) -> bool:
    """Return `value` if it is True or False; the text "False" would count as true."""
    if not isinstance(value, bool | np.bool_):
        raise TypeError(f"{name} must be True or False, got {shown(value)}.")
    return bool(value)


def require(module: str, extra: str) -> ModuleType:
    """Import an optional dependency, or say how to install it."""
    try:
        return importlib.import_module(module)
    except ImportError as error:
        raise ImportError(
            f"This needs {module.partition('.')[0]}, from the extra "
            f"prep-adapters[{extra}]. In your clone of prep-adapters, run: "
            f'pip install ".[{extra}]"'
        ) from error
