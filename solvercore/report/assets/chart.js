// Draws the charts that chart.go describes, with uPlot.

const colourOf = name => getComputedStyle(document.documentElement).getPropertyValue("--" + name);
const inUTC = options => seconds => new Date(1000 * seconds).toLocaleString("en-GB", { timeZone: "UTC", ...options });
const formatDay = inUTC({ day: "numeric", month: "short" });
const formatClock = inUTC({ timeStyle: "short" });
const formatMoment = inUTC({ dateStyle: "medium", timeStyle: "short" });

// uPlot wants one sorted list of x, so each point gets a row in which the other series have a gap.
function aligned(chart) {
  const rows = chart.series.flatMap((series, index) => series.points.map(([x, y, note]) => ({ x, y, note, index })));
  rows.sort((a, b) => a.x - b.x);
  const columns = chart.series.map((_, index) => rows.map(row => (row.index === index ? row.y : null)));
  return { rows, data: [rows.map(row => row.x), ...columns] };
}

function seriesOptions({ style, colour }) {
  const stroke = colourOf(colour);
  const line = { stroke, width: 2, spanGaps: true, points: { show: false } };
  const dots = { stroke, paths: () => null };
  return {
    line,
    dashes: { ...line, width: 1, dash: [6, 6] },
    steps: { ...line, paths: uPlot.paths.stepped({ align: 1 }) },
    area: { ...line, width: 0, fill: stroke, paths: uPlot.paths.stepped({ align: 1 }) },
    dots: { ...dots, points: { show: true, size: 6, fill: stroke } },
    rings: { ...dots, points: { show: true, size: 9, width: 2, fill: colourOf("paper") } },
    marks: { ...dots, points: { show: false } },
  }[style];
}

function scaleOptions(axis) {
  const range = () => [axis.min, axis.max];
  return { time: axis.scale === "date", distr: axis.scale === "log" ? 3 : 1, range };
}

// Times often span less than a decade, so a log axis has ticks at 1, 2 and 5.
function logTicks({ min, max }) {
  const ticks = [], factors = max / min > 1e3 ? [1] : [1, 2, 5];
  for (let power = Math.floor(Math.log10(min)); 10 ** power <= max; power++) ticks.push(...factors.map(k => k * 10 ** power));
  return ticks.filter(tick => min <= tick && tick <= max);
}

function axisOptions(axis) {
  const lines = { stroke: colourOf("rule"), width: 1 };
  const options = { stroke: colourOf("faint"), font: "12px system-ui, sans-serif", grid: lines, ticks: { ...lines, size: 4 } };
  options.values = (_, ticks) => ticks.map(tick => formatNumber(tick, 12));
  if (axis.scale === "log") {
    Object.assign(options, { splits: () => logTicks(axis), filter: (_, ticks) => ticks });
  } else if (axis.scale === "date") {
    options.values = (_, ticks) => ticks.map(tick => (tick % 86400 === 0 ? formatDay(tick) : formatClock(tick)));
  } else if (axis.scale === "count") {
    options.incrs = Array.from({ length: 12 }, (_, power) => [1, 2, 5].map(k => k * 10 ** power)).flat();
  }
  return options;
}

function drawMarks(plot, chart) {
  const { ctx: pen, bbox: box } = plot;
  pen.save();
  pen.lineWidth = 1.5 * uPlot.pxRatio;
  pen.setLineDash([5 * uPlot.pxRatio, 4 * uPlot.pxRatio]);
  for (const series of chart.series.filter(series => series.style === "marks")) {
    pen.strokeStyle = colourOf(series.colour);
    pen.beginPath();
    for (const [x] of series.points) {
      pen.moveTo(plot.valToPos(x, "x", true), box.top);
      pen.lineTo(plot.valToPos(x, "x", true), box.top + box.height);
    }
    pen.stroke();
  }
  pen.restore();
}

function plotOptions(chart, width) {
  const perCharacter = 7;
  const longest = labels => perCharacter * Math.max(0, ...(labels ?? []).map(label => label.length));
  const xLabel = chart.x.scale === "date" ? 40 : longest([chart.x.min, chart.x.max].map(end => formatNumber(end, 4)));
  return {
    width, height: 240, padding: [10, 4 + xLabel / 2, 0, 0],
    legend: { show: false }, cursor: { show: false },
    tzDate: seconds => uPlot.tzDate(new Date(1000 * seconds), "Etc/UTC"),
    scales: { x: scaleOptions(chart.x), y: scaleOptions(chart.y) },
    axes: [
      { ...axisOptions(chart.x), size: 26, space: 24 + xLabel },
      { ...axisOptions(chart.y), size: (_, labels) => 14 + longest(labels) },
    ],
    series: [{}, ...chart.series.map(seriesOptions)],
    hooks: { draw: [plot => drawMarks(plot, chart)] },
  };
}

function describePoint(chart, { x, y, note, index }) {
  const { label, style } = chart.series[index];
  const across = chart.x.scale === "date" ? formatMoment(x) : formatNumber(x);
  const place = style === "marks" ? across : `${chart.y.label}: ${formatNumber(y, 10)}; ${chart.x.label}: ${across}`;
  return [label, note || place].filter(Boolean).join(" · ");
}

function showChart(figure) {
  const chart = dataOf(figure), { rows, data } = aligned(chart);
  const holder = figure.querySelector(".plot"), spot = element("div", { className: "spot", hidden: true });
  const readable = rows.filter(row => chart.series[row.index].style !== "dashes" && chart.y.min <= row.y && row.y <= chart.y.max);
  let plot, chosen = -1;

  const pixels = row => [plot.valToPos(row.x, "x"), plot.valToPos(row.y, "y")];
  function choose(index) {
    if (readable.length === 0) return;
    chosen = Math.min(Math.max(index, 0), readable.length - 1);
    const [left, top] = pixels(readable[chosen]);
    Object.assign(spot, { hidden: false, style: `left:${left}px;top:${top}px` });
    figure.querySelector("output").textContent = describePoint(chart, readable[chosen]);
  }
  function draw() {
    const columns = Math.min(2, figure.parentElement.children.length);
    plot?.destroy();
    plot = new uPlot(plotOptions(chart, isPrinting() ? paperWidth / columns - 12 : holder.clientWidth), data, holder);
    spot.hidden = true;
    plot.over.append(spot);
  }

  holder.onpointermove = holder.onpointerdown = event => {
    const { left, top } = plot.over.getBoundingClientRect();
    const distances = readable.map(pixels).map(([x, y]) => Math.hypot(left + x - event.clientX, top + y - event.clientY));
    choose(distances.indexOf(Math.min(...distances)));
  };
  holder.onkeydown = event => {
    const next = { ArrowLeft: chosen - 1, ArrowRight: chosen + 1, Home: 0, End: Infinity }[event.key];
    if (next === undefined) return;
    event.preventDefault();
    choose(next);
  };
  draw();
  addEventListener("restyle", draw);
  addEventListener("resize", () => isPrinting() || plot.width === holder.clientWidth || draw());
}

document.querySelectorAll(".chart").forEach(showChart);
