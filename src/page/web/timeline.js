// Moving through the run: what the next stop is, and the picture of call depth over time.

const STRIDES = ["instruction", "line", "call"];

/**
 * Whether a step is the last of its source line, or of its call. With C alone, a call goes on until
 * its parameters have their values. A loop within a line stops once a round.
 * @param {number} step
 * @param {string} stride
 */
function isStop(step, stride) {
  if (stride === "call")
    return run.frames[step] !== run.frames[step - 1] || run.usesLibrary[step] === 1;
  if (stride === "instruction") return true;
  const frame = run.frames[step];
  const isEntering = frame?.born === step && frame.routine?.level === "-O0";
  return endsLine(step) && (notation.showsMachine || !isEntering);
}

/** @param {number} step */
function endsLine(step) {
  const [ran, next] = [run.codeOf(step), run.codeOf(step + 1)];
  if (!ran || !next || run.frames[step] !== run.frames[step - 1]) return true;
  if (ran.instruction.line !== next.instruction.line) return true;
  return (
    ran.instruction.file !== next.instruction.file || run.counters[step] < run.counters[step - 1]
  );
}

/** @param {number} direction @param {string} stride @param {boolean} skipsCalls */
function nextStop(direction, stride, skipsCalls) {
  const deepest = skipsCalls ? run.depth(run.step) : Infinity;
  let step = run.step + direction;
  while (step > 0 && step < run.last && (run.depth(step) > deepest || !isStop(step, stride)))
    step += direction;
  return step;
}

/** With C alone, the middle of a line is no place to be. @param {number} step */
function stopAtOrBefore(step) {
  while (!notation.showsMachine && step > 0 && step < run.last && !isStop(step, "line")) step--;
  return step;
}

/** Whether a step starts a visit to its source line. @param {number} step */
function entersLine(step) {
  return step === 1 || endsLine(step - 1);
}

/** The current step as a visit to a source line, which another build can find. */
function placeInSource() {
  const code = run.codeOf(run.step);
  if (!code || run.step === run.last) return run.step ? "end" : "";
  const key = lineKey(code.instruction);
  return `${key}:${visitsTo(key).filter((step) => step <= run.step).length}`;
}

/** The first step of each. @param {string} key */
function visitsTo(key) {
  const steps = [];
  for (let step = 1; step <= run.last; step++) {
    const code = run.codeOf(step);
    if (code && lineKey(code.instruction) === key && entersLine(step)) steps.push(step);
  }
  return steps;
}

/** A line with no code here gives way to the next that has some. @param {string} place */
function stepAtPlace(place) {
  const NEAREST = 20;
  const [, file, line, visit] = place.split(":").map(Number);
  for (let later = 0; place !== "end" && later < NEAREST; later++) {
    const steps = visitsTo(lineKey({ file, line: line + later }));
    if (steps.length) return steps[Math.min(visit, steps.length) - 1] ?? 0;
  }
  return place === "end" ? run.last : 0;
}

/**
 * Names each call that is wide enough for it.
 * @param {CanvasRenderingContext2D} pen
 * @param {number} scale
 * @param {number} level
 */
function nameCalls(pen, scale, level) {
  for (const frame of new Set(run.frames)) {
    const name = frame?.routine?.name;
    if (!frame || !name) continue;
    const width = (Math.min(frame.died, run.last) - frame.born) * scale;
    if (width < level || width < pen.measureText(name).width + level / 2) continue;
    pen.fillText(name, frame.born * scale + level / 4, (frame.depth - 0.5) * level);
  }
}

/** Calls hang down from the top, as they do on the stack. */
function drawTimeline() {
  const canvas = /** @type {HTMLCanvasElement} */ (byId("depths"));
  const pen = canvas.getContext("2d");
  const width = (canvas.width = canvas.clientWidth * devicePixelRatio);
  const height = (canvas.height = canvas.clientHeight * devicePixelRatio);
  if (!pen || !width) return;
  const colours = getComputedStyle(canvas);
  const scale = width / Math.max(run.last, 1);
  const depths = new Uint32Array(canvas.width);
  for (let step = 0; step < run.last; step++) {
    const depth = run.depth(step) + run.usesLibrary[step + 1];
    for (let x = Math.floor(step * scale); x < (step + 1) * scale; x++)
      depths[x] = Math.max(depths[x], depth);
  }
  const level = height / (Math.max(2, ...depths) + 0.3);
  pen.fillStyle = colours.borderTopColor;
  depths.forEach((depth, x) => pen.fillRect(x, 0, 1, depth * level));
  pen.fillStyle = colours.color;
  depths.forEach((depth, x) => pen.fillRect(x, depth * level, 1, devicePixelRatio));
  const fontSize = Math.min(level * 0.95, height / 4);
  pen.font = `${fontSize}px system-ui, sans-serif`;
  pen.textBaseline = "middle";
  if (fontSize >= 8 * devicePixelRatio) nameCalls(pen, scale, level);
  pen.fillStyle = colours.outlineColor;
  pen.font = `${height / 3}px system-ui, sans-serif`;
  pen.textAlign = "center";
  for (const x of new Set([...hazards.keys()].map((step) => Math.round(step * scale))))
    pen.fillText("\u25b2", x, height * 0.85);
}
