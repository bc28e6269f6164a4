# Writes r_responses.json: Rscript make_responses.R
suppressMessages({library(glmnet); library(survival); library(MASS); library(mgcv); library(robustbase); library(jsonlite)})

path <- function(x, y, family, alpha) {
  lambdas <- c(0.1, 0.03, 0.01)
  fit <- glmnet(x, y, family, alpha = alpha, lambda = lambdas, thresh = 1e-16, maxit = 1e7)
  slopes <- if (is.list(fit$beta)) do.call(rbind, fit$beta) else fit$beta
  t(as.matrix(slopes))
}
lung3 <- na.omit(lung[c("time", "status", "sex", "ph.ecog", "age")])
# glmnet keeps a row that is censored at an event's time at risk by a nudge, which large times round away.
later <- lung3$time + 0.001 * (lung3$status == 1)
cox <- coxph(Surv(time, status) ~ sex + ph.ecog + age, lung3)
weighted <- coxph(Surv(time, status) ~ sex + age, lung3, weights = 1 + ph.ecog / 2, robust = TRUE)
amounts <- gam(Days ~ Eth + Sex + Age, family = tw(), data = quine, method = "ML")
gamma <- glm(Volume ~ log(Girth) + log(Height), Gamma("log"), trees)
veterans <- step(coxph(Surv(time, status) ~ trt + celltype + karno + diagtime + age + prior, veteran), trace = 0)
write_json(list(
  multinomial = lapply(c(lasso = 1, enet = 0.5, ridge = 0), function(a) path(as.matrix(iris[1:4]), iris$Species, "multinomial", a)),
  cox = lapply(c(lasso = 1, enet = 0.5, ridge = 0), function(a) path(as.matrix(lung3[3:5]), Surv(later, lung3$status), "cox", a)),
  zph = cox.zph(cox)$table[1:3, "chisq"],
  medians = unname(summary(survfit(cox, lung3[1:5, ]))$table[, "median"]),
  weighted = list(estimate = unname(coef(weighted)), se = unname(sqrt(diag(vcov(weighted))))),
  veterans = list(terms = attr(terms(veterans), "term.labels"), aic = AIC(veterans)),
  tweedie = list(power = amounts$family$getTheta(TRUE), estimate = unname(coef(amounts))),
  gamma_aic = AIC(gamma),
  stackloss = unname(coef(lmrob(stack.loss ~ ., stackloss))),
  education = unname(coef(lmrob(Y ~ factor(Region) + X1 + X2 + X3, education)))
), "r_responses.json", digits = 12, auto_unbox = TRUE)
