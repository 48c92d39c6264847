"""How people report results, and what only looks like one. Each case is a sentence."""

import math
import re

import pytest

import prep_adapters as prep
from prep_adapters.adapters.text import findings
from prep_adapters.adapters.text.notation import value

NUMBERS = ["t", "z", "f", "chi2", "r", "d", "estimate", "ratio", "std_error"]
NUMBERS += ["ci_low", "ci_high", "ci_level", "df_num", "df", "n", "p"]
SHORT = {"estimate": "b", "std_error": "se", "ci_low": "lo", "ci_high": "hi"}
SHORT |= {"ci_level": "level", "df_num": "df1"}
SIGNS = {"<minus>": "\N{MINUS SIGN}", "<en>": "\N{EN DASH}", "<nl>": "\n"}
SIGNS |= {"<x>": "\N{MULTIPLICATION SIGN}", "<thin>": "\N{THIN SPACE}"}
SIGNS |= {"<rho>": "\N{GREEK SMALL LETTER RHO}", "<ctrl>": "\x02"}
SIGNS |= {"<italic p>": "\N{MATHEMATICAL ITALIC SMALL P}"}


def summary(text):
    """Return each row's cells as "t=2.5 df=20 p<0.05", with " / " between rows."""
    found = []
    for row in findings.rows_of(text):
        parts = []
        for role in [x for x in NUMBERS if row.get(x, 0.95) != 0.95]:
            cell = str(row[role])
            number = value(cell)
            relation = cell[0] if cell[0] in "<>" else "="
            shown = cell if math.isnan(number) else f"{number:g}"
            parts.append(f"{SHORT.get(role, role)}{relation}{shown}")
        flags = {
            "unsigned": row["unsigned"],
            "one-sided": row.get("alternative") == "one-sided",
            "adjusted": row.get("problem") == findings.ADJUSTED,
            "equivalence": row.get("problem") == findings.EQUIVALENCE,
            "denied": row.get("problem") == findings.DENIED,
            "other null": row.get("problem") == findings.OTHER_NULL,
            "no ratio": row.get("problem") == findings.NO_RATIO,
            "check": row.get("problem") == findings.NO_EFFECT_TESTED,
        }
        found.append(" ".join(parts + [flag for flag, on in flags.items() if on]))
    return " / ".join(found)


def cases(lines):
    """Read lines of "sentence => rows". An indented line goes on from the last."""
    for name, sign in SIGNS.items():
        lines = lines.replace(name, sign.replace("\n", "<nl>"))
    pairs = (x.split(" =>") for x in re.sub(r"\n +", " ", lines.strip()).split("\n"))
    return [(text.replace("<nl>", "\n"), rows.strip()) for text, rows in pairs]


