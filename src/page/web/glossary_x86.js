// The instructions, registers and encodings of x86-64 and i386, in words.

/** @type {[RegExp, string][]} By Intel's mnemonics, which have no suffix for the size. */
const X86_MEANINGS = [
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
  [/^sh[lr]d$/, "Shifts, bringing in bits from a second register."],
  [/^fi?ld/, "Pushes a number onto the x87's stack of floating registers."],
  [/^fi?stt?p?$/, "Stores the top of the x87's stack; with p, pops it too."],
  [/^fi?(add|sub|mul|div)r?p?$|^f(chs|abs|sqrt)$/, "Arithmetic on the top of the x87's stack."],
  [/^fu?comi/, "Compares the top of the x87's stack with another, and sets the flags."],
  [/^fxch$/, "Swaps the top of the x87's stack with another."],
  [/^(nop|endbr\d+)$/, "Changes nothing."],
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

/** @type {Glossary} */
const X86_64_GLOSSARY = {
  meaningOf(mnemonic, word) {
    const [, act, condition] = /^(j|set|cmov)(\w+)$/.exec(mnemonic) ?? [];
    if (CONDITIONS[condition])
      return `${CONDITIONAL_ACTS[act]} if the last comparison came out ${CONDITIONS[condition]}.`;
    const meaning = X86_MEANINGS.find(([pattern]) => pattern.test(mnemonic))?.[1];
    return word === 8
      ? meaning
      : meaning?.replace(/\br(?=[acd]x|[sd]i)/g, "e").replace(" 8 ", " 4 ");
  },
  explainEncoding({ bytes, roles }) {
    const parts = [...roles.matchAll(/(.)\1*/g)].map((part) => {
      const digits = bytes.slice(part.index * 2, (part.index + part[0].length) * 2);
      return `${spaced(digits)}: ${BYTE_ROLES[part[1]] ?? "unknown"}`;
    });
    return parts.join("\n");
  },
  roles: {
    rax: "Carries a function's result. Any call may change it.",
    rsp: "The stack pointer: the lowest address in use, apart from a leaf's 128-byte red zone.",
    rbp: "The frame pointer, where a function keeps one. A function must give it back unchanged.",
    counter: "The address of the next instruction.",
    flags: "What the last arithmetic came to: ZF zero, SF negative, CF carry, OF overflow.",
    xmm0: "Carries the first floating argument, and a floating result. Any call may change it.",
    x87: "On the x87's stack, whose top is st0. That carries a long double result.",
  },
  wholeRegister: (name) =>
    name
      .replace(/^(r\d+)[dwb]$/, "$1")
      .replace(/^[re]?([abcd])[xlh]$/, "r$1x")
      .replace(/^[re]?(si|di|bp|sp)l?$/, "r$1"),
  floatingArguments: 8,
};

/** @type {Glossary} */
const I386_GLOSSARY = {
  ...X86_64_GLOSSARY,
  roles: {
    eax: "Carries a function's result. Arguments go on the stack. Any call may change it.",
    edx: "Carries the upper half of a long long result. Any call may change it.",
    ebx: "Points at the GOT in calls through the PLT. A function must give it back unchanged.",
    esp: "The stack pointer: the lowest address in use.",
    ebp: X86_64_GLOSSARY.roles.rbp,
    counter: X86_64_GLOSSARY.roles.counter,
    flags: X86_64_GLOSSARY.roles.flags,
    x87: "On the x87's stack, whose top is st0. That carries a floating result.",
  },
  wholeRegister: (name) => X86_64_GLOSSARY.wholeRegister(name).replace(/^r(?=\D)/, "e"),
  floatingArguments: 0,
};
