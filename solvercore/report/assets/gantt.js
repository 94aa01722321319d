// Draws the schedule that gantt.go describes. Bars are elements, so that their text can be read aloud and printed.

// A place is a stretch of time as CSS, in shares of a whole that begins at some time.
const placer = (first, length) => (from, until = from) =>
  `left:${(100 * (from - first)) / length}%;width:${(100 * (until - from)) / length}%`;

// setupEnd is when an operation's own set-up is over, which a pause puts off.
function setupEnd({ start, setup, pauses = [] }) {
  return pauses.reduce((end, [from, until]) => (from < end ? end + until - from : end), start + setup);
}

function fillBar(bar) {
  const { start, end, setup, pauses = [] } = bar.operation, within = placer(start, end - start);
  if (setup) bar.append(element("i", { className: "setup", style: within(start, setupEnd(bar.operation)) }));
  bar.append(...pauses.map(pause => element("i", { className: "pause", style: within(...pause) })));
  bar.append(bar.children.length ? element("span", {}, bar.text) : bar.text);
}

// One path holds all of a machine's closed time, which may be thousands of stretches.
function drawClosed(intervals, span) {
  const [svg, path] = ["svg", "path"].map(tag => document.createElementNS("http://www.w3.org/2000/svg", tag));
  svg.setAttribute("viewBox", `0 0 ${span} 1`);
  svg.setAttribute("preserveAspectRatio", "none");
  path.setAttribute("d", intervals.map(([from, until]) => `M${from} 0H${until}V1H${from}Z`).join(""));
  svg.append(path);
  return svg;
}

function drawLane(name, className = "") {
  const track = element("div", { className: "track" });
  return element("div", { className: "lane " + className, track }, element("b", { title: name }, name), track);
}

function drawPromises(job, place) {
  const kinds = ["due", "deadline"].filter(kind => job[kind] !== undefined);
  return kinds.map(kind => element("i", { className: kind, style: place(job[kind]) }));
}

// drawLanes returns a lane for each machine or for each order.
function drawLanes(plan, by) {
  const place = placer(0, plan.span), byMachine = by === "machine", goldenAngle = 137;
  const lanes = (byMachine ? plan.machines : plan.jobs).map(subject => {
    const lane = Object.assign(drawLane(subject.name, subject.late ? "late" : ""), { subject });
    if (subject.closed) lane.track.append(drawClosed(subject.closed, plan.span));
    lane.track.append(...drawPromises(subject, place));
    return lane;
  });
  for (const operation of plan.operations) {
    const job = plan.jobs?.[operation.job], track = lanes[operation[by]].track;
    const text = (byMachine ? job : plan.machines[operation.machine])?.label ?? "";
    const hue = 200 + goldenAngle * (byMachine ? operation.job : operation.machine);
    const bar = element("div", { className: "bar", operation, text, style: `${place(operation.start, operation.end)};--hue:${hue}` });
    bar.classList.toggle("late", byMachine && Boolean(job?.late));
    if (byMachine && operation.changeover) {
      track.append(element("i", { className: "setup", style: place(operation.start - operation.changeover, operation.start) }));
    }
    track.append(bar);
  }
  return lanes;
}

// folded lets "muller" find "Müller".
const folded = text => text.normalize("NFD").replace(/\p{M}/gu, "").toLowerCase();

// find returns the orders and machines with a name, or failing that those whose names contain it.
function find(plan, query) {
  const subjects = [...(plan.jobs ?? []), ...plan.machines], wanted = folded(query.trim());
  const exact = subjects.filter(subject => folded(subject.name) === wanted);
  return exact.length > 0 ? exact : subjects.filter(subject => folded(subject.name).includes(wanted));
}

class Gantt {
  constructor(root) {
    this.plan = dataOf(root);
    this.clock = (this.plan.unitMilliseconds ? dateClock : numberClock)(this.plan);
    [this.search, this.rows, this.window, this.output, this.list] =
      ["input", "select", ".window", "output", ".found"].map(selector => root.querySelector(selector));
    this.ruler = drawLane(this.clock.label, "ruler");
    this.rules = drawLane("", "rules");
    this.sheet = element("div", { className: "lanes" });
    this.window.append(this.sheet);
    this.zoom = 1;
    this.from = 0; // the share of the plan that lies left of the window
    this.found = null; // the orders and machines that are picked out
    this.listen(root);
    this.draw();
  }

  listen(root) {
    this.rows.onchange = () => this.draw();
    this.search.oninput = () => this.pick(this.search.value.trim() ? find(this.plan, this.search.value) : null, true);
    for (const button of root.querySelectorAll("[data-zoom]")) button.onclick = () => this.zoomBy(button.dataset.zoom);
    this.window.onscroll = () => this.drawView();
    this.window.onkeydown = event => {
      const factor = { "+": 2, "=": 2, "-": 0.5, 0: 0 }[event.key];
      if (factor !== undefined && !event.ctrlKey && !event.metaKey) this.zoomBy(factor);
    };
    this.window.onwheel = event => {
      if (!event.ctrlKey) return; // a trackpad's pinch comes as this too
      event.preventDefault();
      const fromRight = this.window.getBoundingClientRect().right - event.clientX;
      this.zoomBy(event.deltaY < 0 ? 1.25 : 0.8, 1 - (fromRight * this.zoom) / this.ruler.track.offsetWidth);
    };
    this.window.onpointerover = ({ target }) => {
      const bar = target.closest(".bar");
      if (bar) bar.title = this.cells(bar.operation).map(cell => cell.join(": ")).join("\n");
    };
    this.window.onclick = ({ target }) => {
      const bar = target.closest(".bar");
      const subject = bar ? this.plan.jobs?.[bar.operation.job] : target.closest("b")?.parentElement.subject;
      this.search.value = subject?.name ?? "";
      this.pick(subject ? [subject] : null, false);
    };
    addEventListener("resize", () => isPrinting() || this.scrollTo(this.from, 0));
    addEventListener("restyle", () => {
      this.sheet.style.setProperty("--from", this.from);
      this.sheet.style.setProperty("--zoom", this.zoom);
      this.drawView();
    });
  }

