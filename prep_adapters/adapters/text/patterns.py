"""How each kind of clause is written. `clauses` reads the groups named here."""

from prep_adapters.adapters.text.names import SPELT, SYMBOL
from prep_adapters.adapters.text.notation import (
    COUNT,
    LOST,
    NUMBER,
    P_NUMBER,
    RELATION,
    UNIT,
)

# The rest of a list of numbers, which ends in "and" or "respectively".
_MORE = (
    rf"(?P<more>(?:, {NUMBER}){{0,8}},? and {NUMBER}"
    r"(?=[,;)]|\.?$| resp| for | \(\d\d ?%)"
    rf"|(?:, {NUMBER}){{1,8}}(?=,? resp))?"
)

# --- p

ADJUSTMENT = (
    r"(?i:adj(?:usted|\.)?|corr(?:ected)?|bonf(?:erroni)?|holm|tukey|fdr|fwe|bh)"
)
_P_SUBSCRIPT = (
    rf"(?:{ADJUSTMENT}(?:[- ]?corr(?:ected)?)?"
    r"|(?i:unc(?:orr(?:ected)?)?|unadj(?:usted)?|trend|int(?:eraction)?"
    r"|het(?:erogeneity)?|diff(?:erence)?|perm(?:utation)?|exact|mcmc|boot|gg|hf"
    r"|log-?rank|(?:one|two|1|2)[- ]?(?:tailed|sided)))"
)
_NOT_SIGNIFICANT = r"(?:n\.? ?s|N\.? ?S)\b(?:(?<=\..)\.)?"
# "p = .03", "ps = .01-.04", "p_adj = .2", "P for trend = .04", "a p value of .03". A
# bare "p .03" is not read, since it may have lost a "<" or a ">".
P_VALUE = (
    r"(?P<label>[pP](?:'?s|(?P<value>[-_. ]{0,3}[vV]al(?:ue)?s?))?"
    rf"(?:[-_. (\[]{{0,2}}\{{?{_P_SUBSCRIPT}[)\]}}]?| for [a-z -]{{3,30}}?)?"
    r"|q(?:[- ]values?)?|FDR)"
    rf"(?:{RELATION}|(?(value)|(?= [a-z]))(?: (?:of|was|is|were))?"
    r"(?P<worded> (?:less|smaller|lower|greater|larger) than| below| above)? ?)"
    rf"(?:(?P<number>{P_NUMBER})(?:(?: ?- ?| to )(?P<up_to>0?\.\d{{1,9}}))?{_MORE}"
    rf"|(?P<ns>{_NOT_SIGNIFICANT}))"
    r"(?: for (?:trend|interaction|heterogeneity|non-?inferiority|equivalence))?"
)
# "ns" without its p, but not in "10 ns" or in the key "ns, not significant".
BARE_NS = (
    rf"(?:(?<=[,;] )|(?<=[,;(]))(?P<ns>{_NOT_SIGNIFICANT})"
    r"(?!\.?:)(?= ?[).;]|$|, (?!not? |non|[pP] ?>)| [A-Z])"
)

# --- Statistics, their df and their N

