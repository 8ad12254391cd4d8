"""Data on its way to and from a program. No package but NumPy is imported for it."""

import os
from collections import Counter
from collections.abc import Mapping
from numbers import Integral, Real
from typing import Any

import numpy as np
from numpy.typing import NDArray

_NULL = np.iinfo(np.int64).min


def is_networkx(data: object) -> bool:
    return hasattr(data, "adjacency") and hasattr(data, "is_directed")


def is_sparse(data: object) -> bool:
    return hasattr(data, "tocsr")


def entries(matrix: Any) -> tuple[NDArray[Any], NDArray[Any], NDArray[Any]]:
    """The rows, columns and values of what a sparse matrix stores, or of a dense one's nonzeros."""
    if is_sparse(matrix):
        stored = matrix.tocsr()
        if not stored.has_canonical_format:
            stored = stored.copy()
            stored.sum_duplicates()
        rows = np.repeat(np.arange(stored.shape[0]), np.diff(stored.indptr))
        return rows, stored.indices, stored.data
    dense = np.asarray(matrix)
    rows, columns = np.nonzero(dense)
    return rows, columns, dense[rows, columns]


def square_size(matrix: Any) -> int:
    shape = np.shape(matrix)
    if len(shape) != 2 or shape[0] != shape[1]:
        raise ValueError(f"expected a square matrix, found the shape {shape}")
    return int(shape[0])


def graph(source: Any, weight: str = "weight") -> dict[str, Any]:
    """A NetworkX graph or an adjacency matrix, as `read_graph` and `std.graph` take it.

    An edge's length is its attribute `weight`, or 1 without one. Nodes that are consecutive
    integers keep their numbers, and come in that order. Any others are named by `str`, and come in
    the graph's order. In a matrix, the entry in row i and column j is an arc from i to j.
    """
    record: dict[str, Any] = {
        "directed": True,
        "first_id": 0,
        "names": None,
        "source": None,
        "sink": None,
    }
    if not is_networkx(source):
        size = square_size(source)
        tail, head, length = entries(source)
        return {**record, "vertices": size, "tail": tail, "head": head, "length": length}

    edges = source.edges(data=weight)
    if weight != "weight" and edges and all(value is None for *_, value in edges):
        raise ValueError(f"no edge of the graph has the attribute {weight!r}")

    nodes = list(source)
    numbered = all(isinstance(node, int | np.integer) for node in nodes)
    if nodes and numbered and max(nodes) - min(nodes) == len(nodes) - 1:
        nodes.sort()
        record["first_id"] = nodes[0]
    elif nodes:
        names = [str(node) for node in nodes]
        if len(set(names)) < len(names):
            raise ValueError("two of the graph's nodes have the same name as strings")
        record["names"] = names
    position = {node: i for i, node in enumerate(nodes)}
    tails, heads, lengths = [], [], []
    for start, end, value in source.edges(data=weight, default=1):
        tails.append(position[start])
        heads.append(position[end])
        lengths.append(value)
    return {
        **record,
        "vertices": len(nodes),
        "tail": tails,
        "head": heads,
        "length": lengths,
        "directed": source.is_directed(),
    }


def plain(data: Any) -> object:
    """What the extension cannot take as it is, one step nearer to what it can."""
    if isinstance(data, os.PathLike):
        return os.fsdecode(data)
    if isinstance(data, Integral):
        return int(data)
    if isinstance(data, Real):
        return float(data)
    if isinstance(data, range):
        return np.arange(data.start, data.stop, data.step)
    if is_networkx(data) or is_sparse(data):
        return graph(data)
    if isinstance(data, Mapping):
        return dict(data.items())
    if hasattr(data, "columns"):
        if repeated := [name for name, count in Counter(data.columns).items() if count > 1]:
            raise ValueError(f"the table has several columns named {repeated[0]!r}")
        return {name: data[name] for name in data.columns}
    if data is np.ma.masked or type(data).__name__ == "NAType":  # The second is pandas.NA.
        return None
    if hasattr(data, "__array__"):
        return _plain_array(np.asanyarray(data))
    raise TypeError(f"a program cannot take a {type(data).__name__}")


def _plain_array(array: NDArray[Any]) -> object:
    if array.dtype.names:
        return {name: array[name] for name in array.dtype.names}
    kind = array.dtype.kind
    if kind not in "biufOUT":
        raise TypeError(f"a program cannot take an array of {array.dtype}")
    if kind in "OUT" or array.ndim == 0:
        return array.tolist()
    if kind == "u" and int(array.max(initial=0)) > np.iinfo(np.int64).max:
        raise OverflowError(f"{array.max()} does not fit in a signed 64-bit integer")
    if isinstance(array, np.ma.MaskedArray):
        data, null = (array.data, np.nan) if kind == "f" else (array.data.astype(np.int64), _NULL)
        return np.where(array.mask, null, data)
    dtype = {"b": np.bool_, "f": np.float64}.get(kind, np.int64)
    return np.require(np.asarray(array), dtype, ["C_CONTIGUOUS", "ALIGNED"])


def masked(integers: NDArray[np.int64]) -> NDArray[np.int64]:
    """Null must not pass for a number."""
    return np.ma.masked_equal(integers, _NULL, copy=False)  # type: ignore
