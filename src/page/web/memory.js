// The panes that show the machine: the stack, the registers, globals and heap, and the output.

/**
 * @typedef {{title: string, remark: string, state: string, rows: Row[], frame?: Frame}} Box
 *   A frame, a heap block or the globals. With no title, it stands for those that are left out.
 */

const INNER_FRAMES = 10;
const OUTER_FRAMES = 2;
const POPPED_FRAMES = 3;
const MOST_BLOCKS = 16;
const MOST_GLOBALS = 40;
const LONGEST_OUTPUT = 20000;

/** @type {{element: HTMLElement, row: Row}[]} The rows in view, for the arrows. */
let drawnRows = [];
/** @type {{element: HTMLElement, cell: Cell}[]} */
let drawnPointers = [];

// ---- What to show

/**
 * The return address and any arguments on the stack belong to the caller's frame.
 * @param {Frame} frame
 * @param {boolean} inCallers
 */
function frameRows(frame, inCallers) {
  const things = thingsIn(frame).filter(
    (thing) => thing.address >= frame.address - WORD === inCallers,
  );
  return things.flatMap((thing) => rowsOf(thing).reverse());
}

/** @param {Frame} frame @param {Frame | undefined} callee @returns {Box} */
function liveBox(frame, callee) {
  const pushed = callee ? frameRows(callee, true) : [];
  const isPushed = (/** @type {Row} */ row) =>
    pushed.some((each) => overlaps(each, row.address, row.size));
  for (const row of pushed)
    if (row.use !== "return address") row.name = `${callee?.routine?.name}'s ${row.name}`;
  const own = frameRows(frame, false).filter((row) => !isPushed(row));
  const rows = [...own, ...pushed].sort((a, b) => b.address - a.address);
  if (!callee) rows.push(...looseRows(frame));
  const title = frame.routine?.name ?? "unknown";
  return { title, remark: callee ? "" : "running", state: callee ? "" : "current", rows, frame };
}

/**
 * Bytes that something else has taken since are no longer the frame's to show.
 * @param {Frame} frame
 * @returns {Box}
 */
function staleBox(frame) {
  const rows = [
    ...frameRows(frame, true).filter((row) => row.address < frame.address),
    ...frameRows(frame, false),
  ];
  for (const cell of rows.flatMap((row) => row.cells)) {
    if (cell.writer >= frame.died)
      Object.assign(cell, { text: "overwritten", isUnset: true, target: undefined });
  }
  return {
    title: frame.routine?.name ?? "unknown",
    remark: "returned: stale",
    state: "stale",
    rows,
    frame,
  };
}

/** @param {string} remark @returns {Box} */
function gap(remark) {
  return { title: "", remark, state: "", rows: [] };
}

/** From the highest address down. @returns {Box[]} */
function stackBoxes() {
  const frames = framesAt(run.step).reverse();
  const hidden = frames.length - OUTER_FRAMES - INNER_FRAMES;
  const boxes = frames.flatMap((frame, index) => {
    if (index < OUTER_FRAMES || index >= OUTER_FRAMES + hidden)
      return [liveBox(frame, frames[index + 1])];
    return index === OUTER_FRAMES ? [gap(counted(hidden, "more frame"))] : [];
  });
  if (!frames.length) return [gap("None of your functions is running.")];
  const entry = frameRows(frames[0], true).filter((row) => row.address < frames[0].address);
  const caller = {
    title: "C library",
    remark: `called ${frames[0].routine?.name}`,
    state: "",
    rows: entry,
  };
  return [caller, ...boxes, ...poppedFrames().slice(0, POPPED_FRAMES).map(staleBox)];
}

/** @param {Block} block @param {Type | undefined} type @returns {Box} */
function blockBox(block, type) {
  const isMany = type && block.size >= 2 * type.size;
  const whole = isMany
    ? { ...type, kind: "array", target: facts.linked.types.indexOf(type) }
    : type;
  const thing = thingOfBlock(block);
  const isFreed = isDead(thing, run.step);
  const rows = isFreed
    ? rowsOf(thing, undefined).map((row) => ({ ...row, name: "(freed)", cells: [], more: 0 }))
    : rowsOf(thing, whole);
  const remark = `${type && !isMany ? `${type.name}, ` : ""}${counted(block.size, "byte")}`;
  return { title: thing.name, remark, state: isFreed ? "stale" : "", rows };
}

/**
 * A block has no type of its own, so it takes that of the first pointer found to it.
 * @param {Box[]} roots
 */
