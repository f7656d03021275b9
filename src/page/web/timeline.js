// Moving through the run: what the next stop is, and the picture of call depth over time.

const STRIDES = ["instruction", "line", "call"];

/**
 * Whether a step is the last of its source line, or of its call.
 * @param {number} step
 * @param {string} stride
 */
function isStop(step, stride) {
  if (stride === "call")
    return run.frames[step] !== run.frames[step - 1] || run.usesLibrary[step] === 1;
  if (stride === "instruction") return true;
  const [ran, next] = [run.codeOf(step), run.codeOf(step + 1)];
  return !ran || !next || lineKey(ran.instruction) !== lineKey(next.instruction);
}

/** @param {number} direction @param {string} stride @param {boolean} skipsCalls */
function nextStop(direction, stride, skipsCalls) {
  const deepest = skipsCalls ? run.depth(run.step) : Infinity;
  let step = run.step + direction;
  while (step > 0 && step < run.last && (run.depth(step) > deepest || !isStop(step, stride)))
    step += direction;
  return step;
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
