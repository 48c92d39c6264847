"""Tell a p that is corrected for sphericity from the df of its F, which may not be."""

import math
import re

import numpy as np

from prep_adapters.checks.typed import read_number
from prep_adapters.theory.scores import p_from_f

# These patterns read lower case.
CORRECTION = re.compile(r"geisser|\bhuynh|sphericity[- ]correct|for (?:non-?)?spheric")
MARK = re.compile(
    r"(?:\b|_|\bp)(?:g-?g|h-f)\b|\bp[-_ ({\[]{0,2}hf\b"
    r"|(?:[εϵɛ]|epsilon)[\w{}\u0302\u0303]{0,6} ?= ?0?\.\d"
)


def needs_fewer_df(cells: dict[str, str], p: str, *, is_marked: bool) -> bool:
    """Tell whether p is that of this F only once its df are multiplied by an epsilon.

    A limit such as "p < .001" fits either way, and counts if the result `is_marked` as
    corrected.
    """
    df_num, df = float(cells["df_num"]), float(cells["df"])
    if not (df_num.is_integer() and df.is_integer()) or cells["f"][0] in "<>":
        return False
    # With k repeated measures, k - 1 divides both df and epsilon is at least 1/(k - 1).
    least = 1 / math.gcd(int(df_num), int(df))
    _, *f = read_number(cells["f"])
    _, low, high = read_number(p, "p")

    def fits(least_epsilon: float) -> bool:
        epsilon = np.array([[least_epsilon], [1]])
        possible = p_from_f(np.maximum(f, 0), df_num * epsilon, df * epsilon)
        return bool(possible.min() <= high and low <= possible.max())

    return least < 1 and fits(least) and ((is_marked and p[0] == "<") or not fits(1))
