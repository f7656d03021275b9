// The stages before the run.

const LONGEST_LISTING = 6000; // in instructions
const NOT_BUILT = facts.linked.isAbridged
  ? "Not kept: the program is too large for a page to hold more than the instructions that ran."
  : "Unknown: this page was made from a finished program. Give vitro explain the C sources to see this stage.";

/** @type {Record<string, string>} */
const TERM_MEANINGS = {
  S: "the symbol's address",
  A: "the addend",
  P: "the hole's address",
  L: "the PLT entry",
  G: "its slot in the GOT",
  GOT: "the start of the GOT",
  T: "a thunk",
};

/** @param {Hole} hole @returns {Child[]} */
function explainHole(hole) {
  const { terms, formula, value } = hole;
  const numbers = formula?.replace(/\w+/g, (name) => {
    const term = terms.find((each) => each.name === name);
    return !term ? name : name === "A" ? `(${term.value})` : hex(term.value);
  });
  const sum = formula && (value === null ? formula : `${formula} = ${numbers} = ${hex(value)}`);
  const legend = terms
    .filter(({ name }) => TERM_MEANINGS[name])
    .map(({ name }) => `${name} is ${TERM_MEANINGS[name]}`);
  const filler = hole.filler ? `filled by the ${hole.filler}` : "not filled";
  const change =
    hole.before !== hole.after &&
    hole.after &&
    `${spaced(hole.before)} \u2192 ${spaced(hole.after)}`;
  if (formula?.includes("Page")) legend.push("Page clears the lowest 12 bits");
  if (hole.endBit) legend.push(`the instruction holds bits ${hole.firstBit} to ${hole.endBit - 1}`);
  return [
    make("p", "", make("b", "", `${hole.use} ${hole.target}`), `, ${filler}: ${hole.reason}`),
    make("p", "", make("code", "", [sum, change].filter(Boolean).join(", so "))),
    note([hole.type, ...legend].filter(Boolean).join("; ")),
  ];
}

/** @param {Hole} hole @param {string} text */
function holeButton(hole, text) {
  const key = `hole:${facts.holes.indexOf(hole)}`;
  const tip = () => `A hole for ${hole.target}. Choose it to see the arithmetic.`;
  return item(make("span", "hole", text), { keys: [key], tip });
}

/** @param {Instruction} instruction @param {Map<number | null, Hole>} holes By their place. */
function bytesColumn(instruction, holes) {
  const { bytes, address } = instruction;
  const column = make("span", "bytes");
  meanings.set(column, { tip: () => explainEncoding(instruction) });
  for (let at = 0; at * 2 < bytes.length;) {
    const hole = holes.get(address + at);
    const size = hole?.size || 1;
    const digits = spaced(bytes.slice(at * 2, (at + size) * 2));
    column.append(hole ? holeButton(hole, digits) : digits, " ");
    at += size;
  }
  return column;
}

/** Of a large program, as many as a browser lays out quickly. @param {Routine[]} routines */
function routinesInView(routines) {
  let room = LONGEST_LISTING;
  return routines.flatMap((routine) => {
    const instructions = routine.instructions.slice(0, room);
    room -= instructions.length;
    return instructions.length ? [{ ...routine, instructions }] : [];
  });
}

/**
 * @param {Listing} listing
 * @param {(section: string) => Map<number | null, Hole>} holesIn
 */
function fileLines(listing, holesIn) {
  const code = routinesInView(listing.functions).flatMap((routine) => {
    const holes = holesIn(routine.section);
    const columns = (/** @type {Instruction} */ each) => [
      make("span", "gutter", each.address.toString(16).padStart(4)),
      bytesColumn(each, holes),
    ];
    const heading = symbolHeading(routine, `${routine.section}, ${counted(routine.size, "byte")}`);
    return [heading, ...routineLines(listing, routine, columns)];
  });
  const data = listing.globals.slice(0, LONGEST_LISTING).map((global) => {
    const heading = symbolHeading(
      global,
      `${global.section} at ${hex(global.address)}, ${counted(global.size, "byte")}`,
    );
    for (const [place, hole] of holesIn(global.section)) {
      if (place !== null && overlaps(global, place, 1))
        heading.append(" ", holeButton(hole, hole.target));
    }
    return heading;
  });
  return [...code, ...data];
}

/** @param {Unit} unit */
function objectLines(unit) {
  const own = facts.holes.filter((hole) => hole.unit === unit.name);
  return fileLines(
    unit.object,
    (section) =>
      new Map(own.filter((hole) => hole.section === section).map((hole) => [hole.offset, hole])),
  );
}

