"""Times every tool, through MCP, from the shell and in a run, and every command, on small and large inputs.

A tool's cell is MCP / shell / run, in ms. One server takes a column's calls in order, so a call pays only for what no
earlier one prepared; the shell starts from nothing. The third figure is what one scripted episode logged for the call.
"limit" is a call that a stated limit refused, and "-" one that was not made. A call that fails otherwise ends the
benchmark with status 1, after the table.
"""

import argparse
import json
import os
import re
import shutil
import signal
import subprocess
import sys
import tempfile
import threading
import time
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import dataclass
from pathlib import Path

from scale_rows import SCRIPTED_RUN, SIZES, Row, episode_calls, make_input, rows_of, sizeless_rows

sys.path.append(str(Path(__file__).resolve().parent.parent / "examples"))
from mcp_client import Client  # noqa: E402

PROGRAM = os.environ.get("OMNIJIG", "build/omnijig")
REFUSAL = re.compile(r"at most|the most|too many", re.IGNORECASE)


@dataclass
class Cost:
    wall_ms: float = 0
    cpu_ms: float = 0
    peak_mb: float = 0
    error: str = ""
    stopped: bool = False


def cpu_ms(pid: int) -> float:
    """Of all its threads, by the clock id that clock_getcpuclockid gives on Linux."""
    return 1e3 * time.clock_gettime(~pid << 3 | 2)


class Bench:
    """Makes one column's calls."""

    def __init__(self, out: Path, seconds: float, by_cpu: bool) -> None:
        self.out, self.seconds, self.by_cpu = out, seconds, by_cpu
        self.server: Client | None = None

    @contextmanager
    def timing(self, pid: int, cost: Cost) -> Iterator[None]:
        """Kills the process when its time is up."""
        done, begun, cpu_before = threading.Event(), time.perf_counter(), cpu_ms(pid)

        def watch() -> None:
            while not done.wait(0.1):
                spent = (cpu_ms(pid) - cpu_before) / 1e3 if self.by_cpu else time.perf_counter() - begun
                if spent > self.seconds:
                    cost.stopped = True
                    os.kill(pid, signal.SIGKILL)

        watcher = threading.Thread(target=watch)
        watcher.start()
        try:
            yield
        finally:
            cost.wall_ms, cost.cpu_ms = 1e3 * (time.perf_counter() - begun), cpu_ms(pid) - cpu_before
            done.set()
            watcher.join()

    def close(self) -> None:
        if self.server:
            self.server.process.kill()
            self.server.process.wait()
        self.server = None

    def through_mcp(self, row: Row) -> Cost:
        if row.episode:
            self.close()
        episode = ["--task", str(row.episode), "--setting", "full", "--log", str(self.out / f"{row.tool}.jsonl")]
        flags = episode if row.episode else ["--root", "/"]
        server = self.server = self.server or Client(*flags)
        arguments = {key: str(value) if isinstance(value, Path) else value for key, value in row.arguments.items()}
        cost, process = Cost(), Path(f"/proc/{server.process.pid}")
        try:
            if "assembly" in arguments:
                arguments["assembly"] = server.call("open_assembly", path=arguments["assembly"])["assembly"]
            (process / "clear_refs").write_text("5")  # resets the peak
            with self.timing(server.process.pid, cost):
                server.call(row.tool, **arguments)
            cost.wall_ms = server.last_ms
            cost.peak_mb = int((process / "status").read_text().split("VmHWM:")[1].split()[0]) / 1024
            if "assembly" in arguments and row.tool != "close_assembly":
                server.call("close_assembly", assembly=arguments["assembly"])
        except RuntimeError as refusal:
            cost.error = str(refusal)
        except (json.JSONDecodeError, BrokenPipeError):
            cost.error = "the server died"
        if cost.stopped or row.episode or server.process.poll() is not None:
            self.close()
        return cost

    def shell_words(self, row: Row) -> list[str | Path]:
        words = row.words or [row.tool]
        for key, value in row.arguments.items():
            if isinstance(value, list):
                (self.out / key).write_text(json.dumps(value))
                value = f"@{self.out / key}"
            words = [*words, f"--{key.replace('_', '-')}", *([] if value is True else [value])]
        return words

    def from_shell(self, row: Row) -> Cost:
        """The peak is never under this script's own size, which the child starts with."""
        cost, words = Cost(), self.shell_words(row)
        with tempfile.TemporaryFile("w+") as errors:
            begun = time.perf_counter()  # a short command may be over before Popen returns
            child = subprocess.Popen([PROGRAM, *words], stdout=subprocess.DEVNULL, stderr=errors)
            with self.timing(child.pid, cost):
                os.waitid(os.P_PID, child.pid, os.WEXITED | os.WNOWAIT)
            cost.wall_ms = 1e3 * (time.perf_counter() - begun)
            _, status, usage = os.wait4(child.pid, 0)
            child.returncode = os.waitstatus_to_exitcode(status)
            cost.cpu_ms, cost.peak_mb = 1e3 * (usage.ru_utime + usage.ru_stime), usage.ru_maxrss / 1024
            # A tool gives 1 when it finds a fault in the assembly.
            if child.returncode not in ((0, 1) if row.tool else (0,)):
                errors.seek(0)
                cost.error = errors.read().strip() or f"exit status {child.returncode}"
        return cost


