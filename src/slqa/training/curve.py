"""Plot a run's learning curve."""

from pathlib import Path

from matplotlib.figure import Figure
from matplotlib.ticker import MaxNLocator


def plot_curve(history: list[dict[str, float]], path: Path) -> None:
    """One panel for each thing that validation measured."""
    names = [name for name in history[-1] if name != "step"]
    rows = -(-len(names) // 3)
    figure = Figure(figsize=(10, 2.8 * rows), layout="constrained")
    for number, name in enumerate(names, 1):
        axes = figure.add_subplot(rows, 3, number)
        axes.plot([row["step"] for row in history], [row[name] for row in history], marker=".")
        axes.set(title=name.replace("_", " "), xlabel="step")
        axes.xaxis.set_major_locator(MaxNLocator(5, integer=True))
        axes.spines[["top", "right"]].set_visible(False)
        axes.grid(alpha=0.3)
    figure.savefig(path, dpi=100)
