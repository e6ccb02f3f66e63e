model = declare_dependency(
  link_with: static_library(
    'model',
    'asset.c',
    'backend.c',
    'component.c',
    'endpoint.c',
    'inventory.c',
    'keeper.c',
    'name.c',
    'sample.c',
    'selection.c',
    'sensor.c',
    'state.c',
    'survey.c',
    dependencies: base,
  ),
  dependencies: base,
)
