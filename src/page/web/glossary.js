// What hovering says of an instruction, a register, or the bytes of an encoding.

/** @type {[RegExp, string][]} By Intel's mnemonics, which have no suffix for the size. */
const INSTRUCTION_MEANINGS = [
  [/^mov(abs)?$/, "Copies a value. The source stays as it was."],
  [/^movzx$/, "Copies a narrow value and fills the upper bits with zeros."],
  [/^movsxd?$/, "Copies a narrow value and fills the upper bits with its sign."],
  [/^mov(s[sd]|[dq])$/, "Copies one number to or from a vector register."],
  [/^mov([au]p[sd]|dq[au])$/, "Copies 16 bytes at once."],
  [/^movs$/, "Copies from where rsi points to where rdi points; with rep, rcx times."],
  [/^stos$/, "Stores rax where rdi points; with rep, rcx times."],
  [/^lea$/, "Works out an address and keeps that. It reads no memory, so it also serves to add."],
  [/^push$/, "Moves the stack pointer down 8 bytes and stores the value there."],
  [/^pop$/, "Loads the value at the stack pointer and moves that up 8 bytes. The memory keeps it."],
  [/^call$/, "Pushes the address of the next instruction, then jumps."],
  [/^ret$/, "Pops an address off the stack and jumps to it."],
  [
    /^leave$/,
    "Ends a frame: copies the frame pointer to the stack pointer, then pops the old one.",
  ],
  [/^jmp$/, "Goes on at another address."],
  [/^add$/, "Adds, and sets the flags by the result."],
  [/^sub$/, "Subtracts, and sets the flags by the result."],
  [/^(adc|sbb)$/, "Adds or subtracts together with the carry flag."],
  [/^(inc|dec)$/, "Adds or subtracts one."],
  [/^neg$/, "Changes the sign."],
  [/^i?mul$/, "Multiplies. With one operand, the whole product goes to rdx and rax."],
  [/^i?div$/, "Divides rdx:rax, leaving the quotient in rax and the remainder in rdx."],
  [/^(cwd|cdq|cqo)$/, "Fills rdx with the sign of rax, ready for a division."],
  [/^(cbw|cwde|cdqe)$/, "Widens the value in rax, keeping its sign."],
  [/^p?and(p[sd])?$/, "Keeps the bits that are set in both operands."],
  [/^p?or(p[sd])?$/, "Keeps the bits that are set in either operand."],
  [/^p?xor(p[sd])?$/, "Keeps the bits that differ. A register with itself gives zero."],
  [/^not$/, "Flips every bit."],
  [/^(shl|sal)$/, "Shifts left: each place doubles the value."],
  [/^shr$/, "Shifts right, bringing in zeros."],
  [/^sar$/, "Shifts right, keeping the sign."],
  [/^ro[lr]$/, "Rotates the bits."],
  [/^cmp$/, "Subtracts only to set the flags, for a jump or a set that follows."],
  [/^test$/, "Ands only to set the flags. A register with itself asks whether it is zero."],
  [/^xchg$/, "Swaps two values."],
  [/^(nop|endbr64)$/, "Changes nothing."],
  [/^syscall$/, "Asks the kernel for the service whose number is in rax."],
  [/^(add|sub|mul|div|sqrt|min|max)s[sd]$/, "Arithmetic on one float (ss) or double (sd)."],
  [
    /^(add|sub|mul|div|sqrt|min|max)p[sd]$/,
    "Arithmetic on several floats (ps) or doubles (pd) at once.",
  ],
  [/^u?comis[sd]$/, "Compares two floating numbers, and sets the flags."],
  [/^cvt/, "Converts between integers (si), floats (ss) and doubles (sd)."],
  [
    /^p(add|sub|mul|cmp|shuf|unpck|s[lr][la])/,
    "Works on several integers in a vector register at once.",
  ],
];

