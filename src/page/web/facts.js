// The facts that `vitro explain` wrote into the page, and indexes over them.
//
// The scripts are joined in the order that assets.c gives, and share one scope. Addresses in a
// listing are those of its file; a running address is a linked one plus the bias.

/**
 * @typedef {{name: string | null, type: number, bitOffset: number, bitSize: number,
 *   value: number}} Member
 * @typedef {{kind: string, name: string, size: number, isSigned: boolean, target: number,
 *   members: Member[]}} Type
 * @typedef {{kind: string, register: number, number: number, start: number, end: number,
 *   isPiece: boolean, text: string}} Place
 * @typedef {{file: number, line: number}} Position A file of -1 is unknown.
 * @typedef {Position & {name: string, type: number, why: string | null, location: string,
 *   places: Place[]}} Variable
 * @typedef {Position & {name: string, type: number, address: number, size: number,
 *   section: string}} Global
 * @typedef {{offset: number, size: number, use: string, label: string}} Slot
 * @typedef {Position & {address: number, bytes: string, roles: string, att: string, intel: string,
 *   names: string | null, kind: string, part: string, isFiller: boolean,
 *   target: number | null, symbol: string | null,
 *   slot: number | null, base: string | null, index: string | null, displacement: number,
 *   size: number, from: number, to: number, isSum: boolean}} Instruction
 * @typedef {Position & {name: string, address: number, size: number, section: string,
 *   level: string | null, frameSize: number, frameDepth: number, variables: Variable[],
 *   slots: Slot[], remarks: (Position & {text: string})[], instructions: Instruction[]}} Routine
 * @typedef {{types: Type[], functions: Routine[], globals: Global[], columns: string[]}} Listing
 * @typedef {Position & {text: string, isNote?: boolean}} TextLine
 * @typedef {{name: string, preprocessed: TextLine[], assembly: TextLine[], object: Listing}} Unit
 * @typedef {{unit: string, section: string, offset: number, address: number | null, size: number,
 *   use: string, target: string, type: string | null, filler: string | null, reason: string,
 *   formula: string | null, terms: {name: string, value: number}[], value: number | null,
 *   before: string, after: string}} Hole
 * @typedef {{name: string, kind: string, lane: number, lanes: number, dwarf: number}} Register
 * @typedef {{title: string, options: string, arguments: string[], model: string, bias: number,
 *   isQuiz: boolean, syntax: "att" | "intel", firstStep: number, stepCount: number, ending: string,
 *   isCut: boolean, sources: {name: string, text: string | null}[], units: Unit[], holes: Hole[],
 *   linked: Listing, versus: {options: string, listing: Listing} | null, registers: Register[],
 *   flagNames: (string | null)[], sentences: string[], steps: string}} Facts
 */

/** @type {Facts} */
const facts = JSON.parse(document.getElementById("facts")?.textContent ?? "");

// An instruction comes as an array, whose items the listing's columns name.
for (const listing of [
  facts.linked,
  facts.versus?.listing,
  ...facts.units.map((unit) => unit.object),
]) {
  for (const routine of listing?.functions ?? []) {
    routine.instructions = routine.instructions.map((/** @type {any} */ row) => {
      /** @type {any} */
      const instruction = {};
      listing?.columns.forEach((name, index) => (instruction[name] = row[index]));
      return instruction;
    });
  }
}

// Register numbers that are not registers, as in inspect/processor.h.
const FRAME_ADDRESS = -2;
const MEMORY_OPERAND = -3;
const WORD = 8;
const RED_ZONE = 128;

/** @type {Map<number, {routine: Routine, instruction: Instruction}>} By running address. */
const codeAt = new Map();
for (const routine of facts.linked.functions) {
  for (const instruction of routine.instructions) {
    codeAt.set(instruction.address + facts.bias, { routine, instruction });
  }
}

const registersByName = new Map(facts.registers.map((register) => [register.name, register]));
const registersByDwarf = new Map(facts.registers.map((register) => [register.dwarf, register]));

/** @param {string} name */
function registerNamed(name) {
  return /** @type {Register} */ (registersByName.get(name));
}

const COUNTER = registerNamed("rip");
const STACK_POINTER = registerNamed("rsp");
const FRAME_POINTER = registerNamed("rbp");
const RESULT = registerNamed("rax");
const ARGUMENT_REGISTERS = ["rdi", "rsi", "rdx", "rcx", "r8", "r9"].map(registerNamed);

/** @param {number} index @returns {Type | undefined} */
function typeAt(index) {
  return facts.linked.types[index];
}

// A key names something that can be selected. It is the same in every pane and at every stage.

/** @param {Position} position */
function lineKey(position) {
  return `line:${position.file}:${position.line}`;
}

/** @param {string} name */
function symbolKey(name) {
  return `symbol:${name}`;
}

/** @param {Routine} routine @param {Variable} variable */
function variableKey(routine, variable) {
  return `variable:${routine.name}:${variable.name}:${variable.line}`;
}

/** @param {Routine} routine @param {Instruction} instruction */
function instructionKey(routine, instruction) {
  return `instruction:${routine.file}:${routine.name}:${instruction.address - routine.address}`;
}

/** @param {Place} place @param {number} address A linked one. */
function placeHolds(place, address) {
  return place.end === 0 || (address >= place.start && address < place.end);
}

/** @param {Place} place */
function isInFrame(place) {
  return place.kind === "memory" && place.register === FRAME_ADDRESS && !place.isPiece;
}

/**
 * The variable that an instruction's operand in the frame belongs to.
 * @param {Listing} listing @param {Routine} routine @param {Instruction} instruction
 */
function variableUsedBy(listing, routine, instruction) {
  const offset = instruction.slot;
  if (offset === null) return undefined;
  return routine.variables.find((variable) => {
    const size = listing.types[variable.type]?.size ?? 0;
    return variable.places.some(
      (place) => isInFrame(place) && offset >= place.number && offset < place.number + size,
    );
  });
}
