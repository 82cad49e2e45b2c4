slice_name: Retraining
description: Whether each model is being kept up to date.
viz_type: table
params:
  viz_type: table
  query_mode: raw
  all_columns: [name, status, reason, live_version, last_run]
  order_by_cols: ['["name", true]']
  show_cell_bars: false
  table_timestamp_format: "%Y-%m-%d %H:%M"
uuid: a0ead5c7-c000-5d85-838b-8f387c771ca0
dataset_uuid: 646b2b4a-8875-5676-8960-e749f4d6b431
version: 1.0.0
