base_dependencies = [glib, jansson, libm, threads]
base = declare_dependency(
  link_with: static_library(
    'base',
    'cancel.c',
    'error.c',
    'json.c',
    'loop.c',
    'nodeset.c',
    'nodeset_fold.c',
    'process.c',
    'secret.c',
    'text.c',
    'units.c',
    include_directories: root_include,
    dependencies: base_dependencies,
  ),
  include_directories: root_include,
  dependencies: base_dependencies,
)
