# Writes r_inference.json: R's standard errors, tests of terms, model comparisons and best-subset criteria.
# Needs MASS, sandwich, lmtest, car, leaps and jsonlite. Run from this folder: Rscript make_inference.R
suppressMessages({library(MASS); library(sandwich); library(lmtest); library(car); library(leaps); library(jsonlite)})

as_text <- function(data) { data[] <- lapply(data, function(v) if (is.factor(v)) as.character(v) else v); data }
tables <- lapply(list(
  mtcars = transform(read.csv("../fixtures/mtcars.csv"), w = rep(1:4, 8)),
  swiss = transform(read.csv("../fixtures/swiss.csv"), w = rep(1:4, length = 47)),
  quine = read.csv("../fixtures/quine.csv"),
  chicks = with(ChickWeight, data.frame(weight, Time, Diet = paste0("d", Diet), Chick = paste0("c", Chick), w = 1 + Time %% 3)),
  belts = transform(data.frame(Seatbelts)[c("DriversKilled", "VanKilled", "kms", "PetrolPrice", "law")], month = 1:192, w = rep(1:3, 64)),
  births = transform(birthwt[c("low", "age", "lwt", "race", "smoke")], ward = rep(1:21, 9), w = rep(1:3, 63)),
  claims = with(Insurance, data.frame(Claims, Holders, District = paste0("d", District), Group = paste0("g", as.integer(Group)),
                                      Age = paste0("a", as.integer(Age))))
), as_text)

tight <- glm.control(epsilon = 1e-14, maxit = 200)
fitted_by <- function(name, formula, family = "gaussian", weights = NULL) {
  arguments <- list(as.formula(formula), data = tables[[name]], weights = if (!is.null(weights)) as.name(weights))
  if (family == "gaussian") return(do.call(lm, arguments))
  if (family == "negbin") return(do.call(glm.nb, c(Filter(Negate(is.null), arguments), list(control = tight))))
  do.call(glm, c(arguments, list(family = family, control = tight)))
}

one_fit <- function(name, formula, family = "gaussian", se = "classic", weights = NULL, by = NULL) {
  fit <- fitted_by(name, formula, family, weights); labels <- if (!is.null(by)) tables[[name]][[by]]
  covariance <- switch(se, classic = vcov(fit), robust = vcovHC(fit, "HC3"), cluster = vcovCL(fit, cluster = labels),
                       hac = NeweyWest(fit))
  df <- if (se == "cluster") length(unique(labels)) - 1 else if (family == "gaussian") df.residual(fit) else Inf
  tested <- coeftest(fit, covariance, df = df); limits <- coefci(fit, vcov. = covariance, df = df)
  terms <- attr(terms(fit), "term.labels")
  whole <- if (se == "classic") Anova(fit) else car:::Anova.default(fit, vcov. = covariance, test.statistic = "Chisq")
  statistic <- whole[terms, grep("^F|Chisq$", names(whole))[1]]
  inflation <- if (length(terms) > 1) as.matrix(suppressMessages(vif(fit)))[, 1]
  list(data = name, formula = formula, family = family, se = se, weights = weights, by = by,
       inference = data.frame(estimate = tested[, 1], se = tested[, 2], low = limits[, 1], high = limits[, 2], p = tested[, 4],
                              row.names = NULL),
       terms = I(terms), df = I(whole[terms, "Df"]), statistic = I(statistic), p = I(whole[terms, ncol(whole)]),
       vif = unname(inflation), aic = AIC(fit), bic = BIC(fit))
}

new_cars <- data.frame(wt = c(3, 1.5, 5.5), hp = c(150, 300, 60), cyl = c(6, 4, 8))
predicted <- function(formula, weights = NULL) {
  fit <- fitted_by("mtcars", formula, weights = weights)
  list(formula = formula, weights = weights, rows = new_cars, sequential = anova(fit)[["Sum Sq"]],
       prediction = data.frame(suppressWarnings(predict(fit, new_cars, interval = "prediction"))),
       confidence = data.frame(predict(fit, new_cars, interval = "confidence")))
}

