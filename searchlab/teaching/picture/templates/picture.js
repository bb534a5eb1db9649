"use strict";
const byId = (id) => document.getElementById(id);
const { frames, legend, map, drawings, groups, shapes } = JSON.parse(byId("data").textContent);
const last = frames.length - 1;
const within = (value, low, high) => Math.min(Math.max(value, low), high);
const markup = (group) => groups[group].map((shape) => shapes[shape]).join("");

function element(tag, className, ...children) {
  const made = Object.assign(document.createElement(tag), { className });
  made.append(...children);
  return made;
}

function drawn(drawing, unitsToRem) {
  const [left, top, width, height, group] = drawings[drawing];
  const svg = byId("drawing").content.firstChild.cloneNode();
  svg.setAttribute("viewBox", [left - 2, top - 2, width + 4, height + 4].join(" "));
  svg.style.width = `${(width + 4) / unitsToRem}rem`;
  svg.innerHTML = markup(group);
  return svg;
}

// The lists and the view are stored as changes from one frame to the next.
const lists = new Map();
for (const list of frames.flatMap((frame) => frame.lists)) {
  const [name, , pieces] = list;
  list[2] = pieces.flatMap((piece) => (piece.length ? lists.get(name).slice(...piece) : piece));
  lists.set(name, list[2]);
}

function showPanel(frame) {
  byId("title").textContent = frame.title;
  byId("text").textContent = frame.text;
  byId("summary").hidden = frame !== frames[last];
  byId("current").replaceChildren(...(frame.current === null ? [] : [drawn(frame.current, 13)]));
  byId("lists").replaceChildren(...frame.lists.map(([name, size, entries]) => {
    const cards = element("div", "cards", ...entries.map((entry) => drawn(entry, 13)));
    const more = (size - entries.length).toLocaleString("en");
    if (entries.length && size > entries.length) cards.append(element("span", "more", `and ${more} more`));
    const heading = element("h3", "", name, element("span", "", ` (${size.toLocaleString("en")})`));
    return element("section", "", heading, cards);
  }));
}

const svgGroup = () => document.createElementNS(byId("world").namespaceURI, "g");
const layers = [];
const shown = new Map();

function showSprites(at) {
  const wanted = new Map();
  for (const frame of frames.slice(0, at + 1)) {
    for (const change of frame.changes) wanted.set(`${change[0]} ${change[1]}`, change);
  }
  for (const [key, { change, sprite }] of shown) {
    if (wanted.get(key) === change) continue;
    sprite.remove();
    shown.delete(key);
  }
  for (const [key, change] of wanted) {
    const [layer, , x, y, group] = change;
    if (group === undefined || shown.has(key)) continue;
    while (layers.length <= layer) layers.push(byId("world").appendChild(svgGroup()));
    const sprite = layers[layer].appendChild(svgGroup());
    sprite.setAttribute("transform", `translate(${x} ${y})`);
    sprite.innerHTML = markup(group);
    shown.set(key, { change, sprite });
  }
}

function mapPainter() {
  const [height, width] = map.shape;
  const canvas = Object.assign(byId("map"), { width, height, hidden: false });
  const image = new ImageData(width, height);
  const pixels = new Uint32Array(image.data.buffer);
  const colours = new Uint32Array(Uint8Array.from(map.colours.flatMap((rgb) => [...rgb, 255])).buffer);
  let painted = Infinity;

  function paint(repaint) {
    for (const runs of repaint) {
      for (let n = 1, end = 0; n < runs.length; n += 2) {
        const start = end + runs[n];
        end = start + runs[n + 1];
        pixels.fill(colours[runs[0]], start, end);
      }
    }
  }
  return (at) => {
    if (at < painted) {
      pixels.fill(colours[map.land]);
      paint(map.ground);
      painted = -1;
    }
    while (painted < at) paint(map.repaints[++painted]);
    canvas.getContext("2d").putImageData(image, 0, 0);
  };
}
const showMap = map ? mapPainter() : () => {};

// The camera fits the whole, follows the current node, or stays where the viewer has dragged it.
// It follows at the scale that the viewer has chosen, if there is one.
const camera = { mode: "follow", x: 0, y: 0, scale: 1, chosen: null };

function aim(mode, gliding) {
  const { extent, focus, spot } = frames[at];
  const { width, height } = byId("stage").getBoundingClientRect();
  const legible = parseFloat(getComputedStyle(document.body).fontSize) / 16;
  const fitting = ([, , w, h]) => Math.min((width - 16) / w, (height - 16) / h);
  // On one axis: the middle if all fits, else the least move that brings the focus well in sight.
  // The focus may be too large for that, so the current node takes priority.
  const placed = (now, room, axis) => {
    const span = (area) => [area[axis] * camera.scale, (area[axis] + area[axis + 2]) * camera.scale];
    const showing = (place, area, margin) => {
      const [from, to] = span(area);
      const spare = Math.min(margin, (room - to + from) / 2);
      return within(place, spare - from, room - spare - to);
    };
    const [start, end] = span(extent);
    if (end - start <= room) return (room - start - end) / 2;
    const place = showing(now, focus, room / 4);
    return within(spot ? showing(place, spot, room / 10) : place, room - end, -start);
  };
  if (mode === "fit") camera.chosen = null;
  if (mode !== "free" && width > 16 && height > 16) {
    const whole = Math.min(fitting(extent), 1.6 * legible);
    const near = within(fitting(focus), spot ? 0.6 * legible : 0, 0.85 * legible);
    camera.scale = camera.chosen ?? (mode === "fit" || map || whole > 0.55 * legible ? whole : Math.max(near, whole));
    camera.x = placed(camera.x, width, 0);
    camera.y = placed(camera.y, height, 1);
  }
  look(mode, gliding);
}

