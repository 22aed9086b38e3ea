// Defines `console` and `print`. They hand each line to `write`, which gives the number of
// bytes that the run has printed.
(function (write, show) {
  const LIMIT = 1 << 20;
  const text = value => (typeof value === "string" || value instanceof Error
    ? String(value) : show(value));
  const formats = {
    s: text, o: show, O: show, d: Number, f: parseFloat, i: it => parseInt(it, 10), c: () => "",
  };

  function print(...parts) {
    const line = `${parts.map(text).join(" ")}\n`;
    if (write(line.toWellFormed()) > LIMIT) throw new RangeError("it printed over 1 MiB");
  }

  function log(...parts) {
    if (typeof parts[0] !== "string" || parts.length === 1) return print(...parts);
    const fill = (whole, kind) => {
      if (kind === "%") return "%";
      return parts.length ? formats[kind](parts.shift()) : whole;
    };
    const first = parts.shift().replace(/%([soOdfic%])/g, fill);
    print(first, ...parts);
  }

  const console = {
    assert(holds, ...parts) {
      if (!holds) print("Assertion failed", ...parts);
    },
  };
  for (const name of "log info warn error debug trace dir table group".split(" ")) {
    console[name] = log;
  }
  for (const name of "groupEnd clear count countReset time timeLog timeEnd".split(" ")) {
    console[name] = () => {};
  }
  for (const [name, value] of Object.entries({ console, print })) {
    Object.defineProperty(globalThis, name, { value, writable: true, configurable: true });
  }
})