compared <- function(name, formulas, family = "gaussian", weights = NULL) {
  fits <- lapply(formulas, function(formula) fitted_by(name, formula, family, weights))
  steps <- if (family == "negbin") do.call(lrtest, fits) else do.call(anova, c(fits[1:2], list(test = if (family == "gaussian") "F" else "LRT")))
  list(data = name, formulas = formulas, family = family, weights = weights,
       df = sapply(fits, function(fit) attr(logLik(fit), "df")), loglik = sapply(fits, logLik),
       aic = sapply(fits, AIC), bic = sapply(fits, BIC), statistic = steps[2, ncol(steps) - 1], p = steps[2, ncol(steps)])
}

by_size <- function(weights = NULL) {
  swiss <- tables$swiss
  found <- summary(regsubsets(as.matrix(swiss[2:6]), swiss$Fertility, weights = if (is.null(weights)) rep(1, 47) else swiss$w))
  list(weights = weights, cp = found$cp, adj_r2 = found$adjr2, bic = found$bic)
}

write_json(list(
  tables = tables[c("chicks", "belts", "births", "claims")],
  fits = list(
    one_fit("mtcars", "mpg ~ wt + hp"),
    one_fit("mtcars", "mpg ~ wt + hp", se = "robust"),
    one_fit("mtcars", "log(mpg) ~ wt * factor(cyl) + poly(hp, 2)", weights = "w"),
    one_fit("mtcars", "mpg ~ wt * factor(cyl) + hp", se = "robust", weights = "w"),
    one_fit("chicks", "weight ~ Time + Diet", se = "cluster", by = "Chick"),
    one_fit("chicks", "weight ~ Time * Diet", se = "cluster", by = "Chick", weights = "w"),
    one_fit("belts", "DriversKilled ~ kms + PetrolPrice + law", se = "hac", by = "month"),
    one_fit("belts", "DriversKilled ~ PetrolPrice + law", se = "hac", by = "month", weights = "w"),
    one_fit("births", "low ~ age * smoke + lwt + factor(race)", "binomial"),
    one_fit("births", "low ~ age + lwt + factor(race)", "binomial", weights = "w"),
    one_fit("births", "low ~ age + lwt + factor(race)", "binomial", "robust"),
    one_fit("births", "low ~ age + lwt + factor(race)", "binomial", "cluster", "w", "ward"),
    one_fit("claims", "Claims ~ District + Group + Age + offset(log(Holders))", "poisson"),
    one_fit("claims", "Claims ~ District + Group + Age + offset(log(Holders))", "poisson", "robust"),
    one_fit("belts", "VanKilled ~ PetrolPrice + law", "poisson", "hac", by = "month"),
    one_fit("quine", "Days ~ Eth + Sex + Age", "negbin"),
    one_fit("quine", "Days ~ Eth + Sex + Age", "negbin", "robust")),
  predictions = list(predicted("mpg ~ wt + hp"), predicted("mpg ~ log(wt) * factor(cyl) + poly(hp, 2)"),
                     predicted("mpg ~ 0 + wt + hp"), predicted("mpg ~ wt + hp", "w")),
  comparisons = list(
    compared("mtcars", c("mpg ~ wt + hp", "mpg ~ wt * hp", "mpg ~ qsec + factor(cyl)")),
    compared("mtcars", c("mpg ~ hp", "mpg ~ poly(hp, 3)"), weights = "w"),
    compared("births", c("low ~ lwt", "low ~ lwt + smoke + factor(race)"), "binomial"),
    compared("quine", c("Days ~ Eth", "Days ~ Eth + Age"), "negbin")),
  subsets = list(by_size(), by_size("w"))
), "r_inference.json", auto_unbox = TRUE, digits = NA, null = "null", dataframe = "columns")
