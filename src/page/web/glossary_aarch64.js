// AArch64's instructions, registers and encodings, in words.

/** @type {[RegExp, string][]} */
const AARCH64_MEANINGS = [
  [/^mov[zn]?$/, "Copies a register or a constant. The source stays as it was."],
  [/^movk$/, "Replaces 16 bits of a register and keeps the rest, to build a long constant."],
  [/^(fmov|movi|[us]mov|dup)$/, "Copies a number to, from or between vector registers."],
  [/^ldu?rs[bhw]$/, "Loads a narrow value from memory and fills the upper bits with its sign."],
  [/^ldu?r[bh]$/, "Loads a narrow value from memory and fills the upper bits with zeros."],
  [/^ldu?r$/, "Loads a register from the memory at the address in brackets."],
  [/^stu?r[bh]?$/, "Stores a register in the memory at the address in brackets."],
  [/^ldp(sw)?$/, "Loads two registers. A number after the brackets is then added to the base."],
  [/^stp$/, "Stores two registers. With ! the base register moves to that address, as in a push."],
  [/^adrp$/, "Works out the start of an address's 4 KB page. A later instruction adds the rest."],
  [/^adr$/, "Works out an address near this instruction."],
  [/^blr?$/, "Calls: puts the address of the next instruction in x30, then jumps."],
  [/^ret$/, "Jumps to the address in x30."],
  [/^br?$/, "Goes on at another address."],
  [/^cbn?z$/, "Jumps if the register is zero (cbz), or if it is not (cbnz)."],
  [/^tbn?z$/, "Jumps if one bit of the register is clear (tbz), or if it is set (tbnz)."],
  [/^adds?$/, "Adds. Only adds sets the flags."],
  [/^subs?$/, "Subtracts. Only subs sets the flags."],
  [/^(adc|sbc)s?$/, "Adds or subtracts together with the carry flag."],
  [/^f?negs?$/, "Changes the sign."],
  [/^([su]mull|mul|mneg)$/, "Multiplies."],
  [/^[su]mulh$/, "Multiplies, and keeps the upper half of the product."],
  [/^[suf]?m(add|sub)l?$/, "Multiplies two operands, and adds that to the last or subtracts it."],
  [/^[su]div$/, "Divides, signed (sdiv) or unsigned (udiv). There is no remainder."],
  [/^ands?$/, "Keeps the bits that are set in both operands."],
  [/^bics?$/, "Clears the bits that are set in the last operand."],
  [/^orr$/, "Keeps the bits that are set in either operand."],
  [/^eor$/, "Keeps the bits that differ."],
  [/^mvn$/, "Flips every bit."],
  [/^lsl$/, "Shifts left: each place doubles the value."],
  [/^lsr$/, "Shifts right, bringing in zeros."],
  [/^asr$/, "Shifts right, keeping the sign."],
  [/^ror$/, "Rotates the bits."],
  [/^sxt[bhw]$/, "Widens a value, keeping its sign."],
  [/^uxt[bhw]$/, "Widens a value with zeros."],
  [/^([su]bfx|[su]bfiz|bfi|bfxil)$/, "Moves a field of bits, given by its position and width."],
  [/^(f?cmpe?|cmn)$/, "Compares only to set the flags, for a jump or a choice that follows."],
  [/^f?ccm[pn]e?$/, "Compares if the condition holds, and otherwise sets the flags as given."],
  [/^tst$/, "Ands only to set the flags."],
  [/^csetm?$/, "Stores 1 (or -1) if the condition holds, and otherwise 0."],
  [/^(f?csel|cs?(inc|inv|neg))$/, "Chooses between two values by the flags, with no jump."],
  [/^f(add|sub|mul|div|sqrt|abs|min|max)/, "Arithmetic on floats (s) or doubles (d)."],
  [/^(fcvt|[su]cvtf)/, "Converts between integers (w, x), floats (s) and doubles (d)."],
  [/^mrs$/, "Reads a system register, such as the address of the thread's variables."],
  [/^svc$/, "Asks the kernel for the service whose number is in x8."],
  [/^(nop|bti)$/, "Changes nothing."],
];

