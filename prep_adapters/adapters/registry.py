"""Choose the adapter for a result: by its class or, for a table, by its columns."""

import functools
import inspect
from collections.abc import Callable, Collection, Mapping
from dataclasses import dataclass
from typing import Any, NoReturn, TypeVar

import pandas as pd

from prep_adapters.core.effects import Effects

Adapter = Callable[..., Effects]
_Adapter = TypeVar("_Adapter", bound=Adapter)

ASSUMPTION = (
    "it checks an assumption and tests no effect, so there is no direction for a "
    "replication to repeat. Pass the test of the effect itself."
)


@dataclass(frozen=True)
class Signature:
    """One kind of table.

    Attributes
    ----------
    name : str
        The call that makes it, for messages.
    columns : collection of str
        Columns that it always has. It may have others.
    read : callable or str
        Its adapter, which returns one row of effects per row of the table; or the
        reason why it is refused.
    adjusted : collection of str
        Columns of p values that are adjusted, though their names do not show it.
    respell : callable
        Brings a column's name from any version of the library to one spelling.
    applies : callable, optional
        A further test of the table, for a kind that its columns do not settle.
    """

    name: str
    columns: Collection[str]
    read: Adapter | str
    adjusted: Collection[str] = ()
    respell: Callable[[str], str] = str
    applies: Callable[[pd.DataFrame], bool] | None = None


# A class is listed itself or, so that its library need not be imported, by name.
_CLASSES: dict[type | tuple[str, str], Adapter] = {}
_SIGNATURES: list[Signature] = []


def register(*classes: type) -> Callable[[_Adapter], _Adapter]:
    """Teach `tidy` a new type of result.

    Parameters
    ----------
    *classes : type
        The result classes, whose subclasses are covered too.

    Returns
    -------
    callable
        A decorator for a function that takes the result and returns `Effects`. If the
        function has parameters named `alternative`, `df` or `n`, it receives those
        arguments of `tidy` when they are given.

    Examples
    --------
    >>> import prep_adapters as prep
    >>> class Lift:
    ...     value, error = 0.03, 0.01
    >>> @prep.register(Lift)
    ... def lift_effects(result):
    ...     return prep.Effects(estimate=result.value, std_error=result.error)
    >>> prep.tidy(Lift())["p_rep"].round(3).item()
    0.983
    """
    if not classes or not all(isinstance(cls, type) for cls in classes):
        raise TypeError("register takes a class, as in @prep.register(MyResult).")
    return _enter(classes)


def register_named(library: str, *names: str) -> Callable[[_Adapter], _Adapter]:
    """Register an adapter for a library's classes, in whichever module they are."""
    return _enter([(library, name) for name in names])


def register_tables(*signatures: Signature) -> None:
    """Register kinds of table. Where several match, the most columns win."""
    _SIGNATURES.extend(signatures)
    _matching.cache_clear()


def attribute(owner: Any, name: str, advice: str) -> Any:
    """Return an attribute that a library may keep private, or say that it has gone."""
    if not hasattr(owner, name):
        raise TypeError(
            f"In this version of its library, a {type(owner).__name__} no longer has "
            f"{name}, so it cannot be read. {advice}"
        )
    return getattr(owner, name)


def register_refusals(library: str, reasons: Mapping[str, str]) -> None:
    """Refuse a library's classes. Each key holds the names that share a reason."""

    def refuse(reason: str, result: object) -> NoReturn:
        raise ValueError(
            f"{type(result).__name__}, from {library}, gets no p_rep: {reason}"
        )

    for names, reason in reasons.items():
        register_named(library, *names.split())(functools.partial(refuse, reason))


def adapter_for(result: object) -> Adapter | None:
    """Return the function that reads `result`, if there is one."""
    if isinstance(result, pd.DataFrame) and (signature := signature_of(result)):
        if isinstance(signature.read, str):
            raise ValueError(
                f"This table, from {signature.name}, gets no p_rep: {signature.read}"
            )
        return signature.read
    for cls in type(result).__mro__:
        for key in (cls, (cls.__module__.partition(".")[0], cls.__name__)):
            if key in _CLASSES:
                return _CLASSES[key]
    return None


def signature_of(table: pd.DataFrame) -> Signature | None:
    """Return the kind of table, if it is one that a supported program makes."""
    matching = _matching(frozenset(map(str, table.columns.tolist())))
    return next((s for s in matching if s.applies is None or s.applies(table)), None)


def run_adapter(result: object, hints: Mapping[str, Any] | None = None) -> Effects:
    """Read a result, passing its adapter those of the hints that it asks for.

    Adapters register themselves when `adapters/__init__.py` imports their folders.
    That of a wrapper, such as statsmodels puts round a fit, calls this again.
    """
    if (adapter := adapter_for(result)) is None:
        raise TypeError(
            f"{type(result).__name__} is not a result that prep-adapters knows. It "
            "reads statsmodels fits, summaries and tests; scipy.stats tests; "
            "pingouin's tables; lists and dicts of these; and any DataFrame, given "
            "its columns' roles. For plain numbers, prep.from_p and from_t give "
            "p_rep, and prep.tidy(prep.Effects(statistic=2.3, df=38)) gives the "
            "table. To add a type, see prep.register."
        )
    wanted = parameters(adapter) if hints else ()
    effects = adapter(result, **{k: v for k, v in (hints or {}).items() if k in wanted})
    if not isinstance(effects, Effects):
        raise TypeError(
            f"The adapter for {type(result).__name__} must return prep.Effects, but it "
            f"returned {type(effects).__name__}."
        )
    return effects


def parameters(adapter: Adapter) -> list[str]:
    """Return the names of an adapter's parameters, after the result itself."""
    return list(inspect.signature(adapter).parameters)[1:]


def _enter(keys: Collection[type | tuple[str, str]]) -> Callable[[_Adapter], _Adapter]:
    def decorate(adapter: _Adapter) -> _Adapter:
        _CLASSES.update(dict.fromkeys(keys, adapter))
        return adapter

    return decorate


@functools.lru_cache(maxsize=64)
def _matching(columns: frozenset[str]) -> list[Signature]:
    spelt = {
        respell: set(map(respell, columns))
        for respell in {s.respell for s in _SIGNATURES}
    }
    found = [s for s in _SIGNATURES if spelt[s.respell].issuperset(s.columns)]
    return sorted(found, key=lambda signature: -len(signature.columns))


@register(Effects)
def _as_it_is(effects: Effects) -> Effects:
    return effects
