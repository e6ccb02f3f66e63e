"""What only a large site, or the outage of many BMCs, brings out."""

import json
import sqlite3
from contextlib import closing

from console_site import STILL, discovered_site


def test_when_one_bmc_comes_back_the_others_are_tried_at_once(rackhelm, simulate):
    simulator = simulate("--servers", "12")
    rackhelm.enrol(simulator)
    simulator.fault("all", "down")
    watch = rackhelm.start("sensors", "--watch", "--interval=1h", "--timeout=60s", "-o", "jsonl")

    def wait_for_all(error):
        unseen = {bmc["name"] for bmc in simulator.bmcs}
        while unseen:
            row = json.loads(watch.stdout.readline())
            if row.get("error") == error:
                unseen.discard(row["target"])

    wait_for_all("bmc-unreachable")
    simulator.fault("all", "down", False)
    # A new secret's reference has this one endpoint read before its hour is up.
    (rackhelm.folder / "copy").write_text("simulated")
    rackhelm.run("endpoint", "set", "n001", "--password-file=copy")
    wait_for_all(None)


def test_the_console_goes_from_its_first_rows_to_the_whole_inventory(tmp_path):
    with discovered_site(tmp_path, "--servers", 1) as site:
        with closing(sqlite3.connect(site.database)) as db, db:
            for number in range(5000, 1, -1):
                added = "INSERT INTO endpoint (name, url) VALUES (?, 'none://')"
                endpoint = db.execute(added, [f"m{number}"]).lastrowid
                db.execute(
                    "INSERT INTO asset (endpoint_id, name, kind, uri) VALUES (?, ?, 'node', '/')",
                    [endpoint, f"m{number}"],
                )
        with site.console(*STILL) as console:
            console.press("G")
            console.wait_for("5000 nodes", "5000/5000", "n001")
