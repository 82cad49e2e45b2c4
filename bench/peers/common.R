# What every R peer starts with: reading from the server, timing, and printing rows for bench.reported.

data.table::setDTthreads(1)

# Exports a query's rows and loads them. Attribute "seconds" is the time that both took.
fetch <- function(query, ...) {
  seconds <- system.time({
    copy <- sprintf("COPY (%s) TO STDOUT CSV HEADER", query)
    stopifnot(system2("psql", c("-Xc", shQuote(copy)), stdout = "export.csv") == 0)
    rows <- data.table::fread("export.csv", data.table = FALSE, ...)
  })[["elapsed"]]
  structure(rows, seconds = seconds)
}

fetch_factors <- function(table) {
  fetch(paste("TABLE", table), colClasses = "character", stringsAsFactors = TRUE)
}

report <- function(name, keys, values) {
  cat(sprintf('"%s","%s",%.17g\n', name, keys, values), sep = "")
}

# Runs a job on the rows up to three times, or for two seconds, and returns its result.
measure <- function(name, rows, job) {
  report(name, "load", attr(rows, "seconds"))
  runs <- c()
  while (length(runs) < min(3, as.numeric(Sys.getenv("BENCH_ROUNDS"))) && sum(runs) < 2) {
    runs <- c(runs, system.time(result <- job(rows))[["elapsed"]])
  }
  report(name, "run", runs)
  invisible(result)
}
