// Runs a script as a pure function of its variables: each run is given their values,
// and gives them back. Between runs, objects exist only as one text, the heap.
// A resident run works instead on variables that stay here, between `load` and `save`.
(function (maxValues, freezeBuiltIns, defineConsole, write) {
  const { keys, getPrototypeOf, setPrototypeOf, defineProperty, hasOwn } = Object;
  const { getOwnPropertyDescriptor, isFrozen, freeze: harden } = Object;
  const { parse, stringify } = JSON;
  const { Array, BigInt, Function, Map, Number, RegExp, Set, String, TypeError } = globalThis;
  const { imul } = Math;
  const RealDate = Date, plain = Object.prototype, world = globalThis;
  const UNSET = Symbol();

  let randomState = 0;
  Math.random = () => {
    randomState = (randomState + 0x9e3779b9) | 0;
    let x = imul(randomState ^ (randomState >>> 16), 0x21f0aaad);
    x = imul(x ^ (x >>> 15), 0x735a2d97);
    return ((x ^ (x >>> 15)) >>> 0) / 2 ** 32;
  };
  // A clock would keep a seed from repeating its walk.
  const noClock = () => { throw new TypeError("scripts have no clock"); };
  RealDate.now = noClock;
  world.Date = new Proxy(RealDate, {
    apply: noClock,
    construct: (_, parts) => (parts.length ? new RealDate(...parts) : noClock()),
  });
  delete world.performance;
  defineConsole(write, show);
  const natives = freezeBuiltIns();

  const builtins = new Map(Object.getOwnPropertyNames(world).map(name => [name, world[name]]));
  const kindOf = value => plain.toString.call(value).slice(8, -1);
  const isObject = value => (typeof value === "object" ? value !== null
    : typeof value === "function" || typeof value === "bigint" || typeof value === "symbol");

  // A function comes back from its source, so it cannot hide state in a closure.
  const makers = new Map();
  function revive(source) {
    if (!makers.has(source)) {
      try {
        makers.set(source, Function(`return (${source})`));
      } catch {
        makers.set(source, Function(`return Object.values({${source}})[0]`));
      }
    }
    return makers.get(source)();
  }

  // Each object is a row [kind, data, own properties, whether frozen], and [n] refers to row n.
  function freeze(roots) {
    const rows = [], numbers = new Map();
    let values = 0, functions = false;
    function head(value) {
      const kind = kindOf(value);
      if (typeof value === "function") {
        if (natives.includes(value)) return ["Native", natives.indexOf(value)];
        const source = Function.prototype.toString.call(value);
        if (!/\{\s*\[native code\]\s*\}$/.test(source)) {
          functions = true;
          return ["Function", [source, value.prototype ? own(value.prototype) : []]];
        }
        throw new TypeError("a variable cannot hold a bound function");
      }
      switch (kind) {
        case "Array": return [kind, value.length];
        case "Map": case "Set": return [kind, [...value].flat(kind === "Map" ? 1 : 0).map(refer)];
        case "Date": return [kind, refer(+value)];
        case "RegExp": return [kind, [value.source, value.flags]];
        case "BigInt": return [kind, String(value)];
        case "Object": {
          const parent = getPrototypeOf(value);
          if (parent === plain) return [kind, 0];
          return parent && hasOwn(parent, "constructor")
            ? ["Instance", refer(parent.constructor)] : ["Heir", refer(parent)];
        }
      }
      throw new TypeError(`a variable cannot hold a ${kind}`);
    }
    const own = value => keys(value).map(key => {
      const property = getOwnPropertyDescriptor(value, key);
      if ("get" in property) throw new TypeError("a variable cannot hold a getter or setter");
      return [key, refer(property.value)];
    });
    function refer(value) {
      if (++values > maxValues) {
        throw new TypeError(`arrays and objects hold over ${maxValues} values`);
      }
      if (value === undefined) return {};
      if (typeof value === "number" && !Number.isFinite(value)) return { n: String(value) };
      if (value === 0 && 1 / value < 0) return { n: "-0" };
      if (!isObject(value)) return value;
      if (!numbers.has(value)) {
        const row = [];
        numbers.set(value, rows.push(row) - 1);
        row.push(...head(value), own(value), +isFrozen(value));
      }
      return [numbers.get(value)];
    }
    const text = stringify([keys(roots).sort().map(key => [key, refer(roots[key])]), rows]);
    return rows.length ? (functions ? "f" : "d") + text : "";
  }

  function thaw(heap) {
    const roots = {};
    if (!heap) return roots;
    const [named, rows] = parse(heap.slice(1));
    const makes = {
      Function: ([source]) => revive(source), Native: n => natives[n], Array: n => Array(n),
      Map: () => new Map(), Set: () => new Set(), Date: () => new RealDate(0),
      RegExp: parts => RegExp(...parts), BigInt,
    };
    const objects = rows.map(([kind, data]) => (hasOwn(makes, kind) ? makes[kind](data) : {}));
    const get = it => (Array.isArray(it) ? objects[it[0]] : isObject(it) ? it.n && +it.n : it);
    const fill = (object, entries) => entries.forEach(([key, it]) => defineProperty(
      object, key, { value: get(it), writable: true, enumerable: true, configurable: true }));
    rows.forEach(([kind, data, entries, frozen], n) => {
      const object = objects[n];
      if (kind === "Function") fill(object.prototype, data[1]);
      if (kind === "Map") data.forEach((it, i) => i % 2 && object.set(get(data[i - 1]), get(it)));
      if (kind === "Set") data.forEach(it => object.add(get(it)));
      if (kind === "Date") object.setTime(get(data));
      if (kind === "Instance") setPrototypeOf(object, get(data).prototype);
      if (kind === "Heir") setPrototypeOf(object, get(data));
      fill(object, entries);
      if (frozen) harden(object);
    });
    fill(roots, named);
    return roots;
  }

  function show(value, seen = new Set()) {
    if (typeof value === "string") return stringify(value);
    if (typeof value !== "object" || value === null) return String(value);
    if (seen.has(value)) return "...";
    seen.add(value);
    const list = items => items.map(item => show(item, seen)).join(", ");
    switch (kindOf(value)) {
      case "Array": return `${value.length > 1 ? `(${value.length})` : ""}[${list(value)}]`;
      case "Map": case "Set": return `${kindOf(value)}{${list([...value])}}`;
      case "Date": return stringify(value);
      case "RegExp": return String(value);
    }
    return `{${keys(value).map(key => `${key}: ${show(value[key], seen)}`).join(", ")}}`;
  }

  // JavaScript would ignore it in silence, since they are frozen.
  function refuseChangesToBuiltIns(source) {
    const code = source.replace(/(["'`])(?:\\.|(?!\1)[^\\])*\1|\/\/.*|\/\*[^]*?\*\//g, "''");
    const changes = code.matchAll(/(?<![\w$.])([A-Z]\w*)(?:\.prototype)?\.[\w$]+\s*=(?!=)/g);
    for (const [, name] of changes) {
      // A script may have taken the name for a variable.
      if (builtins.has(name) && world[name] === builtins.get(name)) {
        throw new TypeError(`scripts cannot change the built-in ${name}`);
      }
    }
  }

  function compile(source, isTest, declares, names) {
    const body = Function(source);
    if (isTest) {
      try {
        return Function(`return (${source.replace(/[;\s]+$/, "")}\n)`);
      } catch {
        // Only `eval` gives the value of a last statement.
        return Function(`return eval(${stringify(source)})`);
      }
    }
    if (!declares) return body;
    // What a script declares must outlive the function that it runs in.
    const keep = names.filter(name => /^[\p{ID_Start}_$][\p{ID_Continue}$]*$/u.test(name))
      .map(name => `try { globalThis.${name} = ${name} } catch {}`);
    return Function(`with (globalThis) { ${source}\n; ${keep.join(" ")} }`);
  }

  function reset(name) {
    if (builtins.has(name)) world[name] = builtins.get(name); else delete world[name];
  }

  // The resident variables, by key.
  let resident = {};

  function load(names, values, heap) {
    resident = thaw(heap);
    names.forEach((key, i) => { if (i in values) resident[key] = values[i]; });
  }

  function save() {
    const roots = {};
    for (const key of keys(resident)) if (isObject(resident[key])) roots[key] = resident[key];
    const heap = freeze(roots);
    const copy = key => (key in roots ? [show(roots[key])] : resident[key]);
    return [[], heap, keys(resident).map(key => [key, copy(key)])];
  }

  // The names of the resident variables that a script sees, with its own.
  function residentNames(scope, ownNames) {
    const names = new Set(ownNames), prefix = `${scope}.`;
    for (const key of keys(resident)) {
      if (key.startsWith(prefix)) names.add(key.slice(prefix.length));
      else if (key.startsWith("global.")) names.add(key);
    }
    return [...names];
  }

  // Gives a test's value. For an action it gives [values, heap, other variables], or
  // nothing if the action made an object and was given no heap to put it in.
  // A run that is given no values is a resident one.
  function prepare(source, isTest, declares, scope, ownNames) {
    const body = compile(source, isTest, declares, ownNames);
    const split = names => names.map(name => (name.startsWith("global.")
      ? { name: name.slice(7), key: name, shared: true }
      : { name, key: `${scope}.${name}`, shared: false, builtin: builtins.get(name) }));
    const ownSlots = split(ownNames);
    const mayChangeBuiltIns = ownNames.some(name => /^[A-Z]/.test(name) && builtins.has(name));
    return function (values, seed, heap, allNames) {
      const isResident = values === undefined;
      if (isResident) allNames = residentNames(scope, ownNames);
      const slots = allNames ? split(allNames) : ownSlots, shared = {};
      let roots = heap === undefined ? undefined : thaw(heap);
      if (isResident) roots = resident;
      if (allNames) keys(world).forEach(reset);
      world.global = shared;
      for (let i = 0; i < slots.length; i++) {
        const slot = slots[i], home = slot.shared ? shared : world;
        if (roots && slot.key in roots) home[slot.name] = roots[slot.key];
        else if (!isResident && i in values) home[slot.name] = values[i];
        else if (!slot.shared) reset(slot.name);
      }
      randomState = seed;
      try {
        const result = body();
        if (mayChangeBuiltIns) refuseChangesToBuiltIns(source);
        if (isTest) return isObject(result) ? [show(result)] : result;
        const after = [];
        for (let i = 0; i < slots.length; i++) {
          const slot = slots[i], home = slot.shared ? shared : world;
          let value = home[slot.name];
          if (value === slot.builtin ? value !== undefined || !hasOwn(home, slot.name)
            : !hasOwn(home, slot.name)) value = UNSET;
          const type = typeof value;
          if (type !== "number" && type !== "boolean" && value !== UNSET && isObject(value)) {
            if (!roots) return;
            roots[slot.key] = value;
          } else if (isResident && value !== UNSET) roots[slot.key] = value;
          else if (roots) delete roots[slot.key];
          after.push(value);
        }
        if (!roots) return [after];
        const others = [];
        if (allNames) {
          const found = [...keys(world), ...keys(shared).map(name => `global.${name}`)];
          const fresh = found.filter(name => name !== "global" && !allNames.includes(name));
          for (const { name, key, shared: isShared } of split(fresh)) {
            const value = (isShared ? shared : world)[name];
            if (isResident || isObject(value)) roots[key] = value; else others.push([key, value]);
          }
        }
        if (isResident) return [[]];
        const frozen = freeze(roots);
        for (const key of keys(roots)) others.push([key, [show(roots[key])]]);
        return [after.map(value => (isObject(value) ? UNSET : value)), frozen, others];
      } finally {
        // A variable may have taken the name of a built-in that the next script needs.
        for (let i = 0; i < slots.length; i++) if (slots[i].builtin) reset(slots[i].name);
      }
    };
  }

  return { prepare, load, save };
})
