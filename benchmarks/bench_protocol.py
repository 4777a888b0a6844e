"""Loading and checking a study file, beside PyYAML merely parsing it."""

from pathlib import Path
from timeit import repeat

import yaml

from monitor.protocol.load import load_study

PATH = Path(__file__).parent.parent / "configs" / "vowel-learning.yaml"

ours, peer = (
    min(repeat(work, number=20, repeat=5)) / 20 * 1000
    for work in (lambda: load_study(PATH), lambda: yaml.safe_load(PATH.read_bytes()))
)
print(f"| load a study file | {ours:.1f} ms | yaml.safe_load {peer:.1f} ms | {peer / ours:.2f}x |")
