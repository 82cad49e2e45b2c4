# bnlearn's searches on table cases, and its score for the network in table found.

suppressMessages(library(bnlearn))
rows <- fetch_factors("cases")
bic <- function(graph) -2 * score(graph, rows, type = "bic")

measure("bnlearn hc", rows, hc)
best <- measure("bnlearn tabu", rows, tabu)
report("bnlearn tabu", "bic", bic(best))

ours <- empty.graph(names(rows))
arcs(ours) <- as.matrix(fetch("SELECT parent, child FROM found, bayes.edges(model)"))
report("bnlearn: BIC of our network", "bic", bic(ours))
