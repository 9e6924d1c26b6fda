"""The shipped runtime against the same weights in PyTorch, in float32 throughout."""

from dataclasses import replace

import torch
from transformers import AutoModel

from sampling import parser, sample, scores, text_of
from slqa import Reader
from slqa.datasets.files import read_examples
from slqa.networks.slqa import SLQA, Encoded
from slqa.reading.engine import Member
from slqa.reading.members import open_members
from slqa.runtime.language_model import LanguageModel
from slqa.runtime.network import Encoding
from slqa.runtime.pretrained import find_pruning
from slqa.runtime.pruning import read_pruning


class TorchLanguageModel(LanguageModel):
    def __init__(self, folder) -> None:
        settings = folder.description.language_model
        super().__init__(settings, 1, folder.path)
        self._layers = settings.layers
        self._model = AutoModel.from_pretrained(
            settings.name, revision=settings.revision, num_hidden_layers=max(settings.layers)
        ).eval()
        pruning = find_pruning(settings, folder.path)
        narrow = read_pruning(pruning) if pruning else []
        for layer, (kept, weight, bias) in zip(self._model.encoder.layer, narrow, strict=False):
            widening, narrowing = layer.intermediate.dense, layer.output.dense
            for tensor in (widening.weight, widening.bias):
                tensor.data = tensor.data[kept]
            narrowing.weight.data, narrowing.bias.data = torch.tensor(weight), torch.tensor(bias)

    @torch.no_grad()
    def read(self, pieces):
        ids = torch.tensor(
            [self._model.config.bos_token_id, *pieces.ids, self._model.config.eos_token_id]
        )
        layers = self._model(ids[None], output_hidden_states=True).hidden_states
        states = torch.cat([layers[number] for number in self._layers])[:, 1:-1]
        vectors = self._model.get_input_embeddings()(ids[1:-1])
        return pieces.average(vectors.numpy()), pieces.average(states.numpy())


class TorchNetwork:
    key = "pytorch"

    def __init__(self, folder, inputs) -> None:
        weights = {name: torch.tensor(weight) for name, weight in folder.weights().items()}
        self._network = SLQA(folder.description.network, inputs).eval().requires_grad_(False)
        self._network.load_state_dict(weights)

    def encode(self, vectors, states):
        inputs = torch.from_numpy(vectors)[None], torch.from_numpy(states)[None]
        return self._network.encode(*inputs, torch.ones(1, len(vectors), dtype=bool)).words[0]

    def project(self, words):
        return Encoding(words, None, None)

    def match(self, question, passage, features):
        keys = self._network.co_attention.keys
        texts = (
            Encoded(words[None], keys(words[None]), torch.ones(1, len(words), dtype=bool))
            for words in (question, passage.words)
        )
        return self._network(*texts, torch.from_numpy(features)[None])[0].numpy()


def main() -> None:
    options = parser(__doc__, questions=2000).parse_args()
    examples = read_examples(options.data)
    paragraphs = list({example.context: example for example in examples}.values())
    count = round(len(paragraphs) * options.questions / len(examples))
    contexts = {example.context for example in sample(paragraphs, count)}
    chosen = [example for example in examples if example.context in contexts]

    torch.set_num_threads(1)  # the reader spreads passages over the cores itself
    runtime, pytorch = (Reader.load(options.model, options.threads) for _ in range(2))
    (folder,), (member,) = open_members(options.model), runtime.engine.members
    network = TorchNetwork(folder, member.language_model.shape)
    member = Member(TorchLanguageModel(folder), network)
    pytorch.engine = replace(pytorch.engine, members=[member])
    answers = []
    for label, reader in (("ONNX Runtime", runtime), ("PyTorch", pytorch)):
        results = reader.answer_batch([(e.question, e.context) for e in chosen], min_score=0)
        answers.append(list(map(text_of, results)))
        print("{}: EM {:.2f}, F1 {:.2f}".format(label, *scores(answers[-1], chosen)))
    same = sum(ours == theirs for ours, theirs in zip(*answers, strict=True))
    print(f"The same answer to {same} of {len(chosen)} questions")


if __name__ == "__main__":
    main()
