"""ELMo (Peters et al. 2018): a word layer over characters, and an LSTM stack in each direction."""

import json
from pathlib import Path

import numpy as np
from numpy.typing import NDArray

from slqa.arrays import Floats, Ints
from slqa.runtime.cache import digest
from slqa.runtime.description import LanguageModelSettings
from slqa.runtime.elmo_files import read_options
from slqa.runtime.encoder import MOST_WORDS, InputShape, Pieces, graph_cache
from slqa.runtime.pretrained import ELMO_OPTIONS, find_model, model_hashes
from slqa.runtime.session import Session
from slqa.text.sentences import number_sentences
from slqa.text.words import Words

_GRAPH_VERSION = "1"  # raise it whenever `convert` writes something different
_SENTENCE_START, _SENTENCE_END, _WORD_START, _WORD_END, _PADDING = range(256, 261)
_WORDS_A_BLOCK = 64  # the full model's convolutions take 400 kB a word


class Elmo:
    """Reads each sentence from a zero state, in float32.

    A row of `Pieces.ids` is a word: 1 if it begins a sentence, then its bytes, eight to a number.
    """

    def __init__(self, settings: LanguageModelSettings, threads: int, home: Path | None) -> None:
        hashes = json.dumps(model_hashes(settings), sort_keys=True)
        self.key = digest("elmo", _GRAPH_VERSION, hashes, str(settings.layers))
        self._layers = settings.layers

        def build(folder: Path) -> None:
            from slqa.runtime.elmo_graph import convert  # `onnx` is slow to import

            convert(find_model(settings, home), settings.layers, folder)

        graph_cache().load(self.key, build, lambda folder: self._open(folder, threads))
        width = self._lstm.projection_dim
        self.shape = InputShape(width, len(settings.layers), 2 * width)
        self.most_pieces = MOST_WORDS

    def _open(self, folder: Path, threads: int) -> None:
        options = read_options(folder / ELMO_OPTIONS)
        self._lstm, self._most_bytes = options.lstm, options.char_cnn.max_characters_per_token - 2
        self._characters = np.load(folder / "characters.npy")
        self._word_layer = Session(folder / "words.onnx", threads)
        cells = [(direction, n) for direction in range(2) for n in range(max(self._layers))]
        self._gates, self._steps = (
            {(d, n): Session(folder / f"{part}-{d}-{n}.onnx", threads) for d, n in cells}
            for part in ("gates", "step")
        )
        markers = np.array([[_SENTENCE_START], [_SENTENCE_END]])
        self._markers = self._embed(np.pad(markers, [(0, 0), (0, self._most_bytes - 1)]))

    def split(self, words: Words) -> Pieces:
        numbers = -(-self._most_bytes // 8)
        spelt = [form.encode("utf-8", "ignore")[: self._most_bytes] for form in words.forms]
        packed = np.array(spelt, f"S{8 * numbers}").view(np.int64).reshape(-1, numbers)
        begins = np.diff(number_sentences(words), prepend=-1)
        return Pieces.one_a_word(np.column_stack([begins, packed]))

    def word_vectors(self, pieces: Pieces) -> Floats:
        if not len(pieces.ids):
            return self._markers[:0]
        distinct, places = np.unique(pieces.ids[:, 1:], axis=0, return_inverse=True)
        spelt = np.ascontiguousarray(distinct).view(np.uint8)[:, : self._most_bytes]
        blocks = np.split(spelt, range(_WORDS_A_BLOCK, len(spelt), _WORDS_A_BLOCK))
        return np.concatenate(list(map(self._embed, blocks)))[places.ravel()]

    def read(self, pieces: Pieces) -> tuple[Floats, Floats]:
        vectors = self.word_vectors(pieces)
        if not len(vectors):
            return vectors, np.empty((self.shape.layers, 0, self.shape.state_width), np.float32)
        sentences = np.cumsum(pieces.ids[:, 0]) - pieces.ids[0, 0]
        lengths = np.bincount(sentences) + 2  # each lies between two markers
        lasts = np.cumsum(lengths) - 1
        firsts = lasts + 1 - lengths
        places = np.arange(len(vectors)) + 2 * sentences + 1
        marked = np.empty((lasts[-1] + 1, vectors.shape[1]), np.float32)
        marked[places], (marked[firsts], marked[lasts]) = vectors, self._markers

        # Sentences advance together, longest first, so that a step reads the weights only once.
        order = np.argsort(-lengths, kind="stable")
        going = [order[lengths[order] - 1 > step] for step in range(lengths.max() - 1)]
        forward = self._stack(0, marked, [firsts[s] + step for step, s in enumerate(going)])
        backward = self._stack(1, marked, [lasts[s] - step for step, s in enumerate(going)])
        states = [np.hstack([forward[n][places], backward[n][places]]) for n in self._layers]
        return vectors, np.stack(states)

    def _embed(self, spelt: NDArray[np.integer]) -> Floats:
        """From characters (words, most bytes), padded with zeros, to the word layer."""
        ids = np.full((len(spelt), self._most_bytes + 2), _PADDING)
        ids[:, 0] = _WORD_START
        np.copyto(ids[:, 1:-1], spelt, where=spelt > 0)
        ids[np.arange(len(ids)), np.count_nonzero(spelt, axis=1) + 1] = _WORD_END
        return self._word_layer(embedded=self._characters[ids])[0]

    def _stack(self, direction: int, inputs: Floats, steps: list[Ints]) -> list[Floats]:
        """Every layer of one direction, from 0. `steps` holds the rows that each step reads."""
        layers = [inputs]
        for number in range(max(self._layers)):
            (gates,) = self._gates[direction, number](inputs=layers[-1])
            step = self._steps[direction, number]
            state = np.zeros((len(steps[0]), self._lstm.projection_dim), np.float32)
            cell = np.zeros((len(steps[0]), self._lstm.dim), np.float32)
            outputs = np.zeros_like(inputs)
            for rows in steps:
                going = slice(len(rows))
                state, cell = step(gates=gates[rows], state=state[going], cell=cell[going])
                outputs[rows] = state
            skip = number > 0 and self._lstm.use_skip_connections
            layers.append(outputs + layers[-1] if skip else outputs)
        return layers
