curl = dependency('libcurl', version: '>= 7.80')
crypto = dependency('libcrypto')

redfish = declare_dependency(
  link_with: static_library(
    'redfish',
    'backend.c',
    'body.c',
    'client.c',
    'http.c',
    'login.c',
    'message.c',
    'pool.c',
    'queue.c',
    'service.c',
    'session.c',
    'task.c',
    'tls.c',
    'url.c',
    'write.c',
    dependencies: [model, redfish_map, curl, crypto],
  ),
  dependencies: [model, redfish_map, curl, crypto],
)
