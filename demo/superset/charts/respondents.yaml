slice_name: Base
description: The rows of the survey that pass the filters.
viz_type: big_number_total
params:
  viz_type: big_number_total
  metric: Respondents
  y_axis_format: ",d"
  header_font_size: 0.2
  subheader: respondents
  subheader_font_size: 0.125
uuid: a17f1bd3-a64a-5f05-a8ee-b0500c4e3226
dataset_uuid: 20dcc9a6-db12-50b6-9d17-2198349cce12
version: 1.0.0
