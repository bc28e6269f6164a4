# Writes r_extended.json: R's answers for weights, formulas, PLS and PCR, glmnet's options and larger best subsets.
# Needs the packages that make.R names, r-cran-pls, and the textbook files in ../shared/public.
# Run from this folder: Rscript make_extended.R
suppressMessages({library(MASS); library(glmnet); library(leaps); library(pls); library(readxl); library(jsonlite)})

cars <- read.csv("../fixtures/mtcars.csv"); swiss <- read.csv("../fixtures/swiss.csv")
quine <- read.csv("../fixtures/quine.csv", stringsAsFactors = TRUE)
spectra <- as.data.frame(read_excel("../../data/tecator.xlsx"))[, c(paste0("Channel", 1:100), "Fat")]
textbook <- function(name) file.path("../../../shared/public/textbook", name)
x <- as.matrix(swiss[, -1]); y <- swiss$Fertility
w <- rep(1:4, length = 47); folds <- rep(1:5, length = 47)

linear <- function(name, data, model) {
  fit <- lm(as.formula(model), data)
  list(data = name, formula = model, coefficients = I(unname(coef(fit))), fitted = unname(fitted(fit)), aic = AIC(fit))
}

weighted_step <- function() {
  zeroed <- replace(w, c(3, 9), 0); kept <- zeroed > 0
  data <- swiss[kept, ]; weights <- zeroed[kept]
  fit <- stepAIC(do.call(lm, list(Fertility ~ ., data, weights = weights)), direction = "both", trace = 0)
  list(weights = zeroed, extract_aic = I(fit$anova$AIC), coefficients = as.list(coef(fit)), aic = AIC(fit),
       bic = BIC(fit), errors = unname(sqrt(diag(vcov(fit)))), leverage = unname(hatvalues(fit)),
       cooks = unname(cooks.distance(fit)), standardised = unname(rstandard(fit)))
}

weighted_degrees <- function() sapply(1:3, function(d)
  AIC(lm(Fertility ~ poly(Education, d) + Catholic, swiss, weights = w)))

penalised <- function(label, ..., foldid = folds) {
  cv <- suppressWarnings(cv.glmnet(x, y, foldid = foldid, ...))
  list(label = label, folds = foldid, lambda = cv$lambda, cv_mse = cv$cvm, cv_se = cv$cvsd,
       coefficients = t(unname(as.matrix(coef(cv$glmnet.fit)))))
}

split_then_cv <- function() {
  set.seed(3); train <- sample(47, floor(47 * 0.8))
  cv.glmnet(x[train, ], y[train])$cvm
}

converged <- function(...) t(unname(as.matrix(coef(glmnet(x, y, lambda = c(2, 0.5), thresh = 1e-20, ...)))))

components <- function(name, data, model, method, scale, most) {
  segments <- unname(split(seq_len(nrow(data)), rep(1:5, length = nrow(data))))
  fit <- mvr(model, most, data = data, method = method, scale = scale, validation = "CV", segments = segments)
  list(data = name, method = method, scale = scale, cv_mse = unname(fit$validation$PRESS[1, ]) / nrow(data),
       train_mse = unname(colMeans(fit$residuals[, 1, ]^2)))
}

subsets <- function(data, model) {
  best <- summary(regsubsets(model, data, nvmax = ncol(data)))
  # On collinear columns leaps' own RSS drifts in the sixth digit, so its subsets are refitted.
  design <- model.matrix(model, data); response <- model.response(model.frame(model, data))
  rss <- unname(apply(best$which, 1, function(w) sum(lm.fit(design[, w], response)$residuals^2)))
  list(rss = rss, terms = unname(apply(best$which[, -1], 1, function(w) I(names(which(w))), simplify = FALSE)))
}
prostate <- read.table(textbook("prostate.data"))

write_json(list(
  linear = list(
    linear("mtcars", cars, "mpg ~ poly(wt, 3) + log(hp) + I(disp^2/1000) + factor(cyl)"),
    linear("mtcars", cars, "log(mpg) ~ (wt + hp + qsec)^2 - wt:qsec + scale(drat)"),
    linear("mtcars", cars, "mpg ~ 0 + wt + hp"),
    linear("mtcars", cars, "mpg ~ factor(cyl) + factor(gear) + wt - 1"),
    linear("mtcars", cars, "mpg ~ factor(cyl) / wt"),
    linear("mtcars", cars, "mpg ~ . - disp"),
    linear("mtcars", cars, "I(1/mpg) ~ poly(wt, 2, raw = TRUE) + I(hp > 120) + sqrt(abs(-qsec^2 + 1))"),
    linear("mtcars", cars, "mpg ~ I(hp > 120 & wt < 4 | gear == 5):qsec + sin(2*pi*carb/8) + I(hp %% 7)"),
    linear("mtcars", cars, "mpg ~ 0 + I(wt > 3) + ifelse(hp > 100, hp, 0)"),
    linear("quine", quine, "log(Days + 2.5) ~ Eth * Sex + Age * Lrn"),
    linear("quine", quine, "Days ~ relevel(Age, ref = \"F2\") + Sex")),
  split_then_cv = split_then_cv(),
  weighted_step = weighted_step(),
  weighted_degrees = weighted_degrees(),
  glmnet = list(
    penalised("weights", weights = w, alpha = 0.5),
    penalised("unstandardised", standardize = FALSE),
    penalised("given lambdas", lambda = c(3, 1, 0.1)),
    penalised("small folds", foldid = rep(1:20, length = 47))),
  converged_lasso = list(weights = converged(weights = w), keep = converged(penalty.factor = c(0, 1, 1, 1, 1))),
  components = list(
    components("tecator", spectra, Fat ~ ., "oscorespls", FALSE, 25),
    components("tecator", spectra, Fat ~ ., "oscorespls", TRUE, 25),
    components("tecator", spectra, Fat ~ ., "svdpc", TRUE, 40),
    components("swiss", swiss, Fertility ~ ., "svdpc", FALSE, 5)),
  best_subsets = list(
    tecator = subsets(spectra[, c(seq(1, 100, by = 3), 101)], Fat ~ .),
    credit = subsets(read.csv(textbook("Credit.csv"))[, -1], Balance ~ . - Ethnicity),
    prostate = subsets(prostate[prostate$train, 1:9], lpsa ~ .))
), "r_extended.json", auto_unbox = TRUE, digits = NA, na = "null")
