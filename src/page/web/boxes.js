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

// So that any step is drawn at once, each part holds about this many rows and cells.
const ROOM = { stack: 200, globals: 140, heap: 240 };

/** @param {Row[]} rows */
function weightOf(rows) {
  return rows.reduce((sum, row) => sum + 1 + row.cells.length, 0);
}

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

/** The stack below all that is named. @param {Frame} frame @param {Row[]} rows */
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
    remark: `stale: ${/^returned( .+(?= to ))?/.exec(sentenceOf(frame.died))?.[0] ?? "ended"}`,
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
  const boxAt = (/** @type {number} */ index) => liveBox(frames[index], frames[index + 1]);
  const inner = [];
  let next = frames.length;
  for (let room = ROOM.stack; next > 0 && room > 0 && inner.length < INNER_FRAMES;) {
    inner.unshift(boxAt(--next));
    room -= weightOf(inner[0].rows);
  }
  const outer = frames.slice(0, Math.min(next, OUTER_FRAMES)).map((_, index) => boxAt(index));
  const hidden = next > outer.length ? [gap(counted(next - outer.length, "more frame"))] : [];
  const boxes = [...outer, ...hidden, ...inner];
  if (!frames.length) return [gap("None of your functions is running.")];
  const entry = frameRows(frames[0], true);
  const caller = {
    title: "C library",
    remark: `called ${frames[0].routine?.name}`,
    state: "",
    rows: entry,
  };
  const cells = boxes.flatMap((box) => box.rows.flatMap((row) => row.cells));
  const isOfInterest = (/** @type {Box} */ box) =>
    box.rows.some((row) => row.cells.some((cell) => !cell.isUnset)) ||
    cells.some((cell) => cell.target?.owner === box.frame);
  const stale = poppedFrames()
    .slice(0, notation.showsMachine ? POPPED_FRAMES : 1)
    .map(staleBox)
    .filter(isOfInterest);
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
  let room = ROOM.heap;
  const isFull = () => room <= 0 || boxes.size >= MOST_BLOCKS;
  /** @param {Block} block @param {Type | undefined} type */
  const add = (block, type) => {
    const box = blockBox(block, type);
    boxes.set(block, box);
    pending.push(box);
    room -= weightOf(box.rows);
  };
  for (const box of pending) {
    for (const via of box.rows.flatMap((row) => row.cells)) {
      const block = via.target?.owner;
      if (!block || !("isFilled" in block) || boxes.has(block) || isFull()) continue;
      const type = via.pointsAt === block.address ? typeAt(via.targetType ?? -1) : undefined;
      add(block, type);
    }
  }
  const others = run.blocks.filter(
    (block) => block.born <= run.step && block.died >= run.step && !boxes.has(block),
  );
  while (others.length && !isFull()) add(/** @type {Block} */ (others.pop()), undefined);
  const sorted = [...boxes].sort(([a], [b]) => a.number - b.number).map(([, box]) => box);
  return others.length ? [...sorted, gap(counted(others.length, "more block"))] : sorted;
}

/**
 * If they do not all fit, those that were written last are kept.
 * @param {string} title @param {Thing[]} things @returns {Box[]}
 */
function boxOfThings(title, things) {
  const written = new Map(
    things.map((thing) => [
      thing,
      run.writer(thing.address, Math.min(thing.size, MOST_CELLS * WORD)),
    ]),
  );
  /** @type {Map<Thing, Row[]>} */
  const kept = new Map();
  let room = ROOM.globals;
  for (const [thing] of [...written].sort(([a, x], [b, y]) => y - x || a.size - b.size)) {
    if (room <= 0) break;
    kept.set(thing, rowsOf(thing));
    room -= weightOf(kept.get(thing) ?? []);
  }
  const rows = things.flatMap((thing) => kept.get(thing) ?? []);
  const boxes = rows.length ? [{ title, remark: "", state: "", rows }] : [];
  return things.length > kept.size ? [...boxes, gap(`${things.length - kept.size} more`)] : boxes;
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
