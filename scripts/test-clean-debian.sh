#!/bin/sh
# Runs the README's `make check` and `make test` on the last commit, in a new Debian 12 root that
# has only make and Python. PYTEST_ADDOPTS can select tests.
set -eu
root=build/clean-debian

rm -rf "$root"
sh scripts/debian-root.sh bookworm "$root" make python3
git archive --prefix=certgen/ HEAD | tar -x -C "$root"
cp /etc/ssl/certs/ca-certificates.crt "$root/host-authorities.crt"  # For pip behind a proxy.

# The sanitizers and the browser need /proc, which is mounted for these processes alone.
unshare --pid --fork --kill-child --mount-proc="$root/proc" chroot "$root" \
    env -i HOME=/root PATH=/usr/sbin:/usr/bin PIP_CERT=/host-authorities.crt \
    PYTEST_ADDOPTS="${PYTEST_ADDOPTS:-}" sh -ec 'cd /certgen; make check; make test'
