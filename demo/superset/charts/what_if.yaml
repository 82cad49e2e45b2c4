slice_name: What if
description: The vote of a person of whom only the filters are known.
viz_type: echarts_timeseries_bar
params:
  viz_type: echarts_timeseries_bar
  x_axis: vote
  metrics: [Probability]
  orientation: horizontal
  groupby: []
  y_axis_format: .0%
  show_value: true
  show_legend: false
uuid: 726e73d6-6f12-5165-a9ef-8390874445d9
dataset_uuid: 8f8ae328-d053-5224-bc9d-a5d7acd7c90f
version: 1.0.0