function linkedLines() {
  const holes = new Map(facts.holes.map((hole) => [hole.address, hole]));
  return fileLines(facts.linked, () => holes);
}

/** @param {Unit} unit */
function preprocessedLines(unit) {
  return unit.preprocessed.map((line) =>
    line.isNote ? note(line.text) : lineOfC(line, colourC(line.text, line)[0]),
  );
}

/**
 * Pairs each instruction of the text with the object's. A function in which they do not match one
 * for one, as with inline assembly, is linked by source line alone.
 * @param {Unit} unit
 */
function matchAssembly(unit) {
  /** @type {Map<Routine, TextLine[]>} */
  const linesOf = new Map();
  const routines = new Map(unit.object.functions.map((each) => [`${each.name}:`, each]));
  let routine;
  for (const line of unit.assembly) {
    routine = routines.get(line.text) ?? routine;
    if (routine && line.file >= 0) addTo(linesOf, routine, line);
  }
  /** @type {Map<TextLine, {routine: Routine, instruction: Instruction}>} */
  const matches = new Map();
  for (const [owner, lines] of linesOf) {
    const instructions = owner.instructions.filter((each) => !each.isFiller);
    if (instructions.length !== lines.length) continue;
    lines.forEach((line, index) =>
      matches.set(line, { routine: owner, instruction: instructions[index] }),
    );
  }
  return matches;
}

/** @param {Unit} unit */
function assemblyLines(unit) {
  const matches = matchAssembly(unit);
  return unit.assembly.map((line) => {
    if (line.isNote) return note(line.text);
    const match = matches.get(line);
    const number = make("span", "gutter", line.file < 0 ? "" : String(line.line));
    const element = make("div", "line", number, colourInstruction(line.text, match?.instruction));
    if (match)
      return item(element, instructionMeaning(unit.object, match.routine, match.instruction));
    return line.file < 0 ? element : item(element, { keys: [lineKey(line)] });
  });
}

/** @param {(unit: Unit) => HTMLElement[]} linesOf */
function eachUnit(linesOf) {
  return facts.units.flatMap((unit) => {
    const lines = linesOf(unit);
    return [
      make("h3", "directive", unit.name),
      ...(lines.length ? lines : [note("This input does not pass through this stage.")]),
    ];
  });
}

/** What the sources define. */
function outlineLines() {
  const { functions, globals } = facts.linked;
  /**
   * @param {Position & {name: string, type: number}} named
   * @param {string} key
   * @param {string} name
   * @param {string} where
   */
  const line = (named, key, name, where) =>
    item(
      make(
        "div",
        "line",
        make("span", "text", `${typeAt(named.type)?.name ?? "unknown"} `, make("b", "", name)),
        make("span", "aside", where),
      ),
      { keys: [key, lineKey(named)] },
    );
  return [
    ...functions.flatMap((routine) => [
      symbolHeading(
        routine,
        `${counted(routine.instructions.length, "instruction")}, ${counted(routine.frameSize, "byte")} of stack`,
      ),
      ...routine.variables.map((each) =>
        line(each, variableKey(routine, each), each.name, each.location),
      ),
    ]),
    ...(globals.length ? [make("h3", "", "Globals")] : []),
    ...globals.map((each) => line(each, symbolKey(each.name), each.name, each.section)),
  ];
}

/** @type {{name: string, title: string, about: string, lines: () => HTMLElement[]}[]} */
const STAGES = [
  {
    name: "source",
    title: "Source",
    lines: outlineLines,
    about:
      "What you wrote, and where each variable will live. Choose a line or a name, and follow it through the stages.",
  },
  {
    name: "preprocessed",
    title: "Preprocessed",
    lines: () => eachUnit(preprocessedLines),
    about:
      "The preprocessor has pasted in the headers, expanded the macros and dropped the comments.",
  },
  {
    name: "assembly",
    title: "Assembly",
    lines: () => eachUnit(assemblyLines),
    about:
      "The compiler has turned each statement into instructions. Names are still names; nothing has an address yet.",
  },
  {
    name: "object",
    title: "Object",
    lines: () => eachUnit(objectLines),
    about:
      "The assembler has turned instructions into bytes. The boxed bytes are holes for addresses: choose one to see how it is filled.",
  },
  {
    name: "linked",
    title: "Linked",
    lines: linkedLines,
    about:
      "The linker has given everything an address and filled the holes. Choose a boxed one to see its arithmetic.",
  },
  { name: "running", title: "Running", lines: () => [], about: "" },
];
