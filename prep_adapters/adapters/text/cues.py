"""The words that say what a result is for. These patterns read lower case."""

import re

# --- A threshold, a key or a formula, and so no result

# "**p < .01" and "ns, p > .05" explain a figure's or a table's marks.
KEY = re.compile(
    r"(?:[*†‡#§¶+\ufffd]|\bn\.?s\b\.?|not significant,|non-?significant,)"
    r"[})]?[ ,:=(]{0,3}(?:[\w-]{1,15} ){0,2}$|(?:^|[(;] ?)\*{1,4}[^;()*]{0,50}$"
)
# "Alpha was set at", "differences were deemed significant", "asterisks denote".
THRESHOLD_BEFORE = re.compile(
    r"significance (?:level|threshold|criteri|cut|was|were|is|at|of|set|defined)"
    r"|levels? of (?:statistical )?significance|significance[ :(]{1,3}$"
    r"|(?:alpha|\N{GREEK SMALL LETTER ALPHA})(?:[- ]level| was| of| set|[ (]{1,3}$)"
    r"|(?:threshold|criteri(?:on|a)|cut-?off)s?(?: of| was| were)?[ ,:(]{1,3}$"
    r"|thresholded|(?:cluster|voxel|height|statistical|forming)[\w -]{0,12} threshold"
    r"|(?:considered|deemed|regarded|accepted|defined|declared|taken|judged)"
    r"(?: as| to be)?(?: statistically)? significan"
    r"|differentially expressed genes|tests were (?:one|two)[- ]\w{5,6} \($"
    r"|\bset (?:at|to)\b|\b(?:i\.e\.|e\.g\.|if|when|unless),? (?:the |a )?$"
    r"|(?:different|same) (?:[\w-]{1,12} )?letters?|(?:critical|interpreted) $"
    r"|% power|power (?:of|analys|calc)|sample size (?:was|of|calc)"
    r"|(?:were|was) (?:separated|compared|analy[sz]ed|tested|assessed|evaluated)"
    r" (?:using|by|with) [^;,]{0,60}(?:tests?|[lh]sd\)?|anova|method) (?:at |\()$"
    r"|(?:fold[- ]change|fc)\|? ?[<>]=? ?[\d.]{1,5}(?:,| and) (?:adjusted )?$"
    r"|(?:asterisks?|stars?|letters?|bold\w{0,5}|symbols?|daggers?|superscripts?|italics?"
    r"|\*)[^.;]{0,40}\b(?:indicate|denote|represent|mark|show|signif(?:y|ie))s?\b"
)
# "was considered significant", "were entered into the model", "level".
THRESHOLD_AFTER = re.compile(
    r"\)?(?: \([^()]{1,30}\))?(?: [\w.<>-]{1,20}){0,6}? (?:(?:was|were|is|are|be|being)"
    r"(?: \w{1,15}ly)? (?:considered|deemed|regarded|accepted|taken|used|set|defined"
    r"|chosen|entered|included|retained|selected|kept|removed|required|shown|marked"
    r"|indicated|highlighted|denoted|in bold|excluded|the level|the threshold)\b"
    r"|(?:considered|indicat\w{1,3}|denot\w{1,3}|as)(?: as)?(?: statistical(?:ly)?)?"
    r" significan)| (?:level|threshold|criterion|cut-?off)"
    r"|[^()]{0,20}(?:fold[- ]change|log[^ ]{0,5} ?fc)"
)
# With "=", only these values are taken for thresholds.
USUAL_THRESHOLD = re.compile(r"0?\.(?:0{0,2}[15]|10|025)")
# A p of a result stands in brackets or after a comma, and not in the run of a sentence.
SET_APART = re.compile(
    r"(?:^|[(\[,;:*])[ -]?(?:[\w'.-]{1,20} ){0,4}$|\b(?:all|both|with(?: an?)?) $"
    r"|\([^()]{0,150}$"
)
IN_PROSE = re.compile(
    r"\b(?:at|of|a|the|than|where|let|for|to|using|use[sd]?) (?:an? )?$"
)
# Below .05, "was significant at p < .001" reports a result even so.
WAS_SIGNIFICANT = re.compile(r"\b(?:was|were) (?:\w{1,15} ){0,2}significant (?:at )?$")
# "With probability p = 0.3". A PDF may also print Spearman's rho as p.
PROBABILITY = re.compile(
    r"\b(?:probabilit(?:y|ies)|proportions?|frequenc(?:y|ies)|parameters?|prevalence"
    r"|pressure|order|precision|where|let|assum\w{1,3}|set(?:ting)?|spearman'?s)"
    r"(?: of \w{1,15})?(?: was| were| is| are)? $"
    r"|\b(?:sets|chooses|charges|fix(?:es)?|suppose|consider) (?:\w{1,15} ){0,3}$"
    r"|\b(?:an?|the|at) (?:\w{1,15} )?(?:price|fraction|exponent|momentum) $"
    r"|(?:bernoulli|binomial distribution)[^.;]{0,40}$"
)
# A p value has no standard error, and a classifier's P stands beside its F1 score.
WITH_AN_ERROR = re.compile(r" ?±|,? \(?s\.?e\b")
F1_SCORE = re.compile(r"\bf_?\{?1\}?(?:[- ]score)? ?= ?0?\.\d")
# A statistic without a p may be one that a study was planned for, or had to reach.
PLANNED = re.compile(
    r"(?:(?:to|could|can|would) (?:\w{1,12}ly )?detect|detectable|% power"
    r"|power (?:of [\d.]|analys|calc)|\bcritical(?: (?:value|[tfzr])\b| $))[^;,]{0,80}$"
)
# Words that make a doubtful p, or a lone "ns", a result.
ABOUT_A_TEST = re.compile(
    r"differ|effect|significan|associat|correlat|test|interact|trend|higher|lower|chang"
)

