rackhelm-endpoint(1)

# NAME

rackhelm-endpoint - enrol BMCs, and manage their logins and keys

# SYNOPSIS

*rackhelm endpoint add* _NAME_ _URL_ *--user* _USER_ _PASSWORD-OPTION_ [_OPTION_...]++
*rackhelm endpoint set* _TARGETS_ _OPTION_...++
*rackhelm endpoint list* [_TARGETS_]++
*rackhelm endpoint trust* _TARGETS_ [*--key* _PIN_]++
*rackhelm endpoint unlock* _TARGETS_++
*rackhelm endpoint remove* _TARGETS_++
*rackhelm endpoint dump* _NAME_ [*--out* _FILE_]

# DESCRIPTION

An endpoint is an address that rackhelm logs in to: a BMC, a chassis manager or
a PDU.

*endpoint add*
	Stores one, and contacts nothing; *discover* comes next. _URL_ is
	https://HOST[:PORT], or just the host. A name starts with a letter or a
	digit, and holds only those, ".", "\_" and "-".

*endpoint set*
	Changes what the options give, and keeps the rest, the pinned key too. An
	empty *--ca* or *--rack* takes it away.

*endpoint list*
	Fields: *endpoint*, *url*, *user*, *tags*, *trust* (pinned, ca, first-use
	or plaintext), *held* (see *LOGINS*), *key*, *ca*, *password_file*, *password_env*,
	*password_command*, *rack*, *u*, *height*, *nodes* and *discovered*.

*endpoint trust*
	Pins the key that each presents now, sending no credentials. On a terminal
	it shows the old and the new key, and asks. Without a terminal, replacing
	several keys at once takes *--yes*.

*endpoint unlock*
	Gives a password that was refused two more tries.

*endpoint remove*
	Forgets endpoints with their nodes and tags. The devices are not touched,
	and the journal keeps its entries. On a terminal it asks first.

*endpoint dump*
	Captures what a BMC serves as one JSON object, a resource a line, for a
	report or for *rackhelm-sim --replay*. Passwords and keys are nulled;
	serial numbers and addresses are not.

# OPTIONS

*--user* _USER_
	The account. Reading needs the ReadOnly role, and power the Operator role.

*--password-file* _FILE_, *--password-env* _VAR_, *--password-command* _CMD_
	Where the password is: the first line of a file, of a variable, or of what
	a shell command prints. Only this reference is stored. A process runs a
	command once for all the endpoints that share it.

*--ca* _FILE_
	Verify the certificate and its name against this CA, and pin nothing.

*--key* _PIN_
	The key to expect, as sha256//BASE64, which is curl's form.

*--allow-plaintext*
	Accept an http:// URL, over which the password travels in the clear.

*--rack* _NAME_, *--u* _N_, *--height* _N_
	Its rack, its lowest unit counted from 1, and its height. They place it in
	the console's rack view, and power-ons are staggered rack by rack.

*--tag* _TAG_
	With *add*, a tag for it and all that is behind it. It may be repeated.

*--url* _URL_
	With *set*, the new address.

*--out* _FILE_
	With *dump*, write to this file, with mode 0600. It replaces only an
	earlier dump.

# TRUST

Without *--ca* or *--key*, the key that the BMC presents at the first contact is
pinned. From then on another key is refused before any request is sent.
Credentials never follow a redirect or a link to another host, nor from https to
http.

# LOGINS

A short command uses Basic authentication, which is one round trip. Discovery
and the console use one session for each BMC, and close it on every way out.
After a crash, the next command that reaches the BMC closes it. Where either
way is off or full, the other is used.

A password that the BMC refuses is tried twice, by all processes and endpoints of
a database together, and then held until the secret changes or you run
*endpoint unlock*. Until a secret has worked, and after a refusal, a try that
gets no answer counts too, for 15 minutes. It does not count for a secret that
worked last time, so a BMC that hung can be used as soon as it is back. To tell
passwords apart, the database keeps 16 bits of a hash of one that failed.

The count can be exceeded in three cases:

- A password that worked goes bad, and the BMC does not answer with a refusal.
- A process is killed with SIGKILL while its try is under way.
- A password is changed on a BMC without sessions. Each process that is reading
  it at that instant may have two requests under way.

# EXAMPLES

```
rackhelm endpoint add r1n01 10.0.1.1 --user ops --password-file ~/.bmc \\
    --rack r1 --u 1 --height 2 --tag compute
rackhelm endpoint add r1box1 box1.mgmt --user ops \\
    --password-command 'pass show bmc' --ca /etc/ssl/site-ca.pem
rackhelm endpoint set r1 --password-env BMC_PASSWORD
rackhelm endpoint trust r1n01
rackhelm endpoint dump r1n01 --out r1n01.json
```

# ERRORS

*name-taken*, *plaintext*, *bad-value*, *file*, *secret*, *bmc-auth*,
*bmc-auth-held*, *tls-key-changed*, *tls-untrusted*; see
*rackhelm-troubleshooting*(7).

# SEE ALSO

*rackhelm*(1), *rackhelm-discover*(1), *rackhelm.conf*(5)
