"""What the benchmarks that train share: their options, and runs that resume."""

import argparse
import json
import logging
import time
from collections.abc import Callable
from pathlib import Path

import msgspec


def options(description: str, **counts: int) -> argparse.Namespace:
    parser = argparse.ArgumentParser(description=description)
    parser.add_argument("--data", type=Path, required=True, help="see docs/development.md")
    parser.add_argument("--out", type=Path, required=True, help="runs found here are resumed")
    parser.add_argument("--set", action="append", default=[], help="KEY=VALUE, for every run")
    for name, default in counts.items():
        parser.add_argument(f"--{name}", type=int, default=default)
    logging.basicConfig(format="%(message)s")
    logging.getLogger("slqa").setLevel(logging.INFO)
    return parser.parse_args()


def once(out: Path, recipe: object, work: Callable[[], dict]) -> dict:
    """What `work` returns, kept in `out` for as long as the recipe stays the same."""
    path, settings = out / "result.json", json.loads(msgspec.json.encode(recipe))
    if path.exists() and (kept := json.loads(path.read_bytes()))["recipe"] == settings:
        return kept
    logging.getLogger("slqa").info("Run %s", out)
    began = time.process_time()
    result = work() | {"cpu_seconds": time.process_time() - began, "recipe": settings}
    path.write_text(json.dumps(result), "utf-8")
    return result
