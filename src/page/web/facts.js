// The facts that `vitro explain` wrote into the page, and indexes over them.
//
// The scripts are joined in the order that document.c gives, and share one scope. Addresses in a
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
 *   section: string, isPerThread: boolean}} Global
 * @typedef {{offset: number, size: number, use: string, label: string}} Slot
 * @typedef {Position & {address: number, bytes: string, roles: string, att: string, intel: string,
 *   names: string | null, kind: string, part: string, isFiller: boolean,
 *   symbol: string | null, slot: number | null, count: number, origin: number, originSize: number,
 *   base: number, index: number, size: number, read: number, written: number,
 *   machine: Machine}} Instruction In an object it has none from `count` to `written`.
 * @typedef {Position & {name: string, address: number, size: number, section: string,
 *   level: string | null, frameSize: number, baseDepth: number | null, variables: Variable[],
 *   slots: Slot[], remarks: (Position & {text: string})[], instructions: Instruction[]}} Routine
 * @typedef {{types: Type[], functions: Routine[], globals: Global[], columns: string[],
 *   isAbridged: boolean}} Listing
 * @typedef {Position & {text: string, isNote?: boolean}} TextLine
 * @typedef {{name: string, preprocessed: TextLine[], assembly: TextLine[], object: Listing}} Unit
 * @typedef {{unit: string, section: string, offset: number, address: number | null, size: number,
 *   use: string, target: string, type: string | null, filler: string | null, reason: string,
 *   formula: string | null, terms: {name: string, value: number}[], value: number | null,
 *   firstBit: number, endBit: number, before: string, after: string}} Hole
 * @typedef {{name: string, kind: string, lane: number, lanes: number, dwarf: number,
 *   isKept: boolean}} Register
 * @typedef {{name: string, model: string, word: number, redZone: number, pushedByCall: number,
 *   registers: Register[], counter: string, stackPointer: string, framePointer: string,
 *   result: string, arguments: string[], flagNames: (string | null)[]}} Machine
 * @typedef {{title: string, options: string, arguments: string[], machine: Machine, bias: number,
 *   threadBias: number, argumentsAt: number, firstStep: number, stepCount: number, ending: string,
 *   isCut: boolean, units: Unit[], holes: Hole[], linked: Listing, sentences: string[],
 *   steps: string}} Build
 * @typedef {{isQuiz: boolean, syntax: "att" | "intel", builds: Build[],
 *   sources: {name: string, text: string | null}[]}} Facts
 */

/** @type {Facts} */
const allFacts = JSON.parse(document.getElementById("facts")?.textContent ?? "");

/** With --vs there are two builds, and the page is loaded again to change between them. */
function buildInFragment() {
  const isSecond = new URLSearchParams(location.hash.slice(1)).get("build") === "2";
  return Number(isSecond && allFacts.builds.length > 1);
}

const chosenBuild = buildInFragment();
const facts = { ...allFacts, ...allFacts.builds[chosenBuild] };
const { machine } = facts;

// An instruction comes as an array, whose items the listing's columns name.
for (const build of facts.builds) {
  for (const listing of [build.linked, ...build.units.map((unit) => unit.object)]) {
    for (const routine of listing.functions) {
      routine.instructions = routine.instructions.map((/** @type {any} */ row) => {
        /** @type {any} */
        const instruction = { machine: build.machine };
        listing.columns.forEach((name, index) => (instruction[name] = row[index]));
        return instruction;
      });
    }
  }
}

const FRAME_ADDRESS = -2; // a register's number, as in inspect/processor.h
const { word: WORD, redZone: RED_ZONE, pushedByCall: PUSHED_BY_CALL } = machine;

/** @type {Map<number, {routine: Routine, instruction: Instruction}>} By running address. */
const codeAt = new Map();
for (const routine of facts.linked.functions) {
  for (const instruction of routine.instructions) {
    codeAt.set(instruction.address + facts.bias, { routine, instruction });
  }
}

const registersByName = new Map(machine.registers.map((register) => [register.name, register]));
const registersByDwarf = new Map(machine.registers.map((register) => [register.dwarf, register]));

/** @param {string} name */
function registerNamed(name) {
  return /** @type {Register} */ (registersByName.get(name));
}

const COUNTER = registerNamed(machine.counter);
const STACK_POINTER = registerNamed(machine.stackPointer);
const FRAME_POINTER = registerNamed(machine.framePointer);
const RESULT = registerNamed(machine.result);
const ARGUMENT_REGISTERS = machine.arguments.map(registerNamed);

const sourceTexts = facts.sources.map(({ text }) =>
  text
    ?.replace(/^\ufeff/, "")
    .replace(/\r\n?/g, "\n")
    .replace(/\n$/, ""),
);
const sourceLines = sourceTexts.map((text) => text?.split("\n") ?? []);

/** @param {Position} position */
function sourceLine({ file, line }) {
  return sourceLines[file]?.[line - 1] ?? "";
}

/**
 * Adds the type of an array whose size only the run can tell, and returns its index.
 * @param {number} target @param {number} size @param {string} name
 */
function arrayType(target, size, name) {
  return (
    facts.linked.types.push({ kind: "array", name, size, isSigned: false, target, members: [] }) - 1
  );
}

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
