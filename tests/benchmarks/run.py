"""The figures in docs/benchmarks.md. Each peer is timed in the same run.

.venv/bin/pip install -e ".[dev,benchmarks]"
xvfb-run .venv/bin/python tests/benchmarks/run.py [SECTION…]
"""

import subprocess
import sys
from pathlib import Path

SECTIONS = "start regression measurements drag tables ranking quality groups conduct planning ood screening training generative window lecture gallery growth endurance".split()

if __name__ == "__main__":
    for section in sys.argv[1:] or SECTIONS:
        print(f"\n## {section}", flush=True)
        # A process for each, so that none inherits another's threads, imports or memory.
        script = f"from benchmarks.{section}_figures import main; main()"
        subprocess.run([sys.executable, "-uc", script], cwd=Path(__file__).parents[1], check=True)
