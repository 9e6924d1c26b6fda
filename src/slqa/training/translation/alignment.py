"""Draw which source pieces a decoder attended to as it wrote each piece of a translation."""

from pathlib import Path

import torch
from matplotlib.figure import Figure

from slqa.networks.seq2seq import END, START, EncoderDecoder
from slqa.training.translation.corpus import Vocabulary


@torch.no_grad()
def plot_alignment(
    network: EncoderDecoder, vocabularies: tuple[Vocabulary, Vocabulary], sentence: str, path: Path
) -> None:
    (source,) = vocabularies[0].encode([sentence])
    words = torch.tensor([source])
    (target,) = network.translate(words)
    alignment = network.decode(network.encode(words), torch.tensor([[START, *target]])).alignment
    assert alignment is not None, "a decoder with one fixed vector has no alignment"

    columns, rows = vocabularies[0].pieces(source), vocabularies[1].pieces([*target, END])
    figure = Figure(figsize=(2.5 + 0.3 * len(columns), 1.5 + 0.3 * len(rows)), layout="constrained")
    axes = figure.add_subplot()
    image = axes.imshow(alignment[0].numpy(), cmap="Blues", vmin=0, vmax=1)
    axes.set_xticks(range(len(columns)), columns, rotation=90, parse_math=False)
    axes.set_yticks(range(len(rows)), rows, parse_math=False)
    axes.xaxis.tick_top()
    figure.colorbar(image, label="attention", shrink=0.7)
    figure.savefig(path, dpi=100)
