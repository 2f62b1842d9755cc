"""All the measurements of docs/performance.md. The peers are left out unless their extra is installed.

python -m benchmarks
"""

import importlib.util
import subprocess
import sys

names = ["release", "scale", "ranking_scale", "pages", "drag"]
if importlib.util.find_spec("quapy"):
    names.append("peers")
else:
    print("The peers are not installed: pip install -e '.[peers]'")
for name in names:
    subprocess.run([sys.executable, "-m", f"benchmarks.{name}"], check=True)
