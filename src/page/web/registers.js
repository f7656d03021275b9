// The registers that are worth showing, and what each holds in words.

const X87_EMPTY = 3;

/** How many numbers are on the x87's stack. */
function x87Depth() {
  const tags = machine.registers.find((register) => register.kind === "tags");
  const bits = tags ? run.lanes[tags.lane] : -1;
  return [0, 1, 2, 3, 4, 5, 6, 7].filter((at) => ((bits >> (2 * at)) & 3) !== X87_EMPTY).length;
}

/** @param {Register} register */
function registerText(register) {
  const bytes = run.registerBytes(register);
  const bits = bitsOf(bytes);
  if (register.kind === "flags") {
    const isSet = (/** @type {string | null} */ name, /** @type {number} */ bit) =>
      /^([CZSO]F|[NZCV])$/.test(name ?? "") && (bits >> BigInt(bit)) & 1n;
    return machine.flagNames.filter(isSet).join(" ") || "none";
  }
  if (register.kind === "x87")
    return Number(register.name.slice(-1)) < x87Depth() ? floatingText(bytes) : "empty";
  if (register.kind !== "vector") return wordText(bits, WORD * 8);
  if (run.registerWriter(register) === NEVER) return "unchanged";
  if (notation.isHex || bits >> 64n || !bits) return hex(bits);
  return bits >> 32n
    ? `${floatingText(bytes.slice(0, 8))} as double`
    : `${floatingText(bytes.slice(0, 4))} as float`;
}

/** Those that the user's code names, so that the rest do not crowd them. */
const shownRegisters = (() => {
  const texts = new Set([...codeAt.values()].map(({ instruction }) => instruction.intel));
  const words = new Set([...texts].flatMap((text) => text.split(/\W+/)));
  const named = new Set([...words].map(enclosingRegister));
  const usesX87 = [...texts].some((text) => /^f(i?ld|i?st)/.test(text));
  const always = [
    ...[RESULT, STACK_POINTER, FRAME_POINTER, COUNTER, registersByName.get("x30")],
    ...ARGUMENT_REGISTERS.slice(0, 4),
  ];
  return machine.registers.filter(
    (register) =>
      named.has(register) ||
      always.includes(register) ||
      register.kind === "flags" ||
      (register.kind === "x87" && usesX87),
  );
})();

/** @param {Register} register @param {Map<string, string>} before */
function registerElement(register, before) {
  const text = registerText(register);
  const old = before.get(register.name);
  const isChanged = register !== COUNTER && old !== undefined && old !== text;
  if (text === "empty" && !isChanged && register.name !== "st0") return [];
  const isClobbered = run.usesLibrary[run.step] && register !== RESULT && register.kind !== "x87";
  const about = `${register.name} = ${hex(bitsOf(run.registerBytes(register)))}`;
  const value = valueElement(
    text,
    isChanged ? (isClobbered ? text : old) : undefined,
    () => run.registerWriter(register),
    about,
  );
  const name = item(make("span", "name", register.name), { tip: () => explainRegister(register) });
  const isWide = register.kind === "vector" || register.kind === "x87";
  return [make("div", isWide ? "row wide" : "row", name, make("span", "cells", value))];
}