  draw() {
    this.lanes = drawLanes(this.plan, this.rows.value);
    this.bars = this.lanes.flatMap(lane => [...lane.querySelectorAll(".bar")]);
    this.sheet.classList.toggle("many", this.lanes.length > 100);
    this.sheet.replaceChildren(this.rules, this.ruler, ...this.lanes);
    this.pick(this.found, true);
  }

  // zoomBy keeps still the time that is at some share of the window's width.
  zoomBy(factor, anchor = 0.5) {
    const maxZoom = 1024, still = this.from + anchor / this.zoom;
    this.zoom = Math.min(Math.max(this.zoom * factor, 1), maxZoom);
    this.sheet.style.width = `calc(var(--names) + ${this.zoom} * (100cqw - var(--names)))`;
    this.scrollTo(still, anchor);
  }

  // label fills in the bars that are in view and have room, since text in all of a large plan's bars makes it slow.
  label(width) {
    const { span } = this.plan, least = (8 * span) / width, from = span * this.from, until = from + span / this.zoom;
    for (const bar of this.bars) {
      const { start, end } = bar.operation, wanted = end - start >= least && from <= end && start <= until;
      if (wanted && !bar.hasChildNodes()) fillBar(bar);
      if (!wanted && bar.hasChildNodes()) bar.replaceChildren();
    }
  }

  scrollTo(share, anchor) {
    this.window.scrollLeft = (share - anchor / this.zoom) * this.ruler.track.offsetWidth;
    this.drawView();
  }

  drawView() {
    const { span, now } = this.plan, place = placer(0, span), width = this.ruler.track.offsetWidth, tickWidth = 80;
    if (width === 0) return; // the page is hidden
    if (!isPrinting()) this.from = this.window.scrollLeft / width;
    this.label(width);
    const count = Math.max(2, (isPrinting() ? 0.8 * paperWidth : width / this.zoom) / tickWidth);
    const ticks = this.clock.ticks(span * this.from, span * (this.from + 1 / this.zoom), count);
    this.ruler.track.replaceChildren(...ticks.map(({ time, text }) => element("span", { style: `left:${(100 * time) / span}%` }, text)));
    this.rules.track.replaceChildren(...ticks.map(({ time }) => element("i", { style: place(time) })));
    if (now !== undefined) this.rules.track.append(element("i", { className: "now", style: place(now) }));
    if (this.found?.length === 1) this.rules.track.append(...drawPromises(this.found[0], place));
  }

  // pick dims all but the work of some orders and machines. With narrow, it also brings that work into view.
  pick(subjects, narrow) {
    const wanted = new Set(subjects), matches = [];
    this.found = subjects;
    this.sheet.classList.toggle("finding", subjects !== null);
    for (const lane of this.lanes) {
      const before = matches.length;
      for (const bar of lane.querySelectorAll(".bar")) {
        const { job, machine } = bar.operation;
        const matched = wanted.has(this.plan.jobs?.[job]) || wanted.has(this.plan.machines[machine]);
        if (bar.classList.toggle("match", matched)) matches.push(bar.operation);
      }
      if (narrow || subjects === null) lane.hidden = subjects !== null && matches.length === before;
    }
    matches.sort((a, b) => a.start - b.start);
    if (narrow && matches.length > 0) this.scrollTo(matches[0].start / this.plan.span, 0.1);
    this.drawView();
    this.describe(matches);
  }

  cells(operation) {
    const { jobs, machines } = this.plan, job = jobs?.[operation.job];
    return [
      ...(job ? [["Order", job.name], ["Step", [operation.step, operation.name].join(" ").trim()]] : []),
      ["Machine", [machines[operation.machine].name, operation.operator].filter(Boolean).join(" with ")],
      ["Start", this.clock.format(operation.start)],
      ["End", this.clock.format(operation.end)],
    ];
  }

  describe(matches) {
    const maxRows = 500, shown = matches.slice(0, maxRows).map(operation => this.cells(operation));
    const row = (tag, texts) => element("tr", {}, ...texts.map(text => element(tag, {}, text)));
    this.list.hidden = shown.length === 0;
    if (shown.length === 0) {
      this.output.textContent = this.found ? "No order or machine has that name." : "";
      return;
    }
    const head = element("thead", {}, row("th", shown[0].map(([heading]) => heading)));
    this.list.replaceChildren(element("table", {}, head, ...shown.map(cells => row("td", cells.map(([, text]) => text)))));
    const count = matches.length > maxRows ? `the first ${maxRows} of ${formatNumber(matches.length)}` : matches.length;
    const standing = this.found.length === 1 ? this.found[0].standing ?? "" : "";
    this.output.textContent = `Operations listed: ${count}. ${standing}`;
  }
}

document.querySelectorAll(".gantt").forEach(root => new Gantt(root));
