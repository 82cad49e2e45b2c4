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

# Reports the time of 100 iterations of poLCA from a start, and returns the log likelihood after 21.
time_polca <- function(name, formula, rows, start) {
  # After its iterations poLCA tabulates the patterns of answers, which takes many minutes on many
  # distinct rows and is not what is timed.
  utils::assignInNamespace("poLCA.compress", function(y) list(datamat = y[1:2, ], freq = c(1, 1)), "poLCA")
  # Its set-up outlasts the iterations, so they are timed from its M step, which each calls once.
  m_step <- poLCA:::poLCA.probHat.C
  times <- c()
  utils::assignInNamespace("poLCA.probHat.C", function(...) {
    times <<- c(times, proc.time()[["elapsed"]])
    m_step(...)
  }, "poLCA")
  model <- poLCA::poLCA(formula, rows, nrow(start[[1]]), maxiter = 21, probs.start = start,
                        tol = -Inf, calc.se = FALSE, verbose = FALSE)
  stopifnot(length(times) == 21)
  report(name, c("load", "run"), c(attr(rows, "seconds"), (times[21] - times[1]) * 100 / 20))
  model$llik
}
