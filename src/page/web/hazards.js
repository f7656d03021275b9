// Finds the writes and reads that go astray, in one pass over the steps as they are first read.

const MOST_VICTIMS = 4;
const STACK_ARGUMENTS = 6;

/** @type {Map<number, string>} What went wrong, by step. */
const hazards = new Map();

/** @param {Extent} access @param {Extent | undefined} spared */
function describeVictims(access, spared) {
  const victims = new Set();
  const end = access.address + access.size;
  for (let at = access.address; at < end && victims.size < MOST_VICTIMS;) {
    const isSpared = spared && overlaps(spared, at, 1);
    const thing = isSpared ? undefined : thingAt(at, run.step);
    const part = thing && partsAt(thing, at).at(-1);
    if (thing && part) victims.add(describeVictim(thing, part));
    const passed = isSpared ? spared : part && !isAggregate(part.type) ? part : undefined;
    at = passed ? passed.address + passed.size : at + (thing ? 1 : WORD);
  }
  return victims.size ? [...victims].join(", ") : "bytes that belong to no object";
}

/** @param {Thing} thing @param {Part} part */
function describeVictim(thing, part) {
  if (thing.use === "padding") return "padding";
  if (isAggregate(part.type)) return `the padding of ${part.name}`;
  if (part.size > 2 * WORD) return part.name;
  return `${part.name} (was ${cellAt(thing, part.type, part.address, part.size).text})`;
}

/** @param {Extent} thing @param {Extent} access */
function contains(thing, access) {
  return (
    access.address >= thing.address && access.address + access.size <= thing.address + thing.size
  );
}

/**
 * Without the compiler's word, the address of an array's end is taken for that of its neighbour.
 * @param {Thing} origin
 * @param {Extent} access
 */
function isFromNeighboursEnd(origin, access) {
  if (facts.units.length || access.address >= origin.address) return false;
  const below = thingAt(origin.address - 1, run.step);
  return below && typeAt(below.type)?.kind === "array" && contains(below, access);
}

/** The words that a call about to be made may be passing, and their origins. */
function passedWords() {
  const first = run.address(STACK_POINTER);
  const places = Array.from({ length: STACK_ARGUMENTS }, (_, i) => first + i * WORD);
  return ARGUMENT_REGISTERS.length
    ? ARGUMENT_REGISTERS.map((each) => ({
        value: run.address(each),
        thing: origins.inRegisters[each.dwarf],
      }))
    : places.map((at) => ({ value: run.word(at), thing: originAt(at) }));
}

/**
 * A library writes through its arguments, and two of them may be neighbours. In optimised code
 * variables share their bytes, so there the address alone does not say which is meant.
 * @param {Write} write
 */
function libraryOrigin(write) {
  const passed = passedWords();
  const there = thingAt(write.address, run.step);
  const owner = there?.owner;
  const isShared = owner && "routine" in owner && owner.routine?.level !== "-O0";
  const thing = isShared
    ? passed.find((each) => each.thing && each.value === write.address)?.thing
    : there;
  if (!thing || !/^(variable|part|block)$/.test(thing.use)) return undefined;
  const isPassed = passed.some(({ value }) => overlaps(thing, value, 1));
  const passesNext = passed.some(({ value }) => value === thing.address + thing.size);
  return isPassed && (thing.use === "block" || !passesNext) ? thing : undefined;
}

/** @param {Write} write @param {number} step */
function hitsReturnAddress(write, step) {
  for (let frame = frameNear(write.address, step - 1); frame; frame = frame.parent) {
    const slot = frame.routine?.slots.find((each) => each.use === "return address");
    const address = frame.address + (slot?.offset ?? NaN);
    if (address >= write.address + write.size) break;
    if (frame.died > step && overlaps(write, address, WORD)) return true;
  }
  return false;
}

