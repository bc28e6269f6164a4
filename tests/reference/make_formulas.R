# Writes r_formulas.json: R's terms, fits and predictions for operators, splines, steps and offsets.
# Run from this folder: Rscript make_formulas.R
suppressMessages({library(splines); library(jsonlite)})

cars <- read.csv("../fixtures/mtcars.csv")
# Inside the data, and beyond it on both sides.
new <- transform(cars[1:4, ], wt = c(0.9, 2.2, 3.3, 6.5), hp = c(40, 110, 180, 400), carb = c(0, 1, 5, 9))

fitted_by_r <- function(model, predicts = TRUE) suppressWarnings({
  fit <- lm(as.formula(model), cars)
  list(formula = model, coefficients = I(unname(coef(fit))), fitted = unname(fitted(fit)), aic = AIC(fit),
       predicted = if (predicts) unname(predict(fit, new)), levels = if (length(fit$xlevels)) fit$xlevels[[1]])
})

expanded_by_r <- function(model) {
  found <- terms(as.formula(model))
  list(formula = model, terms = I(attr(found, "term.labels")), intercept = attr(found, "intercept") == 1)
}

set.seed(1)
random_side <- function(depth) {
  if (depth == 0) return(sample(c("wt", "hp", "qsec", "drat", "disp"), 1))
  joined <- paste(random_side(depth - 1), sample(c("+", "+", "-", "*", ":", "/"), 1), random_side(sample(depth, 1) - 1))
  if (runif(1) < 0.6) paste0("(", joined, ")", if (runif(1) < 0.2) "^2") else joined
}
random_number <- function(depth) {
  if (depth == 0) return(sample(c("wt", "drat", "carb", "2", "-3", "1.5"), 1))
  joined <- paste(random_number(depth - 1), sample(c("+", "-", "*", "/", "%%", "^"), 1), random_number(sample(depth, 1) - 1))
  if (runif(1) < 0.3) paste0(if (runif(1) < 0.5) "-", "(", joined, ")") else joined
}
arithmetic <- lapply(paste("qsec +", replicate(80, random_number(3))), function(text)
  list(text = text, values = suppressWarnings(eval(str2lang(text), cars[1:3, ]))))

write_json(list(
  fits = c(
    lapply(c(
      "mpg ~ I(2 * hp %% 7)",
      "mpg ~ I(-wt^2 + 2^-wt * -hp %% 7 / 3)",
      "mpg ~ ns(wt, 4) + hp",
      "mpg ~ ns(wt) + splines::ns(log(hp), df = 2)",
      "mpg ~ ns(hp, knots = c(150, 100), Boundary.knots = c(70, 250))",
      "mpg ~ ns(hp, df = 3, Boundary.knots = c(70, 250))",
      "mpg ~ 0 + ns(wt, df = 4, intercept = TRUE)",
      "mpg ~ ns(wt, 2) * factor(am)",
      "mpg ~ ns(carb, 5)",
      "mpg ~ bs(wt, 5) + bs(hp)",
      "mpg ~ bs(wt, df = 2)",
      "mpg ~ bs(hp, knots = 120, degree = 1)",
      "mpg ~ bs(wt, df = 4, degree = 2, Boundary.knots = c(2, 5))",
      "mpg ~ bs(wt, knots = c(3, 3))",
      "mpg ~ 0 + bs(wt, 6, intercept = TRUE)",
      "mpg ~ cut(hp, c(-Inf, 110, 180, Inf)) + wt",
      "mpg ~ cut(hp, breaks = c(50, 110, 180, 335), right = FALSE, include.lowest = TRUE)",
      "mpg ~ cut(hp, c(52, 110, 1000), include.lowest = TRUE) * wt",
      "mpg ~ cut(wt, c(0, 2.5, 3.5, 9), labels = c('light', 'middling', 'heavy'))",
      "mpg ~ cut(wt, c(0, 2.5, 3.5, 9), labels = FALSE)"), fitted_by_r),
    # R's predict() would cut the new rows' own range.
    lapply(c("mpg ~ cut(wt, 3)", "mpg ~ cut(carb, 2, right = FALSE) + wt", "mpg ~ cut(qsec, 4, dig.lab = 5)"),
           fitted_by_r, predicts = FALSE)),
  offsets = lapply(c("mpg ~ wt + offset(hp / 10)", "log(mpg) ~ offset(-log(wt)) + ns(hp, 2) + offset(am)"), fitted_by_r),
  new = new,
  expansions = lapply(c("mpg ~ (wt - 1) + hp", "mpg ~ -1 + wt + 1", "mpg ~ wt - 0", "mpg ~ wt - (hp - 1)",
                        "mpg ~ (wt + hp + qsec + drat)^3", paste("mpg ~", replicate(80, random_side(3)))), expanded_by_r),
  arithmetic = Filter(function(case) all(is.finite(case$values) & abs(case$values) < 1e6), arithmetic)
), "r_formulas.json", auto_unbox = TRUE, digits = NA, na = "null", null = "null")
