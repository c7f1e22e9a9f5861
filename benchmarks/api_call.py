"""Calls one function of `certgen.api`, and prints the seconds that the call alone took."""

import json
import sys
import time

from certgen import api

name, paths, settings = json.loads(sys.argv[1])
started = time.monotonic()
report = getattr(api, name)(*paths, **settings)
print(round(time.monotonic() - started, 2))
sys.exit(report.exit_status)