# "(t = 3.12)" is a test after a claim, and a time or a place after these words.
A_FINDING = re.compile(
    rf"{ABOUT_A_TEST.pattern}|(?:in|de)creas|predict|return|earn|alpha|premium|spread"
    r"|coefficient|loading|outperform|positive|negative"
    r"|\b(?:more|less|\w{3,9}er) .{0,40}than"
)
A_PERCENTILE = re.compile(r"t_?\{?(?:10|25|50|75|90|95)\b")
A_TIME_OR_PLACE = re.compile(
    r"\b(?:times?|instant|moment|step|start|end|onset|snapshot|early|late|later|stage"
    r"|thickness|redshift|galax\w{1,3}|height|depth|plane|slice|panel|scores?)\b"
    r"[\w ]{0,15}\($"
)

# --- A p that gives no p_rep

# In "yield did not differ (P < 0.05)", p is the level that was not reached.
DENIAL = re.compile(
    r"(?:\b(?:no|not(?! only)|none|neither|nor|never|without|failed to)|n't) "
    r"(?:(?!but |and )[\w'-]{1,20} ){0,4}?(?:significan|differ|[ae]ffect|influenc|alter"
    r"|chang|associat|correlat|relat|interact|impact|increas|decreas|reduc|improv|var[yi]"
    r"|predict)"
    r"|\b(?:non-? ?|in)significant|\b(?:not?|never) \($"
    r"|\b(?:was|were|is|are|remained) (?:\w{1,15}ly )?(?:similar|the same|comparable"
    r"|at par|un(?:affected|changed|related|altered|correlated))\b"
)
DENIAL_AFTER = re.compile(r"\) (?:was|were) (?:not (?:\w{1,15} )?|non-?|in)significant")
_COMPARATIVE = (
    "more|less|fewer|(?:high|low|great|larg|small|long|short|old|young|bett)er"
)
# After these, a sentence that denied one effect has gone on to claim another.
CLAIM = re.compile(
    r"\b(?:but|whereas|while|however|yet|except|although|only)\b|;"
    rf"|\b(?:was|were|had|\w{{3,15}}ed) (?:\w{{1,15}}ly )?(?:{_COMPARATIVE})\b"
    r"|(?:,| and) .{0,80}?\b(?:was|were|had|significantly|(?:in|de)creased|reduced"
    rf"|improved|differed|rose|fell|an? (?:\w{{1,15}} )?effect|{_COMPARATIVE})\b"
)

