"""Writes NIR files, and runs graphs straight from NIR's equations, node by node."""

import h5py
import numpy as np

SPIKING = {"IF", "LIF", "CubaLIF", "Threshold"}


def node(kind, **fields):
    return {"type": kind, **fields}


def graph(nodes, edges):
    return node("NIRGraph", nodes=nodes, edges=edges)


def chain(shape, **nodes):
    """Input, the nodes in turn, and Output."""
    names = ["input", *nodes, "output"]
    ports = {"input": node("Input", shape=shape), "output": node("Output")}
    return graph(ports | nodes, list(zip(names, names[1:], strict=False)))


def write(path, top, version="1.0.8", compression="gzip"):
    """Lays the file out as the nir package does. Versions before 1.0 had no compression."""

    def add(group, fields):
        for name, value in fields.items():
            if isinstance(value, dict):
                add(group.create_group(name), value)
            elif isinstance(value, np.ndarray) and value.ndim > 0:
                group.create_dataset(name, data=value, compression=compression)
            else:
                group.create_dataset(name, data=value)

    with h5py.File(path, "w") as file:
        add(file, {"version": version, "node": top})
    return path


def read(path):
    def take(item):
        if isinstance(item, h5py.Group):
            return {name: take(child) for name, child in item.items()}
        return item.asstr()[()] if item.dtype == object else item[()]

    with h5py.File(path) as file:
        return take(file["node"])


def slide(x, kernel, fields, dilation=1):
    """For each place in the kernel, the part of the padded input that it meets."""
    rank = len(kernel)
    stride = np.broadcast_to(fields["stride"], rank)
    dilation = np.broadcast_to(dilation, rank)
    reach = dilation * (np.array(kernel) - 1)
    if isinstance(fields["padding"], str):
        pads = [(r // 2, r - r // 2) if fields["padding"] == "same" else (0, 0) for r in reach]
    else:
        pads = [(p, p) for p in np.broadcast_to(fields["padding"], rank)]
    x = np.pad(x, [(0, 0), *pads])
    for place in np.ndindex(*kernel):
        spans = zip(place * dilation, x.shape[1:] - reach, stride, strict=True)
        yield place, x[:, *(slice(first, first + count, by) for first, count, by in spans)]


def convolve(fields, x):
    weight, groups = fields["weight"], fields["groups"]
    total = 0
    for place, part in slide(x, weight.shape[2:], fields, fields["dilation"]):
        pairs = zip(np.split(weight[:, :, *place], groups), np.split(part, groups), strict=True)
        total = total + np.concatenate([np.tensordot(w, p, 1) for w, p in pairs])
    return (total.T + fields["bias"]).T


def integrate(f, x, state, dt, subtract):
    kind = f["type"]
    threshold = f.get("v_threshold", np.inf)
    v = state.get("v", np.where(np.less(threshold, 0), f.get("v_leak", 0), 0))
    if kind.startswith("Cuba"):
        current = state.get("i", 0)
        x = state["i"] = current + dt / f["tau_syn"] * (f.get("w_in", 1) * x - current)
    if kind in ("I", "IF"):
        v = v + (x if np.all(f["r"] == 1) else dt * f["r"] * x)
    else:
        v = v + dt / f.get("tau", f.get("tau_mem")) * (f["v_leak"] - v + f["r"] * x)
    fired, reset = v > threshold, f.get("v_reset", 0)
    state["v"] = np.where(fired, v - (threshold - reset) if subtract else reset, v)
    return fired * 1.0 if kind in SPIKING else v


def evaluate(f, x, state, dt, subtract):
    match f["type"]:
        case "Input" | "Output":
            return x
        case "Flatten":
            return x.ravel()
        case "Affine" | "Linear":
            return np.einsum("...ij,...j", f["weight"], x) + f.get("bias", 0)
        case "Scale":
            return x * f["scale"]
        case "Conv1d" | "Conv2d":
            return convolve(f, x)
        case "SumPool2d" | "AvgPool2d":
            parts = [part for _, part in slide(x, f["kernel_size"], f)]
            return (np.sum if f["type"] == "SumPool2d" else np.mean)(parts, axis=0)
        case "Threshold":
            return (x > f["threshold"]) * 1.0
        case "Delay":
            state.setdefault("past", []).insert(0, x)
            past, lags = state["past"], np.rint(f["delay"] / dt).astype(int)
            return np.array([past[lag][i] if lag < len(past) else 0 for i, lag in enumerate(lags)])
    return integrate(f, x, state, dt, subtract)


def simulate(top, stimulus, dt, order=None, subtract=False):
    """Each node's output at each step, for a flat graph. Nodes go in `order`, which is by default
    the order in which the edges reach them. One that comes later gives its previous output.
    """
    edges = [tuple(edge) for edge in top["edges"]]
    order = order or list(dict.fromkeys(to for _, to in edges))
    states = {name: {} for name in order}
    latest, history = {}, {name: [] for name in order}
    for row in stimulus:
        latest["input"] = np.asarray(row, float)
        for name in order:
            fields = top["nodes"][name]
            parts = [latest[source] for source, to in edges if to == name and source in latest]
            x = sum(parts) if parts else np.zeros(fields["weight"].shape[-1])
            latest[name] = evaluate(fields, x, states[name], dt, subtract)
            history[name].append(latest[name])
    return {name: np.array(rows) for name, rows in history.items()}
