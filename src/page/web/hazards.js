// Finds the writes that go astray, in one pass over the steps as they are first read.
//
// An address carries its origin, the object that it was made from, through registers and memory.
// Optimised code makes addresses that lie outside their objects on purpose, so only unoptimised
// code and the allocator start an origin. Where there is none, nothing is claimed.

const FURTHEST_MOVE = 1 << 20; // a register that changes by more holds something new
const MOST_VICTIMS = 4;

/** @type {Map<number, string>} What went wrong, by step. */
const hazards = new Map();

const origins = {
  /** @type {(Thing | undefined)[]} By a register's first lane. */
  inRegisters: [],
  /** @type {Map<number, {thing: Thing, step: number}>} By the address of the pointer. */
  inMemory: new Map(),
  /** @type {Map<number, Thing>} Of the pointer that a step stored. */
  storedBy: new Map(),
};

/** @param {Register | undefined} register */
function originIn(register) {
  return register && origins.inRegisters[register.lane];
}

/** @param {number} address */
function originAt(address) {
  const stored = origins.inMemory.get(address);
  return stored && run.writer(address, WORD) === stored.step ? stored.thing : undefined;
}

/**
 * The origin of an instruction's operand in memory.
 * @param {Routine} routine
 * @param {Instruction} instruction
 */
function operandOrigin(routine, instruction) {
  const base = registersByName.get(instruction.base ?? "");
  const carried = originIn(base) ?? originIn(registersByName.get(instruction.index ?? ""));
  const frame = run.frames[run.step];
  if (instruction.slot === null && instruction.target === null) return carried;
  if (routine.level !== "-O0" || !frame || (instruction.size && !instruction.index))
    return undefined;
  const thing =
    instruction.slot === null
      ? thingAt((instruction.target ?? 0) + facts.bias, run.step)
      : thingInFrame(frame, frame.address + instruction.slot);
  return thing?.use === "variable" ? thing : undefined;
}

/** The origin of what a plain move copies. @param {Instruction} instruction */
function copiedOrigin(instruction) {
  if (instruction.from !== MEMORY_OPERAND) return originIn(registersByDwarf.get(instruction.from));
  if (instruction.size !== WORD || instruction.index) return undefined;
  if (instruction.target !== null) return originAt(instruction.target + facts.bias);
  const base = registersByName.get(instruction.base ?? "");
  return base && originAt(run.address(base) + instruction.displacement);
}

/** @param {Write} write @param {Thing | undefined} spared */
function describeVictims(write, spared) {
  const victims = [];
  for (let at = write.address; at < write.address + write.size && victims.length < MOST_VICTIMS;) {
    const thing = spared && overlaps(spared, at, 1) ? spared : thingAt(at, run.step);
    if (thing && thing !== spared) {
      const held = thing.use === "padding" || thing.size > WORD ? "" : ` (was ${thingText(thing)})`;
      victims.push(fullName(thing) + held);
    }
    at = thing ? thing.address + thing.size : at + WORD;
  }
  return victims.length ? victims.join(", ") : "bytes that belong to no object";
}

/** @param {Thing} thing @param {Write} write */
function contains(thing, write) {
  return write.address >= thing.address && write.address + write.size <= thing.address + thing.size;
}

/**
 * The address of an array's end is also that of its neighbour.
 * @param {Thing} origin
 * @param {Write} write
 */
function isFromNeighboursEnd(origin, write) {
  const below = write.address < origin.address && thingAt(origin.address - 1, run.step);
  return below && typeAt(below.type)?.kind === "array" && contains(below, write);
}

/**
 * A library writes through its arguments, and two of them may be neighbours.
 * @param {Write} write
 */
function libraryOrigin(write) {
  const addresses = ARGUMENT_REGISTERS.map((register) => run.address(register));
  const thing = thingAt(write.address, run.step);
  if (!thing || (thing.use !== "variable" && thing.use !== "block")) return undefined;
  const isPassed = addresses.some((address) => overlaps(thing, address, 1));
  return isPassed && !addresses.includes(thing.address + thing.size) ? thing : undefined;
}

/** @param {Write} write @param {number} step */
function hitsReturnAddress(write, step) {
  for (let frame = run.frames[step - 1]; frame; frame = frame.parent) {
    if (frame.address - WORD >= write.address + write.size) break;
    if (frame.died > step && overlaps(write, frame.address - WORD, WORD)) return true;
  }
  return false;
}