# Procedures that adjust p for multiple comparisons.
_MULTIPLICITY = (
    r"bonferroni|\bholm|tukey|scheff[eé]|dunnett|\bdunn\b|[sš]id[aá]k|games-howell"
    r"|newman-keuls|hochberg|benjamini|\bfdr|\bfwe|false[- ]discovery|family-?wise"
    r"|(?<!un)(?:correct|adjust)\w{1,4} for multipl|multiple[- ]comparisons? test"
    r"|cluster-corrected|(?<![\w-])(?:corrected|adjusted) p[- ]?values"
)
ADJUSTED_BEFORE = re.compile(_MULTIPLICITY)
CALLED_ADJUSTED = re.compile(r"(?<!un)(?:corrected|adjusted|\badj\.?) (?:exact )?$")
ADJUSTED_AFTER = re.compile(
    rf"{_MULTIPLICITY}|^[ ,(]{{1,3}}(?:corrected|adjusted)(?! \w)"
)
# "p = .02 for A and p = .3 for B in Tukey's test".
ADJUSTED_LATER = re.compile(
    rf"[^;()]{{0,200}} (?:in|by|using) (?:an? |the )?(?:{_MULTIPLICITY})"
)
OF_AN_ANOVA = re.compile(r"anovas?[ ,:(]{1,3}$")
# In "ANOVA followed by Tukey's test", the rest is not about the ANOVA's own p.
POST_HOC = re.compile(r"(?:anova|followed by|kruskal).*")
# These corrections repair the test itself.
REPAIRED = re.compile(r"geisser|feldt|\bgg\b|yates|continuity|welch|sphericity")
UNADJUSTED = re.compile(
    r"un(?:corr|adj)|(?:without|before|no|not) (?:[\w-]{1,12} )?(?:correct|adjust)"
    r"|nominal"
)
# Tests of assumptions and of fit. "Bartlett (1932)" is only a citation.
CHECK = re.compile(
    r"\b(?:(?:shapiro|kolmogorov|lilliefors|anderson-darling|jarque|d?'?agostino|levene"
    r"|bartlett|mauchly|brown-forsythe|fligner|hosmer|breusch|durbin|ljung|schoenfeld"
    r"|hausman|sargan|egger|begg|dickey|phillips-perron|arellano)"
    r"(?! et al|,? \(?(?:19|20)\d\d)"
    r"|box'?s m|hansen(?:'s)? (?:j|test)|adf test|kpss|hardy-weinberg|little'?s mcar"
    r"|goodness[- ]of[- ]fit|normally distributed|sphericity|h\w{3,5}scedastic"
    r"|(?:test|check|assess|violat|depart|deviat|confirm)[\w ]{0,25} normality"
    r"|(?:non-?|variate )normality"
    r"|normality(?! (?:of (?!(?:the )?(?:resid|data|distrib|error))|rat|scor|judg))"
    r"|(?:homogeneity|equality) of (?:the )?(?:co)?variance"
    r"|variances (?:were|are) (?:not )?(?:(?:un)?equal|h\w{3,5}geneous)"
    r"|non-?proportional|proportional[- ]hazards? assumption"
    r"|assumptions? (?:of|was|were)"
    r"|unit[- ]root|stationarity|over-?identif|overdispers|publication bias"
    r"|(?:pre-?|parallel )trends"
    r"|residuals?\b[\w ]{0,30} (?:auto|serial(?:ly)? )correlat)"
)
# After these, a sentence that named a check has gone on to the analysis itself.
MOVES_ON = re.compile(
    r"\b(?:we|so|therefore|thus|hence|but|however|instead|interaction|anova)\b"
    r"|(?<!random )(?<!fixed )\beffects?\b"
    r"|correct|adjust|welch|mann|wilcoxon|kruskal|geisser|feldt|t[- ]test|not assumed"
)
# A meta-analysis's test that its studies agree: "P-het = .2", or a p after I² or Q.
HETEROGENEITY = re.compile(r"^p\W{0,3}(?:for )?het|for het")
AFTER_I_SQUARED = re.compile(r"(?:\bi|τ|tau) ?\^?\{?[2²]\}? ?= ?[\d.]{1,6} ?%?[,;] $")
# An ecologist's heterogeneity is a predictor, so this needs META_ANALYSIS as well.
CALLED_HETEROGENEITY = re.compile(r"h\w{3,5}geneity[\w ]{0,20}[ ,:(]{1,3}$")
META_ANALYSIS = re.compile(r"studies|\bi ?\^?\{?[2²]|pooled|meta-|\bci\b")
I_SQUARED_NEXT = re.compile(r"\)?[,;] i ?\^?\{?[2²]")
FIT_INDEX = re.compile(r"\b(?:cfi|tli|rmsea|srmr)\b")

