const run = () => DATA.runs[$("run").value];
const nameOf = (key) => run().names[key] ?? "invalid";
const outcome = ({ label, prediction }) => (!prediction ? "invalid" : prediction === label ? "right" : "wrong");
const items = () => run().items.filter((item) => ["all", outcome(item)].includes($("filter").value));
const row = (tag, cells) => html("tr", {}, cells.map((cell) => html(tag, {}, cell)));

function showRun() {
  $("groups").replaceChildren(...Object.entries(run().groups).map(([name, rows]) =>
    html("table", {}, row("th", [name, "items", "acc"]), rows.map((cells) => row("td", cells)))));
  $("items-title").textContent = `The first ${run().items.length} of ${run().size.toLocaleString("en")} items`;
  showConfusion();
  showItems();
}

function showConfusion() {
  const { confusion, names } = run(), order = [...Object.keys(names), null];
  const [labels, answers] = [0, 1].map((side) => order.filter((key) => confusion.some((cell) => cell[side] === key)));
  $("confusion").replaceChildren(row("th", ["", ...answers.map(nameOf)]), ...labels.map((label) => {
    const counts = answers.map((answer) => confusion.find(([a, b]) => a === label && b === answer)?.[2] ?? 0);
    const total = counts.reduce((a, b) => a + b);
    return html("tr", {}, html("th", {}, nameOf(label)), counts.map((count, n) => html("td", {
      title: `${nameOf(label)}, answered ${nameOf(answers[n])}: ${count} of ${total}`,
      style: `background:rgb(${answers[n] === label ? "63 154 85" : "217 69 63"} / ${count && 0.1 + 0.7 * count / total})`,
    }, count || "")));
  }));
}

function showItems() {
  fillSelect($("item"), items().map((item) => `${item.id} (${outcome(item)})`));
  showItem();
}

function showItem(step = 0) {
  const count = items().length;
  if (count) $("item").value = (Number($("item").value) + step + count) % count;
  const item = items()[$("item").value];
  drawMap($("map"), DATA.maps[run().game], item?.scene);
  $("absent").textContent = item ? absentees(item.scene) : "";
  $("reply").textContent = item?.text ?? "";
  $("verdict").replaceChildren(...(item ? [
    `${item.scene.heroes[0][0]} at ${clock(item.time)}. Label: `, html("b", {}, nameOf(item.label)),
    ". Answer: ", html("b", {}, nameOf(item.prediction)), item.problem ? ` (${item.problem}).` : ".",
  ] : ["No such item."]));
}

fillSelect($("run"), DATA.runs.map(({ title }) => title));
$("run").onchange = showRun;
$("filter").onchange = showItems;
$("item").onchange = () => showItem();
$("previous").onclick = () => showItem(-1);
$("next").onclick = () => showItem(1);
showRun();