function look(mode, gliding) {
  camera.mode = mode;
  const transform = (scale) => `translate(${camera.x}px, ${camera.y}px) scale(${scale})`;
  byId("stage").classList.toggle("gliding", Boolean(gliding));
  byId("world").style.transform = transform(camera.scale);
  if (map) byId("map").style.transform = transform((camera.scale * frames[at].size[0]) / map.shape[1]);
  for (const id of ["fit", "follow"]) byId(id).setAttribute("aria-pressed", mode === id);
}

// About a point of the window, which stays where it is.
function zoom(factor, clientX, clientY) {
  const { left, top } = byId("stage").getBoundingClientRect();
  const [x, y] = [clientX - left, clientY - top];
  const by = within(camera.scale * factor, 0.005, 100) / camera.scale;
  Object.assign(camera, { x: x - (x - camera.x) * by, y: y - (y - camera.y) * by });
  camera.chosen = camera.scale *= by;
  look(camera.mode === "free" ? "free" : "follow");
}

function zoomByButton(factor) {
  const { left, top, width, height } = byId("stage").getBoundingClientRect();
  zoom(factor, left + width / 2, top + height / 2);
  aim(camera.mode);
}

let at = 0;
let timer = null;

function show(wanted) {
  const before = frames[at];
  at = within(wanted, 0, last);
  showPanel(frames[at]);
  showSprites(at);
  showMap(at);
  const isHurried = timer !== null && byId("speed").value < 300; // a glide would lag behind
  aim(camera.mode, !map && !isHurried && before !== frames[at] && `${before.size}` === `${frames[at].size}`);
  byId("slider").value = at;
  for (const id of ["first", "back"]) byId(id).setAttribute("aria-disabled", at === 0);
  for (const id of ["next", "last"]) byId(id).setAttribute("aria-disabled", at === last);
}

function play(on) {
  clearTimeout(timer);
  const tick = () => {
    show(at + 1);
    play(at < last);
  };
  timer = on ? setTimeout(tick, byId("speed").value) : null;
  byId("play").textContent = on ? "Pause" : "Play";
}

function go(wanted) {
  play(false);
  show(wanted);
}

const actions = {
  first: () => go(0),
  back: () => go(at - 1),
  next: () => go(at + 1),
  last: () => go(last),
  play: () => {
    if (timer === null && at === last) show(0);
    play(timer === null);
  },
  in: () => zoomByButton(1.4),
  out: () => zoomByButton(1 / 1.4),
  fit: () => aim("fit"),
  follow: () => aim("follow"),
};
// A presenter's clicker sends PageUp and PageDown.
const keys = {
  Home: "first", End: "last", ArrowLeft: "back", ArrowRight: "next", PageUp: "back", PageDown: "next",
  " ": "play", "+": "in", "=": "in", "-": "out", f: "fit", c: "follow",
};
for (const [id, action] of Object.entries(actions)) byId(id).onclick = action;
addEventListener("keydown", (event) => {
  if (!(event.key in keys) || event.ctrlKey || event.metaKey || event.altKey) return;
  event.preventDefault();
  actions[keys[event.key]]();
});
addEventListener("keyup", (event) => event.key === " " && event.preventDefault());
byId("slider").max = last;
byId("slider").oninput = (event) => go(Number(event.target.value));
byId("speed").selectedIndex = 1 + Boolean(map) + (last > 100);

byId("view").addEventListener("wheel", (event) => {
  // In a notebook the wheel scrolls the notebook. A pinch on a touchpad comes with Ctrl.
  if (window.parent !== window && !event.ctrlKey) return;
  event.preventDefault();
  const notch = event.deltaMode ? 15 : event.ctrlKey && Math.abs(event.deltaY) < 50 ? 100 : 400;
  zoom(Math.exp(-event.deltaY / notch), event.clientX, event.clientY);
}, { passive: false });

// One pointer drags, and two pinch.
const pointers = new Map();
let modeBeforeDrag;
byId("view").onpointerdown = (event) => {
  byId("view").setPointerCapture(event.pointerId);
  if (pointers.size) look(modeBeforeDrag); // the first finger of a pinch is seldom still
  else modeBeforeDrag = camera.mode;
  pointers.set(event.pointerId, { x: event.clientX, y: event.clientY, pinches: false });
  for (const pointer of pointers.values()) pointer.pinches = pointers.size > 1;
};
byId("view").onlostpointercapture = (event) => pointers.delete(event.pointerId);
byId("view").onpointermove = ({ pointerId, clientX: x, clientY: y }) => {
  const moved = pointers.get(pointerId);
  if (!moved || (x === moved.x && y === moved.y)) return;
  const other = [...pointers.values()].find((pointer) => pointer !== moved);
  camera.x += (x - moved.x) / pointers.size;
  camera.y += (y - moved.y) / pointers.size;
  if (other) {
    const apart = (from) => Math.max(Math.hypot(from.x - other.x, from.y - other.y), 1);
    zoom(apart({ x, y }) / apart(moved), (x + other.x) / 2, (y + other.y) / 2);
  } else {
    look(moved.pinches ? camera.mode : "free");
  }
  Object.assign(moved, { x, y });
};

byId("legend").append(...legend.map((entry) => drawn(entry, 16)));
show(0);
new ResizeObserver(() => aim(camera.mode)).observe(byId("stage"));
