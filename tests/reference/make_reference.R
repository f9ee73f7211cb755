# Writes the simulated data, and in from_r.json what R makes of them. Run it in this folder.
suppressMessages({library(splines); library(car); library(sandwich); library(lmtest); library(clubSandwich)})
set.seed(11)
n <- 72
d <- data.frame(
  x = round(runif(n, 1, 9), 2), z = round(rnorm(n), 2), u = round(rexp(n) + 0.1, 2),
  g = sample(c("a", "b", "c"), n, TRUE), h = sample(c("no", "yes"), n, TRUE), k = sample(1:4, n, TRUE),
  w = round(runif(n, 0.5, 4), 1), firm = sample(rep(1:9, c(20, 3, 4, 5, 6, 7, 8, 9, 10))), t = sample(n))
d$y <- round(8 + 0.6 * d$x + d$z + (d$g == "b") + sin(d$firm) + rnorm(n) * d$x / 4, 2)
d$event <- rbinom(n, 1, plogis(0.3 * d$x - 1.5 + 0.7 * d$z))
d$gappy <- replace(round(d$x + rnorm(n), 2), c(3, 40), NA)
write.csv(d, "simulated.csv", row.names = FALSE)
suppressWarnings(haven::write_sas(cbind(d[c("y", "g")], day = as.Date("2024-01-01") + d$t), "simulated.sas7bdat"))

formulas <- c(
  "y ~ x * g", "y ~ g:x", "y ~ g / x", "y ~ x + z %in% g", "y ~ g:h", "y ~ g * h - 1", "y ~ 0 + x + g",
  "y ~ (x + z + g)^2 - x:z", "y ~ z:x + x + z", "y ~ g * h * x", "y ~ 1", "y ~ h + g:h",
  "log(y) ~ log(x, 2) + log1p(u) + sqrt(x) + exp(z) + abs(z)", "y ~ scale(x) + gappy",
  "y ~ poly(x, 3) + gappy", "y ~ poly(x, 2, raw = TRUE) * h", "y ~ bs(x, df = 5) + gappy",
  "y ~ ns(x, df = 4)", "y ~ ns(gappy, knots = c(3, 6))", "y ~ bs(x, degree = 1, knots = 5)",
  "y ~ factor(k) + x", "y ~ relevel(factor(g), ref = \"c\")", "y ~ ifelse(x > 5, x, 0) + I(z > 0)",
  "y ~ x + offset(2 * z)", "y ~ I(-x^2) + I(2^-z) + I(x/u * z) + I(k%%2)", "y ~ I(x - mean(x)) * h",
  "y ~ I(g %in% c(\"a\", \"c\") & !z > 1) + pmax(x, 4)", "y ~ cut(x, c(0, 3, 6, 10))",
  "y ~ cut(x, 3) + factor(k, levels = 2:4)", "y ~ ns(x, knots = quantile(x, c(0.3, 0.7)))",
  "y ~ cut(k, c(1, 2, 4), include.lowest = TRUE) + I(x%/%2) + as.integer(z)",
  "y ~ cut(x, c(0, 4, 10), labels = c(\"low\", \"high\")) + I(k %in% 1:2)",
  "y ~ round(x, 1) + round(z) + as.integer(cut(u, 3)) + as.numeric((factor(k * k)))",
  "y ~ ifelse(is.na(gappy), 0, gappy)", "y ~ factor(g, levels = c(\"c\", \"a\")) + x",
  "y ~ 0 + I(x - mean(u, 0.2)) + I(z + max(x, 100)) + I(u * min(x, z, 0)) + I(w + sum(k, 1))",
  "y ~ factor(k, levels = 4:1) + cut(x, quantile(x))", "y ~ cut(x, 4, labels = FALSE) + pmin(x, 5, 9 * u)",
  "y ~ cut(x, seq(0, 10, 2.5)) + I(z * var(x, y)) + pmax(gappy, 4, na.rm = TRUE)")
table_of <- function(formula) {
  s <- coef(summary(lm(as.formula(formula), d)))
  list(names = I(rownames(s)), estimates = I(s[, 1]), errors = I(s[, 2]))
}
errors <- function(v) unname(sqrt(diag(v)))
test <- function(statistic, p) c(unname(statistic), unname(p))
htest <- function(result) test(result$statistic, result$p.value)
cr2 <- function(fit) with(conf_int(fit, vcov = "CR2", cluster = d$firm), list(lower = CI_L, upper = CI_U))
terms_of <- function(formula) {
  a <- head(Anova(lm(as.formula(formula), d)), -1)
  list(names = rownames(a), f = a$`F value`, p = a$`Pr(>F)`)
}
about <- function(fit) with(summary(fit), list(
  sigma = sigma, r_squared = r.squared, adj_r_squared = adj.r.squared,
  f_statistic = unname(fstatistic[1]), aic = AIC(fit), bic = BIC(fit)))

