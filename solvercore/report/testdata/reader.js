// Uses a page as its reader would, and logs whatever is wrong. The test defines "name" and "medium" before this runs.
const all = selector => [...document.querySelectorAll(selector)];
const shown = selector => all(selector).filter(found => found.offsetWidth > 0);
const check = (holds, fault) => holds || console.error(`${name}, ${medium}: ${fault}`);
const press = (target, key) => target.dispatchEvent(new KeyboardEvent("keydown", { key }));

function checkLayout() {
  const page = document.documentElement;
  check(page.scrollWidth <= page.clientWidth, "the page is wider than the screen");
  check(all("img").length === 0, "a user's name became an element");
  for (const table of medium === "phone" ? [] : shown(".table")) check(table.scrollWidth <= table.clientWidth + 1, "a table is clipped");
  if (medium === "paper") check(shown("section > .table tr").length === all("section > .table tr").length, "rows are left out");
}

function checkChart(figure) {
  const canvas = figure.querySelector("canvas"), plot = figure.querySelector(".plot"), output = figure.querySelector("output");
  const { data } = canvas.getContext("2d").getImageData(0, 0, canvas.width, canvas.height);
  check(data.some((red, at) => at % 4 === 0 && data[at + 3] > 200 && Math.abs(red - data[at + 2]) > 60), "a chart has no colour in it");
  check(canvas.offsetWidth <= plot.clientWidth + 1, "a chart is clipped");
  press(plot, "End");
  check(/\d/.test(output.textContent) && !/NaN|undefined/.test(output.textContent), `a key read out "${output.textContent}"`);
  output.textContent = "";
  plot.dispatchEvent(new PointerEvent("pointerdown", { pointerType: "touch" }));
  check(output.textContent !== "", "a touch read nothing out");
}

function checkGantt(gantt) {
  const [search, rows, window] = ["input", "select", ".window"].map(selector => gantt.querySelector(selector));
  const bar = gantt.querySelector(".bar"), width = bar.getBoundingClientRect().width;
  const type = text => Object.assign(search, { value: text }).dispatchEvent(new Event("input"));
  check(width > 0 && getComputedStyle(bar).printColorAdjust === "exact", "the bars would not print");
  check(all(".ruler span").length >= 2, "the axis has no ticks");
  if (name !== "plan") return;

  press(window, "+");
  dispatchEvent(new Event("restyle")); // paper takes over the zoom
  check(Math.abs(bar.getBoundingClientRect().width - 2 * width) < 2, "zooming does not double a bar");
  checkLayout();
  press(window, "0");
  type("2417 muller");
  const listed = gantt.querySelector(".found").textContent;
  check(all(".bar.match").length === 2, "an order is not found");
  check(listed.includes("Sat 27 Mar 20:00") && listed.includes("Sun 28 Mar 09:00"), `the clocks' change is lost in "${listed}"`);
  Object.assign(rows, { value: "job" }).dispatchEvent(new Event("change"));
  check(shown(".lane.late").length === 1 && shown(".lane:not(.ruler, .rules)").length === 1, "the order has no lane of its own");
  type("nobody");
  check(gantt.querySelector("output").textContent.startsWith("No order"), "a search for nothing says nothing");
}

addEventListener("load", async () => {
  if (medium === "paper") dispatchEvent(new Event("beforeprint"));
  await null; // uPlot draws in a microtask
  checkLayout();
  all(".chart").forEach(checkChart);
  all(".gantt").forEach(checkGantt);
  parent.postMessage("read", "*");
});
