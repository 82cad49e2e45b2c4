dashboard_title: Vote and segments
slug: bayes
published: true
position:
  DASHBOARD_VERSION_KEY: v2
  ROOT_ID: {id: ROOT_ID, type: ROOT, children: [GRID_ID]}
  GRID_ID:
    id: GRID_ID
    type: GRID
    parents: [ROOT_ID]
    children: [ROW-filtered, ROW-models, ROW-runs]
  ROW-filtered:
    id: ROW-filtered
    type: ROW
    parents: [ROOT_ID, GRID_ID]
    children: [CHART-respondents, CHART-what_if, CHART-predictions]
    meta: {background: BACKGROUND_TRANSPARENT}
  CHART-respondents:
    id: CHART-respondents
    type: CHART
    parents: [ROOT_ID, GRID_ID, ROW-filtered]
    children: []
    meta: {chartId: 1, width: 2, height: 44, uuid: a17f1bd3-a64a-5f05-a8ee-b0500c4e3226}
  CHART-what_if:
    id: CHART-what_if
    type: CHART
    parents: [ROOT_ID, GRID_ID, ROW-filtered]
    children: []
    meta: {chartId: 2, width: 4, height: 44, uuid: 726e73d6-6f12-5165-a9ef-8390874445d9}
  CHART-predictions:
    id: CHART-predictions
    type: CHART
    parents: [ROOT_ID, GRID_ID, ROW-filtered]
    children: []
    meta: {chartId: 3, width: 6, height: 44, uuid: 5354d968-1b0f-5044-af1a-db989af2b12c}
  ROW-models:
    id: ROW-models
    type: ROW
    parents: [ROOT_ID, GRID_ID]
    children: [CHART-drivers, CHART-segment_sizes, CHART-segment_profiles]
    meta: {background: BACKGROUND_TRANSPARENT}
  CHART-drivers:
    id: CHART-drivers
    type: CHART
    parents: [ROOT_ID, GRID_ID, ROW-models]
    children: []
    meta: {chartId: 4, width: 4, height: 56, uuid: e152cb3d-9dfb-5edd-98f1-b7512efdf5a8}
  CHART-segment_sizes:
    id: CHART-segment_sizes
    type: CHART
    parents: [ROOT_ID, GRID_ID, ROW-models]
    children: []
    meta: {chartId: 5, width: 3, height: 56, uuid: 15a2f819-1312-51f1-8dde-60c4e34f5035}
  CHART-segment_profiles:
    id: CHART-segment_profiles
    type: CHART
    parents: [ROOT_ID, GRID_ID, ROW-models]
    children: []
    meta: {chartId: 6, width: 5, height: 56, uuid: a717b05e-5337-5102-bb49-c3df9a6320e5}
  ROW-runs:
    id: ROW-runs
    type: ROW
    parents: [ROOT_ID, GRID_ID]
    children: [CHART-health]
    meta: {background: BACKGROUND_TRANSPARENT}
  CHART-health:
    id: CHART-health
    type: CHART
    parents: [ROOT_ID, GRID_ID, ROW-runs]
    children: []
    meta: {chartId: 7, width: 12, height: 24, uuid: a0ead5c7-c000-5d85-838b-8f387c771ca0}
metadata:
  color_scheme: supersetColors
  # A click on a bar would filter some charts and not others.
  cross_filters_enabled: false
  native_filter_configuration:
    - id: NATIVE_FILTER-region
      name: Region
      type: NATIVE_FILTER
      filterType: filter_select
      targets: [{column: {name: region}, datasetUuid: 3de5545b-c534-532c-8a3a-ca6c423707dc}]
      controlValues: {multiSelect: true, enableEmptyFilter: false, inverseSelection: false}
      defaultDataMask: {extraFormData: {}, filterState: {}, ownState: {}}
      cascadeParentIds: []
      scope: {rootPath: [ROOT_ID], excluded: [4, 5, 6, 7]}
    - id: NATIVE_FILTER-education
      name: Education
      type: NATIVE_FILTER
      filterType: filter_select
      targets: [{column: {name: education}, datasetUuid: 3646a893-2912-5419-8ffc-e294905c3707}]
      controlValues: {multiSelect: true, enableEmptyFilter: false, inverseSelection: false}
      defaultDataMask: {extraFormData: {}, filterState: {}, ownState: {}}
      cascadeParentIds: []
      scope: {rootPath: [ROOT_ID], excluded: [4, 5, 6, 7]}
uuid: 0f6ac184-288d-543c-ba8e-f669f32ccb1f
version: 1.0.0
