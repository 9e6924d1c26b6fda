"""A whole `slqa ask` on one paragraph, against importing PyTorch and loading DistilBERT.

Both have their downloads already. Slqa is also timed with an empty cache, as on first use.
"""

import argparse
import os
import subprocess
import sys
import tempfile
import time
from statistics import median

from memory import megabytes

PARAGRAPH = "The bridge opened in 1932, after eight years of work by some 1,400 people. " * 9
PEER = "distilbert/distilbert-base-cased-distilled-squad"
LOAD_PEER = (
    "import torch; from transformers import AutoModelForQuestionAnswering as Model;"
    f"Model.from_pretrained({PEER!r}, local_files_only=True)"
)


def measure(command: list[str], **environment: str) -> tuple[float, float]:
    """Seconds, and peak megabytes."""
    began = time.perf_counter()
    process = subprocess.Popen(command, env=os.environ | environment, stdout=subprocess.DEVNULL)
    _, status, usage = os.wait4(process.pid, 0)
    if status:
        sys.exit(f"this failed: {command}")
    return time.perf_counter() - began, megabytes(usage)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--runs", type=int, default=3)
    ask = [sys.executable, "-m", "slqa", "ask", "When did the bridge open?", "--context", PARAGRAPH]
    measure(ask)
    measure([sys.executable, "-c", LOAD_PEER.replace("only=True", "only=False")])
    rounds = []
    for _ in range(parser.parse_args().runs):
        with tempfile.TemporaryDirectory() as empty:
            first = measure(ask, SLQA_CACHE=empty)
        rounds.append([measure(ask), first, measure([sys.executable, "-c", LOAD_PEER])])
    labels = "`slqa ask`", "`slqa ask`, building its graphs", "Import PyTorch and load DistilBERT"
    baseline = median(results[-1][0] for results in rounds)
    print("| Work | Median seconds | Share of the peer's time | Peak MB |\n|---|--:|--:|--:|")
    for label, results in zip(labels, zip(*rounds, strict=True), strict=True):
        times, peaks = zip(*results, strict=True)
        print(
            f"| {label} | {median(times):.2f} | {median(times) / baseline:.2f} | {max(peaks):.0f} |"
        )


if __name__ == "__main__":
    main()
