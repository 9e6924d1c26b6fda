"""The language model on ONNX Runtime and on OpenVINO. Needs `pip install --no-deps openvino`.

OpenVINO is also given the form that suits it best: fixed scales, and weights with a row an output,
which it need not transpose at each call. Those scales are arbitrary, and serve only to time it.
"""

from collections import defaultdict
from functools import partial
from statistics import median
from time import sleep

import numpy as np
import onnx
import openvino
from onnx import helper, numpy_helper

from sampling import parser, sample, timed
from slqa import Reader
from slqa.datasets.files import read_examples
from slqa.reading.prepared import prepare

ROUND = 5  # texts that each runtime reads in its turn


def unfused(model: onnx.ModelProto) -> onnx.ModelProto:
    """With attention apart from its products, since OpenVINO lacks the operator that has both."""
    graph, nodes = model.graph, []
    contributed = partial(helper.make_node, domain="com.microsoft")
    for node in graph.node:
        if node.op_type == "QAttention":
            (rows,), (_, levels, bias, _, scales, *_) = nodes.pop().input, node.input
            joined, *roles = (f"{node.output[0]}.{part}" for part in ("all", "q", "k", "v"))
            nodes += [
                contributed("DynamicQuantizeMatMul", [rows, levels, scales, "", bias], [joined]),
                helper.make_node("Split", [joined], roles, axis=2),
                contributed(
                    "MultiHeadAttention", roles, node.output, num_heads=node.attribute[0].i
                ),
            ]
        else:
            nodes.append(node)
    return with_nodes(model, nodes)


def with_nodes(model: onnx.ModelProto, nodes: list) -> onnx.ModelProto:
    old = model.graph
    graph = helper.make_graph(nodes, old.name, old.input, old.output, old.initializer)
    return helper.make_model(graph, opset_imports=model.opset_import, ir_version=model.ir_version)


def with_fixed_scales(model: onnx.ModelProto) -> onnx.ModelProto:
    graph, nodes = model.graph, []
    constants = {tensor.name: tensor for tensor in graph.initializer}
    graph.initializer.append(numpy_helper.from_array(np.array(0.1, np.float32), "scale"))
    graph.initializer.append(numpy_helper.from_array(np.array(128, np.uint8), "zero"))
    for node in graph.node:
        if node.op_type != "DynamicQuantizeMatMul":
            nodes.append(node)
            continue
        (rows, levels, scales, _, bias), (out,) = node.input, node.output
        by_output = numpy_helper.to_array(constants[levels]).T
        constants[levels].CopyFrom(numpy_helper.from_array(by_output, levels))
        nodes += [
            helper.make_node("QuantizeLinear", [rows, "scale", "zero"], [f"{out}.q"]),
            helper.make_node("DequantizeLinear", [f"{out}.q", "scale", "zero"], [f"{out}.x"]),
            helper.make_node("DequantizeLinear", [levels, scales], [f"{out}.t"], axis=0),
            helper.make_node("Transpose", [f"{out}.t"], [f"{out}.w"], perm=[1, 0]),
            helper.make_node("MatMul", [f"{out}.x", f"{out}.w"], [f"{out}.y"]),
            helper.make_node("Add", [f"{out}.y", bias], [out]),
        ]
    return with_nodes(model, nodes)


def on_openvino(model: onnx.ModelProto, threads: int):
    core = openvino.Core()
    settings = {"PERFORMANCE_HINT": "LATENCY", "INFERENCE_NUM_THREADS": threads}
    compiled = core.compile_model(core.read_model(model.SerializeToString()), "CPU", settings)
    return lambda embedded: compiled([embedded])


def main() -> None:
    options = parser(__doc__, questions=30).parse_args()
    (model,) = Reader.load(options.model, options.threads).engine.language_models
    session, graph = model._states._session, unfused(onnx.load(model._states._session._path))
    runtimes = {
        "ONNX Runtime": session,
        "OpenVINO, dynamic scales": on_openvino(graph, options.threads),
        "OpenVINO, fixed scales": on_openvino(with_fixed_scales(graph), options.threads),
    }
    examples, times = sample(read_examples(options.data), options.questions), defaultdict(list)
    for first in range(0, len(examples), ROUND):
        for name, run in runtimes.items():
            sleep(0.1)  # until the last runtime's idle threads stop spinning
            for kind in ("context", "question"):
                for example in examples[first : first + ROUND]:
                    embedded = model._states.embed(prepare(getattr(example, kind), model).pieces)
                    times[name, kind].append(timed(run, embedded=embedded[None])[1])
    print("| Runtime | Paragraph, median ms | Question |\n|---|--:|--:|")
    for name in runtimes:
        paragraph, question = median(times[name, "context"]), median(times[name, "question"])
        print(f"| {name} | {paragraph:.1f} | {question:.1f} |")


if __name__ == "__main__":
    main()
