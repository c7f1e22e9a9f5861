#!/bin/sh
# usage: debian-root.sh SUITE FOLDER PACKAGE...
# Makes a minimal Debian root with those packages, from the mirror that this machine's apt uses.
set -eu
suite=$1 root=$2
shift 2

mirror=${MIRROR:-$(apt-get indextargets --format '$(REPO_URI)' | grep -v security | head -n 1)}
mkdir -p "$root"
debootstrap --variant=minbase "$suite" "$root" "$mirror"
chroot "$root" env DEBIAN_FRONTEND=noninteractive apt-get install -y -qq --no-install-recommends "$@"
