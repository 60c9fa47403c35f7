"""Every CPU benchmark beside its peers, one after another, and then the chart. It needs `pip install fastai psutil`."""

import subprocess
import sys

from harness import HERE

for name in (
    "accuracy",
    "speed",
    "training",
    "trust",
    "starter",
    "tuning",
    "catalogs",
    "serving",
    "scale",
    "width",
    "chart",
):
    subprocess.run([sys.executable, HERE / f"{name}.py"], check=True)
