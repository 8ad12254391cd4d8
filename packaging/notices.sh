#!/usr/bin/env bash
# notices.sh FOLDER BINARY... copies the notice of each Debian package whose shared library the
# binaries load, and so auditwheel bundles. libhdf5 alone brings some twenty.
set -euo pipefail

ldd "${@:2}" | awk '$2 == "=>" { print "*-linux-gnu/" $1 }' | xargs dpkg --search |
  cut -d: -f1 | sort -u | xargs -I{} cp /usr/share/doc/{}/copyright "$1/{}"
