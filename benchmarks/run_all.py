"""Run every benchmark, or those named (`python start.py bench intake`), one after another."""

import subprocess
import sys
from pathlib import Path


def main(names: list[str]) -> int:
    failed = 0
    for script in sorted(Path(__file__).parent.glob("bench_*.py")):
        name = script.stem.removeprefix("bench_")
        if not names or name in names:
            print(f"\n## {name}\n", flush=True)
            failed |= subprocess.call([sys.executable, str(script)])
    return failed


if __name__ == "__main__":
    sys.exit(main(sys.argv[1:]))
