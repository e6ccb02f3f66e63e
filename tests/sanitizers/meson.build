# Read only for a sanitized build, ahead of everything that links GLib, which it may replace.
if get_option('b_sanitize') == 'thread'
  wrapped = [
    'g_atomic_ref_count_dec',
    'g_cond_wait',
    'g_cond_wait_until',
    'g_mutex_lock',
    'g_mutex_trylock',
    'g_mutex_unlock',
    'g_once_init_enter',
    'g_once_init_leave',
  ]
  static_glib = dependency('glib-2.0', static: true, include_type: 'system')
  glib = declare_dependency(
    link_with: static_library('tsan_glib', 'tsan_glib.c', dependencies: static_glib),
    link_args: '-Wl,--wrap=' + ',--wrap='.join(wrapped),
    dependencies: static_glib,
  )
elif cc.get_id() == 'gcc' and get_option('b_sanitize') == 'address,undefined'
  # As two shared libraries, GCC's runtimes each keep a log, and UBSan's ignores log_path.
  add_project_link_arguments('-static-libasan', '-static-libubsan', language: 'c')
endif

executable('canary', 'canary.c', dependencies: [glib, threads])
