"""Write each result in a text as one row of a sheet, with what the text says of it."""

import re
from collections.abc import Iterator
from typing import Any, TypeAlias

from prep_adapters.adapters.text import cues, sphericity
from prep_adapters.adapters.text.clauses import find_clauses
from prep_adapters.adapters.text.context import Context
from prep_adapters.adapters.text.conventions import Conventions
from prep_adapters.adapters.text.estimate import is_midway, is_only_linear
from prep_adapters.adapters.text.fonts import fold
from prep_adapters.adapters.text.groups import group
from prep_adapters.adapters.text.labels import label, label_from_after
from prep_adapters.adapters.text.notation import value
from prep_adapters.adapters.text.patterns import LEVEL
from prep_adapters.adapters.text.prose import with_named_amounts
from prep_adapters.adapters.text.result import Result
from prep_adapters.adapters.text.sentences import sentences

# Cells by their role, and what else is known about the result.
Row: TypeAlias = dict[str, Any]

ADJUSTED = "the text calls p adjusted, and p_rep needs the unadjusted p"
ADJUSTED_UNUSED = "the text calls p adjusted, so it is not used"
NO_EFFECT_TESTED = "this checks an assumption or a fit, and tests no effect"
EQUIVALENCE = "this tests equivalence or non-inferiority, and claims no direction"
EQUIVALENCE_UNUSED = "p may test equivalence or non-inferiority, so it is not used"
OTHER_TEST_UNUSED = "p is from another test than the estimate's own, so it is not used"
DENIED = "the text reports no effect, so p is taken for a level that was not reached"
OTHER_NULL = "the estimate seems to be compared with a value other than 0"
NO_RATIO = "the estimate may be a difference or a logarithm, and not a ratio"
FEWER_DF = "p is corrected for sphericity and the df are not, so p alone is scored"
NO_DIRECTION = "the sign is not printed or may be lost, so no direction is given"
P_ALONE = "scored by p alone, which is weaker evidence than a statistic with its df"
NO_DF = "no df was given, so t is read as z"

# Without their df these can only be shown. The table keeps "χ²" for one that has them.
_WITHOUT_DF = {"f": "F", "chi2": "chi-square"}
_STATED_LEVEL = re.compile(rf"({LEVEL}) ?% ?(?:c\.?i|confidence)")
_NO_EVIDENCE = ("other", "other test", "n", "df", "error", "limits", "range")


def rows_of(text: str) -> Iterator[Row]:
    """Yield a row for each result, in reading order."""
    conventions = Conventions(text)
    for sentence in sentences(text):
        opening = term = ""
        for result, context in _results(sentence, conventions):
            start, end = result.span
            lead = sentence[start - len(context.lead) : start]
            after = sentence[end : end + len(context.after)]
            # A result with no words of its own shares those of the one before it.
            term = label(lead, opening) or term or label_from_after(after)
            opening = opening or term
            yield _row(result, context, conventions) | {
                "term": term or sentence[start:end],
                "text": sentence[start:end],
                "sentence": sentence[start - len(context.before) : end] + after,
            }


def _results(
    sentence: str, conventions: Conventions
) -> Iterator[tuple[Result, Context]]:
    """Yield each result of a sentence, with the words around it."""
    folded, wrong_font = fold(sentence)
    lower = folded.lower()
    previous_end = 0
    for members in group(folded, with_named_amounts(folded, find_clauses(folded))):
        if all(clause.kind in _NO_EVIDENCE for clause in members):
            continue
        result = Result(folded, members, no_signs=wrong_font or conventions.no_signs)
        if result.p or result.has_test:
            start, end = result.span
            context = Context.of(lower, previous_end, start, end)
            if _is_a_result(result, context):
                yield result, context
                previous_end = end


def _is_a_result(result: Result, context: Context) -> bool:
    """Tell whether the numbers were found, and not just set or planned for."""
    if result.is_bare and not context.reports_statistic(has_df="df" in result.cells):
        return False
    if result.p is None:
        return result.has_precision or not context.is_planned()
    if result.has_test:
        return True
    p = result.p.cells["p"]
    if context.is_probability() or result.p_is_inside_limits:
        return False
    if result.other_test or (result.statistic and not result.statistic.unsigned):
        return True
    if context.sets_threshold(p):
        return False
    is_algebra = result.p.label == "q" and "fdr" not in context.before
    return bool(result.estimate) or (not is_algebra and context.reports(p))


