slice_name: Segment profiles
description: The share who give each answer, in each segment and in total.
viz_type: heatmap_v2
params:
  viz_type: heatmap_v2
  x_axis: segment
  groupby: answer
  metric: Share
  sort_x_axis: alpha_asc
  sort_y_axis: alpha_desc
  normalize_across: heatmap
  linear_color_scheme: schemeBlues
  value_bounds: [0, 1]
  y_axis_format: .0%
  show_values: true
  show_legend: false
  show_percentage: false
  xscale_interval: 1
  yscale_interval: 1
  left_margin: auto
  bottom_margin: 25
uuid: a717b05e-5337-5102-bb49-c3df9a6320e5
dataset_uuid: 96d4a010-a9bd-5ce2-b088-00330933e7f4
version: 1.0.0
