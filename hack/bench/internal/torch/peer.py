"""The branching network in PyTorch. Usage: peer.py TASK THREADS SECONDS < workload.safetensors

The tasks infer, train and check use the CPU. The tasks eager, compiled and graphed train on a GPU, if there is one.

It is written for speed. Linear maps are applied to nodes rather than edges, the message's last layer follows the sum,
only candidates go through the second pass, and temporaries are changed in place. Batches are collated before timing.
"""

import json
import statistics
import sys
import time
import warnings
from collections.abc import Callable
from typing import NamedTuple

import torch
from torch import Tensor

Tensors = dict[str, Tensor]


class Edges(NamedTuple):
    target: Tensor
    source: Tensor
    weight: Tensor
    degree: Tensor


class Batch(NamedTuple):
    variables: Tensor
    constraints: Tensor
    candidates: Tensor
    to_constraints: Edges
    to_variables: Edges
    choices: Tensor  # the expert's, within each sample; all samples have equally many candidates


def dense(w: Tensors, name: str, x: Tensor) -> Tensor:
    return torch.addmm(w[name + ".bias"], x, w[name + ".weight"])


def embed(w: Tensors, name: str, x: Tensor) -> Tensor:
    x = (x + w[name + ".shift"]).mul_(w[name + ".scale"])
    return dense(w, name + ".1", dense(w, name + ".0", x).relu_()).relu_()


def convolve(
    w: Tensors, name: str, targets: Tensor, sources: Tensor, edges: Edges
) -> Tensor:
    messages = dense(w, name + ".target", targets).index_select(0, edges.target)
    messages += (sources @ w[name + ".source.weight"]).index_select(0, edges.source)
    messages.addmm_(
        (edges.weight + w["edge.shift"]) * w["edge.scale"], w[name + ".edge.weight"]
    ).relu_()
    summed = torch.zeros_like(targets).index_add_(0, edges.target, messages)
    # The two scales are applied to the small operands.
    summed = summed @ (w[name + ".message.weight"] * w[name + ".message.scale"])
    summed.addmm_(edges.degree, w[name + ".message.bias"])
    hidden = dense(w, name + ".own", targets).addmm_(
        summed, w[name + ".sum.weight"] * w[name + ".sum.scale"]
    )
    return dense(w, name + ".output", hidden.relu_())


def scores(w: Tensors, batch: Batch) -> Tensor:
    variables = embed(w, "variable", batch.variables)
    constraints = embed(w, "constraint", batch.constraints)
    constraints = convolve(
        w, "to_constraints", constraints, variables, batch.to_constraints
    )
    candidates = variables.index_select(0, batch.candidates)
    candidates = convolve(
        w, "to_variables", candidates, constraints, batch.to_variables
    )
    return dense(w, "head.0", candidates).relu_() @ w["head.1.weight"]


def loss(w: Tensors, batch: Batch) -> Tensor:
    logits = scores(w, batch).view(len(batch.choices), -1)
    return torch.nn.functional.cross_entropy(logits, batch.choices, reduction="sum")


def collate(samples: list[Tensors], dtype: torch.dtype = torch.float32) -> Batch:
    def joined(name: str) -> Tensor:
        return torch.cat([sample[name] for sample in samples]).to(dtype)

    def shifted(name: str, nodes: str) -> Tensor:
        parts, offset = [], 0
        for sample in samples:
            parts.append(sample[name].long() + offset)
            offset += len(sample[nodes])
        return torch.cat(parts)

    def edges(name: str, sources: str) -> Edges:
        degree = torch.cat(
            [sample[name + ".start"].long().diff() for sample in samples]
        )
        source = shifted(name + ".source", sources)
        return Edges(
            torch.repeat_interleave(degree),
            source,
            joined(name + ".weight"),
            degree.to(dtype).unsqueeze(1),
        )

    return Batch(
        joined("variables"),
        joined("constraints"),
        shifted("candidates", "variables"),
        edges("to_constraints", "variables"),
        edges("to_variables", "constraints"),
        torch.stack([sample["expert"].argmax() for sample in samples]),
    )


def median_seconds(work: Callable[[], object], duration: float) -> float:
    """Takes processor time on one thread, which other work disturbs less, and wall time on several."""
    clock = time.process_time if torch.get_num_threads() == 1 else time.perf_counter
    work()
    seconds: list[float] = []
    began = time.perf_counter()
    while len(seconds) < 3 or time.perf_counter() - began < duration:
        start = clock()
        work()
        seconds.append(clock() - start)
    return statistics.median(seconds)


def time_inference(w: Tensors, batch: Batch, duration: float) -> float:
    """Returns the better of eager mode and a traced graph."""
    with (
        torch.inference_mode(),
        warnings.catch_warnings(action="ignore", category=FutureWarning),
    ):
        eager = median_seconds(lambda: scores(w, batch), duration)
        traced = torch.jit.trace(
            lambda v, c: scores(w, batch._replace(variables=v, constraints=c)),
            batch[:2],
        )
        return min(eager, median_seconds(lambda: traced(*batch[:2]), duration))


