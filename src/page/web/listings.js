// Lines of C and of machine code, in which every name leads to what it names.

const C_TOKEN =
  /\/\*[^]*?\*\/|\/\/.*|"(?:\\.|[^"\\\n])*"|'(?:\\.|[^'\\\n])*'|#\s*\w+|[\w$\u0080-\uffff]+|\s+|./g;
const C_KEYWORDS = new Set(
  `auto bool break case char const continue default do double else enum extern
  float for goto if inline int long register restrict return short signed sizeof static struct
  switch typedef union unsigned void volatile while`.split(/\s+/),
);

const symbolNames = new Set(
  [...facts.linked.functions, ...facts.linked.globals].map((each) => each.name),
);

/** @type {Map<string, string[]>} The keys of the instructions that each source line made. */
const keysOfLine = new Map();
/** @type {Map<string, Routine>} The function that each source line is in. */
const routineOfLine = new Map();
for (const routine of facts.linked.functions) {
  for (const position of [routine, ...routine.variables, ...routine.instructions]) {
    routineOfLine.set(lineKey(position), routine);
  }
  for (const instruction of routine.instructions) {
    addTo(keysOfLine, lineKey(instruction), instructionKey(routine, instruction));
    const symbol = symbolOf(instruction);
    if (symbol) symbolNames.add(symbol);
  }
}

/** @param {Instruction} instruction */
function symbolOf(instruction) {
  if (instruction.kind === "branch") return undefined;
  return /^[\w$]+(?=@|$)/.exec(instruction.symbol ?? "")?.[0];
}

/**
 * Of several variables with the name, the last to be declared by then.
 * @param {string} name
 * @param {Position} position
 */
function keyOfName(name, position) {
  const routine = routineOfLine.get(lineKey(position));
  const declared = routine?.variables.filter(
    (each) => each.name === name && each.line <= position.line,
  );
  const variable = declared?.sort((a, b) => a.line - b.line).at(-1);
  if (routine && variable && variable.places[0]?.kind !== "static")
    return variableKey(routine, variable);
  return symbolNames.has(name) ? symbolKey(name) : undefined;
}

