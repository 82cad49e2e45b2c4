slice_name: Predicted vote by region
description: The mean probability of each vote, among the respondents who pass the filters.
viz_type: echarts_timeseries_bar
params:
  viz_type: echarts_timeseries_bar
  x_axis: region
  metrics: [Share]
  groupby: [vote]
  y_axis_format: .0%
  show_value: true
  show_legend: true
uuid: 5354d968-1b0f-5044-af1a-db989af2b12c
dataset_uuid: 20dcc9a6-db12-50b6-9d17-2198349cce12
version: 1.0.0