function heapBoxes(roots) {
  /** @type {Map<Block, Box>} */
  const boxes = new Map();
  const pending = roots.filter((box) => box.state !== "stale").reverse();
  for (const box of pending) {
    for (const { target, pointsAt, targetType } of box.rows.flatMap((row) => row.cells)) {
      const block = target?.owner;
      if (!block || !("isFilled" in block) || boxes.has(block) || boxes.size === MOST_BLOCKS)
        continue;
      const type = typeAt(targetType ?? -1);
      const fits =
        type?.size &&
        ((pointsAt ?? 0) - block.address) % type.size === 0 &&
        type.size <= block.size;
      pending.push(blockBox(block, fits ? type : undefined));
      boxes.set(block, pending[pending.length - 1]);
    }
  }
  const others = run.blocks.filter(
    (block) => block.born <= run.step && block.died >= run.step && !boxes.has(block),
  );
  const shown = others.slice(Math.max(0, others.length - (MOST_BLOCKS - boxes.size)));
  for (const block of shown) boxes.set(block, blockBox(block, undefined));
  const sorted = [...boxes].sort(([a], [b]) => a.number - b.number).map(([, box]) => box);
  return others.length > shown.length
    ? [...sorted, gap(counted(others.length - shown.length, "more block"))]
    : sorted;
}

/** @param {Box[]} stack @returns {Box[]} */
function dataBoxes(stack) {
  const rows = globalThings.slice(0, MOST_GLOBALS).flatMap((thing) => rowsOf(thing));
  const globals = rows.length ? [{ title: "globals", remark: "", state: "", rows }] : [];
  if (globalThings.length > MOST_GLOBALS)
    globals.push(gap(counted(globalThings.length - MOST_GLOBALS, "more global")));
  const boxes = [...globals, ...heapBoxes([...globals, ...stack])];
  return boxes.length ? boxes : [gap("There are none.")];
}

/** @param {Register} register */
function registerText(register) {
  const bytes = run.registerBytes(register);
  const bits = bitsOf(bytes);
  if (register.kind === "flags") {
    return (
      facts.flagNames
        .filter((name, bit) => name && /^[CZSO]F$/.test(name) && (bits >> BigInt(bit)) & 1n)
        .join(" ") || "none"
    );
  }
  if (register.kind !== "vector") return wordText(bits, 64);
  if (run.registerWriter(register) === NEVER) return "unchanged";
  if (notation.isHex || bits >> 64n || !bits) return hex(bits);
  return bits >> 32n
    ? `${floatingText(bytes.slice(0, WORD))} as double`
    : `${floatingText(bytes.slice(0, 4))} as float`;
}

/** Those that the user's code names, so that the rest do not crowd them. */
const shownRegisters = (() => {
  const words = [...codeAt.values()].flatMap(({ instruction }) => instruction.intel.split(/\W+/));
  const named = new Set([...new Set(words)].map(enclosingRegister));
  const always = [
    RESULT,
    STACK_POINTER,
    FRAME_POINTER,
    COUNTER,
    registerNamed("eflags"),
    ...ARGUMENT_REGISTERS.slice(0, 4),
  ];
  return facts.registers.filter((register) => named.has(register) || always.includes(register));
})();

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

// ---- Drawing

/**
 * @param {string} text @param {string | undefined} old What it was, if this step wrote it.
 * @param {() => number} writer @param {string} about
 */
function valueElement(text, old, writer, about) {
  const was = old !== undefined && old !== text && make("del", "", old);
  const element = make("span", old === undefined ? "cell" : "cell changed", was, text);
  if (old !== undefined) element.ariaLabel = `${text}, was ${old}`;
  const tip = () =>
    `${about}\n${writer() > 0 ? `Written at step ${facts.firstStep + writer()}: choose it to go there.` : "No step on this page has written it."}`;
  return item(element, { tip, act: () => writer() > 0 && moveTo(writer()) });
}

/** @param {Row} row @param {Cell} cell @param {Map<string, string>} before */
function cellElement(row, cell, before) {
  const isChanged = run.step > 0 && cell.writer === run.step && !cell.isUnset;
  const old = isChanged ? (before.get(cellIdentity(row, cell)) ?? "unset") : undefined;
  const isOneOfMany = row.cells.length > 1;
  const brief = (/** @type {string} */ text) =>
    isOneOfMany ? text.replace(/^unset$/, "?").replace(/^'(\S+)'$/, "$1") : text;
  const where = cell.size ? ` at ${hex(cell.address)}` : "";
  const about =
    `${row.type} ${row.name}${where}: ${cell.pointsAt ? hex(cell.pointsAt) : cell.text}`.trim();
  const element = valueElement(
    brief(cell.text),
    old && brief(old),
    () => (cell.isUnset ? NEVER : cell.writer),
    about,
  );
  element.classList.toggle("unset", cell.isUnset);
  if (cell.target) {
    element.classList.add(cell.isDangling ? "dangling" : "pointer");
    element.lastChild?.before(cell.isDangling ? "\u26a0 dangling: " : "\u2192 ");
    drawnPointers.push({ element, cell });
  }
  return element;
}

