import numpy as np
import pytest
import torch

from slqa.errors import ModelError
from slqa.reading.features import FEATURES
from slqa.runtime.network import Network
from tiny_models import LAYERS, NETWORK, VARIANTS, WIDTH, random_network


def both_logits(network, question_words, passage_words):
    """From ONNX Runtime and from PyTorch, for random inputs."""
    weights = {name: tensor.numpy() for name, tensor in network.state_dict().items()}
    layers = len(weights.get("mix.scores", LAYERS))
    runtime = Network(network.settings, lambda: weights, f"{layers} layers", threads=1)
    question, passage = (
        (torch.randn(words, WIDTH), torch.randn(layers, words, WIDTH))
        for words in (question_words, passage_words)
    )
    features = torch.rand(passage_words, len(FEATURES))
    with torch.no_grad():
        encoded = [
            network.encode(vectors[None], states[None], torch.ones(1, len(vectors), dtype=bool))
            for vectors, states in (question, passage)
        ]
        expected = network(*encoded, features[None])[0].numpy()
    asked, told = (runtime.encode(*(part.numpy() for part in text)) for text in (question, passage))
    return runtime.match(asked, runtime.project(told), features.numpy()), expected


@pytest.mark.parametrize("words", [(5, 23), (9, 4), (1, 1)])
@pytest.mark.parametrize("variant", [*VARIANTS, {"layers": 1}], ids=str)
def test_the_graphs_give_the_logits_of_pytorch(variant, words):
    np.testing.assert_allclose(*both_logits(random_network(3, **variant), *words), atol=1e-4)


@pytest.mark.parametrize("fusion", ["vector", "matrix", "concat"])
def test_a_network_wide_enough_for_int8_stays_close_to_pytorch(fusion):
    network = random_network(3, noise=0.03, projection=128, hidden=64, fusion=fusion)
    logits, expected = both_logits(network, 9, 60)
    error = (logits - expected).std() / expected.std()
    assert 1e-4 < error < 0.05  # float32 would be closer still


def test_weights_of_another_network_are_a_named_error():
    with pytest.raises(ModelError, match="not an SLQA reader"):
        Network(NETWORK, lambda: {"other": np.zeros(1, np.float32)}, "other", threads=1)
