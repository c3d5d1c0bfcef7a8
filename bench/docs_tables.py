"""Rewrites the tables of docs/performance.md and the README from result files of the whole suite.

usage: docs_tables.py POOLBENCH FILE...

A table stands between the lines `<!-- table: NAME -->` and `<!-- end -->`, and the function NAME
makes it. Of several files with one metric, the last counts. Times beside peers that are held to
AVX2 get a column of their own.
"""

import json
import math
import re
import statistics
import subprocess
import sys
from collections import defaultdict
from collections.abc import Callable, Iterable, Sequence
from dataclasses import dataclass
from itertools import product
from pathlib import Path

ROOT = Path(__file__).resolve().parents[1]
PAGES = (ROOT / "docs/performance.md", ROOT / "README.md")

OURS, FLOOR = "neonpool", "stream"
PEERS = {"acl": "ACL", "onednn": "oneDNN", "onnxruntime": "ONNX Runtime", "xnnpack": "XNNPACK"}
OPS = {"max": "max", "avg": "average", "unpool": "unpooling"}
LAYOUTS = ("nhwc", "nchw")
TYPES = ("f32", "f16", "u8", "s8")
HEADLINE = (("max", "nhwc"), ("avg", "nhwc"), ("max", "nchw"), ("avg", "nchw"))
# A measure is a metric, or for cycles a core.
CORES = {"neoverse-n1": "Neoverse N1", "neoverse-v2": "Neoverse V2", "cortex-a55": "Cortex-A55"}
COUNTS = CORES | {"instructions": "Instructions"}
TIME = {"time": "AVX2 time"}
HELD = {"held": "With the peers held to AVX2"}
# Sampling moves a modelled ratio by about this much, so it takes more to be a loss.
LOSS = 0.97
WIDER_SUMS = "summed in FP32"
BY_TYPE = [*product(OPS, LAYOUTS, TYPES), *(("avg", each, "f16", WIDER_SUMS) for each in LAYOUTS)]


@dataclass(frozen=True)
class Layer:
    descriptor: str
    name: str

    def has(self, *words: str) -> bool:
        return set(words) <= set(self.descriptor.split())

    @property
    def type(self) -> str:
        return self.descriptor.split()[1]

    @property
    def sums_wider(self) -> bool:
        """We sum these in FP32 and the peers in FP16, which is not like for like."""
        return self.has("avg", "f16") and not self.has("fp16_sums")

    @property
    def elements(self) -> int:
        return math.prod(int(extent) for extent in self.descriptor.split()[3].split("x"))


