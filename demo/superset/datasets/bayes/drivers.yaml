table_name: bayes_drivers
sql: |
  SELECT variable, share, lower, upper FROM bayes.importance(bayes.load('vote'))
columns:
  - {column_name: variable, type: TEXT}
  - {column_name: share, type: DOUBLE PRECISION}
  - {column_name: lower, type: DOUBLE PRECISION}
  - {column_name: upper, type: DOUBLE PRECISION}
uuid: 64837123-76b5-57c9-bb02-cfb0ca324e17
database_uuid: 937e96a9-89ee-594f-b66c-3bc85da1595c
version: 1.0.0
