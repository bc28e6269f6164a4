# Writes r.json, R's own answers for the assignments and the R-compatible options.
# Needs Debian's r-base-core, r-cran-mass, r-cran-glmnet, r-cran-leaps, r-cran-readxl, r-cran-jsonlite.
# Run from this folder: Rscript make.R
suppressMessages({library(MASS); library(glmnet); library(leaps); library(readxl); library(jsonlite)})

seed <- function(value, kind) suppressWarnings(set.seed(value, sample.kind = kind))
table_of <- function(name) read.csv(Find(file.exists, file.path(c("../../data", "../fixtures"), name)), stringsAsFactors = TRUE)
tecator <- as.data.frame(read_excel("../../data/tecator.xlsx"))
spectra <- tecator[, c(paste0("Channel", 1:100), "Fat")]

sampler <- function(value, kind) {
  seed(value, kind); uniforms <- runif(3)
  seed(value, kind); half <- sample(215, 107); folds <- sample(rep(1:10, length = 215))
  seed(value, kind); large <- sample(100000, 5)
  list(seed = value, kind = kind, runif_3 = uniforms, sample_215_107 = half,
       then_folds_10_of_215 = folds, sample_100000_5 = large)
}

degrees <- function(kind) {
  seed(12345, kind); train <- sample(215, 107)
  errors <- sapply(1:6, function(d)
    (tecator$Moisture - predict(lm(Moisture ~ poly(Protein, d), tecator[train, ]), tecator))^2)
  sigma2 <- mean(errors[, 1])
  list(kind = kind, train_mse = colMeans(errors[train, ]), validation_mse = colMeans(errors[-train, ]),
       sigma2 = sigma2, aic_fixed = 215 * log(2 * pi * sigma2) + colSums(errors) / sigma2 + 2 * (1:6 + 2))
}

search <- function(name, data, upper, start, direction, k = 2) {
  widest <- formula(lm(upper, data))
  first <- if (start == "full") widest else update(widest, . ~ 1)
  fit <- do.call(lm, list(first, data))
  last <- stepAIC(fit, list(lower = ~1, upper = widest), direction = direction, k = k, trace = 0)
  list(data = name, formula = deparse(upper), start = start, direction = direction, k = k,
       steps = I(as.character(last$anova$Step[-1])), extract_aic = I(last$anova$AIC),
       selected = I(attr(terms(last), "term.labels")), rss = deviance(last), aic = AIC(last))
}

penalised <- function(name, x, y, alpha, folds) {
  cv <- cv.glmnet(x, y, alpha = alpha, foldid = folds)
  path <- cv$glmnet.fit
  at <- unique(pmin(c(10, 30, 58, 100), length(path$lambda)))
  list(data = name, alpha = alpha, folds = folds, lambda = path$lambda, nonzero = path$df,
       passes = path$npasses, cv_mse = cv$cvm, cv_se = cv$cvsd,
       lambda_min = cv$lambda.min, lambda_1se = cv$lambda.1se, coefficients_at_index = at,
       coefficients = t(unname(as.matrix(coef(path))[, at])))
}

subsets <- function(name, data, model) {
  best <- summary(regsubsets(model, data, nvmax = ncol(data)))
  list(data = name, rss = best$rss, terms = apply(best$which[, -1], 1, function(w) I(names(which(w)))))
}

longley_cv <- function() {
  data <- table_of("longley.csv"); x <- as.matrix(data[, 1:6]); y <- data$Employed
  seed(-56789, "Rounding"); left <- 1:16; folds <- integer(16)
  for (k in 1:10) { row <- sample(left, 1); folds[row] <- k; left <- setdiff(left, row) }
  folds[left] <- seq_along(left)
  score <- function(lambda) sum(sapply(1:10, function(k) {
    centred <- sweep(x, 2, colMeans(x[folds != k, ])); level <- mean(y[folds != k])
    fit <- lm.fit(rbind(centred[folds != k, ], sqrt(lambda) * diag(6)), c(y[folds != k] - level, rep(0, 6)))
    sum((y - level - centred %*% fit$coefficients)[folds == k]^2)
  }))
  minimum <- function(range) { o <- optimize(score, range, tol = 1e-8); list(lambda = o$minimum, sse = o$objective) }
  list(folds = folds, lambda = 1:7, sse = sapply(1:7, score),
       global_minimum = minimum(c(0.001, 1)), local_minimum = minimum(c(100, 3000)))
}

lab_folds <- sampler(12345, "Rounding")$then_folds_10_of_215
x <- scale(spectra[, 1:100]); y <- scale(spectra$Fat)
cars <- table_of("mtcars.csv"); swiss <- table_of("swiss.csv"); quine <- table_of("quine.csv")
seed(1, "Rejection"); swiss_folds <- sample(rep(1:5, length = nrow(swiss)))

write_json(list(
  versions = list(R = R.version.string, MASS = format(packageVersion("MASS")), glmnet = format(packageVersion("glmnet"))),
  sampler = unname(Map(sampler, rep(c(12345, 1, -56789), 2), rep(c("Rounding", "Rejection"), each = 3))),
  tecator_degrees = lapply(c("Rounding", "Rejection"), degrees),
  tecator_degrees_aic_all_rows = sapply(1:6, function(d) AIC(lm(Moisture ~ poly(Protein, d), tecator))),
  longley_ridge_cv = longley_cv(),
  stepwise = list(
    search("tecator", spectra, Fat ~ ., "full", "both"),
    search("tecator", spectra, Fat ~ ., "empty", "both"),
    search("tecator", spectra, Fat ~ ., "empty", "forward"),
    search("tecator", spectra, Fat ~ ., "full", "both", log(215)),
    search("mtcars", cars, mpg ~ ., "full", "backward"),
    search("mtcars", cars, mpg ~ (wt + hp + qsec + am)^2, "empty", "both"),
    search("swiss", swiss, Fertility ~ ., "full", "both"),
    search("quine", quine, log(Days + 2.5) ~ Eth * Sex * Age * Lrn, "full", "both")),
  glmnet = list(
    penalised("tecator, scale() on channels and Fat", x, y, 1, lab_folds),
    penalised("tecator, scale() on channels and Fat", x, y, 0, lab_folds),
    penalised("swiss", as.matrix(swiss[, -1]), swiss$Fertility, 1, swiss_folds),
    penalised("swiss", as.matrix(swiss[, -1]), swiss$Fertility, 0.5, swiss_folds),
    penalised("swiss", as.matrix(swiss[, -1]), swiss$Fertility, 0, swiss_folds)),
  best_subsets = list(subsets("mtcars", cars, mpg ~ .), subsets("swiss", swiss, Fertility ~ .))
), "r.json", auto_unbox = TRUE, digits = NA)
