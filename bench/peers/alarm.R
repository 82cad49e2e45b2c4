# Structure search on rows simulated from the ALARM network.
#
#   alarm.R simulate ROWS.csv N    writes the rows, and the network to alarm.bif
#   alarm.R hc|tabu ROWS.csv       times a search, and writes its BIC to hc.bic or tabu.bic

suppressMessages(library(bnlearn))
arguments <- commandArgs(trailingOnly = TRUE)
task <- arguments[1]

if (task == "simulate") {
  graph <- model2network(paste0(
    "[HIST|LVF][CVP|LVV][PCWP|LVV][HYP][LVV|HYP:LVF][LVF][STKV|HYP:LVF][ERLO][HRBP|ERLO:HR]",
    "[HREK|ERCA:HR][ERCA][HRSA|ERCA:HR][ANES][APL][TPR|APL][ECO2|ACO2:VLNG][KINK]",
    "[MINV|INT:VLNG][FIO2][PVS|FIO2:VALV][SAO2|PVS:SHNT][PAP|PMB][PMB][SHNT|INT:PMB][INT]",
    "[PRSS|INT:KINK:VTUB][DISC][MVS][VMCH|MVS][VTUB|DISC:VMCH][VLNG|INT:KINK:VTUB]",
    "[VALV|INT:VLNG][ACO2|VALV][CCHL|ACO2:ANES:SAO2:TPR][HR|CCHL][CO|HR:STKV][BP|CO:TPR]"))
  set.seed(1)
  network <- bn.fit(graph, alarm, method = "bayes")
  write.bif("alarm.bif", network)
  rows <- rbn(network, as.numeric(arguments[3]))
  write.csv(rows[names(alarm)], arguments[2], row.names = FALSE)
} else {
  rows <- read.csv(arguments[2], colClasses = "factor")
  for (run in 1:2) {
    cat(system.time(graph <- match.fun(task)(rows))[["elapsed"]], "\n")
  }
  cat(-2 * score(graph, rows, type = "bic"), "\n", file = paste0(task, ".bic"))
}
