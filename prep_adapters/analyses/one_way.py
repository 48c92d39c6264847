"""The classical F test and Welch's, from moments."""

from typing import Any

import numpy as np

from prep_adapters.analyses.grouped import Grouped
from prep_adapters.analyses.moments import Moments
from prep_adapters.analyses.skew import check_skew
from prep_adapters.core.effects import Effects
from prep_adapters.core.labels import Labels
from prep_adapters.core.notes import first_text, select_text
from prep_adapters.core.standard_tests import CONSTANT
from prep_adapters.theory import designs, two_groups
from prep_adapters.theory.arrays import Array, Floats, Ints, Mask, fill
from prep_adapters.theory.scores import z_from_f

# Groups tested at a time, which bounds the memory that the arithmetic takes.
_BATCH = 1 << 18
_NO_WELCH = (
    "is constant, so Welch's test is undefined (use equal_var=True, or proportions for "
    "a 0/1 outcome)"
)


def f_tests(grouped: Grouped, equal_var: bool) -> Effects:
    """Return a row for each cell and outcome."""
    layout = grouped.layout
    assert layout.groups is not None
    size, step = layout.n_cells * len(layout.outcomes), _BATCH // layout.n_groups + 1
    batches = [
        _test_batch(grouped, np.arange(start, min(start + step, size)), equal_var)
        for start in range(0, size, step)
    ]
    found = {name: np.concatenate([x[name] for x in batches]) for name in batches[0]}
    failed, k = found["problem"].astype(bool), found["k"]
    details, two = {}, k == 2
    if two.any():  # these rows are t tests, and have their sizes and d
        for name in ("n_group", "n_reference"):
            n = found[name]
            details[name] = (
                n.astype(np.int64) if two.all() else np.where(two, n, np.nan)
            )
        details["d"] = np.where(two & ~failed, found["d"], np.nan)
    details["eta_squared"] = np.where(failed, np.nan, found["eta_squared"])
    partial = (k < layout.n_groups) & ~failed
    rows = Effects(
        term=str(layout.groups.name),
        method="ANOVA" if equal_var else "Welch ANOVA",
        statistic=found["f"],
        statistic_name="F",
        df=np.where(failed, np.nan, found["df"]),
        df_num=np.where(failed, np.nan, k - 1),
        n=found["n"],
        design=select_text((two, designs.TWO_SAMPLE), (True, designs.BETWEEN)),
        details=details,
        scale="unsigned",
        note=select_text((partial, "some groups have no observations here")),
        problem=found["problem"],
    )
    every_group = np.arange(layout.n_groups)[None]
    return layout.label(check_skew(rows, found["weaker"], grouped, every_group))


@np.errstate(all="ignore")
def _test_batch(grouped: Grouped, places: Ints, equal_var: bool) -> dict[str, Array]:
    """Return the numbers for the table's rows at `places`."""
    assert grouped.layout.groups is not None
    cell, outcome = np.divmod(places, len(grouped.layout.outcomes))
    groups = grouped.moments.map(lambda values: values[cell, outcome])
    tests = _OneWay(groups)
    f, df = tests.pooled() if equal_var else tests.welch(tests.variance)
    problem = _problems(groups, grouped.layout.groups, equal_var)
    if grouped.problem is not None:
        problem = first_text(grouped.problem[cell, outcome].max(axis=1), problem)
    own = np.where(problem.astype(bool), np.nan, tests.score((f, df)))
    # The first and the last group present, which matter where there are only two.
    rows, first = np.arange(len(places)), tests.present.argmax(axis=1)
    last = -1 - tests.present[:, ::-1].argmax(axis=1)
    a = groups.map(lambda values: values[rows, last])
    b = groups.map(lambda values: values[rows, first])
    return {
        "f": f,
        "df": df,
        "k": tests.k,
        "n": tests.total_n,
        "eta_squared": tests.between / (tests.between + tests.within),
        "n_group": a.n,
        "n_reference": b.n,
        "d": a.minus(b) / two_groups.pooled_sd(a.n, a.sd, b.n, b.sd),
        "problem": np.broadcast_to(problem, len(places)),
        "weaker": _weaker(tests, own, equal_var, raw=grouped.skewness is not None),
    }