/** @type {Record<string, string>} As x86 spells each. */
const AARCH64_CONDITIONS = {
  ...{ eq: "e", ne: "ne", lt: "l", gt: "g", le: "le", ge: "ge", cc: "b", hi: "a" },
  ...{ ls: "be", cs: "ae", mi: "s", pl: "ns", vs: "o", vc: "no" },
};

/**
 * Each form's mask, pattern, and fields from the top bit down. A field with no name is opcode.
 * @type {[number, number, string][]}
 */
const AARCH64_FORMS = [
  [0x7c000000, 0x14000000, "6,26 distance of the jump, in instructions"],
  [0xff000010, 0x54000000, "8,19 distance of the jump, in instructions,1,4 condition"],
  [0x7e000000, 0x34000000, "8,19 distance of the jump, in instructions,5 register"],
  [0xfe000000, 0xd6000000, "22,5 register with the address,5"],
  [0x1f000000, 0x10000000, "1,2 distance, low bits,5,19 distance, high bits,5 destination"],
  [0x1f800000, 0x11000000, "9,1 times 4096?,12 constant,5 source,5 destination"],
  [0x1f800000, 0x12800000, "9,2 shift, in 16 bits,16 constant,5 destination"],
  [0x1c000000, 0x10000000, "9,13 pattern or positions of bits,5 source,5 destination"],
  [0x3b000000, 0x39000000, "2 size,8,12 offset, in units of that size,5 base,5 register"],
  [0x3b200000, 0x38000000, "2 size,9,9 offset,2,5 base,5 register"],
  [0x3b200000, 0x38200000, "2 size,9,5 index,6,5 base,5 register"],
  [0x38000000, 0x28000000, "10,7 offset, in registers,5 second register,5 base,5 first register"],
  [0x0e000000, 0x0a000000, "11,5 second source,6,5 first source,5 destination"],
  [0x0e000000, 0x0e000000, "22,5 source,5 destination"],
  [0, 0, "32"],
];

/** @type {Glossary} */
const AARCH64_GLOSSARY = {
  meaningOf(mnemonic) {
    const condition = CONDITIONS[AARCH64_CONDITIONS[/^b\.(\w+)/.exec(mnemonic)?.[1] ?? ""]];
    return condition
      ? `Jumps if the last comparison came out ${condition}.`
      : AARCH64_MEANINGS.find(([pattern]) => pattern.test(mnemonic))?.[1];
  },
  explainEncoding({ bytes }) {
    const word = parseInt(spaced(bytes).split(" ").reverse().join(""), 16);
    const form = AARCH64_FORMS.find(([mask, pattern]) => (word & mask) >>> 0 === pattern);
    let bits = word.toString(2).padStart(32, "0");
    const fields = (form?.[2] ?? "").split(/,(?=\d)/).map((field) => {
      const width = parseInt(field);
      const digits = bits.slice(0, width);
      bits = bits.slice(width);
      const name = field.replace(/^\d+ ?/, "");
      return name ? `${digits}: ${name} (${parseInt(digits, 2)})` : `${digits}: opcode`;
    });
    return [`${spaced(bytes)} is one word, lowest byte first. From its top bit:`, ...fields].join(
      "\n",
    );
  },
  roles: {
    x0: "Carries argument 1, and a function's result. Any call may change it.",
    x8: "Carries the address for a result too large for registers. Any call may change it.",
    x29: "The frame pointer, where a function keeps one. A function must give it back unchanged.",
    x30: "The link register: a call leaves the return address here, and ret goes to it.",
    sp: "The stack pointer: the lowest address in use, and always a multiple of 16.",
    counter: "The address of the next instruction.",
    flags: "What the last comparison came to: Z zero, N negative, C carry, V overflow.",
    v0: "Carries the first floating argument, and a floating result. Any call may change it.",
  },
  wholeRegister: (name) =>
    name
      .replace(/^w(?=\d)/, "x")
      .replace(/^[bhsdq](?=\d)/, "v")
      .replace(/\..*/, ""),
  floatingArguments: 8,
};
