import numpy as np
import pytest
import torch

from slqa.errors import ModelError
from slqa.reading.features import FEATURES
from slqa.runtime.network import Network
from tiny_models import LAYERS, NETWORK, VARIANTS, WIDTH, random_network


@pytest.mark.parametrize(("question_words", "passage_words"), [(5, 23), (9, 4), (1, 1)])
@pytest.mark.parametrize("variant", VARIANTS, ids=str)
def test_the_graphs_give_the_logits_of_pytorch(variant, question_words, passage_words):
    network = random_network(3, **variant)
    weights = {name: tensor.numpy() for name, tensor in network.state_dict().items()}
    runtime = Network(network.settings, lambda: weights, "seed 3", threads=1)
    question, passage = (
        (torch.randn(words, WIDTH), torch.randn(len(LAYERS), words, WIDTH))
        for words in (question_words, passage_words)
    )
    features = torch.rand(passage_words, len(FEATURES))

    with torch.no_grad():
        encoded = [
            network.encode(vectors[None], states[None], torch.ones(1, len(vectors), dtype=bool))
            for vectors, states in (question, passage)
        ]
        expected = network(*encoded, features[None])[0]
    asked, told = (runtime.encode(*(part.numpy() for part in text)) for text in (question, passage))
    logits = runtime.match(asked, runtime.project(told), features.numpy())

    np.testing.assert_allclose(logits, expected, atol=1e-4)


def test_weights_of_another_network_are_a_named_error():
    with pytest.raises(ModelError, match="not an SLQA reader"):
        Network(NETWORK, lambda: {"other": np.zeros(1, np.float32)}, "other", threads=1)