/** @param {string} token */
function tokenClass(token) {
  if (/^\/[*/]/.test(token)) return "comment";
  if (/^["'\d]/.test(token)) return "literal";
  return token[0] === "#" || C_KEYWORDS.has(token) ? "keyword" : "";
}

/**
 * Colours C, and gives the parts of each line.
 * @param {string} text @param {Position} start @returns {Child[][]}
 */
function colourC(text, start) {
  /** @type {Child[][]} */
  const lines = [[]];
  let previous = "";
  for (const [token] of text.matchAll(C_TOKEN)) {
    const kind = tokenClass(token);
    const position = { file: start.file, line: start.line + lines.length - 1 };
    const isMember = previous === "." || previous === "->";
    const key = !kind && !isMember && keyOfName(token, position);
    previous = token === ">" && previous === "-" ? "->" : token;
    token.split("\n").forEach((part, index) => {
      if (index) lines.push([]);
      const span = (kind || key) && make("span", kind, part);
      lines[lines.length - 1].push(span && key ? item(span, { keys: [key] }) : span || part);
    });
  }
  return lines;
}

/** @param {Position} position @param {Child[]} parts */
function lineOfC(position, parts) {
  const number = make("span", "gutter", String(position.line).padStart(2));
  const line = make("div", "line", number, make("span", "text", ...parts));
  if (position.file < 0) return line;
  return item(line, { keys: [lineKey(position), ...(keysOfLine.get(lineKey(position)) ?? [])] });
}

/** @param {number} file @param {number} first The index of a line. @param {number} count */
function sourceListing(file, first, count) {
  if (sourceTexts[file] === undefined)
    return note(
      "The source is unknown: the program has no debug information, or the file was not found.",
    );
  const listing = make("div", "listing");
  const stretch = sourceLines[file].slice(first, first + count).join("\n");
  colourC(stretch, { file, line: first + 1 }).forEach((parts, index) =>
    listing.append(lineOfC({ file, line: first + index + 1 }, parts)),
  );
  /** @param {string} text @param {number} line */
  const link = (text, line) =>
    item(make("div", "line aside", text), { act: () => browseSource(line) });
  if (first) listing.prepend(link("\u2191 earlier lines", first));
  if (first + count < sourceLines[file].length)
    listing.append(link("\u2193 later lines", first + count));
  return listing;
}

/**
 * Colours an instruction, and has its registers and symbols explain themselves.
 * @param {string} text
 * @param {Instruction} [instruction]
 */
function colourInstruction(text, instruction) {
  const parts = text.split(/("(?:\\.|[^"\\])*"|%?[.\w]+)/).map((part, index) => {
    if (index % 2 === 0) return part;
    if (index === 1 && !(text.endsWith(":") && symbolNames.has(part))) {
      return make("span", part[0] === "." ? "directive" : "keyword", part);
    }
    const register = enclosingRegister(part.replace("%", ""));
    if (symbolNames.has(part)) return item(make("span", "", part), { keys: [symbolKey(part)] });
    if (!register || instruction?.machine !== machine)
      return /^["\d]/.test(part) ? make("span", "literal", part) : part;
    const span = make("span", "", part);
    meanings.set(span, { tip: () => explainRegister(register) });
    return span;
  });
  return make("span", "text", ...parts);
}

/**
 * @param {Listing} listing
 * @param {Routine} routine
 * @param {Instruction} instruction
 * @returns {Meaning}
 */
function instructionMeaning(listing, routine, instruction) {
  const variable = variableUsedBy(listing, routine, instruction);
  const isVersus = instruction.machine !== machine;
  const keys = isVersus
    ? [lineKey(instruction)]
    : [instructionKey(routine, instruction), lineKey(instruction)];
  if (variable) keys.push(variableKey(routine, variable));
  const symbol = symbolOf(instruction);
  if (symbol && (symbol !== routine.name || instruction.kind === "call"))
    keys.push(symbolKey(symbol));
  return {
    keys,
    tip: () => `${explainInstruction(instruction)}\n\n${explainEncoding(instruction)}`,
  };
}

/**
 * In the reader's syntax and base. Offsets in a function are decimal, as in the sentences.
 * @param {Routine} routine @param {Instruction} instruction
 */
function instructionText(routine, instruction) {
  const text = instruction[notation.syntax].replace(
    / \+(0x\w+)$/,
    (_, offset) => ` ${routine.name}+${Number(offset)}`,
  );
  // A distance from rip stays as its hole has it, and so does the address of a page.
  const small = /(?<!rip.|^adrp.*)\b0x[\da-f]{1,5}\b(?!\(%rip)/g;
  return notation.isHex ? text : text.replace(small, (number) => String(Number(number)));
}

/**
 * @param {Listing} listing
 * @param {Routine} routine
 * @param {Instruction} instruction
 * @param {Child[]} columns
 */
function instructionLine(listing, routine, instruction, ...columns) {
  const text = colourInstruction(instructionText(routine, instruction), instruction);
  const names = instruction.names && make("span", "aside", instruction.names);
  return item(
    make("div", "line", ...columns, text, names),
    instructionMeaning(listing, routine, instruction),
  );
}

/** @param {{name: string}} named @param {string} remark */
function symbolHeading(named, remark) {
  const name = item(make("span", "", named.name), { keys: [symbolKey(named.name)] });
  return make("h3", "", name, make("span", "note", remark));
}

/**
 * A rule parts the code of one source line from the next.
 * @param {Listing} listing
 * @param {Routine} routine
 * @param {(instruction: Instruction) => Child[]} columns
 */
function routineLines(listing, routine, columns) {
  return routine.instructions.map((instruction, index) => {
    const line = instructionLine(listing, routine, instruction, ...columns(instruction));
    if (index && routine.instructions[index - 1].line !== instruction.line)
      line.classList.add("starts");
    return line;
  });
}

/** @param {Routine[]} routines */
function runningListing(routines) {
  const listing = make("div", "listing");
  for (const routine of routines) {
    const address = (/** @type {Instruction} */ each) => [
      make("span", "gutter", shortAddress(each.address + facts.bias)),
      make("span", "gutter offset", `+${each.address - routine.address}`),
    ];
    listing.append(symbolHeading(routine, facts.sources[routine.file]?.name ?? ""));
    for (const line of routineLines(facts.linked, routine, address)) listing.append(line);
  }
  return listing;
}