DF = r"(?:\d{1,3}(?:,\d{3}){1,2}|\d{1,9})(?:\.\d{1,6})?"
DF_LABEL = r"(?:d\.? ?f\.?|D\.?F\.?|Df|dof)"
_CHI_SQUARE = (
    r"(?:Δ ?)?(?:[χXx] ?(?:\^ ?\{?2\}?|[2²])|[χX]-squared?"
    r"|(?i:chi[- ]?(?:squared?|sq|\^?2|²)))"
    r"|χ(?=_\{?\d{1,3}\}?\^)"  # with its df before the square
)
# "F1" and "F2" are tests by subjects and by items.
_WHICH_TEST = r"(?:(?:_\{[^{}]{1,20}\}|_?[12]|_[a-zA-Z]{1,12}|change)(?= ?[(\[]))?"
# "t(28) = 2.1", "F[2, 57] < 1", "F_{2,57} = 4", "t28 = 2.1", "a t-statistic of 2.1".
STATISTIC = (
    rf"(?P<label>{_CHI_SQUARE}|Wald|\|[tzZ]\||[tfzZ]|Δ?F|T(?= ?\())(?:'?s)?"
    rf"(?P<called>[-. ]?(?:stat(?:istic|\.)?|value|ratio|score|test))?{_WHICH_TEST}"
    r"(?: ?(?:_? ?\{? ?[(\[](?P<bracketed>[\w.,;:= ]{1,40})[)\]] ?\}?"
    r"|_? ?\{? ?(?P<subscript>\d[\d.,; ]{0,20}?) ?\}?(?:\^\{?2\}?)?))?"
    rf"(?:{RELATION}|(?(called) (?:of |was |is )?|(?!)))(?P<number>{NUMBER}){_MORE}"
)
# Tests that are scored by their p: "U = 54", "H(2) = 7.1", "W_{12,14} = 30".
OTHER_TEST = (
    r"(?P<label>[UWVHQGDT]|τ|tau)(?:\^\{?2\}?|²|_?\{?[(\[]?\d[\d, ]{0,12}[)\]]?\}?)?"
    rf" ?= ?(?P<number>{NUMBER})"
)
_DF_LIST = rf"\d{{1,9}}(?:\.\d{{1,6}})?(?: ?(?:[,/]|and) ?{DF}(?![\d.]{{0,3}} ?%))?"
# "df = 2, 57" and "28 degrees of freedom".
DEGREES = (
    rf"(?:{DF_LABEL}|degrees of freedom) ?[=:]? ?[(\[]?(?P<after>{_DF_LIST})(?!\d)"
    rf"|(?P<before>{_DF_LIST}) ?(?:{DF_LABEL}(?!\w| ?=)|degrees? of freedom)"
)
# "n = 50", but not "n = 48-50" or "n = 25 per group".
SIZE = rf"[nN] ?= ?(?P<number>{COUNT})(?! ?[-/] ?\d| per | each|,\d)"

# --- Standard errors and limits

_ERROR_LABEL = (
    r"(?:S\.?E\.?M?|s\.?e\.?(?:m\.?)?|(?i:standard error|std\.? ?err(?:or|\.)?))"
    r"(?:[_ ]?[({]?(?:[bBβ]|diff)[)}]?| [(\[]SE[)\]])?"
)
ERROR = rf"{_ERROR_LABEL}(?: ?[=:,±]| of| was)? ?(?P<number>{NUMBER})%?"

