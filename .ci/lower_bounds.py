"""Print pip constraints that hold each dependency at the lowest version that pyproject.toml allows.

torch stays at its tested version, since each release is a download of gigabytes.
"""

import re
import tomllib
from pathlib import Path

root = Path(__file__).parent.parent
project = tomllib.loads((root / "pyproject.toml").read_text(encoding="utf-8"))["project"]
pins = {}
for requirements in (project["dependencies"], *project["optional-dependencies"].values()):
    pins |= {bound[1]: bound[2] for each in requirements if (bound := re.match(r"([\w.-]+)>=([\d.]+)", each))}
pins["torch"] = re.findall(r"(?m)^torch==(.+)", (root / "constraints.txt").read_text(encoding="utf-8"))[0]
print("\n".join(f"{name}=={version}" for name, version in pins.items()))
