// Defines `console` and `print`, which hand each line to `write`. Gives a function that
// starts the count of a new run's output.
(function (write, show) {
  const LIMIT = 1 << 20;
  let written = 0;
  const text = value => (typeof value === "string" || value instanceof Error
    ? String(value) : show(value));
  const formats = {
    s: text, o: show, O: show, d: Number, f: parseFloat, i: it => parseInt(it, 10), c: () => "",
  };

  function print(...parts) {
    const line = `${parts.map(text).join(" ")}\n`;
    written += line.length;
    if (written > LIMIT) throw new RangeError(`it printed over ${LIMIT} characters`);
    write(line.toWellFormed());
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
  return () => { written = 0; };
})
