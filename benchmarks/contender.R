# Time R on one case that peers.py wrote to a folder: Rscript contender.R TASK FOLDER
suppressMessages({library(MASS); library(glmnet); library(leaps); library(jsonlite)})
task <- commandArgs(TRUE)[1]
path <- function(name) file.path(commandArgs(TRUE)[2], name)
numbers <- function(name) readBin(path(name), "double", file.size(path(name)) / 8)
y <- numbers("y"); folds <- numbers("folds") + 1
x <- matrix(numbers("x"), length(y), byrow = TRUE)
data <- if (task %in% c("stepwise", "logistic")) data.frame(x, y)

fit <- switch(task,
  stepwise = function() stepAIC(lm(y ~ ., data), direction = "both", trace = 0),
  logistic = function() stepAIC(glm(y ~ ., binomial, data), direction = "both", trace = 0),
  subset = function() regsubsets(x, y, nvmax = ncol(x)),
  multinomial = function() cv.glmnet(x, factor(y), family = task, foldid = folds),
  cox = function() cv.glmnet(x, survival::Surv(abs(y), y > 0), family = task, foldid = folds),
  binomial = , poisson = function() cv.glmnet(x, y, family = task, foldid = folds),
  function() cv.glmnet(x, y, alpha = as.numeric(task == "lasso"), foldid = folds))
times <- c()
while (length(times) < 7 && sum(times) < 10) times <- c(times, system.time(result <- fit())[["elapsed"]])

answer <- switch(task,
  stepwise = , logistic = deviance(result),
  multinomial = , cox = result$lambda.min,
  subset = sum(summary(result)$rss),
  binomial = , poisson = rbind(result$lambda, as.matrix(result$glmnet.fit$beta), result$glmnet.fit$a0),
  # glmnet divides its ridge penalty by the standard deviation of y.
  rbind(result$lambda / if (task == "ridge") sqrt(mean((y - mean(y))^2)) else 1, as.matrix(result$glmnet.fit$beta))[, -1])
writeBin(as.vector(answer), path("answer"))
cat(toJSON(list(times = times), digits = NA))
