#!/usr/bin/env python3
"""Times each command of the program on generated inputs, usual and ten times as large.

Usage: program.py PROGRAM [FOLDER]. The inputs are kept if a folder is given.
"""
import http.client
import json
import os
import random
import re
import resource
import subprocess
import sys
import tempfile
import time

CPU_LIMIT = 30
LOGS = "--event event --trace trace --state state"
COMMANDS = [
    "check -m {0}.json",
    "offline -m {0}.json random(edge_coverage(100)) -d 1",
    "offline -m {0}.json quick_random(edge_coverage(100)) -d 1",
    "offline -m {0}.json postman(edge_coverage(100)) -d 1",
    "offline -m {0}.json --suite -d 1",
    "offline -m {0}-dense.json quick_random(edge_coverage(100)) -d 1",
    "methods -m {0}.json",
    "requirements -m {0}.json",
    "convert -i {0}.json -f dot",
    "source -i {0}.json",
    "view {0}.json",
    "infer {0}.jsonl -o {0}-model.json " + LOGS,
    "conform --model {0}-model.json {0}.jsonl " + LOGS,
    "tests --model {0}-model.json --tour --seed 1",
    "tests --model {0}-model.json --random 20 --concrete --seed 1",
]
SERVICE = "online -m {0}.json quick_random(never) -d 1 -p 0 --verbose"
REQUESTS = ["getNext", "getData", "getStatistics"]


def ring(name, vertices, edges):
    """A ring with random chords."""
    ends = [(at, (at + 1) % vertices) for at in range(vertices)]
    ends += [random.choices(range(vertices), k=2) for _ in range(edges - vertices)]
    return {
        "name": name,
        "generator": "random(edge_coverage(100))",
        "vertices": [{"id": f"v{at}", "name": f"v_{name}_{at}"} for at in range(vertices)],
        "edges": [
            {"id": f"e{at}", "name": f"e_{name}_{at}", "sourceVertexId": f"v{a}", "targetVertexId": f"v{b}"}
            for at, (a, b) in enumerate(ends)
        ],
    }


def site(pages):
    """A tree of models with 15 edges each. Three are guarded, by the page's form and a shared flag."""
    models = [ring(f"Page{at}", 5, 15) for at in range(pages)]
    for at, model in enumerate(models):
        flag = f"global.flag{at % 8}"
        model["actions"] = ["filled = false; items = 0;"]
        actions = ["filled = true", "filled = false", "items++", "items = 0", f"{flag} = !{flag}"]
        for edge, action in zip(model["edges"][5:], actions):
            edge["actions"] = [action]
        guards = ["filled", f"items >= {random.randint(1, 4)}", f"!filled && global.flag{random.randrange(8)}"]
        for edge, guard in zip(model["edges"][12:], guards):
            edge["guard"] = guard
        model["vertices"][1]["requirements"] = [f"R{at}"]
        if at > 0:
            parent, place = random.randrange(at), random.randint(1, 4)
            for vertex in models[parent]["vertices"][place], model["vertices"][0]:
                vertex["sharedState"] = f"Door{parent}_{place}"
    models[0]["actions"] += [f"global.flag{at} = false;" for at in range(8)]
    models[0]["startElementId"] = "v0"
    return models


def log(variables, events):
    """Sessions of 20 events. The variables are counters, gauges, flags and words."""
    for trace in range(events // 20):
        state = [0] * variables
        for event in ["open", *random.choices(["read", "write", "seek", "sync"], k=18), "close"]:
            for at in range(variables):
                if (at // 4 + ord(event[-1])) % 3 == 0:
                    new = [state[at] + 1, random.randrange(1000), random.randrange(2), random.randrange(3)]
                    state[at] = new[at % 4]
            shown = [[it, it, it == 1, f"w{it}"][at % 4] for at, it in enumerate(state)]
            yield {"event": event, "trace": trace, "state": {f"x{at}": it for at, it in enumerate(shown)}}


def write_inputs(name, scale):
    random.seed(1)
    with open(f"{name}.json", "w") as file:
        json.dump({"models": site(20 * scale)}, file)
    with open(f"{name}-dense.json", "w") as file:
        json.dump({"models": [ring("Dense", 500 * scale, 10_000 * scale)]}, file)
    with open(f"{name}.jsonl", "w") as file:
        file.writelines(json.dumps(line) + "\n" for line in log(20 * scale, 2000 * scale))


def measure(command):
    limit = lambda: resource.setrlimit(resource.RLIMIT_CPU, (CPU_LIMIT, CPU_LIMIT))
    child = subprocess.Popen(command, stdout=subprocess.DEVNULL, preexec_fn=limit)
    _, status, usage = os.wait4(child.pid, 0)
    return f"{usage.ru_utime + usage.ru_stime:.2f}" + (f" (status {status})" if status else "")


def rate(command, request):
    """Requests a second, one after another on one connection."""
    with subprocess.Popen(command, stdout=subprocess.PIPE, text=True) as child:
        try:
            connection = http.client.HTTPConnection(re.search("//(.*?)/", child.stdout.readline())[1])
            count, start = 0, time.monotonic()
            while (seconds := time.monotonic() - start) < 1:
                connection.request("GET", f"/graphwalker/{request}")
                reply = connection.getresponse().read()
                assert b'"result":"ok"' in reply, reply
                count += 1
            return f"{count / seconds:.0f}"
        finally:
            child.kill()


def main():
    program = os.path.abspath(sys.argv[1])
    with tempfile.TemporaryDirectory() as scratch:
        os.chdir(sys.argv[2] if sys.argv[2:] else scratch)
        sizes = {"usual": 1, "large": 10}
        for name, scale in sizes.items():
            write_inputs(name, scale)
        print("| command | usual | large |\n| --- | ---: | ---: |")
        for command in COMMANDS:
            cells = [measure([program, *command.format(name).split()]) for name in sizes]
            print(f"| `{command.format('X')}` | {' | '.join(cells)} |", flush=True)
        print("\n| requests a second | usual | large |\n| --- | ---: | ---: |")
        for request in REQUESTS:
            cells = [rate([program, *SERVICE.format(name).split()], request) for name in sizes]
            print(f"| `{request}` | {' | '.join(cells)} |", flush=True)


main()
