table_name: bayes_segment_sizes
sql: |
  SELECT state AS segment, probability AS share
  FROM bayes.tables(bayes.load('segments')) WHERE variable = 'class'
columns:
  - {column_name: segment, type: TEXT}
  - {column_name: share, type: DOUBLE PRECISION}
metrics:
  - {metric_name: Share, expression: max(share)}
uuid: 15cb343a-031f-55b1-9cbc-858eeaa8382f
database_uuid: 937e96a9-89ee-594f-b66c-3bc85da1595c
version: 1.0.0
