"""A shop as a CP-SAT model, in the forms of OR-Tools' own scheduling examples."""

from collections import defaultdict
from dataclasses import dataclass
from itertools import pairwise
from typing import Any

from ortools.sat.python import cp_model
from shop import MAKESPAN, Json, Setups, closed_time


@dataclass
class Task:
    """An operation's variables. With one choice it has no literals."""

    operation: Json
    start: Any
    end: Any
    interval: Any
    literals: list[Any]


@dataclass
class Use:
    """A task on a machine. Present is True or a literal."""

    task: Task
    interval: Any
    present: Any


def spans(
    closed: list[tuple[int, int]], work: int, may_pause: bool, horizon: int
) -> dict[int, list[list[int]]]:
    """Maps each time from start to end that the work can take to the ranges of starts that give it."""
    edges = [0, *(edge for interval in closed for edge in interval), 2 * horizon]
    windows = [(a, b) for a, b in zip(edges[::2], edges[1::2], strict=True) if a < b]
    starts = defaultdict(list)
    for first, (opens, closes) in enumerate(windows):
        paused = 0
        for last in range(first, len(windows) if may_pause else first + 1):
            if last > first:
                paused += windows[last][0] - windows[last - 1][1]
            span = work + paused
            low = max(opens, windows[last][0] + 1 - span)
            high = min(closes - 1, windows[last][1] - span)
            if low >= closes:
                break
            if low <= high:
                starts[span].append([low, high])
    return starts


class Builder:
    def __init__(self, shop: Json, horizon: int) -> None:
        self.shop, self.horizon = shop, horizon
        self.model: Any = cp_model.CpModel()
        self.machines: dict[int, list[Use]] = defaultdict(list)
        self.resources: dict[int, list[Any]] = defaultdict(list)

    def spans_of(self, operation: Json, choice: Json) -> dict[int, list[list[int]]]:
        closed = closed_time(self.shop, choice["Machine"], self.horizon)
        if not closed or choice["Duration"] == 0:
            return {choice["Duration"]: [[0, self.horizon]]}
        return spans(closed, choice["Duration"], not operation["NoPause"], self.horizon)

    def add_task(self, operation: Json) -> Task:
        model, choices = self.model, operation["Choices"]
        all_spans = [self.spans_of(operation, choice) for choice in choices]
        ranges = [r for own in all_spans for starts in own.values() for r in starts]
        start = model.new_int_var_from_domain(
            cp_model.Domain.from_intervals(ranges), ""
        )
        model.add(start >= operation["Release"])
        if operation["Fixed"] is not None:
            model.add(start == operation["Fixed"])
        lengths = sorted({span for own in all_spans for span in own})
        length: Any = lengths[0]
        end = start + length
        if len(lengths) > 1:
            length = model.new_int_var_from_domain(
                cp_model.Domain.from_values(lengths), ""
            )
            end = model.new_int_var(0, self.horizon, "")
        task = Task(
            operation, start, end, model.new_interval_var(start, length, end, ""), []
        )
        if len(choices) > 1:
            task.literals = [model.new_bool_var("") for _ in choices]
            model.add_exactly_one(task.literals)
        for choice, own, chosen in zip(
            choices, all_spans, task.literals or [True], strict=True
        ):
            self.add_choice(task, length, choice, own, chosen)
        return task

    def add_choice(
        self,
        task: Task,
        length: Any,
        choice: Json,
        own_spans: dict[int, list[list[int]]],
        chosen: Any,
    ) -> None:
        model = self.model
        cases = [chosen]
        if len(own_spans) != 1:
            cases = [model.new_bool_var("") for _ in own_spans]
            model.add(sum(cases) == chosen)
        for case, (span, starts) in zip(cases, own_spans.items(), strict=True):
            model.add(length == span).only_enforce_if(case)
            domain = cp_model.Domain.from_intervals(starts)
            model.add_linear_expression_in_domain(task.start, domain).only_enforce_if(
                case
            )
        if choice["Duration"] == 0:
            return
        if chosen is True:
            interval = task.interval
        elif len(own_spans) == 1:
            interval = model.new_optional_fixed_size_interval_var(
                task.start, next(iter(own_spans)), chosen, ""
            )
        else:
            interval = model.new_optional_interval_var(
                task.start, length, task.end, chosen, ""
            )
        self.machines[choice["Machine"]].append(Use(task, interval, chosen))
        for resource in choice["Needs"] or []:
            choices = task.operation["Choices"]
            if not all(resource in (other["Needs"] or []) for other in choices):
                self.resources[resource].append(interval)
            elif choice is choices[0]:
                self.resources[resource].append(task.interval)

    def add_job(self, job: Json, tasks: list[Task], ends: list[Any]) -> None:
        for before, after in pairwise(tasks):
            self.model.add(before.end + before.operation["Wait"] <= after.start)
        for task in tasks:
            for other in task.operation["After"] or []:
                self.model.add(ends[other] <= task.start)
        if job["Deadline"] is not None:
            self.model.add(tasks[-1].end <= job["Deadline"])

    def add_circuit(self, machine: int, uses: list[Use], setups: Setups) -> None:
        """Puts each set-up between direct neighbours. Node 0 is the idle machine."""
        model = self.model
        arcs = [(0, 0, model.new_bool_var(""))]
        for i, use in enumerate(uses, 1):
            arcs += [(0, i, model.new_bool_var("")), (i, 0, model.new_bool_var(""))]
            model.add_implication(arcs[0][2], use.present is not True and ~use.present)
            if use.present is not True:
                arcs.append((i, i, ~use.present))
            for k, following in enumerate(uses, 1):
                if following.task is use.task:
                    continue
                follows = model.new_bool_var("")
                arcs.append((i, k, follows))
                gap = setups.between(
                    machine, use.task.operation, following.task.operation
                )
                model.add(use.task.end + gap <= following.task.start).only_enforce_if(
                    follows
                )
        model.add_circuit(arcs)

    def add_capacities(self) -> None:
        setups = Setups(self.shop)
        for machine, uses in self.machines.items():
            self.model.add_no_overlap([use.interval for use in uses])
            if setups.times:
                self.add_circuit(machine, uses, setups)
        for resource, intervals in self.resources.items():
            count = self.shop["Resources"][resource]["Count"]
            if count == 1:
                self.model.add_no_overlap(intervals)
            else:
                self.model.add_cumulative(intervals, [1] * len(intervals), count)

    def add_objective(self, ends: list[Any]) -> None:
        model = self.model
        if self.shop["Objective"] == MAKESPAN:
            makespan = model.new_int_var(0, self.horizon, "makespan")
            for end in ends:
                model.add(end <= makespan)
            model.minimize(makespan)
            return
        costs = []
        for job, end in zip(self.shop["Jobs"], ends, strict=True):
            due = job["Due"]
            lateness = model.new_int_var(0, self.horizon - min(0, due["Time"]), "")
            model.add(lateness >= end - due["Time"])
            costs.append(due["Weight"] * lateness)
        model.minimize(sum(costs))


def build(shop: Json, horizon: int) -> tuple[Any, list[list[tuple[Any, list[Any]]]]]:
    builder = Builder(shop, horizon)
    jobs = [[builder.add_task(o) for o in job["Operations"]] for job in shop["Jobs"]]
    ends = [tasks[-1].end for tasks in jobs]
    for job, tasks in zip(shop["Jobs"], jobs, strict=True):
        builder.add_job(job, tasks, ends)
    builder.add_capacities()
    builder.add_objective(ends)
    return builder.model, [[(t.start, t.literals) for t in tasks] for tasks in jobs]
