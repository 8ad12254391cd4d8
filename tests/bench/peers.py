"""The same networks in NEST and SuperNeuroMAT. Building them is not timed."""

import time

import numpy as np
from networks import Network, Result, Table


def suits_nest(network: Network) -> bool:
    """None of its models fires by chance above a threshold."""
    return "p" not in network.neurons


def run_nest(network: Network, threads: int) -> Result:
    import nest

    nest.ResetKernel()
    nest.verbosity = nest.VerbosityLevel.ERROR
    nest.set(resolution=1.0, local_num_threads=threads)
    table, synapses = network.neurons, network.synapses
    keep = 1 - table["decay"]
    tau = 1 / np.maximum(-np.log(keep), 1e-12)
    # NEST fires at its threshold, not above it.
    margin = 0.5 if network.tolerance == 0 else 1e-6
    settings = {
        "tau_m": tau,
        "I_e": table["bias"] / (tau * (1 - np.exp(-1 / tau))),
        "V_th": table["threshold"] + margin,
        "V_m": table["initial"] / keep,
    }
    cells = nest.Create(
        "iaf_psc_delta",
        keep.size,
        {"E_L": 0.0, "V_reset": 0.0, "C_m": 1.0, "t_ref": 0.0}
        | {name: column.astype(float).tolist() for name, column in settings.items()},
    )
    wiring = {name: synapses[name].astype(float) for name in ("weight", "delay")}
    nest.Connect(synapses["pre"] + 1, synapses["post"] + 1, "one_to_one", wiring)
    recorder = nest.Create("spike_recorder")
    nest.Connect(cells, recorder)

    with nest.RunManager():
        start = time.perf_counter()
        nest.Run(float(network.steps))
        seconds = time.perf_counter() - start
    senders = np.array(recorder.events["senders"], dtype=int)
    return seconds, np.bincount(senders - 1, minlength=keep.size)


def suits_superneuromat(network: Network) -> bool:
    """Its leak is a constant amount, and it has no chance."""
    return "p" not in network.neurons and not network.neurons["decay"].any()


def with_relays(network: Network) -> tuple[Table, Table]:
    """SuperNeuroMAT has no delays or biases of its own. It would give each synapse a chain of
    relays; here a sender's synapses share one. The last neuron always fires, and gives the bias."""
    table, synapses = network.neurons, network.synapses
    size = table["threshold"].size
    relays = np.arange(size, size * synapses["delay"].max())
    biased = np.flatnonzero(table["bias"])
    clock = size + relays.size
    columns = {
        "pre": [
            synapses["pre"] + size * (synapses["delay"] - 1),
            relays - size,
            np.full(biased.size, clock),
        ],
        "post": [synapses["post"], relays, biased],
        "weight": [synapses["weight"], np.ones(relays.size), table["bias"][biased]],
    }
    neurons = {
        "threshold": np.concatenate([table["threshold"], np.zeros(relays.size), [-1]]),
        "initial": np.concatenate([table["initial"] + table["bias"], np.zeros(relays.size + 1)]),
    }
    return neurons, {name: np.concatenate(parts) for name, parts in columns.items()}


def run_superneuromat(network: Network, _threads: int) -> Result:
    import superneuromat

    neurons, synapses = with_relays(network)
    zeros = np.zeros(neurons["threshold"].size)
    model = superneuromat.SNN()
    # Making ten million synapses one call at a time would take minutes.
    model.neuron_thresholds, model.neuron_states = neurons["threshold"], neurons["initial"]
    model.neuron_leaks = model.neuron_reset_states = zeros
    model.neuron_refractory_periods = model.neuron_refractory_periods_state = zeros
    model.pre_synaptic_neuron_ids = synapses["pre"]
    model.post_synaptic_neuron_ids = synapses["post"]
    model.synaptic_weights = synapses["weight"]
    model.stdp, model.manual_setup = False, True
    model.setup(sparse=True)

    # It keeps every neuron's state at every step, so a long run has to go in pieces.
    piece = max(1, 10_000_000 // zeros.size)
    model.setup_input_spikes(piece)
    seconds, counts = 0.0, np.zeros(network.neurons["threshold"].size, int)
    for done in range(0, network.steps, piece):
        start = time.perf_counter()
        model.simulate(min(piece, network.steps - done), use="cpu")
        seconds += time.perf_counter() - start
        counts += np.sum(model.spike_train, axis=0)[: counts.size]
        model.spike_train.clear()
    return seconds, counts
