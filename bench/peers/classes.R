# Times poLCA's iterations: classes.R ANSWERS.csv CLASSES ITERATIONS
#
# The difference between a long fit and a short one leaves out the set-up. It is scaled to ITERATIONS.

suppressMessages(library(poLCA))
arguments <- commandArgs(trailingOnly = TRUE)
rows <- read.csv(arguments[1])
formula <- as.formula(paste0("cbind(", paste(names(rows), collapse = ", "), ") ~ 1"))

# After its iterations poLCA tabulates the patterns of answers, which takes many minutes on this many
# distinct rows and is not what is timed.
assignInNamespace("poLCA.compress", function(y) list(datamat = y[1:2, ], freq = c(1, 1)), "poLCA")

fit <- function(iterations) {
  set.seed(1)
  seconds <- system.time(model <- poLCA(formula, rows, as.numeric(arguments[2]), maxiter = iterations,
                                        tol = -Inf, calc.se = FALSE, verbose = FALSE))[["elapsed"]]
  c(seconds, model$numiter)
}

invisible(fit(2))
extra <- fit(32) - fit(2)
cat(extra[1] / extra[2] * as.numeric(arguments[3]), "\n")
