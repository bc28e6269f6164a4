# R's side of accuracy.py: Rscript accuracy.R mgcv|earth|bam TABLE.csv
# Prints each row's prediction from the other folds or, for bam, from one fit to all rows, and the seconds taken.
suppressMessages({library(mgcv); library(earth); library(jsonlite)})
tool <- commandArgs(TRUE)[1]
data <- read.csv(commandArgs(TRUE)[2], stringsAsFactors = TRUE)
fold <- data$fold; data$fold <- NULL

smooths <- function(rows) {
  term <- function(name) {
    distinct <- if (is.numeric(rows[[name]])) length(unique(rows[[name]])) else 0
    if (distinct > 3) sprintf("s(%s, k = %d)", name, min(10, distinct - 1)) else name
  }
  reformulate(sapply(setdiff(names(rows), "y"), term), "y")
}
fit <- switch(tool,
  mgcv = function(rows) gam(smooths(rows), data = rows, method = "REML"),
  earth = function(rows) earth(y ~ ., rows, degree = 2))

predicted <- numeric(nrow(data))
if (tool == "bam") {
  seconds <- median(replicate(5, system.time(predicted <<- fitted(bam(smooths(data), data = data, discrete = TRUE)))[[3]]))
} else {
  seconds <- system.time(for (k in unique(fold)) predicted[fold == k] <- predict(fit(data[fold != k, ]), data[fold == k, ]))[[3]]
}
cat(toJSON(list(predicted = as.vector(predicted), seconds = seconds), digits = NA, auto_unbox = TRUE))
