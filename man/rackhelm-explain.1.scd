rackhelm-explain(1)

# NAME

rackhelm-explain - give the symptom, cause and fix of an error

# SYNOPSIS

*rackhelm explain* [_CODE_]

# DESCRIPTION

*explain* prints the section of *rackhelm-troubleshooting*(7) for the code that
an error gives in brackets, or lists all codes. The text is built in, so it
needs no manual, database or network. Fields: *code*, *symptom*, *cause*, *fix*.

# EXAMPLES

```
rackhelm explain bmc-auth
rackhelm explain
```

# ERRORS

*bad-value*, for a code that does not exist.

# SEE ALSO

*rackhelm*(1), *rackhelm-troubleshooting*(7)
