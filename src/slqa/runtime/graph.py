"""Write an ONNX graph as a run of function calls, with weights taken from NumPy."""

from collections.abc import Sequence
from pathlib import Path
from typing import Any, TypeAlias

import numpy as np
from numpy.typing import NDArray
from onnx import NodeProto, TensorProto, ValueInfoProto, helper, numpy_helper

from slqa.arrays import Floats

#: The name of a tensor in the graph, or a constant.
Value: TypeAlias = str | NDArray[Any]

_OPSETS = {"": 17, "com.microsoft": 1}
_IR_VERSION = 8


class Graph:
    def __init__(self) -> None:
        self._nodes: list[NodeProto] = []
        self._constants: list[TensorProto] = []
        self._inputs: list[ValueInfoProto] = []

    def input(self, name: str, *shape: int | str) -> str:
        self._inputs.append(helper.make_tensor_value_info(name, TensorProto.FLOAT, shape))
        return name

    def half_input(self, name: str, *shape: int | str) -> str:
        """An input in float16, as float32. NumPy takes ten times as long to widen it."""
        self._inputs.append(helper.make_tensor_value_info(name, TensorProto.FLOAT16, shape))
        return self.op("Cast", name, to=TensorProto.FLOAT)

    def op(self, kind: str, *inputs: Value, **attributes: Any) -> str:
        """Add an operator and return its output. `kind` may have a domain: `com.microsoft.Gelu`."""
        return self.ops(kind, 1, *inputs, **attributes)[0]

    def ops(self, kind: str, count: int, *inputs: Value, **attributes: Any) -> list[str]:
        """Add an operator that has `count` outputs."""
        domain, _, kind = kind.rpartition(".")
        outputs = [f"{kind}_{len(self._nodes)}_{number}" for number in range(count)]
        names = [self._name(value) for value in inputs]
        self._nodes.append(helper.make_node(kind, names, outputs, domain=domain, **attributes))
        return outputs

    def linear(self, inputs: str, weight: Floats, bias: Floats | None = None) -> str:
        """`inputs @ weight.T + bias`, with the weight laid out as in PyTorch."""
        product = self.op("MatMul", inputs, weight.T)
        return product if bias is None else self.op("Add", product, bias)

    def linear_int8(self, inputs: str, weight: Floats, bias: Floats | None = None) -> str:
        """`linear` with int8 weights, a scale an output, and one dynamic scale for all `inputs`."""
        levels, scale = quantise(weight)
        added = () if bias is None else ("", bias)
        return self.op("com.microsoft.DynamicQuantizeMatMul", inputs, levels.T, scale, *added)

    def attention_int8(self, inputs: str, weight: Floats, bias: Floats, heads: int) -> str:
        """Self-attention on the queries, keys and values that `linear_int8` would give.

        One operator writes them a head at a time, which saves splitting and transposing them.
        """
        levels, scales = quantise(weight)
        rounded, scale, zero = self.ops("DynamicQuantizeLinear", 3, inputs)
        operands = rounded, levels.T, bias, scale, scales, "", zero
        return self.op("com.microsoft.QAttention", *operands, num_heads=heads)

    def save(self, path: Path, outputs: Sequence[str]) -> None:
        results = [helper.make_tensor_value_info(name, TensorProto.FLOAT, None) for name in outputs]
        graph = helper.make_graph(self._nodes, path.stem, self._inputs, results, self._constants)
        opsets = [helper.make_opsetid(domain, version) for domain, version in _OPSETS.items()]
        model = helper.make_model(graph, opset_imports=opsets, ir_version=_IR_VERSION)
        path.write_bytes(model.SerializeToString())

    def _name(self, value: Value) -> str:
        if isinstance(value, str):
            return value
        name = f"constant_{len(self._constants)}"
        self._constants.append(numpy_helper.from_array(value, name))
        return name


def quantise(weight: Floats) -> tuple[NDArray[np.int8], Floats]:
    """Levels, and a scale a row. Doing it again to their product changes nothing.

    Levels use seven bits, because without VNNI a sum of two full-range products overflows.
    """
    scale = np.maximum(np.abs(weight).max(axis=-1), 1e-12).astype(np.float32) / 63
    return np.rint(weight / scale[..., None]).astype(np.int8), scale


def integers(*values: int) -> NDArray[np.int64]:
    """A constant for a shape or a list of axes."""
    return np.array(values, np.int64)
