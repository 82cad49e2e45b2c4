# poLCA on table answers, with the covariate x, from the tables of the model in table start.

suppressMessages(library(poLCA))
rows <- fetch("TABLE answers")
items <- setdiff(names(rows), "x")
formula <- as.formula(paste0("cbind(", paste(items, collapse = ", "), ") ~ x"))
cells <- fetch("SELECT variable, probability FROM start, bayes.tables(model) ORDER BY state, given")
start <- lapply(items, function(name) matrix(cells$probability[cells$variable == name], nrow = 5))

long <- time_polca("poLCA", formula, rows, start)
report("Log likelihood, 21 iterations from the same start", "with a covariate", long)
