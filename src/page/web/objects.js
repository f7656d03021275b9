// What is where in memory after the current step: variables, slots of frames, and heap blocks.

/**
 * @typedef {{name: string, address: number, size: number, type: number, use: string,
 *   keys: string[], owner: Frame | Block | null}} Thing
 *   Its use is "variable", "block", or that of a slot.
 */

const SCRATCH_DEPTH = 1024; // how far below the stack pointer the page follows a library's writes

/** @type {Thing[]} */
const globalThings = facts.linked.globals.map((global) => ({
  name: global.name,
  address: global.address + facts.bias,
  size: global.size,
  type: global.type,
  use: "variable",
  keys: [symbolKey(global.name), lineKey(global)],
  owner: null,
}));

/** @type {Map<Routine, Thing[]>} With offsets in place of addresses. */
const layouts = new Map();

/** Variables of different blocks may share bytes. @param {Routine} routine */
function layoutOf(routine) {
  let things = layouts.get(routine);
  if (things) return things;
  things = [];
  for (const variable of routine.variables) {
    const { name, type } = variable;
    const keys = [variableKey(routine, variable), lineKey(variable)];
    const size = typeAt(type)?.size ?? 0;
    for (const address of new Set(variable.places.filter(isInFrame).map((place) => place.number))) {
      things.push({ name, address, size, type, use: "variable", keys, owner: null });
    }
  }
  const variables = [...things];
  for (const { label, offset, size, use } of routine.slots) {
    if (variables.some((thing) => overlaps(thing, offset, size))) continue;
    things.push({ name: label, address: offset, size, type: -1, use, keys: [], owner: null });
  }
  layouts.set(
    routine,
    things.sort((a, b) => b.address - a.address),
  );
  return things;
}

/** @param {{address: number, size: number}} range @param {number} address @param {number} size */
function overlaps(range, address, size) {
  return address < range.address + range.size && range.address < address + size;
}

/**
 * From the highest address down.
 * @param {Frame} frame
 * @returns {Thing[]}
 */
function thingsIn(frame) {
  return (frame.routine ? layoutOf(frame.routine) : []).map((thing) => placed(thing, frame));
}

/** @param {Thing} thing @param {Frame} frame @returns {Thing} */
function placed(thing, frame) {
  return { ...thing, address: frame.address + thing.address, owner: frame };
}

/**
 * Of several, the largest.
 * @param {Frame} frame
 * @param {number} address
 */
function thingInFrame(frame, address) {
  const offset = address - frame.address;
  let thing;
  for (const each of frame.routine ? layoutOf(frame.routine) : []) {
    if (overlaps(each, offset, 1) && each.size > (thing?.size ?? 0)) thing = each;
  }
  return thing && placed(thing, frame);
}

/** @param {Block} block @returns {Thing} */
function thingOfBlock(block) {
  const { address, size } = block;
  const name = `block ${block.number}`;
  return { name, address, size, type: -1, use: "block", keys: [], owner: block };
}

/** The frames that were live after a step, the innermost first. @param {number} step */
function framesAt(step) {
  const frames = [];
  for (let frame = run.frames[step]; frame; frame = frame.parent) frames.push(frame);
  return frames;
}

/** The calls that returned last, whose bytes lie just below the live frames. */
function poppedFrames() {
  const popped = [];
  const floor = run.address(STACK_POINTER) - SCRATCH_DEPTH + RED_ZONE;
  let frame = run.frames[run.step] ?? undefined;
  while ((frame = frame?.children.findLast((child) => child.died <= run.step))) {
    if (frame.address - (frame.routine?.frameSize ?? 0) < floor) break;
    popped.push(frame);
  }
  return popped;
}

/**
 * What holds an address after a step.
 * @param {number} address
 * @param {number} step
 */
function thingAt(address, step) {
  const innermost = run.frames[step];
  if (innermost && address >= run.address(STACK_POINTER) - RED_ZONE) {
    let frame = innermost;
    while (frame.parent && address >= frame.address) frame = frame.parent;
    return thingInFrame(frame, address);
  }
  const block = run.blockAt(address, step);
  return block ? thingOfBlock(block) : globalThings.find((thing) => overlaps(thing, address, 1));
}

/** @param {Thing} thing @param {number} step */
function isDead(thing, step) {
  return thing.owner !== null && thing.owner.died <= step;
}

/** "sum", or "cost's sum" if that is not in the innermost frame. @param {Thing} thing */
function fullName(thing) {
  const { owner } = thing;
  if (!owner || !("routine" in owner) || owner === run.frames[run.step]) return thing.name;
  return `${owner.routine?.name}'s ${thing.name}`;
}

/**
 * What a pointer leads to. A pointer that was stored while a frame or a block lived still means
 * that one, whatever has taken its bytes since.
 * @param {number} address @param {number} stored The step that stored the pointer.
 */
function pointee(address, stored) {
  const origin = origins.storedBy.get(stored);
  if (origin && address >= origin.address && address <= origin.address + origin.size) return origin;
  const then = run.blockAt(address, Math.max(stored, 0));
  if (then) return thingOfBlock(then);
  const popped = () =>
    poppedFrames()
      .map((frame) => thingInFrame(frame, address))
      .find(Boolean);
  return thingAt(address, run.step) ?? popped();
}