/** @type {Record<string, string>} */
const CONDITIONS = {
  e: "equal, or zero",
  ne: "not equal, or not zero",
  l: "less (signed)",
  g: "greater (signed)",
  le: "less or equal (signed)",
  ge: "greater or equal (signed)",
  b: "below (unsigned)",
  a: "above (unsigned)",
  be: "below or equal (unsigned)",
  ae: "above or equal (unsigned)",
  s: "negative",
  ns: "not negative",
  o: "an overflow",
  no: "no overflow",
  p: "unordered, or of even parity",
  np: "ordered, or of odd parity",
};

/** @type {Record<string, string>} */
const CONDITIONAL_ACTS = { j: "Jumps", set: "Stores 1, and otherwise 0,", cmov: "Copies" };

/** @type {Record<string, string>} */
const BYTE_ROLES = {
  p: "prefix, which changes the size or the meaning",
  r: "REX prefix, for 64-bit operands and the registers r8 to r15",
  v: "vector prefix",
  o: "opcode, which says what to do",
  m: "ModRM, which names a register and the form of the other operand",
  s: "SIB, the scale, index and base of the address",
  d: "displacement, added to the address; lowest byte first",
  i: "immediate: a constant, or the distance of a jump; lowest byte first",
};

/** @type {Record<string, string>} */
const REGISTER_ROLES = {
  rax: "Carries a function's result. Any call may change it.",
  rsp: "The stack pointer: the lowest address in use, apart from a leaf's 128-byte red zone.",
  rbp: "The frame pointer, where a function keeps one. A function must give it back unchanged.",
  rip: "The address of the next instruction.",
  eflags: "What the last arithmetic came to: ZF zero, SF negative, CF carry, OF overflow.",
  xmm0: "Carries the first floating argument, and a floating result. Any call may change it.",
};

/** @param {Instruction} instruction */
function explainInstruction(instruction) {
  const mnemonic = instruction.intel.replace(/^(rep\w*|lock|notrack|bnd) +/, "").split(" ")[0];
  const [, act, condition] = /^(j|set|cmov)(\w+)$/.exec(mnemonic) ?? [];
  const meaning = CONDITIONS[condition]
    ? `${CONDITIONAL_ACTS[act]} if the last comparison came out ${CONDITIONS[condition]}.`
    : INSTRUCTION_MEANINGS.find(([pattern]) => pattern.test(mnemonic))?.[1];
  const order = notation.syntax === "att" ? "last" : "first";
  return [
    `${mnemonic}: ${meaning ?? "This page has no description of it."}`,
    instruction.intel.includes(",") && `The destination is written ${order}.`,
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
function explainEncoding({ bytes, roles }) {
  return [...roles.matchAll(/(.)\1*/g)]
    .map((part) => {
      const digits = bytes.slice(part.index * 2, (part.index + part[0].length) * 2);
      return `${spaced(digits)}: ${BYTE_ROLES[part[1]] ?? "unknown"}`;
    })
    .join("\n");
}

/** @param {Register} register */
function explainRegister(register) {
  const { name } = register;
  const isVector = register.kind === "vector";
  const place = isVector ? Number(name.slice("xmm".length)) : ARGUMENT_REGISTERS.indexOf(register);
  const argument =
    place >= 0 && place < 8 ? `Carries ${isVector ? "floating " : ""}argument ${place + 1}. ` : "";
  const isKept = /^(rbx|r1[2-5])$/.test(name);
  const duty = isKept
    ? "A function must give it back unchanged, so it survives calls."
    : "Any call may change it.";
  return `${name}: ${REGISTER_ROLES[name] ?? argument + duty}`;
}

/** The whole register of which "eax" or "r8d" is a part. @param {string} name */
function enclosingRegister(name) {
  const whole = name
    .replace(/^(r\d+)[dwb]$/, "$1")
    .replace(/^[re]?([abcd])[xlh]$/, "r$1x")
    .replace(/^[re]?(si|di|bp|sp)l?$/, "r$1");
  return registersByName.get(whole);
}
