// The panes that show the machine: the stack, the registers, globals and heap, and the output.

const LONGEST_OUTPUT = 20000;

/** @type {{element: HTMLElement, row: Row}[]} The rows in view, for the arrows. */
let drawnRows = [];
/** @type {{element: HTMLElement, cell: Cell}[]} */
let drawnPointers = [];

/** The step before the last move, and what its values were. Those written since are marked. */
let earlier = { step: 0, texts: /** @type {Map<string, string>} */ (new Map()) };
/** @type {string[]} The variables that have changed since, in words. */
let drawnChanges = [];

/** @param {Row} row @param {Cell} cell */
function cellIdentity(row, cell) {
  return `${row.owner?.born}:${row.name}:${cell.address}`;
}

/** The text of every value in view, to compare with the next step's. */
function valueTexts() {
  const stack = stackBoxes();
  const rows = [...stack, ...dataBoxes(stack)].flatMap((box) => box.rows);
  const texts = new Map(
    rows.flatMap((row) => row.cells.map((cell) => [cellIdentity(row, cell), cell.text])),
  );
  for (const register of shownRegisters) texts.set(register.name, registerText(register));
  return texts;
}

/**
 * @param {string} text @param {string | undefined} old What it was, if this step wrote it.
 * @param {() => number} writer @param {string} about
 */
function valueElement(text, old, writer, about) {
  const was = old !== undefined && old !== text && make("del", "", old);
  const element = make("span", old === undefined ? "cell" : "cell changed", was, text);
  if (old !== undefined) element.ariaLabel = was ? `${text}, was ${old}` : `${text}, just written`;
  const tip = () =>
    `${about}\n${writer() > 0 ? `Written at step ${facts.firstStep + writer()}: choose it to go there.` : "No step on this page has written it."}`;
  return item(element, { tip, act: () => writer() > 0 && moveTo(writer()) });
}

/** @param {Row} row @param {Cell} cell @param {number} index @param {Box} box */
function cellElement(row, cell, index, box) {
  const isChanged = run.step > 0 && cell.writer > earlier.step && !cell.isUnset;
  const old = isChanged ? (earlier.texts.get(cellIdentity(row, cell)) ?? "unset") : undefined;
  const isOneOfMany = row.isArray || row.cells.length > 1;
  const brief = (/** @type {string} */ text) =>
    isOneOfMany ? text.replace(/^(unset|overwritten)$/, "?").replace(/^'(\S+)'$/, "$1") : text;
  const name = row.isArray ? `${row.name}[${index}]` : row.name;
  const where = cell.size ? ` at ${hex(cell.address)}` : "";
  const about = `${name}${where}: ${cell.pointsAt ? hex(cell.pointsAt) : cell.text}`.trim();
  const element = valueElement(
    brief(cell.text),
    old && brief(old),
    () => (cell.isUnset ? NEVER : cell.writer),
    about,
  );
  element.classList.toggle("unset", cell.isUnset);
  if (row.isArray) element.dataset.index = String(index);
  if (
    isChanged &&
    old !== cell.text &&
    /^(variable|block|loose)/.test(row.use) &&
    box.state !== "stale"
  ) {
    const whole = box.block ? [box.title, name].join(/^\w/.test(name) ? "." : "") : name;
    drawnChanges.push(
      cell.target ? `pointed ${whole} at ${cell.text}` : `set ${whole} to ${cell.text}`,
    );
  }
  if (cell.target) {
    element.classList.add(cell.isDangling ? "dangling" : "pointer");
    element.lastChild?.before(cell.isDangling ? "\u26a0 dangling: " : "\u2192 ");
    drawnPointers.push({ element, cell });
  }
  return element;
}

/**
 * From the register that the instructions count from.
 * @param {Row} row
 * @param {Box} box
 */
function rowPlace(row, { frame }) {
  if (row.use.startsWith("loose")) return row.use.slice("loose ".length);
  const depth = frame?.routine?.baseDepth ?? null;
  if (!frame || depth === null || frame.arrays.some((array) => overlaps(array, row.address, 1)))
    return shortAddress(row.address);
  const offset = row.address - frame.address + depth;
  return offset > 0 ? `+${offset}` : String(offset);
}

