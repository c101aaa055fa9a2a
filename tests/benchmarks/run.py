"""The figures in docs/benchmarks.md. Each peer is timed in the same run.

.venv/bin/pip install -e ".[dev,benchmarks]"
.venv/bin/python tests/benchmarks/run.py [regression] [drag] [ood] [training] [tables] [ranking] [quality] [window]
"""

import importlib
import sys
from pathlib import Path

SECTIONS = ("regression", "drag", "ood", "training", "tables", "ranking", "quality", "window")

if __name__ == "__main__":
    sys.path.insert(0, str(Path(__file__).parents[1]))
    for section in sys.argv[1:] or SECTIONS:
        print(f"\n## {section}", flush=True)
        importlib.import_module(f"benchmarks.{section}_figures").main()
