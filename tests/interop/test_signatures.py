"""Signed and pseudonymized bundles under the real Stepfork, and minisign's keys with a password."""

import sys

from commands import ROOT, module, run

ORDER = ROOT / "fixtures/bundles/order.sftrace"


def test_stepfork_verifies_a_signed_and_pseudonymized_bundle():
    run("sf-keygen")
    options = ["--sign", "sf.key", "--pseudonymize", r"/ORD-(\d+)/"]
    assert not run("sf-hash", *options, "--seal", "run.sftrace", ORDER).stderr
    module("stepfork", "validate", "--verify-integrity", "run.sftrace")
    run("minisign", "-V", "-p", "sf.pub", "-m", "run.sftrace/integrity.json")


def test_a_key_with_a_password_is_unlocked_from_the_terminal_or_the_environment():
    run("minisign", "-G", "-s", "sf.key", "-p", "sf.pub", stdin="open sesame\n" * 2)
    sign = ["sf-hash", "--sign", "sf.key", "--seal", "run.sftrace", ORDER]
    assert "has a password" in run("setsid", "--wait", *sign, status=2).stderr
    assert "password is wrong" in run("env", "SF_KEY_PASSWORD=guess", *sign, status=2).stderr
    typed = run(sys.executable, ROOT / "tests/terminal.py", "open sesame\n", *sign)
    assert "sesame" not in typed.stdout
    run("minisign", "-V", "-p", "sf.pub", "-m", "run.sftrace/integrity.json")
