slice_name: Key drivers of the vote
description: Each question's share of what the model explains, with its 95% interval.
viz_type: table
params:
  viz_type: table
  query_mode: raw
  all_columns: [variable, share, lower, upper]
  order_by_cols: ['["share", false]']
  show_cell_bars: true
  column_config:
    share: {d3NumberFormat: .1%}
    lower: {d3NumberFormat: .1%, showCellBars: false}
    upper: {d3NumberFormat: .1%, showCellBars: false}
uuid: e152cb3d-9dfb-5edd-98f1-b7512efdf5a8
dataset_uuid: 64837123-76b5-57c9-bb02-cfb0ca324e17
version: 1.0.0