class Results:
    def __init__(self, poolbench: str, files: Iterable[str]) -> None:
        self.poolbench = poolbench
        # By measure, descriptor and library. No fallback is among them.
        self.values: dict[str, dict[str, dict[str, float]]] = {}
        self.sources: dict[str, str] = {}
        for file in files:
            self.read(Path(file))
        if missing := (COUNTS | TIME).keys() - self.values.keys():
            raise ValueError(f"no file has {', '.join(sorted(missing))}")
        self.times = TIME | HELD if "held" in self.values else TIME

    def read(self, file: Path) -> None:
        document = json.loads(file.read_text(encoding="utf-8-sig"))
        context, versions = document["context"], document["versions"]
        held = any(version.endswith(" held to AVX2") for version in versions.values())
        values: dict[str, dict[str, dict[str, float]]] = defaultdict(lambda: defaultdict(dict))
        for row in document["results"]:
            if not row.get("kernel", "").endswith("_fallback"):
                measure = "held" if held else row.get("core", row["metric"])
                values[measure][row["descriptor"]][row["library"]] = row["value"]
        self.values |= values
        facts = [context["cpu"], context["compiler"], f"commit {context['commit']}"]
        facts += [f"{PEERS[peer]} {versions[peer]}" for peer in PEERS if peer in versions]
        if held or "time" in values:
            noises = [row["noise"] for row in document["results"] if row["library"] == OURS]
            facts.append(f"load average {context['load']}")
            facts.append(f"our noise is {statistics.median(noises):.0%} in the median")
            facts[-1] += f", and over {statistics.quantiles(noises, n=10)[-1]:.0%} on a tenth"
        self.sources |= dict.fromkeys(values, "; ".join(facts))

    def layers(self, *tags: str) -> list[Layer]:
        command = [self.poolbench, "list", *(f"--tag={tag}" for tag in tags)]
        lines = subprocess.run(command, check=True, capture_output=True, text=True).stdout
        return [Layer(*re.split(" {2,}", line)[:2]) for line in lines.splitlines()[2:]]

    def cost(self, measure: str, layer: Layer, library: str = OURS) -> float:
        values = self.values[measure][layer.descriptor]
        if library not in values:
            raise ValueError(f"no file has {library} on {layer.descriptor} for {measure}")
        return values[library]

    def best_peer(self, measure: str, layer: Layer) -> str | None:
        self.cost(measure, layer)  # Raises if ours is missing, so no layer drops out unseen.
        values = self.values[measure][layer.descriptor]
        return min(sorted(PEERS.keys() & values.keys()), key=values.__getitem__, default=None)

    def speedups(self, measure: str, layers: Iterable[Layer]) -> list[float]:
        return [
            self.cost(measure, layer, peer) / self.cost(measure, layer)
            for layer in layers
            if (peer := self.best_peer(measure, layer))
        ]

    def best_peers(self, measures: Iterable[str], layers: Iterable[Layer]) -> str:
        """The names, the most frequent first."""
        best = [self.best_peer(measure, layer) for measure, layer in product(measures, layers)]
        ranked = sorted((peer for peer in PEERS if peer in best), key=best.count, reverse=True)
        return ", ".join(PEERS[peer] for peer in ranked)


def number(value: float) -> str:
    return f"{value:.2f}" if value < 9.995 else f"{value:.0f}"


def spread(ratios: Sequence[float], worst: Callable[[Sequence[float]], float] = min) -> str:
    mean, median = statistics.geometric_mean(ratios), statistics.median(ratios)
    return f"**{number(mean)}** / {number(median)} / {number(worst(ratios))}"


def table(header: Sequence[str], rows: Iterable[Sequence[str]]) -> str:
    lines = [header, ["---"] * len(header), *rows]
    return "\n".join(f"| {' | '.join(cells)} |" for cells in lines)


def having(layers: Iterable[Layer], *words: str) -> list[Layer]:
    return [layer for layer in layers if layer.has(*words)]


def against_best_peer(
    results: Results, measures: dict[str, str], groups: Iterable[tuple[str, ...]]
) -> str:
    """A group is an operation and further words of a descriptor."""
    networks = results.layers("networks")
    rows = []
    for op, *words in groups:
        wider = WIDER_SUMS in words
        alike = having(networks, op, *(word for word in words if word != WIDER_SUMS))
        layers = [layer for layer in alike if layer.sums_wider == wider]
        speedups = [results.speedups(measure, layers) for measure in measures]
        if all(speedups):
            title = " ".join([OPS[op], *(w if w == WIDER_SUMS else f"`{w}`" for w in words)])
            count = f"{len(speedups[0])} of {len(layers)}"
            rows.append(
                [title, *map(spread, speedups), count, results.best_peers(measures, layers)]
            )
    return table(["", *measures.values(), "Layers", "Best peers"], rows)


def losses(results: Results, measures: dict[str, str], below: float) -> str:
    """Layers that differ only in their type share a row, which has their lowest ratio."""
    lost = defaultdict(list)
    for layer in results.layers():
        ratios = [ratio for measure in measures for ratio in results.speedups(measure, [layer])]
        if min(ratios, default=1) < below and not layer.sums_wider:
            lost[layer.descriptor.replace(f" {layer.type} ", " ")].append(layer)
    rows = [
        [
            f"`{descriptor}`",
            ", ".join(f"`{layer.type}`" for layer in layers),
            *(number(min(results.speedups(measure, layers))) for measure in measures),
            results.best_peers(measures, layers),
        ]
        for descriptor, layers in sorted(lost.items())
    ]
    return table(["Layer", "Types", *measures.values(), "Best peers"], rows) if rows else "None."


