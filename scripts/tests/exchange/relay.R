# Lists the cells that bnlearn reads in each exported file, and has it write the network again.
library(bnlearn)

cells <- function(node) {
  table <- as.data.frame(node$prob, stringsAsFactors = FALSE)
  given <- vapply(seq_len(nrow(table)), function(row) {
    toString(sprintf('"%s": "%s"', node$parents, unlist(table[row, node$parents])))
  }, "")
  sprintf('{"variable": "%s", "given": {%s}, "state": "%s", "probability": %.17g}',
          node$node, given, table[[1]], table$Freq)
}

report <- t(vapply(c("plain", "spaced"), function(name) {
  network <- read.bif(paste0(name, ".bif"))
  write.bif("copy.bif", network)
  c("bnlearn", name, "bif", sprintf("[%s]", toString(unlist(lapply(network, cells)))),
    paste(readLines("copy.bif"), collapse = "\n"))
}, character(5)))
write.table(report, "bnlearn.csv", sep = ",", qmethod = "double", row.names = FALSE, col.names = FALSE)
