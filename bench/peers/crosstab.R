# The survey package's svyby on table answers. Every question costs the same, so only one is timed.

suppressMessages(library(survey))
rows <- fetch("TABLE answers")
design <- svydesign(~psu, strata = ~stratum, weights = ~wt, data = rows[c("psu", "stratum", "wt", "banner", "q1")])
seconds <- system.time(shares <- svyby(~factor(q1), ~banner, design, svymean))[["elapsed"]]
report("svyby", c("load", "run"), c(attr(rows, "seconds"), 20 * seconds))

cells <- paste(rep(1:5, each = 4), 0:3)
report("svyby: shares and standard errors", c(paste("share", cells), paste("error", cells)),
       c(coef(shares), unlist(SE(shares))))