# --- A test against something other than no effect

EQUIVALENCE = re.compile(
    r"\b(?:non-?inferior(?!ity (?:trial|study|design))|not inferior|tost\b"
    r"|two one-sided|sesoi|effect size of interest"
    r"|(?:statistically|practically|bio-?) ?equivalen|for equivalence"
    r"|equivalence (?:test|bound|margin|was (?:not )?(?:shown|establ|demonstr|confirm))"
    r"|(?:overlap with|than|from|against|above|below|reject\w{0,3}) an effect size"
    r"(?: \([^()]{1,8}\))? (?:of|as))"
)
# A value ends its phrase, as it does not in "one another" or "from 0.2 to 0.5".
_ENDS = (
    r"(?= ?[(;:)]|,(?!\d)|\.?$"
    r"| (?:at|in|for|but|with|when|which|as|so|is|was|can\w{0,3}|could|and(?! \d))\b)"
)
_UNITY = rf"(?:unity|isometry|(?:minus )?(?:one|-?1(?:\.0{{1,3}})?){_ENDS})"
_FRACTION = rf"(?:{_UNITY}|-?(?:0?\.0?[1-9]\d{{0,2}}|[1-3]/[2-4]|one[- ]half){_ENDS})"
_NOT_ZERO = rf"(?:{_FRACTION}|-?[1-9]\d{{0,2}}(?:\.\d{{1,3}})?{_ENDS})"
_VALUE_OF = r"(?:(?:the|an?|its) (?:[\w-]{1,15} ){1,3}of |the (?:\w{1,15} )?value )?"
# "Less than one", "did not differ from 0.75", "equals unity", "H0: β = 1".
OTHER_NULL = re.compile(
    r"\b(?:(?:(?:differ|deviat|depart|(?:in)?distin)\w{0,9}(?: \w{1,15}ly)? from"
    rf"|test(?:ed)? against|null(?: hypothesis| value)? of) {_VALUE_OF}{_NOT_ZERO}"
    r"|(?:(?:less|greater|smaller|larger|lower|higher|steeper|shallower) than"
    r"|(?:is|was|are|were|not|\w{1,15}ly|well) (?:above|below)|exceed(?:s|ed)?"
    rf"|equal(?:s|l?ed| to)?|(?:close|compared) to|same as|reject\w{{0,3}}(?= an? ))"
    rf" {_VALUE_OF}{_FRACTION}"
    r"|(?:(?:consistent|compared) with|(?:in|ex)clud\w{1,3}|contain\w{0,3}"
    rf"|overlap\w{{0,4}}|(?:not|nor) from) {_VALUE_OF}{_UNITY}"
    r"|(?:h_?\{?0\}?:|(?:null|hypothesis|reject\w{0,3}) (?:that|of))"
    rf" (?:[^ ]{{1,15}} ){{0,3}}?[^ ]{{0,6}}(?:= ?|is |was )(?:one\b|{_FRACTION})"
    r"|unit(?:ary)? (?:elastic|slope|coefficient)|one-for-one"
    r"|(?:complete|full) pass-?through|constant returns)"
)
# After these, a sentence has left an estimate for another subject.
ANOTHER_SUBJECT = re.compile(
    r"\b(?:whereas|while)\b|\d\.\d{1,9} ?[(\[]"
    r"|(?:\bbut|\band|;) (?:the|its|their)\b"
    r"(?! (?:null|hypoth|test|wald|9\d|ci\b|confid|interval))"
)