STATISTICS = r"""
Recall rose, t(28) = 2.50, p = .019. => t=2.5 df=28 p=0.019
t (28)=<minus>2.5,P=0.019 => t=-2.5 df=28 p=0.019
t[28]<thin>=<thin><en> 2.5; p ≤ .05 => t=-2.5 df=28 p<0.05
It fell (t28 = -2.5, P = 0.019). => t=-2.5 df=28 p=0.019
It fell (t₂₈ = 2.5, P = 0.019). => t=2.5 df=28 p=0.019
It fell (t_{27.4} = 2.5, P = 0.019). => t=2.5 df=27.4 p=0.019
It fell (t_{(28)} = 2.5, P = 0.019). => t=2.5 df=28 p=0.019
(paired t-test: t = 2.5, d.f. = 28, P = 0.019) => t=2.5 df=28 p=0.019
(P = 0.019, t = 2.5, df = 28; P = 0.5, t = 0.7, df = 9)
  => t=2.5 df=28 p=0.019 / t=0.7 df=9 p=0.5
t = 2.5 with 28 degrees of freedom, p = .019 => t=2.5 df=28 p=0.019
t(df = 28) = 2.5, p-value = 0.019 => t=2.5 df=28 p=0.019
t(1,204) = 2.5, p = .013 => t=2.5 df=1204 p=0.013
t(1, 38) = 2.5, p = .017 => t=2.5 df=38 p=0.017
T(28) = 2.5, p = .019 => t=2.5 df=28 p=0.019
t(28) = 2,50, p = 0,019 => t=2.5 df=28 p=0.019
t(28) = 2.5, d = 0.9, 95% CI [3.1, 9.9], p = .019 => t=2.5 d=0.9 df=28 p=0.019
t(28) = 2.5, SEM = 4.1, BF10 = 3.2, p = .019 => t=2.5 df=28 p=0.019
t(28) = 2.5 for the older group, p = .019 => t=2.5 df=28 p=0.019
Scores differed, t(28) = 2.5. => t=2.5 df=28
t(28) = 1.1, n.s. => t=1.1 df=28 p=ns
t(28) = 2.5, p = <.05 => t=2.5 df=28 p<0.05
t(28) = 2.5, p = .019^{12} => t=2.5 df=28 p=0.019
all ts(28) > 2.5, ps < .02 => t>2.5 df=28 p<0.02 unsigned
F(1, 78) = 6.2, MSE = 1,204.5, p = .015, ηp² = .07 => f=6.2 df1=1 df=78 p=0.015
F(1,78)=6.2, partial η2 = .07, 90% CI [.01, .18], p=.015 => f=6.2 df1=1 df=78 p=0.015
(ANOVA, F2,41 = 7.1, P < 0.01) => f=7.1 df1=2 df=41 p<0.01
(F 2, 41 = 7.1; P < 0.01) => f=7.1 df1=2 df=41 p<0.01
(F₂,₄₁ = 7.1, P < 0.01) => f=7.1 df1=2 df=41 p<0.01
(F_{2,41} = 7.1, Fig. 2B, P < 0.01) => f=7.1 df1=2 df=41 p<0.01
(F = 7.1, df = 2, 41, P < 0.01) => f=7.1 df1=2 df=41 p<0.01
(F = 7.1 on 2 and 41 DF, p-value: 0.002) => f=7.1 df1=2 df=41 p=0.002
F(1.7, 92.4) = 4.2, Greenhouse-Geisser corrected p = .02
  => f=4.2 df1=1.7 df=92.4 p=0.02
F(2, 1,204) = 4.2, p = .015 => f=4.2 df1=2 df=1204 p=0.015
F1(1, 23) = 5.0, p = .035; F2(1, 47) = 4.1, p = .049
  => f=5 df1=1 df=23 p=0.035 / f=4.1 df1=1 df=47 p=0.049
ΔR2 = .04, ΔF(1, 97) = 4.4, p = .04 => f=4.4 df1=1 df=97 p=0.04
F(1, 40) < 1 => f<1 df1=1 df=40
F(1, 20) = 4.5 and 9.1, p = .047 and .007, respectively
  => f=4.5 df1=1 df=20 p=0.047 / f=9.1 df1=1 df=20 p=0.007
(F = 7.1, P = 0.002) => p=0.002
χ²(1, N = 1,200) = 8.9, p = .003 => chi2=8.9 df1=1 n=1200 p=0.003
χ2 (2) = 8.9, p = .012, Cramér's V = .2 => chi2=8.9 df1=2 p=0.012
(X2 = 8.9, df = 2, P = 0.012) => chi2=8.9 df1=2 p=0.012
(χ^{2}_{2} = 8.9, P = 0.012) => chi2=8.9 df1=2 p=0.012
(χ_{2}^{2} = 8.9, P = 0.012) => chi2=8.9 df1=2 p=0.012
(χ²₂ = 8.9, P = 0.012) => chi2=8.9 df1=2 p=0.012
(chi-square = 8.9, 2 df, P = 0.012) => chi2=8.9 df1=2 p=0.012
X-squared = 8.9, df = 2, p-value = 0.012 => chi2=8.9 df1=2 p=0.012
Wald χ2(1) = 8.9, p = .003 => chi2=8.9 df1=1 p=0.003
Z = <minus>3.2, p = .001, r = .45 => z=-3.2 p=0.001
(U = 54, z = 2.1, p = .036) => z=2.1 p=0.036
(Mann-Whitney U = 54, n1 = 12, n2 = 14, P = 0.11) => p=0.11
H(2) = 7.1, p < .05 => p<0.05
(x = 12, y = -40, z = 30; Z = 4.1, p < .001) => z=4.1 p<0.001
r(48) = <minus>.30, p = .034 => r=-0.3 df=48 p=0.034
(r = 0.3, n = 50, P = 0.034) => r=0.3 n=50 p=0.034
(n = 50, r = .3, p = .03; n = 20, r = .1, p = .7)
  => r=0.3 n=50 p=0.03 / r=0.1 n=20 p=0.7
(Spearman's <rho> = 0.41, P = 0.01) => r=0.41 p=0.01
(r_{s} = 0.41, df = 36, P = 0.01) => r=0.41 df=36 p=0.01
(partial r = .3, n = 50, p = .04) => r=0.3 p=0.04
r = .30, 95% CI [.02, .53] => r=0.3 lo=0.02 hi=0.53
r = -.30, t(48) = 2.18, p = .034 => t=-2.18 df=48 p=0.034
We found r = .5, p < .001 and r = .1, p = .4. => r=0.5 p<0.001 / r=0.1 p=0.4
*t*(28) = 2.5, *p* < .05 => t=2.5 df=28 p<0.05
<i>F</i><sub>1,28</sub> = 6.2, <i>p</i> &lt; .05 => f=6.2 df1=1 df=28 p<0.05
$\chi^2(1) = 8.9$, $p \leq .01$ => chi2=8.9 df1=1 p<0.01
"""
ESTIMATES = """
b = 0.31, SE = 0.10, t(97) = 3.1, p = .003 => t=3.1 b=0.31 se=0.1 df=97 p=0.003
(β = <minus>0.31, s.e. = 0.10, P = 0.002) => b=-0.31 se=0.1 p=0.002
B = 1.2, β = .31, SE = 0.4, p = .003 => b=1.2 se=0.4 p=0.003
β = .31, t(97) = 3.1, p = .003, 95% CI [2.2, 9.9] => t=3.1 b=0.31 df=97 p=0.003
(estimate ± SE = 0.31 ± 0.10, z = 3.1, P = 0.002) => z=3.1 b=0.31 se=0.1 p=0.002
(slope = 0.31 ± 0.10 SE) => b=0.31 se=0.1
(slope = 0.31 ± 0.10, P = 0.002) => b=0.31 p=0.002
B (SE) = 0.31 (0.10), p = .002 => b=0.31 se=0.1 p=0.002
b = 0.31, SE = 0.10, t = 3.1 => t=3.1 b=0.31 se=0.1 df=inf
We find a coefficient of 0.045 (standard error 0.012). => b=0.045 se=0.012
The coefficient on schooling is 0.08 (s.e. = 0.02). => b=0.08 se=0.02
The elasticity is -0.4 (t-statistic = -3.2). => t=-3.2 b=-0.4 df=inf
The point estimate is 1.2 percentage points (SE 0.5). => b=1.2 se=0.5
b = 0.3, 95% CI [0.1, 0.5], OR = 1.35, p = .003 => b=0.3 lo=0.1 hi=0.5 p=0.003
b = 0.3 [0.1, 0.5], p = .003 => b=0.3 lo=0.1 hi=0.5 p=0.003
b = 0.3, CI95% = [0.1; 0.5] => b=0.3 lo=0.1 hi=0.5
b = 0.3, CI_{90} = (0.1, 0.5) => b=0.3 lo=0.1 hi=0.5 level=0.9
indirect effect = 0.3, BootLLCI = 0.1, BootULCI = 0.5 => b=0.3 lo=0.1 hi=0.5
ab = 0.3, 95% bias-corrected CI [0.1, 0.5] => b=0.3 lo=0.1 hi=0.5
M_diff = 2.1, 95% CI [0.4, 3.8], t(28) = 2.5 => t=2.5 b=2.1 lo=0.4 hi=3.8 df=28
(mean difference, <minus>3.2 mm Hg; 95% CI, <minus>5.3 to <minus>1.1; P = .003)
  => b=-3.2 lo=-5.3 hi=-1.1 p=0.003
(difference 4.0%, 95% CI 1.0% to 7.0%) => b=4 lo=1 hi=7
(MD -0.4, 95% CI -0.6--0.2) => b=-0.4 lo=-0.6 hi=-0.2
(MD -0.2, 95% CI -0.6-0.2) => b=-0.2 lo=-0.6 hi=0.2
The difference in weight between arms was 2 kg (95% CI 1 kg to 3 kg). => b=2 lo=1 hi=3
(difference in means, 2.5 [95% CI, 1.0-4.0]) => b=2.5 lo=1 hi=4
Infants were 80 g heavier (95% CI 20 to 140). => b=80 lo=20 hi=140
They were 9 ms faster (95% CI [2, 16]) with a cue, t(28) = 2.6. => t=2.6 df=28
(SMD 0.40, 95% CI 0.10 to 0.70; I2 = 35%) => d=0.4 lo=0.1 hi=0.7
Hedges' g = 0.40, 99% CI [0.01, 0.79] => d=0.4 lo=0.01 hi=0.79 level=0.99
log OR = 0.40, SE = 0.15 => b=0.4 se=0.15
The effect is 0.15 standard deviations (SE = 0.05, p < 0.01). => b=0.15 se=0.05 p<0.01
The reform raised hours by 3.2 (s.e. 1.1). => b=3.2 se=1.1
(Δ = 0.8, 95% CI [0.2, 1.4]) => b=0.8 lo=0.2 hi=1.4
It was above an effect size of -0.3, t(28) = 2.5. => t=2.5 df=28 equivalence
We tested the effect of 0.5 mg (p = .01). => p=0.01
The strategy earns 0.4% a month (t = 2.85). => t=2.85 df=inf
Growth predicts lower returns (z = -3.10). => z=-3.1
(mean difference 800 steps, 95% CI 250 to 1,350) => b=800 lo=250 hi=1350
(b = 2,400, SE = 900) => b=2400 se=900
(b = 2,400, SE = 1,100, p = .029) => b=2400 se=1100 p=0.029
(difference <minus>$1,500; 95% CI, <minus>$2,600 to <minus>$400)
  => b=-1500 lo=-2600 hi=-400
(difference £85, 95% CI £20 to £150) => b=85 lo=20 hi=150
Ozone was linked to a 0.8% (95% CI 0.3%, 1.3%) increase in visits.
  => b=0.8 lo=0.3 hi=1.3
Pain was reduced by 1.5 points (95% CI -2.5 to -0.5). => b=-1.5 lo=-2.5 hi=-0.5
(difference, <minus>4.0% [95% CI, <minus>7.0% to <minus>1.0%]; P = .009)
  => b=-4 lo=-7 hi=-1 p=0.009
(difference, 4.0 mm Hg [95% CI, 1.0 to 7.0 mm Hg]; P = .009) => b=4 lo=1 hi=7 p=0.009
(difference, 4.0 [95% CI, 1.0-7.0] percentage points; P = .009)
  => b=4 lo=1 hi=7 p=0.009
The difference was 4.0 days (95% CI 1.0 to 7.0 days), p = .009.
  => b=4 lo=1 hi=7 p=0.009
The difference was 4.0% (SE 1.5%), t(90) = 2.67. => t=2.67 b=4 se=1.5 df=90
(difference 4.0, 95% CI 1.0 to 7.0) but not, p = .4 => b=4 lo=1 hi=7 / p=0.4
(mean difference 4.0, SD 9.1; 95% CI 1.0 to 7.0) => b=4 lo=1 hi=7
b = 0.3, M = 5.0, SD = 2.0, 95% CI [0.1, 9.9], p = .01 => b=0.3 p=0.01
Admissions rose 1.5% (95% CI 0.5, 2.5) per degree. => b=1.5 lo=0.5 hi=2.5
Admissions rose to 1.5% (95% CI 0.5, 2.5). =>
Our estimate of the smoking rate is 0.21 (SE 0.03). =>
The pooled estimate of HIV prevalence was 0.21 (SE 0.03). =>
Our estimate of the gain in survival is 0.21 (SE 0.03). => b=0.21 se=0.03
The pooled correlation was r = .30, 95% CI [.18, .41], N = 4,100.
  => r=0.3 lo=0.18 hi=0.41
(r = .30, k = 15, N = 4,100, 95% CI [.18, .41]) => r=0.3 lo=0.18 hi=0.41
Across 15 studies it was weak (r = .07, N = 4100, p = .11). => r=0.07 p=0.11
(M = 5.1, SE = 0.3), t(28) = 2.5, p = .019 => t=2.5 df=28 p=0.019
(M = 5.1, 95% CI [4.0, 6.2], p = .01) => p=0.01
b = 0.3, 95% CrI [0.1, 0.5], p = .01 => b=0.3 p=0.01
"""
RATIOS = """
(OR = 1.50, 95% CI: 1.10<en>2.05, p = 0.01) => ratio=1.5 lo=1.1 hi=2.05 p=0.01
(hazard ratio, 0.80; 95% confidence interval [CI], 0.68 to 0.94; P=0.007)
  => ratio=0.8 lo=0.68 hi=0.94 p=0.007
(hazard ratio for death from any cause, 0.80; 95% CI, 0.68 to 0.94)
  => ratio=0.8 lo=0.68 hi=0.94
(HR 0·80 [95% CI 0·68<en>0·94]; p=0·007) => ratio=0.8 lo=0.68 hi=0.94 p=0.007
(adjusted odds ratio [aOR] 1.5, 95%CI 1.1-2.0) => ratio=1.5 lo=1.1 hi=2
(relative risk 1.5, 1.1 to 2.0) => ratio=1.5 lo=1.1 hi=2
RR 1.5 (1.1<en>2.0) => ratio=1.5 lo=1.1 hi=2
OR (95% CI) = 1.5 (1.1, 2.0) => ratio=1.5 lo=1.1 hi=2
OR [99% CI]: 1.5 [1.1, 2.0] => ratio=1.5 lo=1.1 hi=2 level=0.99
IRR: 1.5; C.I. 95%: 1.1 - 2.0 => ratio=1.5 lo=1.1 hi=2
OR = 1,5; IC 95% 1,1-2,0 => ratio=1.5 lo=1.1 hi=2
(HR 1.2 per 10 years of age; 97.5% CI 1.1-1.3) => ratio=1.2 lo=1.1 hi=1.3 level=0.975
Exp(B) = 1.5, 95% CI [1.1, 2.0] => ratio=1.5 lo=1.1 hi=2
The odds ratios were 1.5 (95% CI 1.1-2.0) for men and 0.9 (0.6-1.3) for women.
  => ratio=1.5 lo=1.1 hi=2 / ratio=0.9 lo=0.6 hi=1.3
Risk rose with smoking (HR 1.5, 95% CI 1.1-2.0) and age (1.2, 1.1-1.3; p=0.001).
  => ratio=1.5 lo=1.1 hi=2 / ratio=1.2 lo=1.1 hi=1.3 p=0.001
Smokers were 1.5 times more likely to relapse (95% CI 1.1-2.0). => ratio=1.5 lo=1.1 hi=2
(HR 1.5, 95% CI 1.1-2.0; P for trend = 0.04) => ratio=1.5 lo=1.1 hi=2 / p=0.04
(HR 1.5, 95% CI 1.1-2.0; log-rank P = 0.01) => ratio=1.5 lo=1.1 hi=2
(OR 1.5, 95% CI 1.1-2.0), unlike diet (p = .4) => ratio=1.5 lo=1.1 hi=2 / p=0.4
The HR was 0.8 (95% CI 0.7-0.9) and median survival was 9.5 (95% CI 8.1-11.0).
  => ratio=0.8 lo=0.7 hi=0.9
The HRs (95% CIs) across tertiles were 1.0 (reference), 1.1 (0.9, 1.3) and 1.5
  (1.2, 1.9). => ratio=1.1 lo=0.9 hi=1.3 / ratio=1.5 lo=1.2 hi=1.9
(HR 0.96; 95% CI, 0.83 to 1.11; P<0.001 for noninferiority)
  => ratio=0.96 lo=0.83 hi=1.11 / p<0.001 one-sided equivalence
(OR 1.4, 95% CI 1.1-1.8, I2 = 60%, P = 0.02) => ratio=1.4 lo=1.1 hi=1.8 / p=0.02 check
(OR = 0.8, 95% CI 1.1-2.0, p = .01) => ratio=0.8 p=0.01 unsigned
(PR 1.5; 95% CI 1.1-2.0) => ratio=1.5 lo=1.1 hi=2
(SIR 1.5, 95% CI 1.1-2.0) => ratio=1.5 lo=1.1 hi=2
(standardised mortality ratio 1.5, 95% CI 1.1-2.0) => ratio=1.5 lo=1.1 hi=2
(HRQ5 vs Q1 = 1.5; 95% CI, 1.1-2.0) => ratio=1.5 lo=1.1 hi=2
(HR 1.5, CI90 1.1-2.0) => ratio=1.5 lo=1.1 hi=2 level=0.9
We report 99% confidence intervals. Risk rose (HR 1.5, CI 1.1-2.0).
  => ratio=1.5 lo=1.1 hi=2 level=0.99
We report 90% CIs for eta squared. Risk rose (HR 1.5, CI 1.1-2.0).
  => ratio=1.5 lo=1.1 hi=2
OR = 4.5 (SE = 1.4), p = .01 => ratio=4.5 p=0.01
(age-adjusted OR 1.5, p = .01) => ratio=1.5 p=0.01
An OR of 1.60 (95% CI 1.20-2.13) was attenuated to 1.30 (0.95-1.78).
  => ratio=1.6 lo=1.2 hi=2.13 / ratio=1.3 lo=0.95 hi=1.78
The rise in resting HR was 0.8 (95% CI 0.1 to 1.5) bpm. => b=0.8 lo=0.1 hi=1.5
The change in HR was -2.5 (95% CI -4.0 to -1.0). => b=-2.5 lo=-4 hi=-1
The difference between the two odds ratios was 0.30 (95% CI 0.05 to 0.55).
  => b=0.3 lo=0.05 hi=0.55
The change in the odds ratio was 1.10 (95% CI 0.45 to 2.60). =>
The change in HR was 0.9 (p = .01). => p=0.01
Uptake increased by 1.4-fold (95% CI 1.1-1.8). => ratio=1.4 lo=1.1 hi=1.8
Uptake rose 1.4 (95% CI 1.1-1.8) times. => ratio=1.4 lo=1.1 hi=1.8
The difference was 1.4-fold (95% CI 1.1-1.8). =>
The risk increased 1.50 (95% CI 1.10-2.05). =>
The effect on night-time HR was 0.8 (95% CI 0.1 to 1.5). => no ratio
The coefficient for the sex ratio was 0.30 (95% CI 0.05 to 0.55).
  => b=0.3 lo=0.05 hi=0.55
(difference, -2.0% [95% CI, -5.0% to 1.0%]; HR, 0.80 [95% CI, 0.65 to 0.98]; P = .03)
  => ratio=0.8 lo=0.65 hi=0.98 p=0.03
HR increased by 0.8 (95% CI 0.1 to 1.5). => b=0.8 lo=0.1 hi=1.5
HR change was 0.8 (95% CI 0.7 to 0.9). =>
The log-transformed OR was 0.50 (95% CI 0.20-0.80). => b=0.5 lo=0.2 hi=0.8
The logarithm of the hazard ratio was 0.50 (SE 0.15). => b=0.5 se=0.15
Yield rose (RR = 0.30, 95% CI 0.15 to 0.45), RR being the log response ratio.
  => b=0.3 lo=0.15 hi=0.45
We pooled response ratios. Yield rose (RR = 0.30, 95% CI 0.27 to 0.33). => no ratio
We pooled response ratios. Yield rose (RR = 1.50, 95% CI 1.10 to 2.05).
  => ratio=1.5 lo=1.1 hi=2.05
Risk rose (HR 0.50, 95% CI 0.20-0.80, on the log scale). => no ratio
The hazard ratio on the log scale was 0.50 (95% CI 0.20-0.80). => no ratio
With caffeine, HR was 0.8 (95% CI 0.7 to 0.9) bpm above rest. => no ratio
Heart rate rose (HR 0.8, 95% CI 0.1 to 1.5; p = .03). => p=0.03
Heart rate predicted death (HR 1.05, 95% CI 1.02-1.08 per 10 bpm).
  => ratio=1.05 lo=1.02 hi=1.08
Per unit increase in age the HR was 1.05 (95% CI 1.02-1.08).
  => ratio=1.05 lo=1.02 hi=1.08
The HR for log-transformed CRP was 1.05 (95% CI 1.02-1.08).
  => ratio=1.05 lo=1.02 hi=1.08
"""
P_VALUES = """
Growth slowed (P = 0.03). => p=0.03
Growth slowed (p<0.001, Fisher's exact test). => p<0.001
It replicated (P = 3.2 <x> 10<minus>8). => p=3.2e-08
It replicated (P = 3.2 <x> 10⁻⁸). => p=3.2e-08
It replicated (P = 3.2x10^{-8}). => p=3.2e-08
It replicated (P < 10<minus>8). => p<1e-08
It replicated (p-value < 2.2e-16). => p<2.2e-16
The test gave a p-value of 0.03. => p=0.03
The groups differed with p = .03. => p=0.03
Arms differed (P = .01, .02, and .30, respectively). => p=0.01 / p=0.02 / p=0.3
Sex had no effect (ns). => p=ns
Sex had no effect (all ps > .2). => p>0.2
The gap was highly significant at p < .001. => p<0.001
All three rose (ps = .002<en>.03). => p<0.03
Both rose (t(28) = 2.5<en>3.9, p < .05). => p<0.05
Mass fell (pone-tailed = .04). => p=0.04 one-sided
Mass fell (p_{1-sided} = .04). => p=0.04 one-sided
Mass fell (one-sided Fisher's exact p = .04). => p=0.04 one-sided
A one-sided message persuaded more (p = .04). => p=0.04
Cells grew; **P = 0.003. => p=0.003
Alpha power rose (p < .01). => p<0.01
Diet lowered blood pressure (p = .02). => p=0.02
The pain threshold was higher in men (p < .05). => p<0.05
The results indicate that mass fell (p < .05). => p<0.05
Mass fell (p = .04, one-tailed). => p=0.04 one-sided
A one-sided test was significant, t(28) = 1.8, p = .04. => t=1.8 df=28 p=0.04 one-sided
Mass fell (p = .04, one-tailed) and length rose (p = .02). => p=0.04 one-sided / p=0.02
All tests were one-tailed. Mass fell (p = .04). => p=0.04 one-sided
Mass fell (adjusted p = .04). => adjusted
Mass fell (p_adj = .04). => adjusted
Mass fell (pFWE < .05). => adjusted
Mass fell (FDR q = .04). => adjusted
Mass fell (p = .04, Bonferroni-corrected). => adjusted
Mass fell (P = 0.04; Tukey's HSD). => adjusted
Mass fell (p = .04 after correction for multiple testing). => adjusted
Dunnett's test showed that mass (p = .04) and length (p = .01) fell.
  => adjusted / adjusted
Mass fell, t(28) = 2.5, p_holm = .057. => t=2.5 df=28
Mass fell (p = .01, adjusted p = .04). => p=0.01
Mass fell (p = .02 for A and p = .3 for B in Tukey's test). => adjusted / adjusted
Tukey's test followed a significant ANOVA (p = .01). => p=0.01
Mass fell (uncorrected p = .01). => p=0.01
Mass fell (p = .01), which did not survive Bonferroni correction. => p=0.01
Mass fell (adjusted for age, p = .01). => p=0.01
(ANOVA with Tukey's test, F(2, 27) = 5.0, p = .014) => f=5 df1=2 df=27 p=0.014
Residuals were normal (Shapiro-Wilk W = 0.98, p = .41). => p=0.41 check
Levene's test was significant, F(1, 38) = 5.0, p = .03, so we used Welch's test,
  t(30.1) = 2.5, p = .018. => f=5 df1=1 df=38 p=0.03 check / t=2.5 df=30.1 p=0.018
Variances differed (Levene's F = 4.5, p = .04), t(21.3) = 2.5, p = .02.
  => p=0.04 check / t=2.5 df=21.3 p=0.02
Sphericity was violated, χ2(2) = 9.1, p = .01. => chi2=9.1 df1=2 p=0.01 check
The model fitted, χ2(24) = 30.1, p = .18, CFI = .99. => chi2=30.1 df1=24 p=0.18 check
As data were not normally distributed, a Wilcoxon test was used (p = .02). => p=0.02
"""
# Numbers that stand together and yet do not belong together.
NEIGHBOURS = """
Falls were rarer (RR 0.7, 95% CI 0.5-0.9), and retention was 0.91 (0.88-0.94) against
  0.85 (0.81-0.89). => ratio=0.7 lo=0.5 hi=0.9
Gout was commoner (HR 1.6, 95% CI 1.2-2.1), at 8.1 (6.9-9.5) and 5.0 (4.1-6.1) per 1000
  person-years. => ratio=1.6 lo=1.2 hi=2.1
Nurses had more sick leave (OR 1.6, 95% CI 1.2-2.1) and stress (0.50, 95% CI 0.20-0.80).
  => ratio=1.6 lo=1.2 hi=2.1
Nurses smoked more (OR 1.6, 95% CI 1.2-2.1) and had higher urate (0.60, 0.55-0.65).
  => ratio=1.6 lo=1.2 hi=2.1
It meant more strokes (HR 1.6, 95% CI 1.2-2.1) and higher mortality (1.10, 1.05-1.15).
  => ratio=1.6 lo=1.2 hi=2.1 / ratio=1.1 lo=1.05 hi=1.15
g = 0.40, 95% CI [0.25, 0.55], Q(9) = 7.0, p = .64
  => d=0.4 lo=0.25 hi=0.55 / p=0.64 check
(OR 1.6, 95% CI 1.2-2.1; Q = 7.0, df = 9, P = .64)
  => ratio=1.6 lo=1.2 hi=2.1 / p=0.64 check
(OR 1.6, 95% CI 1.2-2.1; Chi2 = 7.0, df = 9, P = .64; I2 = 0%)
  => ratio=1.6 lo=1.2 hi=2.1 / chi2=7 df1=9 p=0.64 check
(OR 1.6, 95% CI 1.2-2.1; heterogeneity P = .64)
  => ratio=1.6 lo=1.2 hi=2.1 / p=0.64 check
(OR 1.6, 95% CI 1.2-2.1; τ2 = 0.02, P = .64) => ratio=1.6 lo=1.2 hi=2.1 / p=0.64 check
g = 0.40, 95% CI [0.25, 0.55], QM(1) = 4.4, p = .036 => d=0.4 lo=0.25 hi=0.55 / p=0.036
Success varied over trials (Cochran's Q = 9.1, p = .01). => p=0.01
Both rose, t(30) = 2.2 and t(28) = 3.1, p = .036 and p = .004, respectively.
  => t=2.2 df=30 p=0.036 / t=3.1 df=28 p=0.004
Both rose, t(30) = 2.2 and t(28) = 3.1, ps = .036 and .004.
  => t=2.2 df=30 p=0.036 / t=3.1 df=28 p=0.004
t(30) = 1.2 and t(28) = 3.1, p = .004 => t=1.2 df=30 / t=3.1 df=28 p=0.004
t(30) = 1.2 and 3.1, p = .004 => t=1.2 df=30 / t=3.1 df=30 p=0.004
Odds ratios were 1.3 and 1.5 (95% CI 1.0-1.7 and 1.1-2.0, respectively).
  => ratio=1.3 lo=1 hi=1.7 / ratio=1.5 lo=1.1 hi=2
The odds ratios for the two were 1.3 and 1.5 (95% CI 1.0-1.7 and 1.1-2.0). =>
The effect is 4.5 percentage points (SE = 0.015). =>
The effect is 0.09 (SE 3%), p = .003. => b=0.09 p=0.003
The effect is 9% (SE = 3 percentage points). => b=9 se=3
The difference was $1.5 million (SE $400,000). =>
Pay rose by $450 (s.e. $120). => b=450 se=120
The HR was 0.8 (95% CI 0.7-0.9) and in women it was 0.6 (95% CI 0.4-0.9).
  => ratio=0.8 lo=0.7 hi=0.9 / ratio=0.6 lo=0.4 hi=0.9
Age mattered (OR 1.6, 95% CI 1.2-2.1), and the AUC rose (0.75, 0.70-0.80).
  => ratio=1.6 lo=1.2 hi=2.1
The difference was 1.5 m (SE 40 cm). =>
The difference was 45 ms (SE 1.5). => b=45 se=1.5
(OR 3.1, 95% CI 1.2-8.0; p = .03, Fisher's exact test) => ratio=3.1 lo=1.2 hi=8
(difference 3.0, 95% CI 1.0 to 5.0; U = 54, p = .04) => b=3 lo=1 hi=5
b = 0.3, SE = 0.1, permutation p = .02 => b=0.3 se=0.1
Plots differed (PERMANOVA, F1,22 = 1.9, P = 0.002). => p=0.002
Distances agreed (Mantel r = 0.25, n = 300, P = 0.04). => r=0.25 p=0.04
Rates differed (Mantel-Haenszel χ2(1) = 8.9, P = 0.003). => chi2=8.9 df1=1 p=0.003
"""
# Tests against something other than no effect, and claims of no effect.
OTHER_NULLS = """
The excess relative risk per Sv was 0.60 (95% CI 0.20 to 1.05). => b=0.6 lo=0.2 hi=1.05
(RERI = 0.50, 95% CI 0.10 to 0.90) => b=0.5 lo=0.1 hi=0.9
(exponentiated coefficient 1.03, 95% CI 0.99-1.07) => ratio=1.03 lo=0.99 hi=1.07
(exp(coef) = 1.03, 95% CI 0.99-1.07) => ratio=1.03 lo=0.99 hi=1.07
(fold change 1.2, 95% CI 0.9-1.6) => ratio=1.2 lo=0.9 hi=1.6
(log2 fold change = 0.8, SE = 0.2) => b=0.8 se=0.2
(back-transformed β = 1.03, 95% CI 0.99-1.07) =>
Sex did not predict cost (β = 1.03, 95% CI 0.99-1.07). => other null
The slope (b = 0.70, SE = 0.05) did not differ from 0.67. => other null
Scaling was less than one (slope = 0.8, SE = 0.1, t18 = -2.0, P = 0.06).
  => t=-2 df=18 p=0.06
The coefficient is 0.90 (SE 0.07), not significantly different from one (p = 0.15).
  => other null / p=0.15
The elasticity is 0.90 (s.e. 0.07), which cannot be distinguished from unity.
  => other null
We do not reject that the slope of 0.90 (SE 0.07) is equal to 1. => other null
The slope is 0.90 (SE 0.07), but is not below one at the 5% level. => other null
The slope is 0.90 (SE 0.07), and the hypothesis that it is one stands. => other null
The slope was 2.9 (SE 0.2), no different from the expected value of 3. => other null
The slope was 0.90 (95% CI 0.76 to 1.04), and the interval included 1. => other null
The slope is 0.90 (SE 0.07); an F test does not reject a value of one. => other null
Under H0: β = 1, the slope is 0.90 (SE 0.07). => other null
The coefficient is 0.90 (SE 0.07), in line with complete pass-through. => other null
Slopes were close to one in men (b = 0.9, SE = 0.1) and women (b = 1.1, SE = 0.1).
  => other null / other null
Age mattered (b = 0.3, SE = 0.1), whereas the slope did not differ from one.
  => b=0.3 se=0.1
Age mattered (b = 0.3, SE = 0.1), and sites differed from one another. => b=0.3 se=0.1
Age mattered (b = 0.3, SE = 0.1) in those with a score above 1. => b=0.3 se=0.1
Age mattered (b = 0.3, SE = 0.1), and doses differed from 2 to 5 mg. => b=0.3 se=0.1
The slope differed from 0 (b = 0.70, SE = 0.20). => b=0.7 se=0.2
Stays were longer than 3 days more often (b = 0.70, SE = 0.20). => b=0.7 se=0.2
The gel was non-inferior to the cream (p = .004). => p=0.004 one-sided equivalence
The means were statistically equivalent, t(58) = 2.1, p = .02.
  => t=2.1 df=58 p=0.02 equivalence
Non-inferiority held (difference -0.5, 95% CI -2.5 to 1.5; p = .001).
  => b=-0.5 lo=-2.5 hi=1.5
It lay below an effect size (d z ) of 0.3, t(58) = 2.1, p = .02.
  => t=2.1 df=58 p=0.02 equivalence
The gel was non-inferior and also superior (p = .02). => p=0.02
The arms were equivalent in age (p = .61). => p=0.61
Mulch did not affect yield (P < 0.05). => p<0.05 denied
No significant differences (p ≤ 0.01) were seen between soils. => p<0.01 denied
Height was not significantly higher in plots A, B, and C (P < 0.05). => p<0.05 denied
Protein was similar in all diets (P = 0.05). => p=0.05 denied
Mulch did not affect yield but raised height (P < 0.05). => p<0.05
Although age did not differ, men were taller (p < .01). => p<0.01
Those who did not smoke lived longer (p < .01). => p<0.01
Gain was not (P < 0.05) affected by diet. => p<0.05 denied
The gap (P < 0.05) was not significant. => p<0.05 denied
Patients with no change in dose had fewer fits (p < .01). => p<0.01
Unrelated words were recalled less often (p < .01). => p<0.01
There was no effect of sex, and a large effect of age (p < .01). => p<0.01
In this non-inferiority trial, nausea was commoner (p = .01). => p=0.01
They differed with an effect size of 0.9, t(28) = 2.5, p = .019. => t=2.5 df=28 p=0.019
Infants were able to detect the change, t(28) = 2.5. => t=2.5 df=28
A score greater than 10 (b = 0.3, SE = 0.1) predicted relapse. => b=0.3 se=0.1
Richness rose with two things (area, p = .01; heterogeneity, p = .03).
  => p=0.01 / p=0.03
Mulch did not affect yield (P = 0.40). => p=0.4
Variances were unequal, F(1, 40) = 6.2, p = .017. => f=6.2 df1=1 df=40 p=0.017 check
Prices have no unit root (t = -3.9, p < .01). => t=-3.9 p<0.01 check
A Hausman test favoured fixed effects (p = .01). => p=0.01 check
Hansen's J did not reject (p = .31). => p=0.31 check
Normality was rejected (p = .01). => p=0.01 check
The judged normality of lying fell, t(40) = 2.5, p = .017. => t=2.5 df=40 p=0.017
As in Bartlett (1932), recall fell, t(40) = 2.5, p = .017. => t=2.5 df=40 p=0.017
"""
DAMAGED = """
It replicated (P = 2 · 10<minus>4). => p=0.0002
(b = 3·10<minus>4, SE = 1·10<minus>4) => b=0.0003 se=0.0001
(RR 1·30, 95% CI 1·10<en>1·54) => ratio=1.3 lo=1.1 hi=1.54
t(28) =<nl>117<nl>2.5, p < .05 => p<0.05
b = 950, SE = 1 200 =>
t1 = 2.9, p < .01 => p<0.01
t0.05,28 = 2.9, p = .007 => p=0.007
t(28) = <ctrl>2.5, p = .019 => t=2.5 df=28 p=0.019 unsigned
t(28) = (cid:2)2.5, p = .019 => t=2.5 df=28 p=0.019 unsigned
t(28) = /C02.5, p = .019 => t=2.5 df=28 p=0.019 unsigned
t(28) =  2.5, p = .019 => t=2.5 df=28 p=0.019 unsigned
t(28) ¼ 2.5, p ¼ .019 => t=2.5 df=28 p=0.019 unsigned
t(28) = 22.5, p , .05 => p<0.05
t(28) 5 2.5, p 5 .019 => t=2.5 df=28 p=0.019 unsigned
t(28) 5 22.5, p 5 .019 => p=0.019
F(1, 40) 5 25.2, p , .001; F(1, 40) 5 0.4, p . .5
  => f=25.2 df1=1 df=40 p<0.001 / f=0.4 df1=1 df=40 p>0.5
It fell (b 5 2.35, SE 5 .10, p , .01). => p<0.01
It fell (r 5 2.35, p 5 .013). => p=0.013
Fð1; 40Þ ¼ 6:25; p ¼ :017 => f=6.25 df1=1 df=40 p=0.017
t(28) <ctrl> 2.50, p <ctrl> .019 => t=2.5 df=28 unsigned
F(1, 40) (cid:2) 1.90, p (cid:3) .15 =>
(HR 0.70; 95% CI 0.55e0.89) => ratio=0.7 lo=0.55 hi=0.89
(odds ratio 1.5; 95% conﬁ-<nl>dence interval 1.1 to 2.0) => ratio=1.5 lo=1.1 hi=2
t(28) = 2. 50, p = 0. 019. => t=2.5 df=28 p=0.019
It replicated (P = 2.1 x 10(-4)). => p=0.00021
t(28) 2.5, p .019 =>
<ctrl>2(1) = 8.9, p = .003 => p=0.003
(r = 20.45, p = .01) => p=0.01
b = 0.20, 95% CI [0.10, 0.50] =>
b = 0.3, 95% CI [0.5, 0.1], p = .003 => b=0.3 p=0.003 unsigned
b = 0.3, 95% CI [-0.5, -0.1], p = .003 => b=0.3 p=0.003 unsigned
b = -0.3, 95% CI [<ctrl>0.5, <ctrl>0.1] =>
It replicated (P = 0.5 <x> 10 8). =>
It replicated (P = 1 3 1028). =>
F(1,<nl>56) = 5.0, p =<nl>    0 .029 => f=5 df1=1 df=56 p=0.029
t(59) = -<nl>2.5, p = .015 => t=-2.5 df=59 p=0.015
Levels rose(OR:1.6and<italic p>=0.03). => ratio=1.6 p=0.03
t(28) = 1,234, p < .001 => p<0.001
"""
NO_RESULTS = """
Alpha was set at p < .05. =>
Statistical significance was defined as P < 0.05 (two-sided). =>
A two-sided P value of less than 0.05 was considered statistically significant. =>
P < 0.05 was considered significant. =>
P values <0.05 indicated statistical significance. =>
Differences were deemed significant (p < 0.05). =>
The significance level was p = .05. =>
We used the usual criterion (p < .05). =>
Variables with p < 0.10 were entered into the model. =>
In univariate analysis, predictors (p < 0.2) were retained. =>
Maps were thresholded at Z > 2.3, p < .05. =>
We kept genes with |r| > 0.8 and FDR < 0.05. =>
Genome-wide significance (P < 5 <x> 10<minus>8) was required. =>
We needed 64 per group for 80% power (d = 0.5, p < .05). =>
We found 320 hits (P < 0.01, fold change > 2). =>
SNPs with HWE P < 1e-6 or MAF < 0.01 were removed. =>
All tests were two-sided (P < 0.05). =>
p < 0.05 was the level of significance. =>
The pooled estimate was 1.20 (95% CI 1.10 to 1.31). =>
Risk was 25% lower (95% CI 10% to 38%). =>
Note. *p < .05. **p < .01. ***p < .001. =>
† p < .10; * p < .05; ns, not significant =>
*, P < 0.05; **, P < 0.01; ns, P > 0.05 =>
*** p<0.01, ** p<0.05, * p<0.1 =>
Asterisks denote differences from the control (P < 0.05). =>
Means with different letters differ (Tukey test, P < 0.05). =>
Bars differed (**drug against vehicle at noon, p < .01); n.s.: no difference. =>
* Significant at p < .05. =>
Each trial succeeds with probability p = 0.25. =>
Let p = 0.5 and q = 0.5, so that r = 0.03 and z = 1.96. =>
For t = 0.5, F(1, 2) = 3 and f(2, 3) = 0.5. =>
We set p = 1 and t(0) = 0.2. =>
The pressure was P = 0.5 MPa at t = 2.5 s. =>
We tested 120 people (N = 120, M = 21.4, SD = 3.1). =>
The galaxy lies at z = 2.5. =>
The peak was at x = 12, y = -40, z = 30.5. =>
Mean age was 54.2 (95% CI 52.0 to 56.4). =>
Prevalence was 12% (95% CI 10% to 14%). =>
The prevalence estimate was 0.12 (95% CI 0.10 to 0.14). =>
There was no difference between arm A, 45% (95% CI 40 to 50), and arm B. =>
The intraclass correlation coefficient was 0.85 (95% CI 0.8-0.9). =>
The Gini coefficient = 0.41, SE = 0.02. =>
The sex ratio = 0.52, 95% CI [0.48, 0.56]. =>
Resting HR was 72 (95% CI 68-76). =>
The median difference was 3 (1-5, interquartile range). =>
AUC = 0.81, 95% CI 0.75-0.87. =>
The pulse lasted 10 ns, and time (ns) is on the axis. =>
The design could detect r = .25 with N = 120. =>
The critical value was t(40) = 2.02. =>
Means were compared by Duncan's test (P = 0.05). =>
We kept 90 genes (fold change > 1.5, p < 0.01). =>
At rest, heart rate was 70 and RR 14.5 (95% CI 13.9-15.1). =>
Coders agreed well (IRR = 0.82, 95% CI 0.75-0.89). =>
The calibration slope was 1.04 (95% CI 0.92-1.16). =>
The coefficient of variation was 8.1 (95% CI 7.0-9.2). =>
The growth rate was r = 0.21 (95% CI 0.12-0.30). =>
Sightings were rare (p = 0.03, 95% CI 0.01-0.06). =>
Capture probability was modest (p = 0.31, SE = 0.04). =>
The allele frequencies were p = 0.6 and q = 0.4. =>
The soil was poor (P = 0.4 mg/kg). =>
Then the seller charges a fee p = 0.4. =>
Demand is met, at the price p = 0.4. =>
The drug is polar (log P = 0.02). =>
The peak was low (-log10 P = 0.7). =>
The tagger did well (F1 = 0.81, P = 0.85, R = 0.78). =>
The wave is higher at a later time (t = 2.50). =>
The profile is shown in red (t = 2.50). =>
Seeds sprouted early (t50 = 3.5). =>
(SMR = 124, 95% CI 105-146) =>
(OR = 1,500; 95% CI 1,100-2,050) =>
(b = 1,250, SE = 0,420) =>
Vaccine efficacy was 71.0% (95% CI, 58.0 to 80.0). =>
Reliability was good (r = .85). =>
OR = 4.5 (SE = 1.4) =>
estimate = 0.51 (tested against 1), 95% CI [0.2, 0.8] =>
References<nl>Doe, A. (1999). Why t(20) = 2.5, p = .02 misleads. Stats, 1, 2-9. =>
"""


