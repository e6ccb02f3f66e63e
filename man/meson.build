scdoc = find_program('scdoc', native: true)

pages = [
  'rackhelm.1',
  'rackhelm-console.1',
  'rackhelm-demo.1',
  'rackhelm-discover.1',
  'rackhelm-endpoint.1',
  'rackhelm-explain.1',
  'rackhelm-identify.1',
  'rackhelm-journal.1',
  'rackhelm-ls.1',
  'rackhelm-power.1',
  'rackhelm-sensors.1',
  'rackhelm-sim.1',
  'rackhelm-tag.1',
  'rackhelm.conf.5',
  'rackhelm-hacking.7',
  'rackhelm-redfish.7',
  'rackhelm-troubleshooting.7',
]

foreach page : pages
  custom_target(
    page,
    input: page + '.scd',
    output: page,
    command: scdoc,
    feed: true,
    capture: true,
    install: true,
    install_dir: get_option('mandir') / 'man' + page.split('.')[-1],
  )
endforeach

# Commands that share the page of their family.
foreach alias, page : {'rackhelm-show.1': 'rackhelm-ls.1', 'rackhelm-rename.1': 'rackhelm-tag.1'}
  install_symlink(alias, pointing_to: page, install_dir: get_option('mandir') / 'man1')
endforeach
