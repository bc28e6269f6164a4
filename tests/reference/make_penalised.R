# Writes r_penalised.json: glmnet's logistic and count paths at a tight threshold, and their cross-validation.
# Run from this folder: Rscript make_penalised.R
suppressMessages({library(MASS); library(glmnet); library(jsonlite)})
glmnet.control(epsnr = 1e-15, mxitnr = 500)

births <- read.csv("../fixtures/birthwt.csv")
claims <- read.csv("../fixtures/insurance.csv", stringsAsFactors = TRUE)
quine <- read.csv("../fixtures/quine.csv", stringsAsFactors = TRUE)
low <- "low ~ age + lwt + factor(race) + smoke + ptl + ht + ui + ftv"
rate <- "Claims ~ factor(District) + factor(Group) + factor(Age) + offset(log(Holders))"
days <- "Days ~ Eth + Sex + Age + Lrn"
theta <- glm.nb(as.formula(days), quine, control = glm.control(epsilon = 1e-13, maxit = 100))$theta

# `options` are modelsel's keywords for the same fit.
case <- function(data, name, formula, family, lambda, alpha = 1, weighted = FALSE, options = list(), ...) {
  frame <- model.frame(as.formula(formula), data)
  x <- model.matrix(as.formula(formula), frame); x <- x[, colnames(x) != "(Intercept)"]
  folds <- rep(1:5, length = nrow(x)); weights <- if (weighted) rep(1:3, length = nrow(x)) else rep(1, nrow(x))
  fit <- cv.glmnet(x, model.response(frame), weights = weights, offset = model.offset(frame), lambda = lambda,
                   family = if (family == "negbin") negative.binomial(theta) else family, alpha = alpha,
                   foldid = folds, thresh = 1e-22, maxit = 1e7, ...)
  list(data = name, formula = formula, family = family, l1_ratio = alpha, weighted = weighted, lambda = lambda,
       options = options, path = t(as.matrix(coef(fit$glmnet.fit))), cv_deviance = unname(fit$cvm), cv_se = unname(fit$cvsd))
}

small <- c(0.05, 0.02, 0.005, 0.0005); large <- c(3, 0.5, 0.1, 0.005)
cases <- list(
  "logistic lasso" = case(births, "birthwt", low, "binomial", small),
  "logistic ridge" = case(births, "birthwt", low, "binomial", large, alpha = 0),
  "weighted logistic net" = case(births, "birthwt", low, "binomial", small, alpha = 0.3, weighted = TRUE),
  "unscaled, no intercept" = case(births, "birthwt", "low ~ age + lwt + smoke + ht - 1", "binomial", small,
                                  options = list(standardize = FALSE), standardize = FALSE, intercept = FALSE),
  # glmnet rescales its penalty factors to sum to the number of columns.
  "kept term" = modifyList(case(births, "birthwt", low, "binomial", small, options = list(keep = "age"),
                                penalty.factor = c(0, rep(1, 8))), list(lambda = small * 9 / 8)),
  "poisson lasso with exposure" = case(claims, "insurance", rate, "poisson", large),
  "weighted poisson net" = case(claims, "insurance", rate, "poisson", large, alpha = 0.5, weighted = TRUE),
  "negative binomial lasso" = case(quine, "quine", days, "negbin", c(0.2, 0.05, 0.005)),
  "negative binomial ridge" = case(quine, "quine", days, "negbin", large, alpha = 0))

x <- model.matrix(as.formula(low), births)[, -1]
relaxed <- cv.glmnet(x, births$low, family = "binomial", lambda = small, foldid = rep(1:5, length = nrow(x)),
                     relax = TRUE, gamma = 0:4 / 4, thresh = 1e-22, maxit = 1e7)
relaxed <- list(formula = low, lambda = small, gamma = relaxed$relaxed$gamma.min,
                cv_deviance = t(sapply(relaxed$relaxed$statlist, function(each) unname(each$cvm))),
                coefficients = as.vector(coef(relaxed, s = "lambda.min", gamma = "gamma.min")))
write_json(list(theta = theta, cases = cases, relaxed = relaxed), "r_penalised.json", digits = NA, auto_unbox = TRUE)
