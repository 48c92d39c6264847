# Writes every CSV file in this folder from simulated data: Rscript make.R
# Last run with R 4.5.3, broom 1.0.13, broom.mixed 0.2.9.7, lmerTest 3.2.1,
# emmeans 2.0.4, survival 3.8.12, car 3.1.5, nlme 3.1.170 and lmtest 0.9.40.
library(broom)
library(broom.mixed)
library(lmerTest)
library(emmeans)
library(survival)

set.seed(4)
n <- 48
d <- data.frame(
  g = factor(rep(c("a", "b", "c"), 16)),
  h = factor(rep(c("u", "v"), each = 24)),
  id = factor(rep(1:8, each = 6)),
  x = round(rnorm(n), 3)
)
noise <- rnorm(8, sd = 0.7)[d$id] + rnorm(n)
d$y <- round(2 + 0.4 * d$x + 0.6 * (d$g == "b") + 1.1 * (d$g == "c") + noise, 4)
d$event <- rbinom(n, 1, plogis(-0.3 + 0.8 * d$x + (d$g == "c")))
d$count <- rpois(n, exp(0.5 + 0.3 * d$x + rnorm(8, sd = 0.4)[d$id]))
d$time <- round(rexp(n, exp(0.5 * d$x - 0.5 * (d$h == "v"))), 5)

save_table <- function(name, x) write.csv(x, paste0(name, ".csv"), row.names = FALSE)
save_matrix <- function(name, x) write.csv(x, paste0(name, ".csv"))
save_table("data", d)

linear <- lm(y ~ x + g, d)
crossed <- lm(y ~ g * h, d)
logistic <- glm(event ~ x + g, binomial, d)
cox <- coxph(Surv(time) ~ x + h, d)
robust_cox <- coxph(Surv(time) ~ x + h, d, cluster = id)
mixed <- lmer(y ~ x + g + (1 | id), d)
counts <- glmer(count ~ x + (1 | id), d, poisson)

save_matrix("broom_lm", tidy(linear, conf.int = TRUE, conf.level = 0.8))
save_table("broom_glm", tidy(logistic, conf.int = TRUE))
save_table("broom_glm_exp", tidy(logistic, conf.int = TRUE, exponentiate = TRUE))
save_table("broom_cox_exp", tidy(cox, conf.int = TRUE, exponentiate = TRUE))
save_table("broom_cox_robust", tidy(robust_cox))
save_table("broom_aov", tidy(aov(y ~ g * h, d)))
save_table("broom_strata", tidy(aov(y ~ g * h + Error(id / g), d)))
save_table("broom_models", tidy(anova(lm(y ~ 1, d), lm(y ~ x, d), linear)))
save_table("broom_deviance", tidy(anova(logistic, test = "Chisq")))
save_table("broom_car", tidy(car::Anova(logistic)))
save_table("broom_tukey", tidy(TukeyHSD(aov(y ~ g, d), conf.level = 0.9)))
save_table("broom_lmertest", tidy(mixed, conf.int = TRUE))
save_table("broom_lme4", tidy(lme4::lmer(y ~ x + g + (1 | id), d)))
save_table("broom_glmer", tidy(counts))
save_table("broom_glmer_exp", tidy(counts, exponentiate = TRUE))

tests <- list(
  welch = t.test(y ~ h, d),
  pooled = t.test(y ~ h, d, var.equal = TRUE, conf.level = 0.9),
  paired = t.test(d$y[1:24], d$y[25:48], paired = TRUE),
  mu = t.test(d$y, mu = 2.5),
  less = t.test(y ~ h, d, alternative = "less"),
  greater = t.test(y ~ h, d, alternative = "greater"),
  pearson = cor.test(d$x, d$y),
  spearman = cor.test(d$x, d$y, method = "spearman"),
  kendall = cor.test(d$x, d$y, method = "kendall"),
  chisq = chisq.test(table(d$g, d$event)),
  oneway = oneway.test(y ~ g, d),
  wilcox = wilcox.test(y ~ h, d),
  bartlett = bartlett.test(y ~ g, d)
)
save_table("broom_tests", dplyr::bind_rows(lapply(tests, tidy), .id = "test"))

save_matrix("base_lm", coef(summary(linear)))
save_matrix("base_glm_mangled", data.frame(coef(summary(logistic))))
save_matrix("base_cox_robust", coef(summary(robust_cox)))
save_matrix("base_aov", summary(aov(y ~ g * h, d))[[1]])
save_matrix("base_models", anova(lm(y ~ 1, d), lm(y ~ x, d), linear))
save_matrix("lmertest", coef(summary(mixed)))
save_matrix("lmertest_anova", anova(mixed))

means <- emmeans(linear, ~g)
odds <- emmeans(logistic, ~g, type = "response")
save_table("emmeans_means", means)
save_table("emmeans_tukey", summary(pairs(means), infer = TRUE))
save_table("emmeans_none", pairs(means, adjust = "none"))
save_table("emmeans_by", pairs(emmeans(crossed, ~ g | h), adjust = "bonferroni"))
save_table("emmeans_odds", summary(pairs(odds), infer = TRUE))
save_table("emmeans_prob", test(odds))
save_table("emmeans_null", test(pairs(means), null = -0.5, adjust = "none"))
save_table("emmeans_equivalence", test(pairs(means), delta = 1))
save_table("emmeans_interaction", contrast(emmeans(crossed, ~ g * h), interaction = "pairwise"))
save_table("emmeans_joint", joint_tests(crossed))
save_table("emmeans_joint_glm", joint_tests(logistic))
save_table("broom_emmeans", tidy(pairs(odds)))

hypotheses <- list(
  f = car::linearHypothesis(linear, "x = 0.5"),
  chisq = car::linearHypothesis(linear, "x = 0.5", test = "Chisq"),
  joint = car::linearHypothesis(linear, c("gb = 0", "gc = 1")),
  logistic = car::linearHypothesis(logistic, "x = 0.5"),
  cox = car::linearHypothesis(cox, "x = 0.5")
)
save_table("broom_hypotheses", dplyr::bind_rows(lapply(hypotheses, tidy), .id = "test"))
save_matrix("car_levene", car::leveneTest(y ~ g, d))
save_matrix("car_robust", car::Anova(linear, white.adjust = TRUE))
save_matrix("lmtest_lr", lmtest::lrtest(linear, "g"))

small <- nlme::lme(y ~ x, random = ~ 1 | id, d, method = "ML")
large <- nlme::lme(y ~ x + g, random = ~ 1 | id, d, method = "ML")
save_matrix("nlme_anova", anova(large))
save_matrix("nlme_gls", anova(nlme::gls(y ~ x + g, d)))
save_matrix("nlme_models", anova(small, large)[-1])
