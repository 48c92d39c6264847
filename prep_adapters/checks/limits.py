"""Sizes past which a call is refused at once. Each is far above real use."""

MAX_ROWS = 1_000_000  # rows of a result, and distinct labels in `group` or `by`
MAX_GROUP_CELLS = 5_000_000  # groups times cells times outcomes
MAX_ENGINE_ROWS = 2_000_000  # groups times cells brought back from another engine
MAX_PAIRWISE_GROUPS = 500  # groups compared each with each
MAX_FACTOR_LEVELS = 2_000  # levels of a categorical predictor in `ols`
MAX_COEFFICIENTS = 2_500  # columns of the design matrix in `ols`
MAX_REGRESSION_ROWS = 10_000_000  # its rows
MAX_DESIGN_VALUES = 40_000_000  # its rows times its columns
MAX_RESAMPLES = 10_000_000
MAX_CORRELATED = 100  # results in a joint probability with a correlation matrix
MAX_TEXT = 10_000_000  # characters in one text or paper
MAX_FILE_BYTES = 200_000_000  # a paper's file, or a Word file once it is unpacked
MAX_TABLE_ROWS = 10_000  # rows of a LaTeX, HTML or Word table
MAX_SPREAD = 50  # groups of columns side by side in such a table
MAX_PLOT_ROWS = 500

ID_HINT = "An ID or a measurement given in place of a grouping is the usual cause."


def check_limit(count: int, limit: int, what: str, advice: str = ID_HINT) -> None:
    """Raise if `count` of `what` is more than `limit`."""
    if count > limit:
        raise ValueError(f"{count:,} {what} is over the limit of {limit:,}. {advice}")
