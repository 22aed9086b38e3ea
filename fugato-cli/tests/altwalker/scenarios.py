"""AltWalker's commands, as a user would type them. `run` sets up the PATH."""

import json
import os
import re
import shutil
import socket
import subprocess
import tempfile
import unittest
from pathlib import Path

ALL = "random(edge_coverage(100))"
SHOP = f"-m models/shop.json {ALL}"
LAMP = f"-m models/Lamp.graphml {ALL}"


def free_port():
    with socket.socket() as probe:
        probe.bind(("127.0.0.1", 0))
        return probe.getsockname()[1]


class Scenarios(unittest.TestCase):
    def setUp(self):
        # AltWalker leaves logs where it runs.
        scratch = tempfile.TemporaryDirectory()
        self.addCleanup(scratch.cleanup)
        self.folder = Path(shutil.copytree(Path(__file__).parent, Path(scratch.name, "project")))

    def altwalker(self, words, status=0, **variables):
        run = subprocess.run(
            ["altwalker", *words.split()],
            cwd=self.folder,
            env={**os.environ, "NO_PROXY": "127.0.0.1", **variables},
            stdout=subprocess.PIPE,
            stderr=subprocess.STDOUT,
            text=True,
            timeout=120,
        )
        self.assertEqual(run.returncode, status, run.stdout)
        return run.stdout

    def online(self, words, status=0, **variables):
        out = self.altwalker(f"online tests {words} --gw-port {free_port()}", status, **variables)
        self.assertIn("with seed", (self.folder / "graphwalker-service.log").read_text())
        return out

    def assert_figure(self, out, title, value):
        self.assertRegex(out, rf"{title}\.+{value}\s")

    def test_it_finds_this_program_and_no_java(self):
        from altwalker.graphwalker import get_version

        self.assertIsNone(shutil.which("java"))
        self.assertEqual(get_version(), (4, 3, 3, "fugato"))

    def test_check(self):
        self.assertIn("No issues found", self.altwalker(f"check {SHOP} {LAMP}"))
        shop = self.folder / "models/shop.json"
        shop.write_text(shop.read_text().replace("items++", "itmes++"))
        self.assertIn("itmes", self.altwalker(f"check {SHOP}", status=4))

    def test_verify(self):
        self.altwalker("verify tests -m models/shop.json")
        code = self.folder / "tests/test.py"
        code.write_text(code.read_text().replace("e_leave", "e_other"))
        self.assertIn("e_leave", self.altwalker("verify tests -m models/shop.json", status=4))

    def test_methods(self):
        # `verify` would ask for these, but first reads every model as JSON.
        from altwalker.graphwalker import methods

        names = methods(str(self.folder / "models/Lamp.graphml"), blocked=True)
        self.assertEqual(names, ["e_plug_in", "e_switch_off", "e_switch_on", "v_dark", "v_lit"])

    def test_offline_and_walk(self):
        self.altwalker(f"offline {SHOP} --verbose --unvisited -f steps.json")
        steps = json.loads((self.folder / "steps.json").read_text())
        self.assertEqual({step["modelName"] for step in steps}, {"Shelf", "Till"})
        self.assertIn("1", [step["data"].get("items") for step in steps])
        self.altwalker(f"offline {LAMP} -f steps.json")
        self.assertIn("Lamp.e_switch_off", self.altwalker("walk tests steps.json"))

    def test_online_covers_models_with_shared_states(self):
        out = self.online(f"{SHOP} --verbose --unvisited")
        self.assert_figure(out, "Completed Models", 2)
        self.assert_figure(out, "Edge Coverage", "100%")
        self.assert_figure(out, "Passed Requirements", 2)

    def test_online_takes_an_edge_that_only_a_test_opens(self):
        for generator in ["random", "quick_random", "postman"]:
            out = self.online(f"-m models/coupon.json {generator}(edge_coverage(100))")
            self.assertIn("Coupon.e_redeem", out)

    def test_online_reports_a_failing_step(self):
        out = self.online(SHOP, status=1, TILL_IS_BROKEN="yes")
        self.assertIn("the drawer is stuck / 100%", out)
        self.assert_figure(out, "Failed Models", 1)
        self.assert_figure(out, "Failed Requirements", 2)

    def test_online_walks_graphml(self):
        self.assert_figure(self.online(f"{LAMP} --blocked"), "Number of Edges", 3)
        out = self.online(f"{LAMP} --start-element v_lit")
        self.assertEqual(re.search(r"Lamp\.(\w+)", out)[1], "v_lit")
        self.assertIn("Lamp.e_shake", out)

    def test_online_shows_why_the_service_did_not_start(self):
        words = f"online tests -m models/shop.json random(nevr) --gw-port {free_port()}"
        self.assertIn("nevr", self.altwalker(words, status=3))

    def test_online_loads_a_running_service(self):
        command = ["gw", "online", "--verbose", "--port", "0"]
        with subprocess.Popen(command, stdout=subprocess.PIPE, text=True) as service:
            try:
                port = re.search(r":(\d+)/", service.stdout.readline())[1]
                out = self.altwalker(f"online tests {SHOP} --gw-host 127.0.0.1 --gw-port {port}")
            finally:
                service.kill()
        self.assert_figure(out, "Edge Coverage", "100%")


if __name__ == "__main__":
    unittest.main()
