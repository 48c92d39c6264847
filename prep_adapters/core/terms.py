"""Know rows by their labels, such as those of an intercept and of the error term."""

import re

import numpy as np

from prep_adapters.theory.arrays import Array, Mask

# In lower case. These mean nothing else, so they show which column holds the terms.
UNMISTAKABLE_INTERCEPTS = {"intercept", "(intercept)", "(constant)", "const", "_cons"}
UNMISTAKABLE_RESIDUALS = {"residual", "residuals"}
_INTERCEPTS = {"constant", "inflate_const", "inflate_intercept"}
_INTERCEPTS |= UNMISTAKABLE_INTERCEPTS
# Stacking may put a model's name before "Residuals", and R's rbind a number after it.
_RESIDUAL = r"(?i)(\b|_)residuals?[\W\d]*$|^\s*(within|error)\s*$"


def is_intercept(term: Array) -> Mask:
    """Mark the terms that are named as an intercept."""
    return _is_among(term, _INTERCEPTS)


def is_residual(term: Array) -> Mask:
    """Mark the terms that are named as an ANOVA's error term."""
    return matches(term, _RESIDUAL)


def holds_terms(labels: Array) -> bool:
    """Tell whether some labels are unmistakably the terms of a model."""
    names = UNMISTAKABLE_INTERCEPTS | UNMISTAKABLE_RESIDUALS
    return bool(_is_among(labels, names).any())


def matches(labels: Array, pattern: str) -> Mask:
    """Mark the labels in which a regular expression is found."""
    found = [text for text in set(labels.flat) if re.search(pattern, text)]
    return np.isin(labels, np.array(found, object))


def _is_among(term: Array, names: set[str]) -> Mask:
    found = [text for text in set(term.flat) if text.strip().lower() in names]
    return np.isin(term, found) if found else np.array(False)
