// Plays a capture. The page defines the constant "capture" before this runs.
const canvas = document.getElementById("capture");
const slider = document.getElementById("moment");
const button = document.getElementById("play");
const clock = document.getElementById("clock");
const pen = canvas.getContext("2d");
const lastFrame = capture.frames.length - 1;
const framesPerSecond = 12;
let yaw = 0.6, pitch = 0.35, playing = false;

const plus = (a, b) => a.map((x, i) => x + b[i]);
const times = (k, a) => a.map(x => k * x);
const between = (a, b, share) => plus(times(1 - share, a), times(share, b));
const cross = (a, b) => [a[1] * b[2] - a[2] * b[1], a[2] * b[0] - a[0] * b[2], a[0] * b[1] - a[1] * b[0]];

function rotate([w, ...axis], v) {
  const twice = times(2, cross(axis, v));
  return plus(v, plus(times(w, twice), cross(axis, twice)));
}

function frameAt(position) {
  const before = capture.frames[Math.floor(position)], after = capture.frames[Math.ceil(position)], share = position % 1;
  return {
    time: before.time + share * (after.time - before.time),
    bodies: before.bodies.map((body, i) => between(body, after.bodies[i], share)),
    target: between(before.target, after.target, share),
    attitude: between(before.attitude, after.attitude, share),
    locked: before.locked,
  };
}

function targetEdges(frame) {
  const staves = 24, edges = [];
  const rim = (end, stave) => {
    const angle = 2 * Math.PI * stave / staves;
    return plus(frame.target, rotate(frame.attitude, [end * capture.length / 2, capture.radius * Math.cos(angle), capture.radius * Math.sin(angle)]));
  };
  for (let i = 0; i < staves; i++) edges.push([rim(-1, i), rim(1, i)], [rim(-1, i), rim(-1, i + 1)], [rim(1, i), rim(1, i + 1)]);
  return edges;
}

function draw() {
  const frame = frameAt(Number(slider.value));
  // The view holds both the net and the target, so it closes in as they meet.
  const net = frame.bodies[capture.knots >> 1], middle = between(net, frame.target, 0.5);
  const scale = canvas.height / (2800 + Math.hypot(...plus(net, times(-1, frame.target))));
  const project = point => {
    const [x, y, z] = plus(point, times(-1, middle));
    const right = x * Math.cos(yaw) - y * Math.sin(yaw), away = x * Math.sin(yaw) + y * Math.cos(yaw);
    return [canvas.width / 2 + scale * right, canvas.height / 2 - scale * (z * Math.cos(pitch) + away * Math.sin(pitch))];
  };
  const stroke = (edges, colour, width) => {
    pen.beginPath();
    for (const [from, to] of edges) {
      pen.moveTo(...project(from));
      pen.lineTo(...project(to));
    }
    Object.assign(pen, {strokeStyle: colour, lineWidth: width}).stroke();
  };
  const joined = pairs => pairs.map(ends => ends.map(body => frame.bodies[body]));
  pen.clearRect(0, 0, canvas.width, canvas.height);
  stroke(targetEdges(frame), "#56b4e9", 1.5);
  stroke(joined(capture.threads), "#e8e8e8", 1.2);
  stroke(joined(capture.closingLines), "#e69f00", 1.5);
  pen.fillStyle = "#e69f00";
  for (const unit of frame.bodies.slice(capture.knots, capture.knots + 4)) {
    const [x, y] = project(unit);
    pen.fillRect(x - 5, y - 5, 10, 10);
  }
  clock.textContent = `${frame.time.toFixed(1)} s, ${frame.locked} pairs locked`;
}

function setPlaying(on) {
  playing = on;
  button.textContent = on ? "Pause" : "Play";
}

let shownAt = performance.now();
function advance(now) {
  if (playing) {
    slider.value = Math.min(lastFrame, Number(slider.value) + framesPerSecond * Math.min(now - shownAt, 100) / 1000);
    setPlaying(Number(slider.value) < lastFrame);
    draw();
  }
  shownAt = now;
  requestAnimationFrame(advance);
}

slider.max = lastFrame;
slider.value = 0;
slider.oninput = () => { setPlaying(false); draw(); };
button.onclick = () => {
  if (Number(slider.value) >= lastFrame) slider.value = 0;
  setPlaying(!playing);
};
canvas.onpointermove = event => {
  if (!event.buttons) return;
  yaw += event.movementX / 150;
  pitch += event.movementY / 150;
  draw();
};
canvas.onkeydown = event => {
  const turn = { ArrowLeft: [-1, 0], ArrowRight: [1, 0], ArrowUp: [0, -1], ArrowDown: [0, 1] }[event.key];
  if (!turn) return;
  event.preventDefault();
  yaw += turn[0] / 10;
  pitch += turn[1] / 10;
  draw();
};
setPlaying(!matchMedia("(prefers-reduced-motion: reduce)").matches);
draw();
requestAnimationFrame(advance);
