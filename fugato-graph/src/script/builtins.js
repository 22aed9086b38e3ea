// Freezes the built-ins. Each thread has its own, and a remembered run is not repeated, so
// a change to them would make results depend on the thread and on what ran before.
// Gives them all, in an order that is the same in every engine.
(function () {
  const { defineProperty, freeze, getOwnPropertyDescriptor, getPrototypeOf } = Object;
  const { apply, ownKeys } = Reflect, world = globalThis;

  // The global object holds the variables, and must take those of the next run too.
  const sealers = "freeze seal preventExtensions defineProperty defineProperties setPrototypeOf";
  for (const home of [Object, Reflect]) {
    for (const name of sealers.split(" ").filter(name => name in home)) {
      home[name] = new Proxy(home[name], {
        apply(method, self, parts) {
          if (parts[0] === world) throw new TypeError(`${name} cannot take the global object`);
          return apply(method, self, parts);
        },
      });
    }
  }
  for (const name of ["stackTraceLimit", "prepareStackTrace"]) delete Error[name];
  for (const name of ["__defineGetter__", "__defineSetter__"]) delete Object.prototype[name];

  // No name leads to the prototypes of these.
  const nameless = [[].keys(), ""[Symbol.iterator](), new Map().keys(), new Set().keys(),
    "".matchAll(/./g), [].keys().map(Number),
    function* () {}, async () => {}, async function* () {}].map(getPrototypeOf);
  const all = new Set([...ownKeys(world).map(name => world[name]), ...nameless]);
  const isBuiltIn = it => it !== world && Object(it) === it;
  for (const object of all) {
    if (!isBuiltIn(object)) continue;
    all.add(getPrototypeOf(object));
    for (const key of ownKeys(object)) {
      if (key === "name" || key === "length") continue;
      const { value, get, set } = getOwnPropertyDescriptor(object, key);
      all.add(value ?? get).add(set);
    }
  }

  // A frozen property would also keep an heir from having its own, as in `o.toString = f`.
  for (const { prototype } of [Object, Function, Error, TypeError, RangeError]) {
    for (const key of ownKeys(prototype)) {
      const { value, writable } = getOwnPropertyDescriptor(prototype, key);
      if (!writable) continue;
      defineProperty(prototype, key, {
        get: freeze(() => value),
        set: freeze(function (value) {
          defineProperty(this, key, { value, writable, enumerable: true, configurable: true });
        }),
      });
    }
  }
  return [...all].filter(isBuiltIn).map(freeze);
})
