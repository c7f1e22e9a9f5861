#!/bin/sh
# Installs the Debian packages that are missing for one of the cases below.
# Where it cannot, it prints the commands to run.
set -eu

missing=""
need() {
    package=$1
    shift
    "$@" >/dev/null 2>&1 || missing="$missing $package"
}
has() { command -v "$1"; }
coq() { if has coqc >/dev/null; then coqc "$@"; else rocq compile "$@"; fi; }
has_coq_library() {
    installed=$(coq -where)/user-contrib
    for folder in $(echo "$installed:${COQPATH:-}:${ROCQPATH:-}" | tr : ' '); do
        [ -d "$folder/$1" ] && return 0
    done
    return 1
}

case $1 in
python)
    need python3-venv "${PYTHON:-python3}" -c 'import ensurepip'
    ;;
check)
    need gcc has cc
    need coq coq --version
    need libcoq-coquelicot has_coq_library Coquelicot
    need libcoq-flocq has_coq_library Flocq
    need libcoq-interval has_coq_library Interval
    ;;
test)
    need libc6-dev test -e /usr/include/math.h
    need libfftw3-dev test -e /usr/include/fftw3.h
    need git has git
    need valgrind has valgrind
    need chromium has chromium
    ;;
bench)
    need gap-core has gap
    need gappa has gappa
    need libcoq-gappa has_coq_library Gappa
    ;;
debootstrap)
    need debootstrap has debootstrap
    ;;
esac
[ -n "$missing" ] || exit 0

as_root() { if [ "$(id -u)" = 0 ]; then "$@"; else sudo -n "$@"; fi; }
echo "installing$missing"
if has apt-get >/dev/null && as_root apt-get update -qq &&
    as_root env DEBIAN_FRONTEND=noninteractive apt-get install -y -qq --no-install-recommends $missing
then
    exit 0
fi
cat >&2 <<TEXT
Could not install:$missing
On Debian or Ubuntu, run:
    sudo apt-get install$missing
Elsewhere, Coq and its libraries come from opam:
    opam repo add coq-released https://coq.inria.fr/opam/released
    opam install coq coq-coquelicot coq-flocq coq-interval
TEXT
exit 1
