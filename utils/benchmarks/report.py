"""Figures as a Markdown table, and the paper's evaluation as plots."""

from pathlib import Path

from harness import Figure

# The benchmarks that are plotted, with the titles of their axes.
PLOTS = {
    "paper.overhead": ("build", "time against hand-written code"),
    "paper.strong_scaling": ("ranks x threads", "speed-up"),
    "paper.weak_scaling": ("ranks x threads", "efficiency, %"),
    "simulated.strong_scaling": ("simulated nodes", "speed-up"),
    "simulated.weak_scaling": ("simulated nodes", "efficiency, %"),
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


def lines(cases: dict[str, list[Figure]]) -> dict[str, dict[str, float]]:
    """A line for each case or, where cases differ in a second choice, for each figure along it."""
    points: dict[str, dict[str, float]] = {}
    for name, figures in cases.items():
        first, *second = (word.split("=")[1] for word in name.split()[1:])
        for figure in figures:
            line, x = (f"{first}, {figure.label}", second[0]) if second else (first, figure.label)
            points.setdefault(line, {})[x] = figure.value
    return points


def draw_plots(figures: dict[str, list[Figure]], folder: Path) -> None:
    from matplotlib.figure import Figure as Plot

    for title, (along, up) in PLOTS.items():
        cases = {name: figures[name] for name in figures if name.split()[0] == title}
        if not cases:
            continue
        plot = Plot(figsize=(6, 3.5), layout="constrained")
        axes = plot.subplots()
        for label, points in lines(cases).items():
            axes.plot(list(points), list(points.values()), marker="o", label=label)
        axes.set(title=title.replace(".", ": ").replace("_", " "), xlabel=along, ylabel=up)
        if title in ("paper.overhead", "simulated.strong_scaling"):
            axes.set_yscale("log")
        else:
            axes.set_ylim(bottom=0)
        axes.legend(fontsize="small")
        plot.savefig(folder / f"{title.replace('.', '_')}.png")
