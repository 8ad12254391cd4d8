#!/usr/bin/env python
"""pip installs this as spkc and as spkrun. It starts the program of that name in the package."""

import importlib.util
import os
import sys

name = os.path.basename(os.path.realpath(sys.argv[0]))
package = importlib.util.find_spec("spk")  # Importing it would take longer than most runs do.
if package is None or package.origin is None:
    sys.exit(f"{name}: the Python package spk is missing; install it again")
os.execv(os.path.join(os.path.dirname(package.origin), "bin", name), [name, *sys.argv[1:]])
