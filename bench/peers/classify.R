# bnlearn's naive Bayes, TAN and Chow-Liu tree on table alarm: learning, tables and scoring.

suppressMessages(library(bnlearn))
rows <- fetch_factors("alarm")

fit <- function(graph) bn.fit(graph, rows, replace.unidentifiable = TRUE)
# It warns that the directions are arbitrary, as a tree's are.
orient <- function(tree) suppressWarnings(cextend(tree))
models <- list(
  "naive Bayes" = measure("bnlearn naive Bayes", rows, function(r) fit(naive.bayes(r, "BP"))),
  "TAN" = measure("bnlearn TAN", rows, function(r) fit(tree.bayes(r, "BP"))),
  "Chow-Liu" = measure("bnlearn Chow-Liu", rows, function(r) fit(orient(chow.liu(r)))))

for (node in models[["naive Bayes"]]) {
  cells <- do.call(paste, expand.grid(dimnames(node$prob)))
  report("bnlearn: naive Bayes tables", paste(node$node, cells), node$prob)
}

for (name in c("TAN", "Chow-Liu")) {
  edges <- apply(arcs(models[[name]]), 1, function(ends) paste(sort(ends, method = "radix"), collapse = " "))
  report(sprintf("bnlearn: %s edges", name), edges, 1)
}

for (name in c("naive Bayes", "TAN")) {
  measure(paste("bnlearn predict", name), rows, function(r) predict(models[[name]], r))
  labels <- predict(models[[name]], head(rows, 10000), prob = TRUE)
  report(sprintf("bnlearn: %s predictions, 10,000 rows", name), paste(seq_along(labels), labels),
         apply(attr(labels, "prob"), 2, max))
}