class _OneWay:
    """The F tests of some rows of moments, whose last axis is the group."""

    def __init__(self, groups: Moments) -> None:
        self.n, self.present = groups.n, groups.n > 0
        self.k, self.total_n = self.present.sum(axis=1), groups.n.sum(axis=1)
        # Means are measured from the largest group's, in units of the largest SD.
        largest = np.arange(len(self.n))[:, None], self.n.argmax(axis=1)[:, None]
        unit = groups.sd.max(axis=1, keepdims=True)
        self.mean = groups.minus(groups.map(lambda values: values[largest])) / unit
        self.variance = np.square(groups.sd / unit)
        self.between = self._spread_of_means(self.n)
        self.within = self._sum((self.n - 1) * self.variance)

    def pooled(self) -> tuple[Floats, Floats]:
        """Return the classical F and its error df."""
        df = self.total_n - self.k
        return self.between / (self.k - 1) / (self.within / df), df

    def welch(self, variance: Floats) -> tuple[Floats, Floats]:
        """Return Welch's F and its error df, for groups with these variances."""
        weight, k = self.n / variance, self.k
        share = weight / self._sum(weight)[:, None]
        imbalance = self._sum(np.square(1 - share) / (self.n - 1)) / (k**2 - 1)
        f = self._spread_of_means(weight) / (k - 1) / (1 + 2 * (k - 2) * imbalance)
        return f, 1 / (3 * imbalance)

    def cautious(self) -> tuple[Floats, Floats]:
        """Return Welch's test, with no group's variance below the pooled one."""
        pooled = self.within / (self.total_n - self.k)
        return self.welch(np.maximum(self.variance, pooled[:, None]))

    def score(self, test: tuple[Floats, Floats]) -> Floats:
        """Return the normal score of an F and its error df."""
        return z_from_f(test[0], self.k - 1, test[1])

    def _spread_of_means(self, weight: Floats) -> Floats:
        centre = self._sum(weight * self.mean) / self._sum(weight)
        return self._sum(weight * np.square(self.mean - centre[:, None]))

    def _sum(self, values: Floats) -> Floats:
        return np.asarray(values.sum(axis=1, where=self.present))


def _problems(groups: Moments, labels: Labels, equal_var: bool) -> Array:
    """Return why each row cannot be tested, or ""."""

    def the_first(marked: Mask) -> Any:
        name = labels.texts()[marked.argmax(axis=1)] if marked.any() else ""
        return "the group '" + name + "' "

    present, lone = groups.n > 0, groups.n == 1
    too_few = (groups.n < 2).all(axis=1) if equal_var else lone.any(axis=1)
    constant = present & (groups.sd == 0) & (not equal_var)
    return select_text(
        (present.sum(axis=1) < 2, "too few groups have observations"),
        (too_few, "too few observations: " + the_first(lone) + "has one"),
        (groups.sd.max(axis=1) == 0, CONSTANT),
        (constant.any(axis=1), the_first(constant) + _NO_WELCH),
    )


def _weaker(tests: _OneWay, own: Floats, equal_var: bool, *, raw: bool) -> Floats:
    """Return the score of another test of the means, where it is far weaker."""
    if not two_groups.far_stronger(own, np.array(0.0)).any():
        return np.full(own.shape, np.nan)
    cautious = tests.score(tests.cautious())
    other = tests.score(tests.welch(tests.variance) if equal_var else tests.pooled())
    other = fill(other, cautious)
    if raw:
        # With several small groups, skew misleads both of the usual tests at once.
        other = np.where(tests.k > 2, cautious, other)
    else:
        # In groups of about one size, the tests differ for other reasons than skew.
        smallest = tests.n.min(axis=1, where=tests.present, initial=np.inf)
        other = np.where(tests.n.max(axis=1) > 1.25 * smallest, other, np.nan)
    return np.where(two_groups.far_stronger(own, other), other, np.nan)