plain <- lm(y ~ x + z + g, d)
weighted <- lm(y ~ x + z + g, d, weights = w)
ordered <- lm(y ~ x + z + g, d[order(d$t), ])
logistic <- glm(event ~ x + z + g, binomial, d, control = list(epsilon = 1e-14))
logistic <- update(logistic, start = coef(logistic))
profile_end <- function(j, side) uniroot(function(b) {
  x <- model.matrix(logistic)
  glm.fit(x[, -j], d$event, offset = b * x[, j], family = binomial())$deviance -
    deviance(logistic) - qchisq(0.95, 1)
}, coef(logistic)[j] + side * c(0, 4) * errors(vcov(logistic))[j], tol = 1e-10)$root

more <- transform(d, n = floor(y^2 / 20), tries = t %% 7 + 5, wild = y + 30 * (t %% 12 == 0))
more$hits <- more$n %% 5
of_glm <- function(fit) list(
  estimates = unname(coef(fit)), classical = errors(vcov(fit)), hc3 = errors(vcovHC(fit, "HC3")),
  fit = c(AIC(fit), deviance(fit)), dispersion = sum(resid(fit, "pearson")^2) / df.residual(fit))
mm <- robustbase::lmrob(wild ~ x + g, more)

result <- list(
  families = list(
    poisson = of_glm(glm(n ~ x + g + offset(log(w)), poisson, more, epsilon = 1e-14)),
    grouped = of_glm(glm(cbind(hits, tries - hits) ~ x + g, binomial, more, epsilon = 1e-14)),
    robust = list(estimates = unname(coef(mm)), scale = mm$scale, set_aside = unname(which(mm$rweights == 0)))),
  formulas = sapply(formulas, table_of, simplify = FALSE),
  terms = sapply(c("y ~ g * h + x", "y ~ g * x * h", "y ~ poly(x, 2) * h"), terms_of, simplify = FALSE),
  summaries = list(plain = about(plain), weighted = about(weighted), origin = about(lm(y ~ x + z - 1, d))),
  errors = lapply(list(plain = plain, weighted = weighted, logistic = logistic), function(fit) list(
    classical = errors(vcov(fit)), hc1 = errors(vcovHC(fit, "HC1")), hc2 = errors(vcovHC(fit, "HC2")),
    hc3 = errors(vcovHC(fit, "HC3")), cr1 = errors(vcovCL(fit, d$firm, "HC1")))),
  cr2 = list(plain = cr2(plain), weighted = cr2(weighted)),
  newey_west = errors(NeweyWest(ordered, lag = 3, prewhite = FALSE, adjust = TRUE)),
  checks = list(
    shapiro_wilk = htest(shapiro.test(resid(plain))), breusch_pagan = htest(bptest(plain)),
    ncv = with(ncvTest(plain), test(ChiSquare, p)), reset = htest(resettest(plain))),
  weighted_ncv = with(ncvTest(weighted), test(ChiSquare, p)),
  serial = list(durbin_watson = unname(dwtest(ordered)$statistic), breusch_godfrey = htest(bgtest(ordered))),
  influence = lapply(list(plain = plain, weighted = weighted), function(fit) list(
    max_cooks_distance = max(cooks.distance(fit)), max_leverage = max(hatvalues(fit)),
    max_studentized_residual = max(abs(rstudent(fit))), max_dfbetas = unname(apply(abs(dfbetas(fit)), 2, max)))),
  gvif = unname(vif(lm(y ~ x + gappy + g + h, d))[, 1]),
  logistic = list(estimates = unname(coef(logistic)), aic = AIC(logistic), deviance = deviance(logistic),
    lower = sapply(1:5, profile_end, -1), upper = sapply(1:5, profile_end, 1)),
  statistics = sapply(c(
    "mean(x)", "median(x) - quantile(z, 0.3)", "sd(x) / sum(u)", "var(x - z) + cov(x, z)",
    "cor(x, log(y))^2", "mean(g == \"a\")", "mean(abs(x - mean(x)))"),
    function(text) unname(eval(parse(text = text), d)), simplify = FALSE))
writeLines(jsonlite::toJSON(result, digits = 12, auto_unbox = TRUE, pretty = TRUE), "from_r.json")
