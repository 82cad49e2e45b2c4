table_name: bayes_segment_profiles
sql: |
  SELECT variable || ': ' || state AS answer, coalesce(given ->> 'class', 'Total') AS segment, estimate
  FROM bayes.crosstab(bayes.load('segments')) WHERE variable <> 'class'
columns:
  - {column_name: answer, type: TEXT}
  - {column_name: segment, type: TEXT}
  - {column_name: estimate, type: DOUBLE PRECISION}
metrics:
  - {metric_name: Share, expression: max(estimate)}
uuid: 96d4a010-a9bd-5ce2-b088-00330933e7f4
database_uuid: 937e96a9-89ee-594f-b66c-3bc85da1595c
version: 1.0.0
