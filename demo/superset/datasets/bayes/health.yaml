table_name: bayes_health
sql: |
  SELECT name, status, reason, live_version, last_run FROM bayes.health
columns:
  - {column_name: name, type: TEXT}
  - {column_name: status, type: TEXT}
  - {column_name: reason, type: TEXT}
  - {column_name: live_version, type: INTEGER}
  - {column_name: last_run, type: TIMESTAMP WITH TIME ZONE}
uuid: 646b2b4a-8875-5676-8960-e749f4d6b431
database_uuid: 937e96a9-89ee-594f-b66c-3bc85da1595c
version: 1.0.0
