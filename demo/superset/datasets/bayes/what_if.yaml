table_name: bayes_what_if
sql: |
  SELECT state AS vote, probability
  FROM bayes.posterior(bayes.load('vote'), jsonb_build_object(
    'region', '{{ filter_values("region") | tojson }}'::jsonb,
    'education', '{{ filter_values("education") | tojson }}'::jsonb))
  WHERE variable = 'vote'
columns:
  - {column_name: vote, type: TEXT}
  - {column_name: probability, type: DOUBLE PRECISION}
metrics:
  - {metric_name: Probability, expression: max(probability)}
uuid: 8f8ae328-d053-5224-bc9d-a5d7acd7c90f
database_uuid: 937e96a9-89ee-594f-b66c-3bc85da1595c
version: 1.0.0
