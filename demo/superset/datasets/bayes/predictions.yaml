table_name: bayes_predictions
sql: |
  SELECT id, region, education, p.key AS vote, p.value::float8 AS probability
  FROM survey s, jsonb_each_text(bayes.predict_proba(bayes.load('vote'), s)) p
columns:
  - {column_name: id, type: INTEGER}
  - {column_name: region, type: TEXT}
  - {column_name: education, type: TEXT}
  - {column_name: vote, type: TEXT}
  - {column_name: probability, type: DOUBLE PRECISION}
metrics:
  - {metric_name: Share, expression: avg(probability)}
  - {metric_name: Respondents, expression: count(DISTINCT id)}
uuid: 20dcc9a6-db12-50b6-9d17-2198349cce12
database_uuid: 937e96a9-89ee-594f-b66c-3bc85da1595c
version: 1.0.0