/** @param {Extent} access @param {Extent} object @param {string} name */
function describeMiss(access, object, name) {
  const side = access.address < object.address ? "before the start" : "past the end";
  return `${side} of ${name} (${counted(object.size, "byte")})`;
}

/** @param {Thing} thing */
function describeDead(thing) {
  const fate = thing.use === "block" ? "was freed" : "ended with its call";
  return `${fullName(thing)}, which ${fate}`;
}

/**
 * Judges a write of the next step.
 * @param {Write} write @param {Instruction} instruction @param {Thing | undefined} origin
 */
function judgeWrite(write, instruction, origin) {
  if (origin && isDead(origin, run.step)) return `Wrote to ${describeDead(origin)}.`;
  if (origin && !contains(origin, write) && !isFromNeighboursEnd(origin, write)) {
    const miss = describeMiss(write, origin, fullName(origin));
    return `Wrote ${miss}, over ${describeVictims(write, origin)}.`;
  }
  const array = memberOverrun(write, instruction);
  if (array)
    return `Wrote ${describeMiss(write, array, array.name)}, over ${describeVictims(write, array)}.`;
  return instruction.part !== "prologue" && hitsReturnAddress(write, run.step + 1)
    ? `Overwrote ${describeVictims(write, undefined)}.`
    : "";
}

/**
 * A whole struct may be read with a few bytes to spare, or with members that are unset.
 * @param {Routine} routine @param {Thing} origin
 */
function judgeRead(routine, origin) {
  const read = { address: run.readAddresses[run.step + 1], size: run.readSizes[run.step + 1] };
  if (isDead(origin, run.step)) return `Read ${describeDead(origin)}.`;
  if (!overlaps(origin, read.address, read.size) && !isFromNeighboursEnd(origin, read)) {
    const miss = describeMiss(read, origin, fullName(origin));
    return `Read ${miss}, from ${describeVictims(read, origin).replaceAll("(was ", "(")}.`;
  }
  const isKnown = routine.level === "-O0" && read.address < origin.address + SHOWN_OF_OBJECT;
  if (!isKnown || !isUnset(origin, run.writer(read.address, read.size))) return "";
  const parts = partsAt(origin, read.address);
  const { type, size, name } = parts[parts.length - 1];
  const isInRecord = parts.some((part) => part.type?.members.length && isAggregate(part.type));
  return type && !isInRecord && size === read.size ? `Read ${name}, which is unset.` : "";
}

/** @param {Routine} routine @param {Instruction} instruction */
function judgeStep(routine, instruction) {
  const step = run.step + 1;
  const isPlain = instruction.kind === "other" && instruction.size;
  const operand = isPlain ? operandOrigin(instruction) : undefined;
  const readsOperand = run.readSizes[step] && instruction.size === run.readSizes[step];
  let verdict = "";
  for (const write of run.writesOf(step)) {
    const isOwn = write.kind === EVENT.write;
    const isBookkeeping =
      !isOwn && /^([cm]|re|aligned_)alloc|^free\b/.test(instruction.symbol ?? "");
    if (write.kind === EVENT.scratch || isBookkeeping || (isOwn && instruction.kind === "call"))
      continue;
    // A push of an operand in memory writes somewhere else.
    const own = !readsOperand || write.address === run.readAddresses[step] ? operand : undefined;
    verdict ||= judgeWrite(write, instruction, isOwn ? own : libraryOrigin(write));
  }
  if (operand && readsOperand) verdict ||= judgeRead(routine, operand);
  if (verdict) hazards.set(step, verdict);
}

/** Reads every step, and leaves the run at its end. */
function readRun() {
  for (let step = 0; step <= run.last; step++) {
    run.readStep();
    const code = run.codeOf(step);
    const sources = code ? sourcesOf(code.instruction) : [];
    if (code) judgeStep(code.routine, code.instruction);
    run.forward();
    if (code) moveOrigins(code.instruction, sources);
    if (!step) addArguments();
    run.counters[step] = run.address(COUNTER);
  }
}
