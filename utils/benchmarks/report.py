"""Figures as a Markdown table, and the paper's evaluation as plots."""

from collections import defaultdict
from pathlib import Path

from harness import Figure

# For each benchmark that is plotted: the argument along x, and the label of the figures along y.
PLOTS = {
    "paper.overhead": ("build", "time against hand-written code"),
    "paper.strong_scaling": ("layout", "speed-up"),
    "paper.weak_scaling": ("layout", "efficiency"),
    "simulated.strong_scaling": ("nodes", "speed-up"),
    "simulated.weak_scaling": ("nodes", "efficiency"),
}


def table_row(name: str, figure: Figure) -> str:
    goal, missed = "", False
    if figure.at_least is not None:
        goal, missed = f"≥ {figure.at_least:g}", figure.value < figure.at_least
    if figure.at_most is not None:
        goal, missed = f"≤ {figure.at_most:g}", figure.value > figure.at_most
    number = f"{figure.value:.3g}" if abs(figure.value) < 1000 else f"{figure.value:.0f}"
    unit = figure.unit if figure.unit in ("x", "%") else f" {figure.unit}"
    return f"| {name} | {figure.label} | {number}{unit} | {goal}{', missed' * missed} |"


def table(figures: dict[str, list[Figure]]) -> str:
    rows = [table_row(name, figure) for name in figures for figure in figures[name]]
    return "\n".join(
        ["| case | figure | measured | goal |", "| --- | --- | --- | --- |", *rows, ""]
    )


def draw_plots(figures: dict[str, list[Figure]], folder: Path) -> None:
    from matplotlib.figure import Figure as Plot

    for title, (along, label) in PLOTS.items():
        lines: dict[str, dict[str, float]] = defaultdict(dict)
        for name in figures:
            function, *words = name.split()
            arguments = dict(word.split("=") for word in words)
            for figure in figures[name]:
                if function == title and figure.label == label:
                    x = arguments.pop(along)
                    lines[" ".join(arguments.values())][x] = figure.value
        if not lines:
            continue
        plot = Plot(figsize=(6, 3.5), layout="constrained")
        axes = plot.subplots()
        for legend, points in lines.items():
            axes.plot(list(points), list(points.values()), marker="o", label=legend)
        axes.set(title=title.replace(".", ": ").replace("_", " "), xlabel=along, ylabel=label)
        axes.set_ylim(bottom=0)
        axes.legend()
        plot.savefig(folder / f"{title.replace('.', '_')}.png")