# --- A ratio's name that may not be the estimate's

# These count only if the limits are not symmetric on the log scale.
MAY_BE_NO_RATIO = re.compile(
    r"\blog(?:arithmic)?[- ](?:scale|units|transformed)|\b(?:bpm|beats|breaths)\b"
    r"|heart rate|respiratory rate"
    r"|\b(?:difference|change|effect|coefficient|slope)s? (?:[\w-]{1,15} ){0,2}"
    r"(?:in|on|for|of) (?:[\w-]{1,15} ){0,3}(?:hr|rr|ratio)s?\b"
)
VITAL_SIGN_UNIT = re.compile(r"[)\]]? ?(?:bpm|beats|breaths|ms)\b")

# --- A p from another test than the numbers beside it

# These p values do not come from the statistic's usual distribution.
RESAMPLED = re.compile(
    r"\b(?:p?_?\{?perm(?:ut|anova|\b)|pseudo-(?:f|$)|mantel(?![- ](?:haen|cox))"
    r"|anosim|adonis|randomi[sz]ation (?:test|inference|p\b)|monte[- ]carlo"
    r"|fisher'?s? exact)"
)
# Nor do these come from an estimate's limits or its standard error.
NOT_WALD = re.compile(
    r"\b(?:fisher|exact (?:test|p\b)|log-?rank|wilcoxon|mann-whitney|mcnemar"
    r"|rank[- ]sum|kruskal|likelihood[- ]ratio|lrt\b"
    r"|(?:chi[- ]?squared?|χ\^?\{?[2²]\}?) test)"
)

# --- Tails

# "One-sided" may also describe a weakness, an argument or an interval.
_OF_A_TEST = (
    r"(?! (?!(?:and|at|in|for|with|because)\b)\w)"
    r"|(?= (?:wilcoxon|mann|fisher|binomial|paired|exact|permutation))"
    r"|(?=(?: [\w'-]{1,15}){0,3} "
    r"(?:[ptz]\b|test|hypothes|alpha|significan|alternative|$))"
)
ONE_TAIL = rf"(?:one|1|single)[- ]?(?:tail(?:ed)?|sided(?:{_OF_A_TEST}))"
# A PDF joins a subscript to its p.
TAILS = re.compile(
    rf"(?:\b|(?<=\bp)|(?<=_))(?:(?P<one>{ONE_TAIL})|(?:two|2)[- ]?(?:tail|sided))"
)
# "All tests were one-tailed", "we used one-sided tests", "one-sided tests were used".
_ONE_TAILED_TESTS = rf"{ONE_TAIL} [\w -]{{0,12}}(?:tests|values)"
POLICY = re.compile(
    r"(?:tests|p[- ]?values|analyses|hypotheses)[^.()]{0,40} (?:were|are) "
    rf"[\w ]{{0,25}}{ONE_TAIL}"
    rf"|(?:used?|report(?:ed)?) {_ONE_TAILED_TESTS}"
    rf"|{_ONE_TAILED_TESTS} (?:were|are) (?:used|reported|conducted)"
)

# "All intervals are 90% confidence intervals", but not "90% CIs for eta squared".
LEVEL_POLICY = re.compile(
    r"\b(?:all|we report|throughout)\b[^.%]{0,50} ([5-9]\d(?:\.\d)?) ?% ?"
    r"(?:confidence intervals|cis)\b(?! (?:for|of|around|on)\b)"
)

# The words that trail a result end with its bracket, or with its part of the sentence.
TRAILING = re.compile(
    r"(?:(?!, (?:and|but)| but | whereas )[^;()\[\]]|\([^()=<]{1,40}\)){0,90}"
)
NAMES_THE_TEST = re.compile(
    r" ?\(|[;,] [^;,()=<]{1,50}(?:\)|\.?$)| (?:in|by|after|with|using) "
)
