table_name: bayes_education
sql: |
  SELECT state AS education FROM bayes.labels(bayes.load('vote')) WHERE variable = 'education'
columns:
  - {column_name: education, type: TEXT}
uuid: 3646a893-2912-5419-8ffc-e294905c3707
database_uuid: 937e96a9-89ee-594f-b66c-3bc85da1595c
version: 1.0.0