def trained(w: Tensors) -> list[Tensor]:
    return [
        tensor.requires_grad_()
        for name, tensor in w.items()
        if name.endswith((".weight", ".bias"))
    ]


def time_training(
    w: Tensors, samples: list[Tensors], group: int, duration: float
) -> float:
    """Times a step of Adam whose gradient is added up over groups of samples."""
    adam = torch.optim.Adam(trained(w), lr=1e-3, fused=True)
    batches = [collate(samples[i : i + group]) for i in range(0, len(samples), group)]

    def step() -> None:
        adam.zero_grad()
        for batch in batches:
            (loss(w, batch) / len(samples)).backward()
        adam.step()

    return median_seconds(step, duration)


def graphed(step: Callable[[], None]) -> Callable[[], None]:
    """Captures a step as a CUDA graph, which holds for batches of exactly one shape."""
    side = torch.cuda.Stream()
    side.wait_stream(torch.cuda.current_stream())
    with torch.cuda.stream(side):
        for _ in range(3):
            step()
    torch.cuda.current_stream().wait_stream(side)
    graph = torch.cuda.CUDAGraph()
    with torch.cuda.graph(graph):
        step()
    return lambda: graph.replay()


def time_gpu_training(
    w: Tensors, samples: list[Tensors], mode: str, duration: float
) -> float:
    """Returns the mean time of steps that do not wait for each other, on a batch that is already on the card."""
    device = "cuda" if torch.cuda.is_available() else "cpu"
    torch.set_float32_matmul_precision("high")
    w = {name: tensor.to(device) for name, tensor in w.items()}
    batch = collate(
        [{name: t.to(device) for name, t in sample.items()} for sample in samples]
    )
    adam = torch.optim.Adam(
        trained(w), lr=1e-3, fused=True, capturable=mode == "graphed"
    )
    loss_of = torch.compile(loss) if mode == "compiled" else loss

    def step() -> None:
        adam.zero_grad()
        (loss_of(w, batch) / len(samples)).backward()
        adam.step()

    def mean_seconds(work: Callable[[], None], duration: float) -> float:
        began, steps = time.perf_counter(), 0
        while steps < 3 or time.perf_counter() - began < duration:
            work()
            steps += 1
        w["head.1.weight"].sum().item()  # waits for the last step
        return (time.perf_counter() - began) / steps

    work = graphed(step) if mode == "graphed" else step
    mean_seconds(work, 0)
    return mean_seconds(work, duration)


def slope_error(w: Tensors, gradient: Tensors, sample: Tensors) -> float:
    """Compares each tensor's gradient with the central difference along it."""
    w, batch, step = (
        {name: tensor.double() for name, tensor in w.items()},
        collate([sample], torch.float64),
        1e-7,
    )
    worst = 0.0
    for name, tensor in gradient.items():
        norm = float(tensor.double().norm())
        up, down = (
            float(loss(w | {name: w[name] + h / norm * tensor.double()}, batch))
            for h in (step, -step)
        )
        worst = max(worst, abs((up - down) / (2 * step) - norm) / norm)
    return worst


def read_groups() -> dict[str, Tensors]:
    data = bytearray(sys.stdin.buffer.read())
    start = 8 + int.from_bytes(data[:8], "little")
    groups: dict[str, Tensors] = {}
    for key, entry in json.loads(data[8:start]).items():
        if "/" in key:
            group, name = key.split("/")
            low, high = entry["data_offsets"]
            dtype = {"F32": torch.float32, "I32": torch.int32}[entry["dtype"]]
            tensor = torch.frombuffer(data[start + low : start + high], dtype=dtype)
            groups.setdefault(group, {})[name] = tensor.reshape(entry["shape"]).clone()
    return groups


def main() -> None:
    task, duration = sys.argv[1], float(sys.argv[3])
    torch.set_num_threads(int(sys.argv[2]))
    torch.set_flush_denormal(True)
    groups = read_groups()
    w, samples = (
        groups["weights"],
        [tensors for name, tensors in groups.items() if name.startswith("sample")],
    )
    answer: dict[str, object]
    if task == "infer":
        answer = {"seconds": time_inference(w, collate(samples), duration)}
    elif task == "train":
        # Smaller groups stay in cache, so PyTorch gets whichever size suits it best.
        sizes = sorted({1, 4, len(samples)})
        answer = {
            "seconds": min(time_training(w, samples, size, duration) for size in sizes)
        }
    elif task in ("eager", "compiled", "graphed"):
        answer = {
            "seconds": time_gpu_training(w, samples, task, duration),
            "version": f"{torch.__version__} on {'cuda' if torch.cuda.is_available() else 'cpu'}",
        }
    else:
        answer = {
            "scores": scores(w, collate(samples)).flatten().tolist(),
            "slopeError": slope_error(w, groups["gradient"], samples[0]),
        }
    json.dump(answer, sys.stdout)


if __name__ == "__main__":
    main()
