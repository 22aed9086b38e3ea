#!/usr/bin/env python3
"""Writes a log with vector clocks of two-phase commit among three processes.

    commit_log.py EVENTS > commit.log
    fugato infer -r '(?<VTIME>)(?<TYPE>)' -s -- -q 'a:0->1;b:0->2;x:1->0;y:2->0' commit.log
"""

import random
import sys

ENDS = {"a": 1, "b": 2, "x": 0, "y": 0}


def coordinator():
    for _ in range(random.randint(1, 4)):
        yield "begin"
        for channel in random.sample("ab", 2):
            yield f"{channel}!prepare"
        votes = []
        for channel in random.sample("xy", 2):
            votes.append((yield f"{channel}?"))
        outcome = "commit" if votes == ["yes", "yes"] else "abort"
        yield f"decide_{outcome}"
        for channel in "ab":
            yield f"{channel}!{outcome}"
        for channel in random.sample("xy", 2):
            yield f"{channel}?"
    for channel in "ab":
        yield f"{channel}!stop"


def participant(inbox, outbox):
    while (yield f"{inbox}?") != "stop":
        while random.random() < 0.3:
            yield "work"
        yield f"{outbox}!{'yes' if random.random() < 0.8 else 'no'}"
        yield "apply" if (yield f"{inbox}?") == "commit" else "undo"
        yield f"{outbox}!ack"


def trace():
    processes = [coordinator(), participant("a", "x"), participant("b", "y")]
    wishes = {index: next(process) for index, process in enumerate(processes)}
    clocks, queues = [[0, 0, 0] for _ in processes], {channel: [] for channel in ENDS}
    while wishes:
        ready = [index for index, wish in wishes.items() if wish[-1] != "?" or queues[wish[0]]]
        index = random.choice(ready)
        event, message, clock = wishes[index], None, clocks[index]
        clock[index] += 1
        if event[-1] == "?":
            message, sent = queues[event[0]].pop(0)
            clock[:] = map(max, clock, sent)
            event += message
        elif event[1] == "!":
            queues[event[0]].append((event[2:], clock[:]))
        yield f"{','.join(map(str, clock))} {event}"
        try:
            wishes[index] = processes[index].send(message)
        except StopIteration:
            del wishes[index]


random.seed(1)
left = int(sys.argv[1])
while left > 0:
    lines = list(trace())
    left -= len(lines)
    print("\n".join(lines), "--", sep="\n")
