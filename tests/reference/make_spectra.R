# Writes r_spectra.json: scatter correction, cross-validation, VIP, T² and Q by R's pls package, and REML by mgcv.
# Run from this folder: Rscript make_spectra.R
suppressMessages({library(pls); library(mgcv); library(readxl); library(jsonlite)})

meat <- as.data.frame(read_excel("../../data/tecator.xlsx"))
spectra <- as.matrix(meat[, paste0("Channel", 1:100)]); fat <- meat$Fat
swiss <- read.csv("../fixtures/swiss.csv")

corrected <- msc(spectra[1:172, ])
msc_fit <- plsr(fat ~ msc(spectra), 10, data = list(fat = fat[1:172], spectra = spectra[1:172, ]))

# mvr's own cross-validation corrects all rows at once; crossval() learns the reference in each fold.
segments <- unname(split(1:215, rep(1:5, length = 215)))
whole <- data.frame(fat = fat, spectra = I(spectra))
msc_cv <- crossval(plsr(fat ~ msc(spectra), 10, data = whole), segments = segments)

seeded <- function(segments) {
  set.seed(1)
  fit <- plsr(fat ~ spectra, 15, validation = "CV", segments = segments())
  drop(MSEP(fit, "CV", intercept = FALSE)$val)
}

fit <- plsr(fat ~ spectra, 4, method = "oscorespls", scale = TRUE)
t <- unclass(scores(fit)); explained <- drop(Yloadings(fit))^2 * colSums(t^2)

x <- scale(as.matrix(swiss[, -1]))
reml <- gam(swiss$Fertility ~ x, paraPen = list(x = list(diag(5))), method = "REML",
            control = list(newton = list(conv.tol = 1e-12)))

write_json(list(
  msc_of_row_200 = unname(drop(unclass(predict(corrected, spectra[200, , drop = FALSE])))),
  msc_predictions = unname(drop(predict(msc_fit, list(spectra = spectra[173:215, ]), ncomp = 10))),
  msc_cv_mse = unname(msc_cv$validation$PRESS[1, ]) / 215,
  cv_mse_of_sampled_folds = unname(seeded(function() unname(split(1:215, sample(rep(1:10, length = 215)))))),
  cv_mse_of_its_own_folds = unname(seeded(function() 10)),
  vip = unname(drop(sqrt(100 * unclass(loading.weights(fit))^2 %*% explained / sum(explained)))),
  t2 = unname(mahalanobis(t, rep(0, 4), cov(t))),
  q = unname(rowSums((scale(spectra) - t %*% t(unclass(loadings(fit))))^2)),
  reml = list(penalty = unname(reml$sp), coefficients = unname(coef(reml)), df = sum(reml$edf) - 1)
), "r_spectra.json", auto_unbox = TRUE, digits = NA)
