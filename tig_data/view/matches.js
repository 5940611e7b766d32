const CATEGORY_COLOURS = {
  dragon: "#7b4fd0", tower: "#e08a1e", defense: "#1f6fb5", hero: "#d9453f", line: "#d8bd4a",
  buff: "#d66fb1", jungle: "#3f9a55", grouping: "#35b5b0", recall: "#6b7685", none: "#e3e7ec",
};
const nameOf = (key) => DATA.actions[key][0];
const colourOf = (key) => CATEGORY_COLOURS[DATA.actions[key][1]];
const match = () => DATA.matches[$("match").value];
const player = () => match().players[$("player").value];
const lengthMs = () => Math.max(...match().players.map((p) => Math.max(p.labels.at(-1)?.[0] ?? 0, p.detected.at(-1)?.[0] ?? 0))) + 1000;
// The slider steps through states or, in a table without any, through labels.
const stops = () => (player().scenes.length ? player().scenes : player().labels).map(([time]) => time);

function showCounts() {
  const counts = DATA.counts.filter(([, detected, labelled]) => detected || labelled).sort((a, b) => b[2] - a[2]);
  const hasDetections = counts.some(([, detected]) => detected);
  const row = (tag, name, detected, ...rest) =>
    html("tr", {}, [name, ...(hasDetections ? [detected] : []), ...rest].map((cell) => html(tag, {}, cell)));
  $("counts").append(row("th", "action", "detected", "labelled"), ...counts.map(([key, detected, labelled]) =>
    row("td", nameOf(key), detected.toLocaleString("en"), labelled.toLocaleString("en"),
      html("i", { style: `width:${100 * labelled / counts[0][2]}%;background:${colourOf(key)}` }))));
  $("legend").append(...Object.entries(CATEGORY_COLOURS).map(([name, colour]) =>
    html("span", {}, html("i", { style: `background:${colour}` }), name)),
    "A black mark is a label that outranked the next action detected.");
}

function showMatch() {
  fillSelect($("player"), match().players.map((p) => {
    const scene = p.scenes[0]?.[1];
    return scene ? `${p.id}: ${scene.heroes[0][0]} (${scene.side})` : p.id;
  }));
  showPlayer();
}

function showPlayer() {
  const { detected, labels } = player(), length = lengthMs(), share = (ms) => `${100 * ms / length}%`;
  const bar = (time, span, y, height, fill, title) =>
    svg("rect", { x: share(time), width: share(Math.max(span, length / 700)), y, height, fill, "shape-rendering": "crispEdges" },
      svg("title", {}, `${clock(time)} ${title}`));
  const sharing = Map.groupBy(detected, ([time]) => time), bars = [];
  for (const [time, together] of sharing)
    together.forEach(([, key], n) => bars.push(bar(time, 1000, 14 + 22 * n / together.length, 22 / together.length, colourOf(key), nameOf(key))));
  const times = [...sharing.keys()];
  let next = 0;
  labels.forEach(([time, key], index) => {
    const span = Math.min((labels[index + 1]?.[0] ?? length) - time, 30000);
    bars.push(bar(time, span, 54, 22, colourOf(key), nameOf(key)));
    while (times[next] < time) next++;
    const earliest = sharing.get(times[next])?.map(([, action]) => action);
    if (key !== "none" && earliest && !earliest.includes(key))
      bars.push(bar(time, span, 78, 4, "#1d2530", `${nameOf(key)} over ${earliest.map(nameOf).join(", ")}`));
  });
  $("strips").replaceChildren(svg("text", { y: 10 }, "detected"), svg("text", { y: 50 }, "label"), svg("g", {}, bars),
    svg("line", { id: "cursor", y1: 12, y2: 84, stroke: "#1d2530", "stroke-width": 2 }));
  $("time").max = length;
  showMoment(Number($("time").value));
}

function showMoment(wanted) {
  const { scenes, labels, detected } = player(), times = stops();
  const index = times.reduce((best, time, n) => (Math.abs(time - wanted) < Math.abs(times[best] - wanted) ? n : best), 0);
  const time = times[index] ?? 0, scene = scenes[index]?.[1];
  const label = labels.find(([at]) => at === time)?.[1], next = detected.find(([at]) => at >= time);
  $("time").value = time;
  for (const end of ["x1", "x2"]) $("cursor").setAttribute(end, `${100 * time / lengthMs()}%`);
  $("now").replaceChildren(html("b", {}, `${clock(time)} ${label ? nameOf(label) : ""}`),
    html("span", { class: "quiet" }, next ? ` Next detected: ${nameOf(next[1])} at ${clock(next[0])}` : ""));
  $("absent").textContent = scene ? absentees(scene) : "These rows have no states.";
  drawMap($("map"), DATA.map, scene);
}

fillSelect($("match"), DATA.matches.map(({ id }) => id));
$("match").onchange = showMatch;
$("player").onchange = showPlayer;
$("time").oninput = () => showMoment(Number($("time").value));
$("time").onkeydown = (event) => {
  const now = Number($("time").value);
  const target = { ArrowRight: stops().find((time) => time > now), ArrowLeft: stops().findLast((time) => time < now) };
  if (!(event.key in target)) return;
  event.preventDefault();
  showMoment(target[event.key] ?? now);
};
$("strips").onclick = (event) => {
  const { left, width } = $("strips").getBoundingClientRect();
  showMoment(lengthMs() * (event.clientX - left) / width);
};
showCounts();
showMatch();
showMoment(lengthMs() / 2);
