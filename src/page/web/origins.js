// Follows each address back to the object that it was made from, through registers and memory.
//
// The compiler says where an origin starts, and the allocator starts one too. A value that is made
// from one origin, and stays near it, has that origin. Where there is none, nothing is claimed.

const FURTHEST_MOVE = 1 << 20;
const SEARCHED_OF_FRAME = 4096;

/** @typedef {{thing: Thing | undefined, value: number}} Source */

/** Of a value made from two objects, such as their distance, which may lead into either. */
const MIXED = /** @type {Thing} */ ({ address: NaN });

const origins = {
  /** @type {(Thing | undefined)[]} By DWARF's number. */
  inRegisters: [],
  /** @type {Map<number, {thing: Thing, step: number}>} By the address of the pointer. */
  inMemory: new Map(),
  /** @type {Map<number, Thing[]>} Of the pointers that a step stored. */
  storedBy: new Map(),
};

const GENERAL_REGISTERS = machine.registers.filter(
  (register) => register.kind === "general" && register !== STACK_POINTER,
);

/** @param {number} set As an instruction has it. */
function registersIn(set) {
  return set ? GENERAL_REGISTERS.filter((register) => (set >>> register.dwarf) & 1) : [];
}

/** Of the pointer that is stored there. @param {number} address */
function originAt(address) {
  const stored = origins.inMemory.get(address);
  return stored && run.writer(address, WORD) === stored.step ? stored.thing : undefined;
}

/** The origin that the compiler gave to an operand. @param {Instruction} instruction */
function givenOrigin({ origin, originSize, slot }) {
  const frame = run.frames[run.step];
  if (!originSize || !frame?.routine) return undefined;
  if (slot === null) return globalAt(origin + facts.bias);
  const thing = layoutOf(frame.routine).find(
    (each) =>
      each.address === origin && each.size === originSize && /^(variable|part)$/.test(each.use),
  );
  return thing && placed(thing, frame);
}

/** The origin of an instruction's operand in memory. @param {Instruction} instruction */
function operandOrigin(instruction) {
  const [base, index] = [instruction.base, instruction.index].map((at) => origins.inRegisters[at]);
  if (base === MIXED || index === MIXED || (base && index)) return undefined;
  return givenOrigin(instruction) ?? base ?? (instruction.slot === null ? index : undefined);
}

/**
 * What the next step makes its results from.
 * @param {Instruction} instruction
 * @returns {Source[]}
 */
function sourcesOf(instruction) {
  const given = !instruction.size && givenOrigin(instruction);
  /** @type {Source[]} */
  const sources = given ? [{ thing: given, value: NaN }] : [];
  for (const register of registersIn(instruction.read))
    sources.push({ thing: origins.inRegisters[register.dwarf], value: run.address(register) });
  const start = run.readAddresses[run.step + 1];
  for (let at = start; at + WORD <= start + run.readSizes[run.step + 1]; at += WORD)
    sources.push({ thing: originAt(at), value: run.word(at) });
  return sources.some((source) => source.thing) ? sources : [];
}

/** @param {number} value @param {Source[]} sources @param {boolean} isPair Of two plain copies. */
function originOfValue(value, sources, isPair) {
  const copies = sources.filter((source) => source.value === value);
  if (copies.length || isPair) return copies.find((source) => source.thing)?.thing;
  const [thing, ...others] = sources.flatMap((source) => source.thing ?? []);
  if (!thing) return undefined;
  if (thing === MIXED || others.some((other) => other.address !== thing.address)) return MIXED;
  return Math.abs(value - thing.address) < thing.size + FURTHEST_MOVE ? thing : undefined;
}

/** A block takes its type from the first pointer to it. @param {Thing} thing @param {number} at */
function learnType({ owner }, at) {
  if (!owner || !("isFilled" in owner) || owner.type || run.word(at) !== owner.address) return;
  const holder = thingAt(at, run.step);
  const pointer = holder && partsAt(holder, at).at(-1)?.type;
  if (pointer?.kind === "pointer") owner.type = typeOfBlock(owner, typeAt(pointer.target));
}

/** @param {Thing} thing @param {number} at */
function noteStored(thing, at) {
  const step = run.writer(at, WORD);
  origins.inMemory.set(at, { thing, step });
  addTo(origins.storedBy, step, thing);
  learnType(thing, at);
}

/** Gives an origin to each word that already points at a new object. @param {Thing} thing */
function adoptPointersTo(thing) {
  for (const register of GENERAL_REGISTERS) {
    if (run.address(register) === thing.address) origins.inRegisters[register.dwarf] = thing;
  }
  const frame = thing.owner && "routine" in thing.owner ? thing.owner : undefined;
  const depth = Math.min(frame?.routine?.frameSize ?? 0, SEARCHED_OF_FRAME) + PUSHED_BY_CALL;
  for (let at = frame?.address ?? 0; frame && at >= frame.address - depth; at -= WORD) {
    if (run.word(at) === thing.address) noteStored(thing, at);
  }
}

/** Called just after the step. @param {Instruction} instruction @param {Source[]} sources */
function moveOrigins(instruction, sources) {
  const { step } = run;
  const isPair = instruction.size > WORD;
  for (const register of registersIn(instruction.written)) {
    origins.inRegisters[register.dwarf] = originOfValue(run.address(register), sources, isPair);
  }
  for (const { kind, address, size } of sources.length ? run.writesOf(step) : []) {
    for (let at = address; kind === EVENT.write && at + WORD <= address + size; at += WORD) {
      const thing = originOfValue(run.word(at), sources, isPair);
      if (thing) noteStored(thing, at);
    }
  }
  for (const register of run.usesLibrary[step] ? GENERAL_REGISTERS : []) {
    if (!register.isKept || instruction.kind !== "call" || run.depth(step) !== run.depth(step - 1))
      origins.inRegisters[register.dwarf] = undefined;
  }
  const block = run.blocks.at(-1);
  if (block?.born === step) adoptPointersTo(thingOfBlock(block));
  const array = run.frames[step]?.arrays.at(-1);
  if (array?.born === step) adoptPointersTo(array);
}
