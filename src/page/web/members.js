// Finds the writes that run from an array in a struct into the rest of the struct.
//
// The machine cannot tell these from honest ones: a struct and its first member have one address.
// So a write is suspected by its place, and flagged only if the source names the array.

/** @type {Map<Instruction, {end: number, array: Part | undefined}>} */
const lastWrites = new Map();
/** @type {Map<Type, boolean>} */
const holdsArrayMember = new Map();

/** @param {Type | undefined} type @returns {boolean} */
function hasArrayMember(type) {
  if (!type || !isAggregate(type)) return false;
  if (!holdsArrayMember.has(type)) {
    const inner = type.members.map((member) => typeAt(member.type));
    const answer =
      type.kind === "array"
        ? hasArrayMember(typeAt(type.target))
        : inner.some((each) => each?.kind === "array" || hasArrayMember(each));
    holdsArrayMember.set(type, answer);
  }
  return holdsArrayMember.get(type) ?? false;
}

/** Without its strings and comments. @param {Position} position */
function codeOfLine(position) {
  return sourceLine(position).replace(/"(\\.|[^"\\])*"|\/\*.*?(\*\/|$)|\/\/.*/g, "");
}

/** @param {string} name @param {string} [after] A pattern for what must follow. */
function useOfMember(name, after = "") {
  return new RegExp(`(\\.|->)\\s*${name.replaceAll("$", "\\$")}\\b${after}`);
}

/**
 * Whether a pointer to the member is made on this line or for a live call, or is assigned nearby.
 * @param {string} name @param {Instruction} instruction
 */
function isPointedAt(name, instruction) {
  const frames = framesAt(run.step).slice(0, INNER_FRAMES);
  const calls = frames.map((frame) => run.codeOf(frame.born)?.instruction);
  const passes = useOfMember(name, "(?!\\s*\\[)");
  const assigns = new RegExp(`[^=!<>]=\\s*[\\w.>\\[\\]-]+${passes.source}`);
  return (
    [instruction, ...calls].some((each) => each && passes.test(codeOfLine(each))) ||
    frames[0]?.routine?.instructions.some((each) => assigns.test(codeOfLine(each)))
  );
}

/** The arrays that are members beside any part on a path. @param {Part[]} path */
function arraysBeside(path) {
  return path.flatMap((whole) =>
    whole.type?.kind !== "struct"
      ? []
      : whole.type.members
          .map((member) => partOfMember(whole, member))
          .filter((part) => part.type?.kind === "array" && part.size && part.member),
  );
}

/**
 * The array that a write of the next step leaves, if it stays in that array's struct.
 * @param {Write} write
 * @param {Instruction} instruction
 */
function memberOverrun(write, instruction) {
  const thing = thingAt(write.address, run.step);
  if (!thing || !hasArrayMember(typeOfThing(thing))) return undefined;
  const end = write.address + write.size;
  const last = lastWrites.get(instruction);
  const follows = last?.end === write.address;
  const path = partsAt(thing, end - 1);
  const line = codeOfLine(instruction);
  const hit = path.findLast((part) => part.member)?.member;
  const namesHit = hit !== undefined && useOfMember(hit).test(line);
  const array = arraysBeside(path).find((part) => {
    const name = part.member ?? "";
    if (overlaps(part, end - 1, 1)) return false;
    if (write.kind !== EVENT.write)
      return overlaps(part, write.address, 1) && !namesHit && isPointedAt(name, instruction);
    if (write.size !== typeAt(part.type?.target ?? -1)?.size) return false;
    const goesOn =
      follows && (part.address + part.size === last.end || part.address === last.array?.address);
    const assigns = useOfMember(name, "\\s*\\[[^;=]*\\]\\s*([-+*/%&|^]?=(?!=)|\\+\\+|--)");
    return assigns.test(line) ? goesOn || !namesHit : goesOn && isPointedAt(name, instruction);
  });
  lastWrites.set(instruction, { end, array });
  return array;
}