LEVEL = r"[5-9]\d(?:\.\d{1,2})?"
_METHOD = r"(?:(?i:bias-corrected|bootstrap(?:ped)?|percentile|wald|exact|bca?) ){0,2}"
CONFIDENCE = (
    r"(?:C\.?[ILl]\.?s?|ci|IC|(?i:confidence (?:intervals?|limits?|bounds)))"
    r"(?: ?[(\[](?:95 ?% ?)?C[IL]s?[)\]])?"
)
_TO = r"(?: ?[,;~] ?| ?to ?| and | ?- ?)"
# Further limits in a list. Only within brackets can a comma part the two.
PAIR = rf"(?:\[({NUMBER}){_TO}({NUMBER})\]|({NUMBER}) ?(?:-|to) ?({NUMBER}))"
# "95% CI [1.1, 2.9]", "CI95%: 1.1-2.9", "95% confidence interval, 1 kg to 3 kg".
LIMITS = (
    rf"(?:(?P<level>{LEVEL}) ?(?:%|per ?cent)[- ]?{_METHOD})?{CONFIDENCE}"
    rf"(?:[_ ]?[({{]?(?P<level_after>{LEVEL})(?: ?%[)}}]?|\}}|(?= ?[=:\[(])"
    r"|(?<=CI\d\d)(?= ))"
    r"|_?\{?diff\}?)?(?: (?:for|of) [a-zA-Z][a-zA-Z -]{0,40}?)?"
    r"(?: ?[=:,;]| of| was| (?:ranging )?from| between)? ?(?P<open>[(\[] ?)?"
    rf"(?P<low>{NUMBER})(?!,\d{{1,9}} ?(?:to|-)){UNIT}??(?:{_TO}|(?(open) |(?!)))"
    rf"(?P<high>{NUMBER})(?(open)(?:{UNIT}? ?[)\]])?|%?)"
    rf"(?P<more>(?:[,;] {PAIR}){{0,8}},? and {PAIR}(?=[,;)]|\.?$| resp))?"
)
# As mediation programs print them.
NAMED_LIMITS = (
    rf"(?:Boot)?LLCI ?[=:] ?(?P<low>{NUMBER})[,;] ?"
    rf"(?:Boot)?ULCI ?[=:] ?(?P<high>{NUMBER})"
)
# Limits with no label: "1.5 (1.1, 2.0)" and "1.5, 1.1 to 2.0".
RANGE = (
    rf"(?:(?<=[(\[])|(?<=[,;] )(?={NUMBER}%?(?: to |-)))"
    rf"(?P<low>{NUMBER})%?{_TO}(?P<high>{NUMBER})%?(?=[)\];]|, \D)"
)
# Other intervals must be seen, or their limits would be taken for a range.
OTHER_INTERVAL = (
    r"(?:\d\d(?:\.\d)? ?% ?)?(?:RI|PI|CrI|HDI|HPDI?|IQR|UI|range"
    r"|one-sided [\w% .]{1,9}CI"
    r"|(?:credib\w{2,5}|prediction|uncertainty) intervals?(?: [(\[]\w{2,3}[)\]])?)"
    rf" ?[=:,]? ?[(\[]?{NUMBER}%?{_TO}{NUMBER}%?\]?"
)

# --- Estimates

_ALIAS = r"(?: ?[(\[](?:[a-zA-Z]{1,5}|β)[)\]])?"  # "odds ratio [OR]"
# "OR (95% CI) =" and "estimate ± SE =" say what will follow the number.
_HEADER = (
    rf"(?:,? ?[(\[]?(?P<level>{LEVEL}) ?% ?{CONFIDENCE}[)\]]?(?= ?[=:,]| was)"
    rf"| ?(?P<error_named>(?:± ?|\(±? ?){_ERROR_LABEL}\)?))?"
)
# "b = 0.3", "r(48) = .3", "hazard ratio, 0.8", "slope = 0.3 ± 0.1 SE".
EFFECT = (
    rf"(?:(?P<spelt>{SPELT}){_ALIAS}|(?P<symbol>{SYMBOL}))"
    rf"(?: ?_?\{{?[(\[](?:df ?= ?)?(?P<df>{DF})[)\]]\}}?"
    r"|_\{?(?P<subscript>\d{1,5})\}?)?"
    rf"{_HEADER}(?: ?[=:] ?|(?(spelt)(?:,| of| was| were| is)? ?|(?!)))"
    rf"(?!{LEVEL} ?% ?{CONFIDENCE})(?P<number>{NUMBER})(?P<percent> ?%)?"
    r"(?:(?: ?(?P<spread>±|\+/-) ?| \((?=[\d.]{1,12}\)))"
    rf"(?P<error>{NUMBER})(?(spread)|\))"
    rf"(?P<error_after> ?\(?{_ERROR_LABEL}(?!\w| ?[=:])\)?)?)?{_MORE}"
)

# Any other "name = number", such as a mean, a Bayes factor or "η p 2".
OTHER = (
    rf"(?P<label>(?:[^\W\d]|{LOST})[\w'^{{}}/{LOST}]{{0,24}}+"
    r"(?:(?: [pG])? ?2|(?<=[η2]) [pG])?(?:\([\d., ]{1,15}\)|(?<=\d),\d{1,5}\}?)?)"
    rf" ?[=<>] ?{NUMBER}%?(?: ?± ?{NUMBER})?"
    rf"|(?:M|SD|[mM]ean|[mM]edian)[:,]? {NUMBER}"
)
