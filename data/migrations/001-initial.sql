-- Times are Unix microseconds. NULL is unknown.

CREATE TABLE site (
    revision INTEGER NOT NULL,  -- grows with every change to the inventory
    checked_us INTEGER NOT NULL -- when the file last passed a full check
);
INSERT INTO site VALUES (0, 0);

CREATE TABLE endpoint (
    id INTEGER PRIMARY KEY AUTOINCREMENT,
    name TEXT NOT NULL UNIQUE,
    url TEXT NOT NULL,
    user TEXT,
    secret TEXT, -- a reference, never the secret
    ca_file TEXT,
    pin TEXT,
    hints TEXT,
    rack TEXT,
    u INTEGER,
    height INTEGER,
    discovered_us INTEGER
);
CREATE INDEX endpoint_by_rack ON endpoint (rack) WHERE rack IS NOT NULL;
CREATE INDEX endpoint_by_url ON endpoint (url);

CREATE TABLE endpoint_tag (
    endpoint_id INTEGER NOT NULL REFERENCES endpoint ON DELETE CASCADE,
    tag TEXT NOT NULL,
    PRIMARY KEY (endpoint_id, tag)
) WITHOUT ROWID;

-- Nodes and chassis.
CREATE TABLE asset (
    id INTEGER PRIMARY KEY AUTOINCREMENT,
    endpoint_id INTEGER NOT NULL REFERENCES endpoint ON DELETE CASCADE,
    parent_id INTEGER,
    name TEXT NOT NULL UNIQUE,
    kind TEXT NOT NULL CHECK (kind IN ('node', 'chassis')),
    missing INTEGER NOT NULL DEFAULT 0,
    uri TEXT NOT NULL,
    poll_uri TEXT,
    label TEXT,
    type TEXT,
    manufacturer TEXT,
    model TEXT,
    serial TEXT,
    uuid TEXT,
    firmware TEXT,
    architecture TEXT,
    accelerator TEXT,
    sockets INTEGER,
    cores INTEGER,
    memory_gib REAL,
    slot INTEGER,
    controls TEXT,
    surveyed_off INTEGER NOT NULL DEFAULT 0,
    surveyed_health TEXT,
    power TEXT,
    health TEXT,
    watts REAL,
    hottest_c REAL,
    read_us INTEGER,
    UNIQUE (endpoint_id, kind, uri)
);

CREATE TABLE asset_tag (
    asset_id INTEGER NOT NULL REFERENCES asset ON DELETE CASCADE,
    tag TEXT NOT NULL,
    PRIMARY KEY (asset_id, tag)
) WITHOUT ROWID;

CREATE TABLE component (
    id INTEGER PRIMARY KEY,
    asset_id INTEGER NOT NULL REFERENCES asset ON DELETE CASCADE,
    missing INTEGER NOT NULL DEFAULT 0,
    kind TEXT NOT NULL,
    uri TEXT NOT NULL,
    name TEXT,
    manufacturer TEXT,
    model TEXT,
    serial TEXT,
    part_number TEXT,
    firmware TEXT,
    summary TEXT,
    health TEXT,
    details TEXT -- a JSON object
);
CREATE INDEX component_by_asset ON component (asset_id);

CREATE TABLE sensor (
    id INTEGER PRIMARY KEY AUTOINCREMENT,
    asset_id INTEGER NOT NULL REFERENCES asset ON DELETE CASCADE,
    missing INTEGER NOT NULL DEFAULT 0,
    name TEXT NOT NULL,
    kind TEXT NOT NULL,
    role TEXT,
    unit TEXT,
    uri TEXT NOT NULL,
    locator TEXT NOT NULL,
    bulk_uri TEXT,
    crit_low REAL,
    warn_low REAL,
    warn_high REAL,
    crit_high REAL
);
CREATE INDEX sensor_by_asset ON sensor (asset_id);

-- The spent tickets of passwords that a device refused; see src/model/keeper.h.
CREATE TABLE refused_login (
    account INTEGER NOT NULL,
    digest INTEGER NOT NULL,
    ticket INTEGER NOT NULL,
    until_us INTEGER NOT NULL,
    superseded INTEGER NOT NULL DEFAULT 0, -- another password has worked since
    PRIMARY KEY (account, digest, ticket)
) WITHOUT ROWID;

-- An owner is a byte of the lock file that a process holds for as long as it lives.
CREATE TABLE open_session (
    endpoint_id INTEGER NOT NULL REFERENCES endpoint ON DELETE CASCADE,
    uri TEXT NOT NULL,
    owner INTEGER NOT NULL,
    PRIMARY KEY (endpoint_id, uri)
) WITHOUT ROWID;

-- Targets are names, so that entries outlive what they tell of.
CREATE TABLE journal (
    id INTEGER PRIMARY KEY,
    change INTEGER NOT NULL,
    time_us INTEGER NOT NULL,
    owner INTEGER NOT NULL,
    user TEXT NOT NULL,
    target TEXT NOT NULL,
    action TEXT NOT NULL,
    reason TEXT,
    detail TEXT,
    sent INTEGER NOT NULL DEFAULT 0,
    outcome TEXT, -- NULL until it is finished
    changed INTEGER NOT NULL,
    error TEXT,
    message TEXT
);
CREATE INDEX journal_by_target ON journal (target);
