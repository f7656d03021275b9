// What is where in memory after the current step: variables, slots of frames, and heap blocks.

/**
 * @typedef {{name: string, address: number, size: number, type: number, use: string,
 *   keys: string[], owner: Frame | Block | null, line?: number}} Thing
 *   Its use is "variable", "block", or that of a slot.
 * @typedef {{address: number, size: number}} Extent
 * @typedef {Extent & {name: string, type: Type | undefined, member?: string}} Part
 *   A thing, or a member or an element of one.
 */

const SCRATCH_DEPTH = 1024; // how far below the stack pointer the page follows a library's writes

/** @type {Thing[]} */
const globalThings = facts.linked.globals.map((global) => ({
  name: global.name,
  address: global.address + (global.isPerThread ? facts.threadBias : facts.bias),
  size: global.size,
  type: global.type,
  use: "variable",
  keys: [symbolKey(global.name), lineKey(global)],
  owner: null,
}));

const globalsByAddress = globalThings.toSorted((a, b) => a.address - b.address);

/** @type {Thing[]} The array argv and its strings, if main asks for them. */
const argumentThings = [];

/** Called at the start of the run. */
function addArguments() {
  const main = facts.linked.functions.find((routine) => routine.name === "main");
  const vector = main?.variables[1];
  const pointer = typeAt(vector?.type ?? -1)?.target ?? -1;
  const character = typeAt(pointer)?.target ?? -1;
  if (typeAt(character)?.kind !== "character" || vector?.line !== main?.variables[0].line) return;
  /** @param {string} name @param {number} address @param {number} target @param {number} count */
  const add = (name, address, target, count) => {
    const size = count * (typeAt(target)?.size ?? 0);
    const type = arrayType(target, size, `${typeAt(target)?.name}[${count}]`);
    argumentThings.push({ name, address, size, type, use: "variable", keys: [], owner: null });
  };
  add(vector?.name ?? "", facts.argumentsAt, pointer, facts.arguments.length + 2);
  for (let i = 0; i <= facts.arguments.length; i++) {
    const address = run.word(facts.argumentsAt + i * WORD);
    let count = 1;
    while (run.read(address + count - 1, 1)[0]) count++;
    add(`string ${i}`, address, character, count);
  }
}

/** @param {number} address */
function globalAt(address) {
  let [low, high] = [0, globalsByAddress.length];
  while (low < high) {
    const middle = (low + high) >> 1;
    if (globalsByAddress[middle].address <= address) low = middle + 1;
    else high = middle;
  }
  const thing = globalsByAddress[low - 1];
  return thing && overlaps(thing, address, 1) ? thing : undefined;
}

/**
 * The size of a row of a two-dimensional one is its `stride`.
 * @param {Frame} frame @param {number} born @param {string} name @param {Extent} extent
 * @param {number} stride
 */
function addRunTimeArray(frame, born, name, extent, stride) {
  const { routine } = frame;
  const variable = routine?.variables.find((each) => each.name === name && isRunTimeArray(each));
  const declared = typeAt(variable?.type ?? -1);
  if (!routine || !variable || !declared) return;
  let { target } = declared;
  while (typeAt(target)?.size === 0) target = typeAt(target)?.target ?? -1;
  if (target !== declared.target) target = arrayType(target, stride, "");
  const type = arrayType(target, extent.size, declared.name);
  const keys = [variableKey(routine, variable), lineKey(variable)];
  frame.arrays.push({ name, ...extent, type, use: "variable", keys, owner: frame, born });
}

/** @param {Variable} variable */
function isRunTimeArray(variable) {
  const type = typeAt(variable.type);
  return type?.kind === "array" && !type.size;
}

/** The newest of each name. @param {Frame} frame */
function runTimeArrays(frame) {
  const made = frame.arrays.filter((array) => array.born <= run.step);
  return [...new Map(made.map((array) => [array.name, array])).values()];
}

/** @type {Map<Routine, Thing[]>} With offsets in place of addresses. */
const layouts = new Map();