def figure(ms: float) -> str:
    return f"{ms:.2f}" if ms < 0.095 else f"{ms:.1f}" if ms < 9.95 else f"{ms:,.0f}"


def describe(cost: Cost, options: argparse.Namespace) -> str:
    if cost.stopped:
        return f"over {options.seconds:g} s"
    if cost.error:
        return "limit" if REFUSAL.search(cost.error) else "FAILED"
    memory = f" ({cost.peak_mb:.0f} MB)" if options.memory and cost.peak_mb else ""
    return figure(cost.cpu_ms if options.cpu else cost.wall_ms) + memory


def time_row(bench: Bench, row: Row, options: argparse.Namespace) -> list[Cost | None]:
    if row.needs and not row.needs.exists():
        return [None]
    if not row.tool:
        return [bench.from_shell(row)]
    return [bench.through_mcp(row) if options.way != "shell" else None,
            bench.from_shell(row) if row.shell and options.way != "mcp" else None]


def write_script(folder: Path, out: Path) -> list[Row]:
    calls = episode_calls(folder, out / "tasks" / folder.name)
    (out / "script.json").write_text(json.dumps([[{"tool": call.tool, "arguments": call.arguments} for call in calls]]))
    return calls


def logged_costs(out: Path) -> list[Cost]:
    lines = [line for path in out.glob("scripted/*/*/*/transcript.jsonl") for line in path.read_text().splitlines()]
    steps = [step for step in map(json.loads, lines) if step["type"] == "tool_call"]
    return [Cost(step["runtime_ms"], step["runtime_ms"], error=step.get("error", "")) for step in steps]


def time_column(size: str, options: argparse.Namespace) -> dict[str, list[Cost | None]]:
    folder, out = make_input(size), Path("build/bench/scale-out").resolve()
    shutil.rmtree(out, ignore_errors=True)
    out.mkdir(parents=True)
    bench = Bench(out, options.seconds, options.cpu)
    column: dict[str, list[Cost | None]] = {}
    for row in picked(rows_of(folder, out) + (sizeless_rows(out) if size == options.sizes[0] else []), options.rows):
        calls = write_script(folder, out) if row.name == SCRIPTED_RUN and row.needs and row.needs.exists() else []
        column[row.name] = time_row(bench, row, options)
        print(f"{size}: {row.name}: {cell_of(column[row.name], options)}", file=sys.stderr)
        for call, cost in zip(calls, logged_costs(out) if calls else []):
            column.get(call.name, []).append(cost)
    bench.close()
    for name, costs in column.items():
        for error in (cost.error for cost in costs if cost and cost.error and not cost.stopped):
            print(f"{size}: {name}: {error[-300:]}", file=sys.stderr)
    return column


def cell_of(costs: list[Cost | None], options: argparse.Namespace) -> str:
    return " / ".join(describe(cost, options) if cost else "-" for cost in costs).removesuffix(" / -")


def picked(rows: list[Row], pattern: str) -> list[Row]:
    """Those whose names match, and those whose output they need."""
    kept: list[Row] = []
    for row in reversed(rows):
        if re.search(pattern, row.name) or (row.makes and any(row.makes == later.needs for later in kept)):
            kept.insert(0, row)
    return kept


def heading(size: str) -> str:
    kind, count = SIZES[size]
    return f"{count:,} {'components' if kind == 'mechanisms' else 'triangles'}"


def main() -> int:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--sizes", nargs="+", choices=SIZES, default=list(SIZES), help="t is for a part's triangles")
    parser.add_argument("--rows", default="", help="a regular expression for their names")
    parser.add_argument("--way", choices=["mcp", "shell"], help="to call the tools; the default is both")
    parser.add_argument("--cpu", action="store_true", help="CPU time instead of wall time, for --seconds too")
    parser.add_argument("--memory", action="store_true", help="add the process's peak resident memory")
    parser.add_argument("--seconds", type=float, default=300, help="stop a call after this long")
    options = parser.parse_args()
    columns = [time_column(size, options) for size in options.sizes]
    table = {name: [cell_of(column.get(name, []), options) for column in columns] for name in columns[0]}
    peaks = [max(cost.peak_mb for costs in column.values() for cost in costs if cost) for column in columns]
    table["most memory of any, MB"] = [f"{peak:,.0f}" for peak in peaks]
    print("| ms, MCP / shell / run |", " | ".join(map(heading, options.sizes)), "|")
    print("|---|" + "--:|" * len(options.sizes))
    for name, cells in table.items():
        print(f"| {name} |", " | ".join(cells), "|")
    return any("FAILED" in cell for cells in table.values() for cell in cells)


if __name__ == "__main__":
    sys.exit(main())