def _row(result: Result, context: Context, conventions: Conventions) -> Row:
    is_equivalence = context.tests_equivalence()
    problem = _problem(result, context, is_equivalence=is_equivalence)
    notes = [NO_DIRECTION] if result.unsigned else []
    row: Row = {"unsigned": result.unsigned}
    is_corrected = False
    if result.p:
        p = result.p.cells["p"]
        row["p_reported"] = re.sub("^[<>]", r"\g<0> ", p)
        if is_corrected := _is_corrected_for_sphericity(result, context, conventions):
            row["p"] = p
            result.drop_statistic()
        elif unused := _why_p_is_unused(result, context, is_equivalence=is_equivalence):
            notes.append(unused)
            problem = problem or ("" if result.has_test else ADJUSTED)
        else:
            row["p"] = p
            if result.has_test and context.names(cues.RESAMPLED):
                result.drop_statistic()
    if doubt := _why_estimate_is_unused(result, context, conventions):
        result.drop_estimate()
        if not (result.has_test or "p" in row):
            problem = problem or doubt
    row |= result.cells
    if not result.has_test:
        row |= _shown_statistic(result)
        notes.append(FEWER_DF if is_corrected else P_ALONE)
    if "t" in row and "df" not in row and "p" not in row:
        row["df"] = "inf"
        notes.append(NO_DF)
    if "ci_low" in row:
        level = row.get("ci_level") or _level(context, conventions)
        row["ci_level"] = float(level) / 100
    tails = context.tails()
    one_tail = is_equivalence or conventions.one_tail
    row["said_one_sided"] = tails == "one-sided" or (one_tail and not tails)
    # Beside a test, p shows whether a remark on tests in general holds for it.
    if "p" in row and row["said_one_sided"] and (tails or not result.has_test):
        row["alternative"] = "one-sided"
    elif "p" in row and not row["said_one_sided"] and result.is_beta_with_error:
        # The error may be that of B, so a p that fits one tail does so by chance.
        row["alternative"] = "two-sided"
    return row | ({"problem": problem} if problem else {"note": "; ".join(notes)})


def _level(context: Context, conventions: Conventions) -> str:
    """Return the level of limits that have none: the sentence's, or else the text's."""
    levels: list[str] = _STATED_LEVEL.findall(context.before)
    return levels[-1] if levels else conventions.level


def _problem(result: Result, context: Context, *, is_equivalence: bool) -> str:
    """Return why the words rule out a p_rep, or "" if they do not."""
    if is_equivalence and not result.has_precision:
        return EQUIVALENCE
    if context.checks_assumption(result.cells):
        return NO_EFFECT_TESTED
    if result.p and not result.has_test:
        p = result.p.cells["p"]
        is_level = value(p) <= 0.05 if p[0] == "<" else p.lstrip("0") == ".05"
        if is_level and context.denies_effect():
            return DENIED
    return ""


def _why_p_is_unused(result: Result, context: Context, *, is_equivalence: bool) -> str:
    """Return why p is not that of the row's own test, or "" if it is."""
    if _is_adjusted(result, context):
        return ADJUSTED_UNUSED
    if not result.has_precision:
        return ""
    if is_equivalence:
        return EQUIVALENCE_UNUSED
    is_named = result.other_test or context.names(cues.NOT_WALD)
    if context.names(cues.RESAMPLED) or (is_named and result.statistic is None):
        return OTHER_TEST_UNUSED
    return ""


def _is_corrected_for_sphericity(
    result: Result, context: Context, conventions: Conventions
) -> bool:
    """Tell whether an F has its uncorrected df beside its corrected p."""
    if result.p is None or "f" not in result.cells:
        return False
    words = context.before + context.inside + context.after
    is_marked = bool(
        sphericity.CORRECTION.search(words)
        or sphericity.MARK.search(context.lead + context.inside + context.after[:40])
    )
    if not is_marked and (result.adjusted_p or not conventions.corrects_sphericity):
        return False
    p = result.p.cells["p"]
    return sphericity.needs_fewer_df(result.cells, p, is_marked=is_marked)


def _why_estimate_is_unused(
    result: Result, context: Context, conventions: Conventions
) -> str:
    """Return why the estimate's null is in doubt, or "" if it is not."""
    if _has_other_null(result, context):
        return OTHER_NULL
    return NO_RATIO if _may_be_no_ratio(result, context, conventions) else ""


def _may_be_no_ratio(
    result: Result, context: Context, conventions: Conventions
) -> bool:
    """Tell whether HR may be a heart rate, say, or RR the log of a response ratio."""
    cells = result.cells
    if not (result.estimate and "ratio" in cells and "ci_low" in cells):
        return False
    if cues.VITAL_SIGN_UNIT.match(context.after):
        return True
    ratio = cells["ratio"]
    is_rr = result.estimate.clauses[0].label == "RR"
    if is_rr and is_midway(ratio, cells) and conventions.has_response_ratios:
        return True
    words = context.before + context.inside + context.after
    return is_only_linear(ratio, cells) and bool(cues.MAY_BE_NO_RATIO.search(words))


def _has_other_null(result: Result, context: Context) -> bool:
    """Tell whether an estimate's distance from 0 is not what the text is about."""
    cells = result.cells
    if cells.get("effect_name") not in ("coefficient", "estimate"):
        return False
    if context.names_other_null():
        return True
    # What has "no effect" with limits of 0.98 to 1.06 is a ratio, whatever its name.
    low, high = (value(cells.get(limit, "")) for limit in ("ci_low", "ci_high"))
    return 0.5 < low <= 1 <= high and context.denies_effect()


def _is_adjusted(result: Result, context: Context) -> bool:
    if result.adjusted_p:
        return result.adjusted_p is result.p
    assert result.p is not None
    omnibus = "df_num" in result.cells
    return context.calls_adjusted(result.p.start - result.span[0], omnibus=omnibus)


def _shown_statistic(result: Result) -> Row:
    """Return a statistic that cannot be scored, but belongs in the table."""
    if test := result.other_test:
        return {"symbol": test.label, "shown": value(test.cells["shown"])}
    test = result.statistic
    if test and test.label in _WITHOUT_DF and test.cells[test.label][0] not in "<>":
        return {
            "symbol": _WITHOUT_DF[test.label],
            "shown": value(test.cells[test.label]),
        }
    return {}
