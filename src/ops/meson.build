ops = declare_dependency(
  link_with: static_library(
    'ops',
    'change.c',
    'collector.c',
    'config.c',
    'discovery.c',
    'edit.c',
    'fanout.c',
    'guard.c',
    'power.c',
    'report.c',
    'run.c',
    'sampling.c',
    'site.c',
    dependencies: store,
  ),
  dependencies: store,
)