STYLES = [STATISTICS, ESTIMATES, RATIOS, P_VALUES, NEIGHBOURS, OTHER_NULLS, DAMAGED]
CASES = [case for lines in [*STYLES, NO_RESULTS] for case in cases(lines)]


@pytest.mark.parametrize(("text", "rows"), CASES)
def test_a_sentence_gives_these_rows(text, rows):
    assert summary(text) == rows


def test_the_table_takes_every_row_and_keeps_its_direction():
    texts = [text for text, _ in CASES]
    rows = [row for text in texts for row in findings.rows_of(text)]
    with pytest.warns(prep.PrepWarning):
        table = prep.read_text(texts)
    for row, z in zip(rows, table["z"], strict=True):
        if "ci_low" in row and not math.isnan(z):
            (role,) = row.keys() & {"estimate", "ratio", "d", "r"}
            assert (z > 0) == (value(row[role]) > (role == "ratio")), row["text"]


def test_text_on_both_sides_of_a_reference_list_is_read():
    entries = "Doe, A. (1999). The earth is flat (p = .04). Stats, 1, 2-9.\n" * 30
    text = f"Contents\nReferences\nMass fell (p = .01).\n\nREFERENCES\n{entries}"
    assert summary(f"{text}Appendix A\nIn 2020 it rose (p = .02).") == "p=0.01 / p=0.02"


