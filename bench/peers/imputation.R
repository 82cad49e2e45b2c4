# Ten imputations of table t by mice: with its default methods, and with matching for every column.

suppressMessages(library(mice))
rows <- fetch("TABLE t", stringsAsFactors = TRUE, na.strings = "")
impute <- function(rows, ...) complete(mice(rows, m = 10, seed = 1, printFlag = FALSE, ...), "long")

filled <- measure("mice", rows, impute)
measure("mice, matching only", rows, function(rows) impute(rows, method = "pmm"))
report("mice: completed means", c("y1", "y2", "y1 y2", "yes"),
       with(filled, c(mean(y1), mean(y2), mean(y1 * y2), mean(buys == "yes"))))
