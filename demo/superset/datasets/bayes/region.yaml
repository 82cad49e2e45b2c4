table_name: bayes_region
sql: |
  SELECT state AS region FROM bayes.labels(bayes.load('vote')) WHERE variable = 'region'
columns:
  - {column_name: region, type: TEXT}
uuid: 3de5545b-c534-532c-8a3a-ca6c423707dc
database_uuid: 937e96a9-89ee-594f-b66c-3bc85da1595c
version: 1.0.0
