"use strict";
const byId = (id) => document.getElementById(id);
const picture = byId("picture");
document.body.classList.add("live");

// The camera: the point of the picture that is in the middle, and pixels for each unit.
const whole = { width: picture.viewBox.baseVal.width, height: picture.viewBox.baseVal.height };
const camera = { x: 0, y: 0, scale: 1 };
const LEGIBLE = 0.4;
const pane = () => picture.getBoundingClientRect();
const fitting = () => Math.min(pane().width / whole.width, pane().height / whole.height, 1.5);

function aim(change) {
  const { x, y, scale } = Object.assign(camera, change);
  const [width, height] = [pane().width / scale, pane().height / scale];
  picture.classList.toggle("far", scale < LEGIBLE);
  picture.setAttribute("viewBox", [x - width / 2, y - height / 2, width, height].join(" "));
}

function fit() {
  aim({ x: whole.width / 2, y: whole.height / 2, scale: fitting() || 1 });
}

// How far a point of the window is from the middle of the pane.
function offset(x, y) {
  const { left, top, width, height } = pane();
  return [x - left - width / 2, y - top - height / 2];
}

function zoom(factor, [dx, dy] = [0, 0]) {
  const scale = Math.min(Math.max(camera.scale * factor, fitting() / 2), 4);
  const shift = 1 / camera.scale - 1 / scale;
  aim({ x: camera.x + dx * shift, y: camera.y + dy * shift, scale });
}

// Brings an element into sight, at a size that can be read.
function reveal(element) {
  const box = element.getBoundingClientRect();
  const [dx, dy] = offset(box.x + box.width / 2, box.y + box.height / 2);
  const isInside = 2 * Math.abs(dx) + box.width < pane().width && 2 * Math.abs(dy) + box.height < pane().height;
  const { x, y, scale } = camera;
  if (!isInside || scale < LEGIBLE) {
    aim({ x: x + dx / scale, y: y + dy / scale, scale: scale < LEGIBLE ? 0.8 : scale });
  }
}

// One pointer drags, and two pinch.
const pointers = new Map();
let dragged = 0;
picture.addEventListener("pointerdown", (event) => {
  if (event.button === 0) pointers.set(event.pointerId, event);
  dragged = 0;
});
addEventListener("pointermove", (event) => {
  const last = pointers.get(event.pointerId);
  if (!last) return;
  const other = [...pointers.values()].find((it) => it !== last);
  const distance = (a, b) => Math.hypot(a.clientX - b.clientX, a.clientY - b.clientY);
  pointers.set(event.pointerId, event);
  dragged += distance(event, last);
  if (other) {
    zoom(distance(event, other) / (distance(last, other) || 1), offset(other.clientX, other.clientY));
  } else {
    const { x, y, scale } = camera;
    aim({ x: x - (event.clientX - last.clientX) / scale, y: y - (event.clientY - last.clientY) / scale });
  }
});
for (const type of ["pointerup", "pointercancel"]) {
  addEventListener(type, (event) => pointers.delete(event.pointerId));
}
picture.addEventListener("dragstart", (event) => event.preventDefault());
picture.addEventListener("wheel", (event) => {
  event.preventDefault();
  zoom(Math.exp(-event.deltaY * (event.deltaMode ? 0.05 : 0.002)), offset(event.clientX, event.clientY));
}, { passive: false });
addEventListener("resize", () => aim({}));

// A link leads to details, such as `#d7`. That element's line is `l7`, and its caption `c7`.
let chosen = [];
function choose(link) {
  const id = link.getAttribute("href").slice(1);
  const [line, caption] = ["l", "c"].map((part) => id[0] === "d" && byId(part + id.slice(1)));
  byId("hint").hidden = true;
  chosen.forEach((it) => it.classList.remove("chosen"));
  chosen = [byId(id), line, caption].filter(Boolean);
  chosen.forEach((it) => it.classList.add("chosen"));
  if (caption && (!picture.contains(link) || camera.scale < LEGIBLE)) reveal(caption.querySelector("rect") ? caption : line);
}

const steps = [...document.querySelectorAll("#steps a")];
let current = -1;
function go(index) {
  const step = steps[index];
  if (!step) return;
  steps[current]?.classList.remove("current");
  current = index;
  step.classList.add("current");
  byId("position").textContent = `${index + 1} of `;
  byId("variables").textContent = step.title;
  choose(step);
  step.scrollIntoView({ block: "nearest" });
}

const actions = {
  smaller: () => zoom(1 / 1.3),
  larger: () => zoom(1.3),
  fit,
  back: () => go(current - 1),
  forth: () => go(current + 1),
};
addEventListener("click", (event) => {
  actions[event.target.closest("button")?.id]?.();
  const link = event.target.closest("a[href]");
  if (!link) return;
  event.preventDefault();
  if (steps.includes(link)) go(steps.indexOf(link));
  else if (!picture.contains(link) || dragged < 5 || event.detail === 0) choose(link);
});

const keys = { "-": actions.smaller, "+": actions.larger, "=": actions.larger, 0: fit };
if (steps.length) {
  const { back, forth } = actions;
  Object.assign(keys, { ArrowLeft: back, ArrowUp: back, ArrowRight: forth, ArrowDown: forth });
  Object.assign(keys, { Home: () => go(0), End: () => go(steps.length - 1) });
}
addEventListener("keydown", (event) => {
  if (!keys[event.key] || event.ctrlKey || event.metaKey || event.altKey) return;
  event.preventDefault();
  keys[event.key]();
});

// A picture that is too large to make out whole opens at its start.
fit();
const start = picture.querySelector(".start .box") ?? picture.querySelector(".box");
if (start && camera.scale < 0.08) {
  reveal(start);
  aim({ scale: 0.6 });
  const within = (at, size, room) => (size < room ? size / 2 : Math.min(Math.max(at, room / 2), size - room / 2));
  const { x, y, scale } = camera;
  aim({ x: within(x, whole.width, pane().width / scale), y: within(y, whole.height, pane().height / scale) });
}
