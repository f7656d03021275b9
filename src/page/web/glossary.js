// What hovering says of an instruction, a register, or the bytes of an encoding.

/**
 * @typedef {{meaningOf: (mnemonic: string, word: number) => string | undefined,
 *   explainEncoding: (instruction: Instruction) => string, roles: Record<string, string>,
 *   wholeRegister: (name: string) => string, floatingArguments: number}} Glossary
 */

/** @type {Record<string, Glossary>} */
const GLOSSARIES = { x86_64: X86_64_GLOSSARY, i386: I386_GLOSSARY, aarch64: AARCH64_GLOSSARY };

/** @param {Instruction} instruction */
function explainInstruction(instruction) {
  const { name, word } = instruction.machine;
  const mnemonic = instruction.intel.replace(/^(rep\w*|lock|notrack|bnd) +/, "").split(" ")[0];
  const meaning = GLOSSARIES[name].meaningOf(mnemonic, word);
  const isStore = name === "aarch64" && mnemonic.startsWith("st");
  const order = isStore || (name !== "aarch64" && notation.syntax === "att") ? "last" : "first";
  const hasDestination = instruction.kind === "other" && !/cm[pn]|^te?st|comi/.test(mnemonic);
  return [
    `${mnemonic}: ${meaning ?? "This page has no description of it."}`,
    hasDestination && instruction.intel.includes(",") && `The destination is written ${order}.`,
    instruction.part !== "body" && `Part of the function's ${instruction.part}.`,
  ]
    .filter(Boolean)
    .join("\n");
}

/** @param {string} digits */
function spaced(digits) {
  return digits.replace(/(..)(?=.)/g, "$1 ");
}

/** @param {Instruction} instruction */
function explainEncoding(instruction) {
  return GLOSSARIES[instruction.machine.name].explainEncoding(instruction);
}

/** @param {Register} register */
function explainRegister(register) {
  const { name, kind } = register;
  const { roles, floatingArguments } = GLOSSARIES[machine.name];
  const isVector = kind === "vector";
  const place = isVector ? Number(/\d+/.exec(name)) : ARGUMENT_REGISTERS.indexOf(register);
  const carries = place >= 0 && (!isVector || place < floatingArguments);
  const argument = carries ? `Carries ${isVector ? "floating " : ""}argument ${place + 1}. ` : "";
  const duty = register.isKept
    ? `A function must give ${isVector ? "its lower half" : "it"} back unchanged, so it survives calls.`
    : "Any call may change it.";
  return `${name}: ${roles[name] ?? roles[kind] ?? argument + duty}`;
}

/** The whole register of which "eax" or "w8" is a part. @param {string} name */
function enclosingRegister(name) {
  return registersByName.get(GLOSSARIES[machine.name].wholeRegister(name));
}
