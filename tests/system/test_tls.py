"""Pinned keys, CAs and ciphers."""

import base64
import hashlib
import subprocess

from fake_bmc import certificate


def pin_by_openssl(path):
    command = ["openssl", "pkey", "-in", path.with_suffix(".key"), "-pubout", "-outform", "der"]
    key = subprocess.run(command, check=True, capture_output=True).stdout
    return "sha256//" + base64.b64encode(hashlib.sha256(key).digest()).decode()


def test_add_contacts_nothing_and_discover_pins_the_key(rackhelm, bmc):
    assert (rackhelm.column("trust", "endpoint", "list"), bmc.requests) == (["first-use"], [])
    rackhelm.run("discover")
    assert rackhelm.column("key", "endpoint", "list") == [pin_by_openssl(certificate())]


def test_a_changed_key_gets_no_request_until_it_is_trusted(rackhelm, bmc):
    rackhelm.run("discover")
    bmc.present(certificate("other"))
    bmc.requests.clear()
    for command in ("discover", "sensors", "power off n1 -y", "endpoint dump n1"):
        rackhelm.fails("tls-key-changed", *command.split())
    assert bmc.requests == []

    rackhelm.run("endpoint", "trust", "n1")
    assert not any({"authorization", "x-auth-token"} & set(r.headers) for r in bmc.requests)
    assert rackhelm.column("power", "power", "status") == ["on"]
    assert pin_by_openssl(certificate("other")) in rackhelm.column("detail", "journal")[-1]


def test_trust_shows_both_keys_and_asks_on_a_terminal(rackhelm, bmc):
    rackhelm.run("discover")
    bmc.present(certificate("other"))
    status, screen = rackhelm.answer("n\n", "endpoint", "trust", "n1")
    assert status == 4
    assert f"{pin_by_openssl(certificate())} -> {pin_by_openssl(certificate('other'))}" in screen
    rackhelm.fails("tls-key-changed", "power", "status")


def test_a_key_given_beforehand_is_held_to(rackhelm, serve):
    right, wrong = pin_by_openssl(certificate()), pin_by_openssl(certificate("other"))
    rackhelm.add("n1", serve().url, "--key", wrong)
    rackhelm.fails("tls-key-changed", "discover")
    rackhelm.fails("tls-key-changed", "endpoint", "trust", "n1", "--key", wrong)
    rackhelm.run("endpoint", "trust", "n1", "--key", right)
    rackhelm.run("discover")


def test_a_ca_verifies_the_signer_and_the_name(rackhelm, serve):
    good, stranger, misnamed = serve(), serve(), serve(host="127.0.0.2")
    stranger.present(certificate("other"))
    for name, server in (("good", good), ("misnamed", misnamed), ("stranger", stranger)):
        rackhelm.add(name, server.url, "--ca", certificate())
    errors = rackhelm.column("error", "discover", status=3)
    assert errors == [None, "tls-untrusted", "tls-untrusted"]
    assert stranger.requests == misnamed.requests == []


def test_a_cipher_list_holds_for_its_endpoint_alone(rackhelm, serve):
    # OpenSSL's default leaves CCM out in every release, which is not so for RSA key exchange.
    for name in ("old1", "old2"):
        rackhelm.add(name, serve(key="rsa", ciphers="AES256-CCM").url)
    rackhelm.configure("[endpoint old1]\nciphers = AES256-CCM:AES256-SHA\n")
    assert rackhelm.column("error", "discover", status=3) == [None, "tls-handshake"]


def test_plain_http_needs_permission(rackhelm, serve):
    server = serve(tls=False)
    arguments = ("endpoint", "add", "n1", server.url, "--user=admin", "--password-file=password")
    rackhelm.fails("plaintext", *arguments, status=2)
    rackhelm.run(*arguments, "--allow-plaintext")
    assert rackhelm.column("nodes", "discover") == [1]
