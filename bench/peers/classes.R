# poLCA on table answers, from the start in table starts.

suppressMessages(library(poLCA))
rows <- fetch("TABLE answers")
formula <- as.formula(paste0("cbind(", paste(names(rows), collapse = ", "), ") ~ 1"))
cells <- fetch("SELECT variable, probability FROM starts, bayes.tables(model)
                WHERE name = 'latent classes' ORDER BY state, given")
start <- lapply(names(rows), function(name) matrix(cells$probability[cells$variable == name], nrow = 5))

long <- time_polca("poLCA", formula, rows, start)
report("Log likelihoods, 21 iterations from the same start", "latent classes", long)
