"""`slqa serve` under many clients, beside the library on the same questions.

The library runs for half the time before the clients and half after, so that a machine's changes
of pace fall on both. Its figure is the best of one thread, a thread a core, and `answer_batch`.
The clients share the machine with the server. Exits with 1 if a target is missed.
"""

import json
import os
import re
import subprocess
import sys
import time
from collections.abc import Callable, Iterator
from concurrent.futures import ThreadPoolExecutor, wait
from contextlib import contextmanager
from dataclasses import asdict
from http.client import HTTPConnection, HTTPException
from itertools import cycle
from statistics import median, quantiles

import psutil

from sampling import parser, sample, timed
from slqa import Reader
from slqa.datasets.files import read_examples

LEAST_THROUGHPUT = 0.7  # of the library's
MOST_GROWTH = 1.05  # of the server's memory, from the second quarter of a run to the last
KEPT_PARAGRAPHS = 20


@contextmanager
def serving(model: str | None, threads: int) -> Iterator[tuple[int, psutil.Process]]:
    command = [sys.executable, "-m", "slqa", "serve", "--port", "0", "--threads", str(threads)]
    with subprocess.Popen(
        command + (["--model", model] if model else []),
        stderr=subprocess.PIPE,
        text=True,
        env=os.environ | {"SLQA_API_KEY": ""},
    ) as server:
        try:
            lines = (print(line, end="", file=sys.stderr) or line for line in server.stderr)
            said = next((line for line in lines if line.startswith("Serving")), None)
            port = int(re.search(r":(\d+)", said or sys.exit("the server did not start"))[1])
            ThreadPoolExecutor(1).submit(list, lines)  # a full pipe would stop the server
            yield port, psutil.Process(server.pid)
        finally:
            server.terminate()


def drive(askers: list[Callable], rows: Iterator, seconds: float, watch: Callable = lambda: None):
    """Each asker takes the next row until time is up. Returns the rate, and (row, reply, ms)."""
    began, done = time.perf_counter(), []

    def keep_asking(ask: Callable) -> None:
        while time.perf_counter() - began < seconds:
            row = next(rows)
            done.append((row, *timed(ask, *row)))

    with ThreadPoolExecutor(len(askers)) as pool:
        running = [pool.submit(keep_asking, ask) for ask in askers]
        while wait(running, seconds / 100).not_done:
            watch()
    for future in running:
        future.result()
    return len(done) / (time.perf_counter() - began), done


def client_of(port: int) -> Callable[[str, str], bytes | None]:
    """It does as little as it can, to leave the cores to the server. None is an error."""
    connection = HTTPConnection("127.0.0.1", port, timeout=120)

    def ask(question: str, context: str) -> bytes | None:
        body = json.dumps({"question": question, "context": context, "min_score": 0}).encode()
        try:
            connection.request("POST", "/ask", body)
            reply = connection.getresponse()
            data = reply.read()
        except (OSError, HTTPException):
            connection.close()
            return None
        return data if reply.status == 200 else None

    return ask


def measure(label: str, rows: list[tuple[str, str]], reader: Reader, options) -> bool:
    def ask(question: str, context: str):
        return reader.answer(question, context, min_score=0)

    def ask_batch(*pairs: tuple[str, str]):
        return reader.answer_batch(pairs, min_score=0)

    def library() -> list[float]:
        seconds, size = options.seconds / 6, options.clients
        rates = [drive([ask] * n, for_library, seconds)[0] for n in (1, reader.engine.threads)]
        batches = zip(*[for_library] * size, strict=True)
        return [*rates, size * drive([ask_batch], batches, seconds)[0]]

    in_series = {row: json.loads(json.dumps([*map(asdict, ask(*row))])) for row in rows}
    for_library, memory = cycle(rows), []
    with serving(options.model, options.threads) as (port, server):
        warm_up = client_of(port)
        for row in rows:  # so that the server's cache is as full as the library's
            warm_up(*row)
        before = library()
        clients = [client_of(port) for _ in range(options.clients)]
        rate, done = drive(
            clients, cycle(rows), options.seconds, lambda: memory.append(server.memory_info().rss)
        )
    baseline = max((first + second) / 2 for first, second in zip(before, library(), strict=True))

    errors = sum(reply is None for _, reply, _ in done)
    differ = sum(json.loads(reply)["answers"] != in_series[row] for row, reply, _ in done if reply)
    times, quarter = [ms for *_, ms in done], len(memory) // 4
    early, late = max(memory[quarter : 2 * quarter]), max(memory[-quarter:])
    print(
        f"| {label} | {len(done):,} | {errors} | {differ} | {rate:.1f} | {baseline:.1f} "
        f"| {rate / baseline:.0%} | {median(times):.0f} | {quantiles(times, n=100)[-1]:.0f} "
        f"| {early / 1e6:.0f}, {late / 1e6:.0f} |",
        flush=True,
    )
    level = late <= MOST_GROWTH * early
    return not errors and not differ and level and rate >= LEAST_THROUGHPUT * baseline


def main() -> None:
    arguments = parser(__doc__, questions=400)
    arguments.add_argument("--clients", type=int, default=16)
    arguments.add_argument("--seconds", type=float, default=60, help="of load, for each row")
    options = arguments.parse_args()
    examples = read_examples(options.data)
    one_a_paragraph = {example.context: example for example in sample(examples, len(examples))}
    # 400 paragraphs are over twice what a reader keeps, so each is gone when its turn comes again.
    unseen = sample(list(one_a_paragraph.values()), options.questions)
    few = {example.context for example in unseen[:KEPT_PARAGRAPHS]}
    kept = sample([example for example in examples if example.context in few], options.questions)
    reader = Reader.load(options.model, options.threads)

    print(f"{options.clients} clients for {options.seconds:g} s, {reader.engine.threads} threads\n")
    print(
        "| Paragraphs | Requests | Errors | Unlike in series | Requests a second | Library's "
        "| Ratio | Median ms | 99th percentile ms | MB, early and late |"
    )
    print("|---|" + "--:|" * 9)
    met = [
        measure(label, [(e.question, e.context) for e in chosen], reader, options)
        for label, chosen in (("Unseen", unseen), ("Encoded", kept))
    ]
    sys.exit(0 if all(met) else "a target was missed")


if __name__ == "__main__":
    main()
