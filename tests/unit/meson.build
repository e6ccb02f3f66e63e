# A row builds and runs test_NAME.c against what it names.
unit_tests = {
  'cancel': base,
  'model': model,
  'nodeset': base,
  'text': base,
  'units': base,
}

foreach name, tested : unit_tests
  test(
    name,
    executable('test_' + name, 'test_' + name + '.c', dependencies: [tested, cmocka]),
    env: {'CMOCKA_MESSAGE_OUTPUT': 'TAP'},
    protocol: 'tap',
    suite: 'unit',
    timeout: 300,
  )
endforeach

# For tests/system/test_nodeset_clustershell.py.
executable('nodeset_driver', 'nodeset_driver.c', dependencies: base)
