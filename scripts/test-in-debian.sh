#!/bin/sh
# Compiles the whole library, and certifies the examples, with the Coq of a Debian suite.
# The root is made once, in build/SUITE.
set -eu
root=build/$1

if [ ! -e "$root/ready" ]; then
    sh scripts/debian-root.sh "$1" "$root" \
        coq libcoq-coquelicot libcoq-flocq libcoq-interval gcc make python3
    touch "$root/ready"
fi

python=$(chroot "$root" python3 -c 'import sys; print("%d.%d" % sys.version_info[:2])')
rm -rf "$root/opt/certgen" "$root/examples"
"${PIP:-pip}" install --quiet --no-compile --only-binary :all: --python-version "$python" \
    --target "$root/opt/certgen" .
cp -r examples "$root/examples"

chroot "$root" env -i HOME=/root PATH=/usr/bin:/opt/certgen/bin PYTHONPATH=/opt/certgen sh -ec '
    python3 -m certgen doctor --build
    for example in /examples/*.c; do
        python3 -m certgen verify "$example"
        make -C "${example%.c}.cert" check
    done'