/**
 * Judges a write of the next step.
 * @param {Write} write
 * @param {Thing | undefined} origin
 */
function judgeWrite(write, origin) {
  const step = run.step + 1;
  if (origin && isDead(origin, run.step)) {
    const fate = origin.use === "block" ? "was freed" : "ended with its call";
    return `Wrote to ${fullName(origin)}, which ${fate}.`;
  }
  if (origin && !contains(origin, write) && !isFromNeighboursEnd(origin, write)) {
    const side = write.address < origin.address ? "before the start" : "past the end";
    const name = `${fullName(origin)} (${origin.size} bytes)`;
    return `Wrote ${side} of ${name}, over ${describeVictims(write, origin)}.`;
  }
  return hitsReturnAddress(write, step) ? `Overwrote ${describeVictims(write, undefined)}.` : "";
}

/** @param {number} step */
function isAllocatorStep(step) {
  return /^(malloc|calloc|realloc|free|aligned_alloc)\b/.test(
    run.codeOf(step)?.instruction.symbol ?? "",
  );
}

/** @param {Thing | undefined} operand @param {Thing | undefined} copied */
function checkWrites(operand, copied) {
  const step = run.step + 1;
  for (let i = run.writeStarts[step]; i < run.writeStarts[step + 1]; i++) {
    const write = run.writes[i];
    const isOwn = write.kind === EVENT.write;
    if (write.kind === EVENT.scratch || (!isOwn && isAllocatorStep(step))) continue;
    const verdict = judgeWrite(write, isOwn ? operand : libraryOrigin(write));
    if (verdict && !hazards.has(step)) hazards.set(step, verdict);
    if (isOwn && copied && write.size === WORD) {
      origins.inMemory.set(write.address, { thing: copied, step });
      origins.storedBy.set(step, copied);
    }
  }
}

/**
 * The origin of the other term of a sum of two registers.
 * @param {Register} sum
 * @param {number} added
 */
function addendOrigin(sum, added) {
  const other = facts.registers.find(
    (register) =>
      register !== sum && originIn(register) && (run.lanes[register.lane] | 0) === added,
  );
  return originIn(other);
}

const registersByLane = new Map(
  facts.registers
    .filter((register) => register.kind === "general")
    .flatMap((register) => [
      [register.lane, register],
      [register.lane + 1, register],
    ]),
);

/**
 * @param {Instruction} instruction
 * @param {Thing | undefined} operand
 * @param {Thing | undefined} copied
 */
function moveOrigins(instruction, operand, copied) {
  const step = run.step + 1;
  const { inRegisters } = origins;
  const takesAddress = instruction.size === 0 && instruction.kind === "other" && operand;
  const isArithmetic = !run.usesLibrary[step] && /^(add|sub|inc|dec)/.test(instruction.att);
  for (let i = run.changeStarts[step]; i < run.changeStarts[step + 1]; i += 2) {
    const register = registersByLane.get(run.changes[i]);
    if (!register) continue;
    const added = run.changes[i + 1];
    const isLow = run.changes[i] === register.lane;
    if (takesAddress) inRegisters[register.lane] = operand;
    else if (!isArithmetic) inRegisters[register.lane] = undefined;
    else if (isLow && Math.abs(added) > FURTHEST_MOVE) {
      inRegisters[register.lane] = instruction.isSum ? addendOrigin(register, added) : undefined;
    }
  }
  const destination = registersByDwarf.get(instruction.to);
  if (destination) inRegisters[destination.lane] = copied ?? (takesAddress || undefined);
  inRegisters[STACK_POINTER.lane] = undefined;
  const block = run.blocks.at(-1);
  if (block?.born === step) inRegisters[RESULT.lane] = thingOfBlock(block);
}

/** Reads every step, and leaves the run at its end. */
function readRun() {
  for (let step = 0; step <= run.last; step++) {
    run.readStep();
    const code = run.codeOf(step);
    if (code) {
      const { routine, instruction } = code;
      const operand = operandOrigin(routine, instruction);
      const copied = copiedOrigin(instruction);
      checkWrites(instruction.kind === "other" && instruction.size ? operand : undefined, copied);
      moveOrigins(instruction, operand, copied);
    }
    run.forward();
    run.counters[step] = run.address(COUNTER);
  }
}
