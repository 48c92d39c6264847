"""The notes and refusals that more than one library's adapter gives."""

UNADJUSTED = "not adjusted for multiple comparisons"
NO_STD_ERROR = (
    "this result keeps no standard error: for an interval in the outcome's units, use "
    "df.prep.ttest or proportions, or give tidy the groups' summaries"
)
FREQUENCIES = "weights are taken for frequencies, each unit of weight being one subject"
ERROR_TERM = "the error term"
BASELINE = "the baseline model"
ONE_LEVEL = "a variable has only one level"
EQUIVALENCE = (
    "an equivalence test argues that an effect is small, so it has no sign to "
    "replicate. Pass the ordinary test of the difference."
)
PENALISED = (
    "A penalised fit gets no p_rep: its estimates are shrunk or selected, which its p "
    "values (if it has any) ignore. Fit without a penalty a model that was chosen in "
    "advance, or on other data."
)