/**
 * From the frame pointer if there is one, as in the instructions.
 * @param {Row} row
 * @param {Box} box
 */
function rowPlace(row, { frame }) {
  if (row.use.startsWith("loose")) return row.use.slice("loose ".length);
  if (!frame?.routine?.frameDepth) return shortAddress(row.address);
  const offset = row.address - frame.address + frame.routine.frameDepth;
  return offset > 0 ? `+${offset}` : String(offset);
}

/** The pointer registers that point into a row. @param {Row} row */
function pointersInto(row) {
  return [FRAME_POINTER, STACK_POINTER].filter(
    (register) => row.size && overlaps(row, run.address(register), 1),
  );
}

/** @param {Row} row @param {Box} box @param {Map<string, string>} before */
function rowElement(row, box, before) {
  const name = make("span", "name", row.name);
  if (row.keys.length)
    item(name, { keys: row.keys.slice(0, 1), tip: () => `${row.type} ${row.name}` });
  const cells = make(
    "span",
    row.cells.length > 1 ? "cells many" : "cells",
    ...row.cells.map((cell) => cellElement(row, cell, before)),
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
  const isHit = (/** @type {Write} */ write) =>
    write.kind !== EVENT.scratch && overlaps(write, row.address, row.size);
  if (hazards.has(run.step) && run.writesOf(run.step).some(isHit))
    element.classList.add("endangered");
  drawnRows.push({ element, row });
  return marked(element, row.keys);
}

/** @param {Box} box @param {Map<string, string>} before */
function boxElement(box, before) {
  if (!box.title) return note(box.remark);
  const title = make("span", "", box.title);
  if (box.frame) item(title, { keys: [symbolKey(box.title)] });
  const heading = make("h3", "", title, make("span", "note", box.remark));
  return make(
    "div",
    `frame ${box.state}`,
    heading,
    ...box.rows.map((row) => rowElement(row, box, before)),
  );
}

/** @param {Register} register @param {Map<string, string>} before */
function registerElement(register, before) {
  const text = registerText(register);
  const old = before.get(register.name);
  const isChanged = register !== COUNTER && old !== undefined && old !== text;
  const about = `${register.name} = ${hex(bitsOf(run.registerBytes(register)))}`;
  const value = valueElement(
    text,
    isChanged ? old : undefined,
    () => run.registerWriter(register),
    about,
  );
  const name = item(make("span", "name", register.name), { tip: () => explainRegister(register) });
  return make(
    "div",
    register.kind === "vector" ? "row wide" : "row",
    name,
    make("span", "cells", value),
  );
}

function outputElements() {
  const decoder = new TextDecoder();
  const shown = [];
  let length = 0;
  for (const { step, stream, bytes } of run.transfers
    .filter((each) => each.step <= run.step)
    .reverse()) {
    if (length > LONGEST_OUTPUT) return [note("Earlier output is not shown."), ...shown.reverse()];
    const classes = `${["typed", "", "error"][stream]} ${step === run.step ? "fresh" : ""}`;
    shown.push(make("span", classes, decoder.decode(bytes.subarray(-LONGEST_OUTPUT))));
    length += bytes.length + LONGEST_STRING;
  }
  return shown.length ? shown.reverse() : [note("Nothing has been written yet.")];
}

function drawMachine() {
  const before = run.step ? run.visit(run.step - 1, valueTexts) : new Map();
  const stack = stackBoxes();
  drawnRows = [];
  drawnPointers = [];
  refill(
    byId("stack-body"),
    stack.map((box) => boxElement(box, before)),
  );
  refill(
    byId("data-body"),
    dataBoxes(stack).map((box) => boxElement(box, before)),
  );
  refill(
    byId("registers-body"),
    shownRegisters.map((register) => registerElement(register, before)),
  );
  refill(byId("output-body"), outputElements());
  byId("output-body").scrollTop = byId("output-body").scrollHeight;
  const pane = byId("stack-body");
  bringIntoView(
    pane.querySelector(".endangered") ??
      pane.querySelector(".changed") ??
      pane.querySelector(".current .row:last-child"),
  );
  bringIntoView(byId("data-body").querySelector(".changed"));
}
