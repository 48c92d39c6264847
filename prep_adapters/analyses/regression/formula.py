"""Parse a formula, and refuse those that patsy would read otherwise than meant."""

import ast
import math
import re
from collections.abc import Iterator
from typing import Any

import patsy

# The checks need the parse tree, which patsy builds but does not document.
from patsy.parse_formula import parse_formula

from prep_adapters.checks.errors import shown
from prep_adapters.checks.limits import MAX_COEFFICIENTS, check_limit

_QUOTED = re.compile(r"'[^']*'|\"[^\"]*\"")
_CODE = "PYTHON_EXPR"  # the type of a node that holds a column or a piece of Python
TOO_LARGE = "Use fewer terms, or factors with fewer levels."


def parse(formula: object) -> Any:
    """Return patsy's description of a formula: its outcomes and its terms."""
    if not (isinstance(formula, str) and "~" in formula):
        raise TypeError(f"formula must be text such as 'y ~ x', got {shown(formula)}.")
    if "^" in _QUOTED.sub("", formula):
        raise ValueError(
            f"In formula={shown(formula)}, ^ is not a power. Use **, as in I(x ** 2)."
        )
    try:
        tree = parse_formula(formula)
        if mistake := _mistake(tree):
            raise ValueError(f"In formula={shown(formula)}, {mistake}")
        terms = _count_terms(tree.args[-1])
        check_limit(terms, MAX_COEFFICIENTS, "terms in the formula", TOO_LARGE)
        description = patsy.ModelDesc.from_formula(tree)
    except (patsy.PatsyError, SyntaxError) as error:
        raise ValueError(
            f"formula={shown(formula)} cannot be read. Write odd column names as "
            f"Q('my column').\n{error}"
        ) from None
    if not (description.lhs_termlist and description.rhs_termlist):
        raise ValueError(f"formula={shown(formula)} needs terms on both sides of ~.")
    return description


def _mistake(tree: Any) -> str:
    """Return what is wrong with a formula and how to correct it, or ""."""
    right = list(_nodes(tree.args[-1]))
    codes = [node.token.extra for node in right if node.type == _CODE]
    if any(map(_has_bar, codes)):
        return (
            "| marks random or fixed effects, which ols does not fit. Use statsmodels' "
            "mixedlm with prep.tidy, or add C(subject). For 'or', write I(a | b)."
        )
    left = _nodes(tree.args[0]) if len(tree.args) == 2 else ()
    if any(node.type not in ("+", _CODE) for node in left):
        outcome = tree.args[0].origin.relevant_code()
        return f"the outcome is arithmetic, which must be written as I({outcome})."
    for node in right:
        if _is_idle(node, codes):
            written = node.origin.relevant_code()
            return (
                f"{node.type} acts on terms, and does nothing in {written}. For "
                "arithmetic use I, as in I(a - b) or I(x ** 2)."
            )
    return ""


def _has_bar(code: str) -> bool:
    if "|" not in code:
        return False
    body = ast.parse(code.replace("||", "|").replace("| |", "|"), mode="eval").body
    return isinstance(body, ast.BinOp) and isinstance(body.op, ast.BitOr)


def _is_idle(node: Any, codes: list[str]) -> bool:
    """Tell a power of one column, or the removal of a term that was never added."""
    if node.type == "**":
        return bool(node.args[0].type == _CODE)
    if node.type == "-" and node.args[-1].type == _CODE:
        return codes.count(node.args[-1].token.extra) == 1
    return False


def _nodes(tree: Any) -> Iterator[Any]:
    waiting = [tree]
    while waiting:
        yield (node := waiting.pop())
        waiting += node.args


def _count_terms(tree: Any) -> int:
    """Return at most how many terms there are, without the cost of listing them."""
    counts: dict[Any, int] = {}
    for node in reversed(list(_nodes(tree))):  # each node after its operands
        sides = [counts[operand] for operand in node.args]
        if node.type == "**" and node.args[1].token.extra.isdigit():
            orders = range(1, min(int(node.args[1].token.extra), sides[0], 20) + 1)
            counts[node] = sum(math.comb(sides[0], order) for order in orders)
        elif node.type == "*":
            counts[node] = sum(sides) + math.prod(sides)
        elif node.type == ":":
            counts[node] = math.prod(sides)
        elif node.type == "-":
            counts[node] = max(sides)
        else:
            counts[node] = sum(sides) + (node.type == _CODE)
    return counts[tree]
