"""The inputs of bench/scale.py, and the calls that it makes on them."""

import json
import random
import subprocess
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any

Json = dict[str, Any]

SIZES = {"3": ("mechanisms", 3), "100": ("mechanisms", 100), "1k": ("mechanisms", 1000), "10k": ("mechanisms", 10000),
         "12t": ("rings", 12), "50kt": ("rings", 50000), "500kt": ("rings", 500000), "5Mt": ("rings", 5000000)}
ROUGH_MM = 0.3
SCRIPTED_RUN = "run, every tool"


@dataclass
class Row:
    """A tool's call has arguments, and a command has words."""
    name: str
    tool: str = ""
    arguments: Json = field(default_factory=dict)
    words: list[str | Path] = field(default_factory=list)
    needs: Path | None = None  # an earlier row's output
    makes: Path | None = None
    shell: bool = True
    episode: Path | None = None  # the task to serve it in


def roughened(nodes: list[Json]) -> list[Json]:
    rough, draws = json.loads(json.dumps(nodes)), random.Random(0)
    for node in rough:
        for axis in "xyz":
            node["pose"]["position"][axis] += draws.uniform(-ROUGH_MM, ROUGH_MM)
    return rough


def make_input(size: str) -> Path:
    """The folder has assembly.json, and rough.json with every component a little off. It is kept for the next run."""
    folder = Path("build/bench", f"scale-{size}").resolve()
    if not (folder / "rough.json").exists():
        kind, count = SIZES[size]
        subprocess.run(["build/bench/generate", folder, kind, str(count)], check=True)
        document = json.loads((folder / "assembly.json").read_text())
        (folder / "rough.json").write_text(json.dumps({**document, "nodes": roughened(document["nodes"])}))
    return folder


def rows_of(folder: Path, out: Path) -> list[Row]:
    exact, rough = folder / "assembly.json", folder / "rough.json"
    document = json.loads(rough.read_text())
    nodes = document["nodes"]
    first, second, part = nodes[0]["component_id"], nodes[1]["component_id"], nodes[0]["library_id"]
    tasks, run, merged, trajectories = out / "tasks", out / "run", out / "assembly.stl", out / "atif"
    task = tasks / folder.name
    views = task / "public/views/color"
    episode, summary = Path(folder.name, "full/1"), run / "summary.json"
    alone = out / "alone.json"
    library = [{"library_id": part, "file": str(folder / f"{part}.stl")}]
    alone.write_text(json.dumps({"library": library, "nodes": nodes[:1]}))
    prediction = out / f"{folder.name}.json"
    prediction.symlink_to(run / episode / "prediction.json")

    def tool(name: str, assembly: Path | None = exact, needs: Path | None = None, **arguments: object) -> Row:
        given = {"assembly": assembly} if assembly else {}
        return Row(name, name.split(",")[0], {**given, **arguments}, needs=needs)

    def command(name: str, *words: str | Path, needs: Path | None = None, makes: Path | None = None) -> Row:
        return Row(name, words=[*name.split(",")[0].split(), *words], needs=needs, makes=makes)

    def export(ending: str) -> Row:
        path = out / f"assembly.{ending}"
        return Row(f"export, {ending}", "export", {"assembly": exact, "path": path, "overwrite": True}, makes=path)

    return [
        tool("open_assembly", None, path=exact),
        tool("get_assembly"),
        tool("set_assembly", nodes=nodes, edges=document["edges"]),
        tool("edit_assembly", edits=[{"op": "move", "component": first, "by": [0, 0, 1]}]),
        tool("check_conflicts"),
        tool("check_conflicts, rough", rough),
        tool("describe_part", library_id=part),
        tool("describe_part, library"),
        tool("measure", a=first, b=second),
        tool("render"),
        tool("render, section", section="y", aids="labels"),
        tool("mate_graph"),
        tool("suggest_mates", component=second, onto=first),
        tool("solve_mates", rough),
        tool("snap", rough),
        tool("score", rough, truth=exact),
        tool("compare_shapes, part", None, candidate=alone, reference=folder / f"{part}.stl"),
        tool("compare_shapes, assembly", None, candidate=rough, reference=exact),
        *map(export, ["json", "stl", "obj", "glb", "urdf", "step", "csv"]),
        tool("locate_parts, mesh", rough, merged, reference=merged),
        Row("close_assembly", "close_assembly", {"assembly": exact}, shell=False),
        command("tasks build", exact, "--out", tasks, makes=task),
        tool("compare_views", task / "truth.json", task, reference=views),
        tool("locate_parts, views", task / "truth.json", task, reference=views),
        Row("get_task", "get_task", needs=task, shell=False, episode=task),
        Row("submit", "submit", needs=task, shell=False, episode=task),
        command("tasks parts", exact, "--out", out / "parts"),
        command(SCRIPTED_RUN, tasks, "--setting", "full-obj", "--agent", f"script:{out / 'script.json'}",
                "--out", out / "scripted", needs=task),
        command("run, random", tasks, "--setting", "full", "--agent", "builtin:random", "--out", out / "random",
                needs=task),
        command("run, oracle", tasks, "--setting", "full", "--agent", "builtin:oracle", "--out", run, needs=task,
                makes=summary),
        command("grade", prediction, "--tasks", tasks, "--setting", "full", "--out", out / "graded", needs=summary),
        command("report, html", run, "--out", out / "report.html", needs=summary),
        command("replay", run, "--root", out, needs=summary),
        command("atif export", run, "--out", trajectories, needs=summary, makes=trajectories),
        command("atif import", trajectories / episode / "trajectory.json", "--out", out / "imported.jsonl",
                needs=trajectories),
    ]


def sizeless_rows(out: Path) -> list[Row]:
    return [Row("tasks generate, 12", words=["tasks", "generate", "--count", "12", "--seed", "0",
                                             "--out", out / "generated"]),
            Row("demo", words=["demo", "--out", out / "demo"])]


def episode_calls(folder: Path, task: Path) -> list[Row]:
    """The same calls under the task's names for things. Those that are named like no row only set the poses."""
    truth = json.loads((task / "truth.json").read_text())
    renamed = {node["source_id"]: node for node in truth["nodes"]}
    nodes = json.loads((folder / "assembly.json").read_text())["nodes"]
    first, second = (renamed[node["component_id"]] for node in nodes[:2])
    a, b = first["component_id"], second["component_id"]
    exact = {"nodes": truth["nodes"], "edges": truth["edges"]}
    rough = Row("", "set_assembly", {**exact, "nodes": roughened(truth["nodes"])})

    def call(name: str, **arguments: object) -> Row:
        return Row(name, name.split(",")[0], arguments)

    return [call("get_task"), call("set_assembly", **exact), call("get_assembly"), call("check_conflicts"),
            call("describe_part", library_id=first["library_id"]), call("describe_part, library"),
            call("measure", a=a, b=b), call("render"), call("render, section", section="y", aids="labels"),
            call("mate_graph"), call("suggest_mates", component=b, onto=a), call("compare_views"),
            call("edit_assembly", edits=[{"op": "move", "component": a, "by": [0, 0, 1]}]),
            rough, call("check_conflicts, rough"), call("solve_mates"), rough, call("snap"),
            call("locate_parts, mesh"), call("submit")]
