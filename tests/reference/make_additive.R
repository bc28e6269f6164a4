# Writes r_additive.json: mgcv's answers for penalised blocks and for whole additive models, and R's B-splines.
# Run from this folder: Rscript make_additive.R
suppressMessages({library(mgcv); library(splines); library(jsonlite)})
set.seed(1)

# Three ridge-penalised blocks and a free column: the same model as ours, so REML must give the same fit.
n <- 80
x <- round(matrix(rnorm(n * 13), n) + rnorm(n) / 2, 2)
weights <- rep(1:4, length = n)
y <- round(drop(x %*% c(2, rnorm(5), rnorm(4, sd = 0.3), rnorm(3, sd = 2))) + rnorm(n) / sqrt(weights), 2)
free <- x[, 1]; a <- x[, 2:6]; b <- x[, 7:10]; c <- x[, 11:13]
ridge <- list(a = list(diag(5)), b = list(diag(4)), c = list(diag(3)))
fit <- gam(y ~ free + a + b + c, paraPen = ridge, weights = weights, method = "REML",
           control = gam.control(newton = list(conv.tol = 1e-10)))
blocks <- list(x = x, y = y, weights = weights, coefficients = unname(coef(fit)), penalties = unname(fit$sp),
               scale = fit$sig2, edf = sum(fit$edf), se = unname(sqrt(diag(fit$Vp))))

# Whole models, in mgcv's own basis: the fits can only be close.
n <- 400
rows <- data.frame(a = round(runif(n), 3), b = round(runif(n), 3), c = round(runif(n), 3), t = sample(1:5, n, TRUE))
eta <- sin(2 * pi * rows$a) + 2 * rows$b - 1
responses <- list(gaussian = round(eta + rnorm(n, sd = 0.5), 3), binomial = rbinom(n, 1, plogis(2 * eta)),
                  poisson = rpois(n, rows$t * exp(eta)), negbin = rnbinom(n, mu = rows$t * exp(eta), size = 3))
families <- list(gaussian = gaussian(), binomial = binomial(), poisson = poisson(), negbin = nb())
whole <- function(name) {
  rows$y <- responses[[name]]
  rows$exposure <- if (name %in% c("poisson", "negbin")) log(rows$t) else 0
  fit <- gam(y ~ s(a) + b + offset(exposure), families[[name]], rows, method = "REML")
  link <- predict(fit, se.fit = TRUE)
  list(y = rows$y, eta = round(as.vector(link$fit), 4), se = mean(link$se.fit), edf = sum(fit$edf),
       theta = if (name == "negbin") fit$family$getTheta(TRUE) else NA)
}

knots <- c(0, 0.1, 0.5, 2, 7); at <- c(0, 0.05, 0.1, 1.3, 6.9, 7)
basis <- function(degree) splineDesign(c(rep(0, degree), knots, rep(7, degree)), at, degree + 1)

write_json(list(blocks = blocks, rows = as.list(rows), whole = sapply(names(families), whole, simplify = FALSE),
                splines = list(knots = knots, x = at, bases = lapply(1:3, basis))),
           "r_additive.json", digits = 12, auto_unbox = TRUE, na = "null")
