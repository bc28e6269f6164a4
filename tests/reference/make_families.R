# Writes r_families.json: R's answers for binomial, Poisson and negative binomial models.
# Needs MASS and jsonlite. Run from this folder: Rscript make_families.R
suppressMessages({library(MASS); library(jsonlite)})

births <- transform(birthwt, race = c("white", "black", "other")[race], bwt = NULL, times = rep(1:3, length = 189))
claims <- transform(Insurance, District = paste0("d", District), Group = paste0("g", as.integer(Group)),
                    Age = paste0("a", as.integer(Age)))
write.csv(births, "../fixtures/birthwt.csv", row.names = FALSE, quote = FALSE)
write.csv(claims, "../fixtures/insurance.csv", row.names = FALSE, quote = FALSE)
tight <- glm.control(epsilon = 1e-12, maxit = 100)

fitted_by <- function(name, model, family, weights = NULL, exposure = NULL) {
  data <- read.csv(paste0("../fixtures/", name, ".csv"), stringsAsFactors = TRUE)
  if (!is.null(exposure)) model <- sprintf("%s + offset(log(%s))", model, exposure)
  given <- list(as.formula(model), data = data, weights = if (!is.null(weights)) data[[weights]], control = tight)
  if (family == "negbin") do.call("glm.nb", given) else do.call("glm", c(given, family = family))
}

described <- function(fit) list(
  coefficients = as.list(coef(fit)), errors = I(unname(sqrt(diag(vcov(fit))))), deviance = deviance(fit),
  aic = AIC(fit), bic = BIC(fit), theta = fit$theta, fitted = unname(head(fitted(fit))),
  leverage = unname(head(hatvalues(fit))), cooks = unname(head(cooks.distance(fit))),
  dispersion = sum(residuals(fit, "pearson")^2) / df.residual(fit))

search <- function(name, model, family, direction = "both", start = "full", k = 2, ...) {
  first <- if (start == "full") model else sub("~.*", "~ 1", model)
  upper <- formula(fitted_by(name, model, family, ...))
  fit <- stepAIC(fitted_by(name, first, family, ...), list(upper = upper), direction = direction, k = k, trace = 0)
  c(list(data = name, formula = model, options = list(family = family, direction = direction, start = start,
                                                      criterion = k, ...),
         steps = I(as.character(fit$anova$Step)[-1]), step_aic = I(fit$anova$AIC)), described(fit))
}

degrees <- function(name, model, family) lapply(1:3, function(degree) {
  fit <- fitted_by(name, sprintf(model, degree), family)
  list(coefficients = unname(coef(fit)), aic = AIC(fit), bic = BIC(fit))
})

mothers <- "low ~ age + lwt + race + smoke + ptl + ht + ui + ftv"
pupils <- "Days ~ (Eth + Sex + Age + Lrn)^2"
write_json(list(
  searches = list(
    search("birthwt", mothers, "binomial"),
    search("birthwt", mothers, "binomial", "forward", "empty", 3),
    search("birthwt", mothers, "binomial", "backward", weights = "times"),
    search("birthwt", "low ~ (age + lwt + race + smoke + ui + ftv)^2", "binomial"),
    search("birthwt", "low ~ (age + lwt + race + smoke + ui + ftv)^2", "binomial", "both", "empty"),
    search("quine", pupils, "negbin"),
    search("quine", pupils, "negbin", "both", "empty"),
    search("quine", pupils, "poisson", k = 12),
    search("insurance", "Claims ~ (District + Group + Age)^2", "poisson", exposure = "Holders"),
    search("insurance", "Claims ~ District + Group + Age", "poisson", "forward", "empty", exposure = "Holders")),
  quasi_errors = unname(sqrt(diag(vcov(fitted_by("quine", "Days ~ Eth + Sex + Age + Lrn", "quasipoisson"))))),
  degrees = degrees("birthwt", "low ~ poly(lwt, %d, raw = TRUE) + smoke", "binomial")
), "r_families.json", auto_unbox = TRUE, digits = NA, null = "null")