/** The pointer registers that point into a row. @param {Row} row */
function pointersInto(row) {
  return [FRAME_POINTER, STACK_POINTER].filter(
    (register) => row.size && overlaps(row, run.address(register), 1),
  );
}

/** @param {Row} row @param {Box} box */
function rowElement(row, box) {
  const name = make("span", "name", row.name);
  if (row.keys.length)
    item(name, { keys: row.keys.slice(0, 1), tip: () => `${row.type} ${row.name}` });
  const cells = make(
    "span",
    row.isArray || row.cells.length > 1 ? "cells many" : "cells",
    ...row.cells.map((cell, index) => cellElement(row, cell, index, box)),
    row.more > 0 && make("span", "note", row.cells.length ? `${row.more} more` : "not kept"),
  );
  const badges =
    box.state === "stale"
      ? []
      : pointersInto(row).map((register) => make("span", "badge", register.name));
  const element = make(
    "div",
    `row ${row.use}`,
    make("span", "gutter", rowPlace(row, box)),
    name,
    ...badges,
    cells,
  );
  const hazard = hazardSince(earlier.step);
  const isHit = (/** @type {Write} */ write) =>
    write.kind !== EVENT.scratch && overlaps(write, row.address, row.size);
  const isRead = overlaps(row, run.readAddresses[hazard], run.readSizes[hazard]);
  if (hazard !== NEVER && (run.writesOf(hazard).some(isHit) || isRead))
    element.classList.add("endangered");
  drawnRows.push({ element, row });
  return marked(element, row.keys);
}

/** @param {Box} box */
function boxElement(box) {
  if (!box.title) return note(box.remark);
  const title = make("span", "", box.title);
  if (box.frame) item(title, { keys: [symbolKey(box.title)] });
  const heading = make("h3", "", title, make("span", "note", box.remark));
  for (const form of box.frame ? PICTURE_FORMS : []) {
    const tip = () => `Save this frame as ${form.name}.`;
    const button = item(make("span", "save", form.name), {
      tip,
      act: () => savePicture(form, box),
    });
    button.ariaLabel = `Save the frame of ${box.title} as ${form.name}`;
    heading.append(button);
  }
  const rows = box.rows.map((row) => rowElement(row, box));
  return make("div", `frame ${box.state} ${box.block ? "heap" : ""}`, heading, ...rows);
}

function outputElements() {
  const transfers = run.transfers.filter((each) => each.step <= run.step);
  let first = transfers.length;
  for (let length = 0; first > 0 && length < LONGEST_OUTPUT;)
    length += transfers[--first].bytes.length + LONGEST_STRING;
  const decoder = new TextDecoder();
  const shown = transfers.slice(first).map(({ step, stream, bytes, sent }) => {
    const kind = sent > run.step ? "waiting" : ["typed", "", "error", ""][stream];
    const text = decoder.decode(bytes.subarray(-LONGEST_OUTPUT), { stream: true });
    return make("span", `${kind} ${step > earlier.step ? "fresh" : ""}`, text);
  });
  byId("output-note").hidden = !transfers.some((each) => each.sent > run.step);
  if (first) shown.unshift(note("Earlier output is not shown."));
  return shown.length ? shown : [note("Nothing has been written yet.")];
}

/** @param {number} since */
function drawMachine(since) {
  earlier = { step: since, texts: run.step ? run.visit(since, valueTexts) : new Map() };
  const stack = stackBoxes();
  const data = dataBoxes(stack);
  drawnRows = [];
  drawnPointers = [];
  drawnChanges = [];
  refill(byId("stack-body"), stack.map(boxElement));
  refill(byId("data-body"), notation.showsMachine ? data.map(boxElement) : shapedBoxes(data));
  refill(
    byId("registers-body"),
    shownRegisters.flatMap((register) => registerElement(register, earlier.texts)),
  );
  refill(byId("output-body"), outputElements());
}

function scrollMachine() {
  byId("output-body").scrollTop = byId("output-body").scrollHeight;
  const pane = byId("stack-body");
  bringIntoView(
    pane.querySelector(".endangered") ??
      pane.querySelector(".changed") ??
      pane.querySelector(".current .row:last-child"),
  );
  bringIntoView(byId("data-body").querySelector(".endangered, .changed"));
}
