// What the pictures of memory hold after the current step: frames, globals and heap blocks.

/**
 * @typedef {{title: string, remark: string, state: string, rows: Row[], frame?: Frame,
 *   block?: Block}} Box A frame, a heap block or the globals. With no
 *   title, it stands for those that are left out.
 */

const INNER_FRAMES = 10;
const OUTER_FRAMES = 2;
const POPPED_FRAMES = 3;
const MOST_BLOCKS = 48;
const MOST_GLOBALS = 40;

/** In the order of their declaration, once the run has come to it. @param {Frame} frame */
function variableRows(frame) {
  const declared = (frame.routine?.variables ?? []).map((each) => each.name);
  const step = frame.children.find((child) => child.died > run.step)?.born ?? run.step + 1;
  const line = frame.died > run.step ? (run.codeOf(step)?.instruction.line ?? 0) : 0;
  return thingsIn(frame)
    .filter((thing) => thing.use === "variable")
    .filter(
      (thing) =>
        (thing.line ?? 0) <= line ||
        !isUnset(thing, run.writer(thing.address, Math.min(thing.size, PAGE_SIZE))),
    )
    .sort((a, b) => declared.indexOf(a.name) - declared.indexOf(b.name))
    .flatMap((thing) => rowsOf(thing));
}

/**
 * The return address and any arguments on the stack belong to the caller's frame.
 * @param {Frame} frame
 * @param {boolean} inCallers
 */
function frameRows(frame, inCallers) {
  if (!notation.showsMachine) return inCallers ? [] : variableRows(frame);
  const things = thingsIn(frame).filter(
    (thing) => thing.address >= frame.address - PUSHED_BY_CALL === inCallers,
  );
  return things.flatMap((thing) => rowsOf(thing).reverse());
}

/** What the stack pointer has taken below all that is named. @param {Frame} frame @param {Row[]} rows */
function spareRows(frame, rows) {
  const address = run.address(STACK_POINTER);
  const size = (rows.at(-1)?.address ?? frame.address - PUSHED_BY_CALL) - address;
  const row = { name: "(room)", type: "", address, size, use: "room", keys: [], cells: [] };
  return size > 0 && notation.showsMachine ? [{ ...row, more: 0, owner: frame }] : [];
}

/** @param {Frame} frame @param {Frame | undefined} callee @returns {Box} */
function liveBox(frame, callee) {
  const pushed = callee ? frameRows(callee, true) : [];
  const isPushed = (/** @type {Row} */ row) =>
    pushed.some((each) => overlaps(each, row.address, row.size));
  for (const row of pushed)
    if (row.use !== "return address") row.name = `${callee?.routine?.name}'s ${row.name}`;
  const own = frameRows(frame, false).filter((row) => !isPushed(row));
  const rows = [...own, ...pushed];
  if (notation.showsMachine) rows.sort((a, b) => b.address - a.address);
  if (!callee) rows.push(...spareRows(frame, rows), ...looseRows(frame));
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
  const entry = frameRows(frames[0], true);
  const caller = {
    title: "C library",
    remark: `called ${frames[0].routine?.name}`,
    state: "",
    rows: entry,
  };
  const stale = poppedFrames()
    .slice(0, notation.showsMachine ? POPPED_FRAMES : 1)
    .map(staleBox)
    .filter((box) => box.rows.some((row) => row.cells.some((cell) => !cell.isUnset)));
  return [...(entry.length ? [caller] : []), ...boxes, ...stale];
}

/** @param {Block} block @param {Type | undefined} pointedAt @returns {Box} */
function blockBox(block, pointedAt) {
  block.type ??= typeOfBlock(block, pointedAt);
  const thing = thingOfBlock(block);
  const isFreed = isDead(thing, run.step);
  const rows = isFreed
    ? [{ ...thing, name: "(freed)", type: "", cells: [], more: 0 }]
    : rowsOf(thing);
  const remark = [block.type?.name, counted(block.size, "byte")].filter(Boolean).join(", ");
  return { title: thing.name, remark, state: isFreed ? "stale" : "", rows, block };
}

/**
 * Those that the innermost frames lead to come first, then the newest of the rest.
 * @param {Box[]} roots
 */
function heapBoxes(roots) {
  /** @type {Map<Block, Box>} */
  const boxes = new Map();
  const pending = roots.filter((box) => box.state !== "stale").reverse();
  for (const box of pending) {
    for (const via of box.rows.flatMap((row) => row.cells)) {
      const block = via.target?.owner;
      if (!block || !("isFilled" in block) || boxes.has(block) || boxes.size >= MOST_BLOCKS)
        continue;
      const type = via.pointsAt === block.address ? typeAt(via.targetType ?? -1) : undefined;
      const found = blockBox(block, type);
      boxes.set(block, found);
      pending.push(found);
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

/** @param {string} title @param {Thing[]} things @returns {Box[]} */
function boxOfThings(title, things) {
  const rows = things.slice(0, MOST_GLOBALS).flatMap((thing) => rowsOf(thing));
  const rest = things.length - MOST_GLOBALS;
  const boxes = rows.length ? [{ title, remark: "", state: "", rows }] : [];
  return rest > 0 ? [...boxes, gap(`${rest} more`)] : boxes;
}

/** @param {Box[]} stack @returns {Box[]} */
function dataBoxes(stack) {
  const isPerThread = (/** @type {number} */ index) => facts.linked.globals[index].isPerThread;
  const globals = [
    ...boxOfThings(
      "globals",
      globalThings.filter((_, index) => !isPerThread(index)),
    ),
    ...boxOfThings(
      "thread's own",
      globalThings.filter((_, index) => isPerThread(index)),
    ),
  ];
  const boxes = [
    ...globals,
    ...heapBoxes([...globals, ...stack]),
    ...boxOfThings("command line", argumentThings),
  ];
  return boxes.length ? boxes : [gap("There are none.")];
}
