# poLCA on table answers, from the start in table starts.

suppressMessages(library(poLCA))
rows <- fetch("TABLE answers")
formula <- as.formula(paste0("cbind(", paste(names(rows), collapse = ", "), ") ~ 1"))
cells <- fetch("SELECT variable, probability FROM starts, bayes.tables(model)
                WHERE name = 'latent classes' ORDER BY state, given")
start <- lapply(names(rows), function(name) matrix(cells$probability[cells$variable == name], nrow = 5))

# After its iterations poLCA tabulates the patterns of answers, which takes many minutes on this many
# distinct rows and is not what is timed.
assignInNamespace("poLCA.compress", function(y) list(datamat = y[1:2, ], freq = c(1, 1)), "poLCA")

fit <- function(iterations) {
  seconds <- system.time(model <- poLCA(formula, rows, 5, maxiter = iterations, probs.start = start,
                                        tol = -Inf, calc.se = FALSE, verbose = FALSE))[["elapsed"]]
  list(seconds = seconds, log_likelihood = model$llik)
}

invisible(fit(1))
long <- fit(21)
report("poLCA", c("load", "run"), c(attr(rows, "seconds"), (long$seconds - fit(1)$seconds) * 100 / 20))
report("Log likelihoods, 21 iterations from the same start", "latent classes", long$log_likelihood)
