slice_name: Segment sizes
description: Each segment's share of all respondents.
viz_type: echarts_timeseries_bar
params:
  viz_type: echarts_timeseries_bar
  x_axis: segment
  metrics: [Share]
  groupby: []
  y_axis_format: .0%
  show_value: true
  show_legend: false
uuid: 15a2f819-1312-51f1-8dde-60c4e34f5035
dataset_uuid: 15cb343a-031f-55b1-9cbc-858eeaa8382f
version: 1.0.0
