"use strict";
// Shared by all pages. Data only ever enters the page as text or as an attribute's value.
const DATA = JSON.parse(document.getElementById("data").textContent);
const $ = (id) => document.getElementById(id);
const SIDE_COLOURS = { blue: "#3d8bfd", red: "#f0524f" };
const GROUND = { lane: "#b9ab84", river: "#6fb1c9", ally_base: "#9fb4d6", enemy_base: "#d6a9a5", jungle: "#5f8c61" };

function build(node, attributes, children) {
  for (const [name, value] of Object.entries(attributes)) node.setAttribute(name, value);
  for (const child of children.flat()) node.append(child);
  return node;
}
const html = (tag, attributes = {}, ...children) => build(document.createElement(tag), attributes, children);
const svg = (tag, attributes = {}, ...children) =>
  build(document.createElementNS("http://www.w3.org/2000/svg", tag), attributes, children);

const clock = (ms) => `${Math.floor(ms / 60000)}:${String(Math.floor(ms / 1000) % 60).padStart(2, "0")}`;

function fillSelect(select, texts) {
  select.replaceChildren(...texts.map((text, index) => html("option", { value: index }, text)));
}

// Draw one scene on a 100 by 100 map. Ground that the team does not see is darkened.
function drawMap(target, game, scene) {
  const [low, high] = game.bounds, scale = 100 / (high - low);
  const place = (x, y) => ({ cx: (x - low) * scale, cy: (high - y) * scale });
  const ground = game.zones.toReversed().map(({ zone, radius, path }) => svg("polyline", {
    points: [path[0], ...path].map(([x, y]) => Object.values(place(x, y))).join(" "), fill: "none",
    stroke: GROUND[zone] ?? GROUND[zone.split("_")[1]], "stroke-width": 2 * radius * scale,
    "stroke-linecap": "round", "stroke-linejoin": "round",
  }));
  target.setAttribute("viewBox", "0 0 100 100");
  target.replaceChildren(svg("rect", { width: 100, height: 100, fill: GROUND.jungle }), ...ground);
  if (!scene) return;

  const colour = (isEnemy) => SIDE_COLOURS[isEnemy === (scene.side === "red") ? "blue" : "red"];
  const eye = (x, y, reach) => svg("circle", { ...place(x, y), r: reach * scale });
  const eyes = [], marks = [], names = [], taken = [];
  game.buildings.forEach(([side, lane, tier, [x, y]], index) => {
    const stands = scene.towers[index] === "1", { cx, cy } = place(x, y), size = tier === "crystal" ? 3.6 : 2.2;
    if (scene.towers[index] === "?") return;
    if (stands && side === scene.side) eyes.push(eye(x, y, game.ranges.tower_sight));
    marks.push(svg("rect", {
      class: stands ? "tower" : "tower fallen", x: cx - size / 2, y: cy - size / 2, width: size, height: size, rx: 0.3,
      fill: stands ? SIDE_COLOURS[side] : "none", stroke: stands ? "#fff" : "#2b3340", "stroke-width": 0.3,
    }, svg("title", {}, `${side} ${lane ?? ""} ${tier}${stands ? "" : ", fallen"}`)));
  });
  for (const [isEnemy, x, y] of scene.waves) {
    if (!isEnemy) eyes.push(eye(x, y, game.ranges.minion_sight));
    marks.push(svg("circle", { ...place(x, y), r: 0.8, fill: colour(isEnemy) }, svg("title", {}, "minions")));
  }
  scene.heroes.forEach(([name, isEnemy, alive, x, y, health, level], index) => {
    if (!alive || x === null || y === null) return;
    if (!isEnemy) eyes.push(eye(x, y, game.ranges.hero_sight));
    const { cx, cy } = place(x, y), isMain = index === 0;
    marks[isMain ? "push" : "unshift"](svg("circle", {
      class: "hero", cx, cy, r: isMain ? 2.1 : 1.6, fill: colour(isEnemy), stroke: isMain ? "#ffe14d" : "#fff",
      "stroke-width": isMain ? 0.7 : 0.35,
    }, svg("title", {}, `${name}, level ${level ?? "?"}, health ${health ?? "?"}%`)));
    // A name moves up or down until it clears the others.
    const left = Math.min(Math.max(cx, 7), 93), step = cy < 20 ? 2.7 : -2.7;
    let top = cy < 20 ? cy + 4.6 : cy - 2.8;
    while (taken.some(([a, b]) => Math.abs(a - left) < 10 && Math.abs(b - top) < 2.6)) top += step;
    taken.push([left, top]);
    names.push(svg("text", { x: left, y: top }, name));
  });
  target.append(
    svg("mask", { id: "sight" }, svg("rect", { width: 100, height: 100, fill: "#fff" }), eyes),
    svg("rect", { class: "fog", width: 100, height: 100, fill: "#0d1320", opacity: 0.5, mask: "url(#sight)" }),
    ...marks, ...names,
  );
}

// The heroes whom the map cannot show.
function absentees(scene) {
  const named = (word, test) => {
    const names = scene.heroes.filter(test).map(([name]) => name);
    return names.length ? `${word}: ${names.join(", ")}. ` : "";
  };
  return named("Unseen", ([, , alive, x]) => alive && x === null) + named("Dead", ([, , alive]) => !alive);
}
