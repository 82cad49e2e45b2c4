# Writes public tables as CSV files, and tables.sql to load them. In each, "y" is the class, and "fold"
# deals the rows at random into five.

tables <- read.table(header = TRUE, text = "
  package   name        class
  carData   BEPS        vote
  carData   Chile       vote
  carData   WVS         poverty
  kernlab   spam        type
  mlbench   Soybean     Class
  mlbench   Vehicle     Class
  modeldata attrition   Attrition
  modeldata credit_data Status
  modeldata mlc_churn   churn")

sql_type <- function(column) {
  if (is.factor(column)) "text" else if (is.integer(column)) "integer" else "float8"
}

export <- function(package, name, class) {
  data(list = name, package = package, envir = environment())
  rows <- as.data.frame(get(name))
  rows <- rows[!is.na(rows[[class]]), ]
  names(rows)[names(rows) == class] <- "y"
  set.seed(1)
  rows$fold <- sample(nrow(rows)) %% 5L
  data.table::fwrite(rows, paste0(name, ".csv"))
  columns <- paste0('"', names(rows), '" ', sapply(rows, sql_type), collapse = ", ")
  c(sprintf('CREATE TABLE "%s" (%s);', name, columns),
    sprintf("\\copy \"%s\" FROM '%s.csv' CSV HEADER", name, name),
    sprintf("INSERT INTO tables VALUES ('%s', '%s');", name, package))
}

writeLines(unlist(Map(export, tables$package, tables$name, tables$class)), "tables.sql")