/** Variables of different blocks may share bytes. @param {Routine} routine */
function layoutOf(routine) {
  let things = layouts.get(routine);
  if (things) return things;
  things = [];
  for (const variable of routine.variables) {
    const { name, type, line } = variable;
    const keys = [variableKey(routine, variable), lineKey(variable)];
    const size = typeAt(type)?.size ?? 0;
    for (const address of new Set(variable.places.filter(isInFrame).map((place) => place.number))) {
      things.push({ name, address, size, type, use: "variable", keys, owner: null, line });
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

/** @param {Extent} range @param {number} address @param {number} size */
function overlaps(range, address, size) {
  return address < range.address + range.size && range.address < address + size;
}

/**
 * From the highest address down.
 * @param {Frame} frame
 * @returns {Thing[]}
 */
function thingsIn(frame) {
  const fixed = (frame.routine ? layoutOf(frame.routine) : []).map((thing) => placed(thing, frame));
  const arrays = runTimeArrays(frame);
  const isCovered = (/** @type {Thing} */ thing) =>
    arrays.some((array) => overlaps(array, thing.address, thing.size));
  return [...fixed.filter((thing) => !isCovered(thing)), ...arrays];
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
  const array = frame.arrays.findLast(
    (each) => each.born <= run.step && overlaps(each, address, 1),
  );
  if (array) return array;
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

/**
 * A block holds one of what its pointer points at, or an array of them.
 * @param {Block} block
 * @param {Type | undefined} type
 */
function typeOfBlock(block, type) {
  if (!type?.size || type.size > block.size) return undefined;
  const last = type.kind === "struct" ? type.members.at(-1) : undefined;
  const flexible = typeAt(last?.type ?? -1);
  if (last && flexible?.kind === "array" && !flexible.size) {
    const rest = arrayType(flexible.target, block.size - last.bitOffset / 8, flexible.name);
    return { ...type, members: type.members.with(-1, { ...last, type: rest }) };
  }
  const count = Math.floor(block.size / type.size);
  const target = facts.linked.types.indexOf(type);
  const name = `${type.name}[${count}]`;
  return count > 1 ? { ...type, kind: "array", name, size: block.size, target, members: [] } : type;
}

/** @param {Thing} thing */
function typeOfThing({ owner, type }) {
  return owner && "isFilled" in owner ? owner.type : typeAt(type);
}

/** @param {Part} whole @param {Member} member @returns {Part} */
function partOfMember(whole, member) {
  const type = typeAt(member.type);
  return {
    name: [whole.name, member.name].filter(Boolean).join("."),
    address: whole.address + Math.floor(member.bitOffset / 8),
    size: member.bitSize
      ? Math.ceil(((member.bitOffset % 8) + member.bitSize) / 8)
      : (type?.size ?? 0),
    type,
    member: member.name ?? undefined,
  };
}

/** @param {Part} whole @param {number} address @returns {Part | undefined} */
function partWithin(whole, address) {
  const element = whole.type?.kind === "array" ? typeAt(whole.type.target) : undefined;
  if (element?.size) {
    const index = Math.floor((address - whole.address) / element.size);
    const start = whole.address + index * element.size;
    return { name: `${whole.name}[${index}]`, address: start, size: element.size, type: element };
  }
  const members = isAggregate(whole.type) ? (whole.type?.members ?? []) : [];
  return members
    .map((each) => partOfMember(whole, each))
    .find((each) => overlaps(each, address, 1));
}

/**
 * Those that hold an address, from the thing itself inwards.
 * @param {Thing} thing @param {number} address
 */
function partsAt(thing, address) {
  const name = fullName(thing);
  /** @type {Part[]} */
  const parts = [{ name, address: thing.address, size: thing.size, type: typeOfThing(thing) }];
  for (let part; (part = partWithin(parts[parts.length - 1], address));) parts.push(part);
  return parts;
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
 * The outermost live frame that lies wholly below an address, or else the innermost of all.
 * @param {number} address
 * @param {number} step
 */
function frameNear(address, step) {
  let frame = run.frames[step];
  while (frame?.parent && frame.parent.address <= address)
    frame = frame.far && frame.far.address <= address ? frame.far : frame.parent;
  return frame;
}

/**
 * What holds an address after a step.
 * @param {number} address
 * @param {number} step
 */
function thingAt(address, step) {
  if (address >= facts.argumentsAt)
    return argumentThings.find((thing) => overlaps(thing, address, 1));
  const isOnStack = address >= run.address(STACK_POINTER) - RED_ZONE;
  for (let frame = isOnStack ? frameNear(address, step) : null; frame; frame = frame.parent) {
    const thing = thingInFrame(frame, address);
    if (address < frame.address || thing?.use === "variable") return thing;
  }
  const block = run.blockAt(address, step);
  return block ? thingOfBlock(block) : globalAt(address);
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
  const origin = origins.storedBy
    .get(stored)
    ?.find((each) => address >= each.address && address <= each.address + each.size);
  if (origin) return origin;
  const then = run.blockAt(address, Math.max(stored, 0));
  if (then) return thingOfBlock(then);
  const popped = () =>
    poppedFrames()
      .map((frame) => thingInFrame(frame, address))
      .find(Boolean);
  return thingAt(address, run.step) ?? popped();
}