def headline(results: Results) -> str:
    return against_best_peer(results, CORES, HEADLINE)


def time_headline(results: Results) -> str:
    return against_best_peer(results, results.times, HEADLINE)


def counts_by_type(results: Results) -> str:
    return against_best_peer(results, COUNTS, BY_TYPE)


def modelled_losses(results: Results) -> str:
    return losses(results, CORES, LOSS)


def floor(results: Results) -> str:
    measures, networks = COUNTS | TIME, results.layers("networks")
    rows = []
    for op, layout in product(OPS, LAYOUTS):
        layers = having(networks, op, layout)
        ratios = (
            [results.cost(measure, each) / results.cost(measure, each, FLOOR) for each in layers]
            for measure in measures
        )
        rows.append([f"{OPS[op]} `{layout}`", *(spread(each, max) for each in ratios)])
    return table(["", *measures.values()], rows)


def variants(results: Results) -> str:
    def per_element(layer: Layer) -> float:
        return results.cost("neoverse-n1", layer) / layer.elements

    layers = results.layers("variants", "windows", "batch")
    plain = [layer for layer in layers if layer.name == "plain"]
    ratios: dict[str, dict[str, list[float]]] = defaultdict(lambda: defaultdict(list))
    for layer in layers:
        if layer.name != "plain":
            layout = "nchw" if layer.has("nchw") else "nhwc"
            op = "max" if layer.has("max") else "avg"
            (like,) = having(plain, op, layer.type if layer.type in TYPES else "f16", layout)
            ratios[layer.name][layout].append(per_element(layer) / per_element(like))

    def extent(values: list[float]) -> str:
        return f"{number(min(values))} to {number(max(values))}" if values else ""

    rows = [[name, *(extent(row[layout]) for layout in LAYOUTS)] for name, row in ratios.items()]
    return table(["", *(f"`{layout}`" for layout in LAYOUTS)], rows)


def core_floor(results: Results) -> str:
    layers = [layer for layer in results.layers("core") if layer.type in ("f32", "u8")]
    core = "neoverse-n1"
    ratios = [results.cost(core, each) / results.cost(core, each, FLOOR) for each in layers]
    return f"On N1, the `core` tag in `f32` and `u8`: {spread(ratios, max)}."


def cliffs(results: Results) -> str:
    rows = [
        [
            f"`{layer.descriptor}`",
            *(number(results.cost(m, layer) / layer.elements) for m in COUNTS),
        ]
        for layer in having(results.layers("cliffs"), "f32")
    ]
    return table(["Layer", *COUNTS.values()], rows)


def time_by_type(results: Results) -> str:
    return against_best_peer(results, results.times, BY_TYPE)


def timed_losses(results: Results) -> str:
    return losses(results, results.times, 1)


def counts_source(results: Results) -> str:
    return f"Measured on: {results.sources['instructions']}."


def time_source(results: Results) -> str:
    return "\n\n".join(f"Measured on: {results.sources[measure]}." for measure in results.times)


MAKERS = {
    maker.__name__: maker
    for maker in (
        headline,
        time_headline,
        counts_by_type,
        modelled_losses,
        floor,
        core_floor,
        cliffs,
        variants,
        time_by_type,
        timed_losses,
        counts_source,
        time_source,
    )
}


def rewritten(page: str, results: Results) -> str:
    return re.sub(
        r"(<!-- table: (\w+) -->\n).*?(<!-- end -->)",
        lambda found: f"{found[1]}\n{MAKERS[found[2]](results)}\n\n{found[3]}",
        page,
        flags=re.DOTALL,
    )


def main() -> int:
    try:
        results = Results(sys.argv[1], sys.argv[2:])
        pages = {page: rewritten(page.read_text(encoding="utf-8"), results) for page in PAGES}
    except (OSError, ValueError, KeyError) as error:
        print(f"error: the tables need the files of a whole ci/bench: {error}", file=sys.stderr)
        return 2
    for page, text in pages.items():
        page.write_text(text, encoding="utf-8")
    return 0


if __name__ == "__main__":
    sys.exit(main())