def test_a_result_does_not_run_over_the_end_of_a_sentence_or_a_paragraph():
    expected = "t=2.5 df=28 / p=0.4"
    assert summary("It rose, t(28) = 2.5. Sex did not matter (p = .4).") == expected
    assert summary("t(28) = 2.5\n\np = .4") == expected


@pytest.mark.parametrize(
    ("text", "terms"),
    [
        ("Naps helped (old: M = 6.1, SD = 2; young: M = 5, p = .01).", ["Naps helped"]),
        ("Naps helped, M = 6.1, SD = 2.0, t(28) = 2.5.", ["Naps helped"]),
        ("Naps helped (old: M = 6.1 (SD 2); young: M = 5), p = .01.", ["Naps helped"]),
        ("Naps helped (Fig. 2B, p = .01).", ["Naps helped"]),
        ("Naps helped (adjusted p = .01).", ["Naps helped"]),
        ("Both naps helped (ps = .01 and .02).", ["Both naps helped"] * 2),
        ("A p-value of .03 was found for naps.", ["was found for naps"]),
        (
            "Pay did not vary by age (p = .4), or by sex (p = .6).",
            ["Pay did not vary by age", "Pay did not vary by age … or by sex"],
        ),
        (
            "Men died (p = .01, Wald test); the old were more often ill (p = .02).",
            ["Men died", "the old were more often ill"],
        ),
        (
            "Pain fell (week 1: M = 2, p = .01; week 2: p = .02).",
            ["Pain fell", "Pain fell … week 2"],
        ),
    ],
)
def test_a_result_is_labelled_by_its_claim(text, terms):
    assert [row["term"] for row in findings.rows_of(text)] == terms
