// Bits as numbers, characters and addresses, in the reader's notation.

const NEAR = 1 << 23;
/** @type {Record<number, string>} */
const ESCAPES = { 0: "\\0", 9: "\\t", 10: "\\n", 13: "\\r", 92: "\\\\" };

// The forms of long double: the bits of the significand, and the digits that are sure to be right.
const X87 = { bits: 64, hasLeadingBit: true, digits: 18 };
const BINARY128 = { bits: 112, hasLeadingBit: false, digits: 33 };

const notation = { isHex: false, syntax: facts.syntax, showsMachine: true };

/** @param {number | bigint} value */
function hex(value) {
  return value < 0 ? `-0x${(-value).toString(16)}` : `0x${value.toString(16)}`;
}

/**
 * Whether an address is in the stack, or near the executable or the heap.
 * @param {number} address
 */
function isFamiliar(address) {
  if (address >= run.address(STACK_POINTER) - SCRATCH_DEPTH)
    return address < facts.argumentsAt + PAGE_SIZE;
  const landmarks = [facts.bias, run.blocks[0]?.address];
  return address > NEAR * 2 && landmarks.some((each) => each && Math.abs(address - each) < NEAR);
}

/** Long addresses differ only in their last digits. @param {number | bigint} address */
function shortAddress(address) {
  return isFamiliar(Number(address)) ? `..${address.toString(16).slice(-4)}` : hex(address);
}

/** @param {Uint8Array} bytes */
function bitsOf(bytes) {
  return bytes.reduceRight((bits, byte) => (bits << 8n) | BigInt(byte), 0n);
}

/** @param {number} code */
function characterText(code) {
  const isPlain = code >= 32 && code < 127;
  return (
    ESCAPES[code] ??
    (isPlain ? String.fromCharCode(code) : `\\x${code.toString(16).padStart(2, "0")}`)
  );
}

/**
 * A significand times a power of two, written as JavaScript would write a number.
 * @param {bigint} significand @param {number} power @param {number} digits
 */
function decimalText(significand, power, digits) {
  if (!significand) return "0";
  const shift = digits + 2 - Math.floor((significand.toString(2).length + power) * Math.log10(2));
  const scale = (/** @type {bigint} */ base, /** @type {number} */ times) =>
    base ** BigInt(Math.max(times, 0));
  const long =
    (significand * scale(2n, power) * scale(10n, shift)) / (scale(2n, -power) * scale(10n, -shift));
  const rounded = String(long + 5n * scale(10n, String(long).length - digits - 1));
  const point = rounded.length - shift;
  const kept = rounded.slice(0, digits).replace(/0+$/, "");
  const split = (/** @type {number} */ at) =>
    [kept.slice(0, at).padEnd(at, "0"), kept.slice(at)].filter(Boolean).join(".");
  if (point > 0 && point <= digits) return split(point);
  if (point <= 0 && point > -6) return `0.${"0".repeat(-point)}${kept}`;
  return `${split(1)}e${point > 0 ? "+" : ""}${point - 1}`;
}

/** @param {Uint8Array} bytes @param {typeof X87} form */
function longDoubleText(bytes, form) {
  const [MOST, BIAS] = [0x7fff, 0x3fff];
  const top = Number(BigInt.asUintN(16, bitsOf(bytes) >> BigInt(form.bits)));
  const sign = top > MOST ? "-" : "";
  const exponent = top & MOST;
  const places = form.bits - Number(form.hasLeadingBit);
  const fraction = BigInt.asUintN(places, bitsOf(bytes));
  if (exponent === MOST) return fraction ? "NaN" : `${sign}Infinity`;
  const significand = fraction | (BigInt(exponent > 0) << BigInt(places));
  return sign + decimalText(significand, Math.max(exponent, 1) - BIAS - places, form.digits);
}

/** @param {Uint8Array} bytes @param {string} [typeName] */
function floatingText(bytes, typeName = "") {
  const view = new DataView(bytes.buffer);
  const isQuad = typeName.includes("128") || machine.name === "aarch64";
  if (bytes.length > 8) return longDoubleText(bytes, isQuad ? BINARY128 : X87);
  if (bytes.length === 8) return String(view.getFloat64(0, true));
  const value = view.getFloat32(0, true);
  const rounded = [6, 7, 8, 9].map((digits) => Number(value.toPrecision(digits)));
  return String(rounded.find((each) => Math.fround(each) === value) ?? value);
}

/** "main+39", if that is the user's code. @param {number} address */
function codeName(address) {
  const routine = codeAt.get(address)?.routine;
  const offset = address - facts.bias - (routine?.address ?? 0);
  return routine && (offset ? `${routine.name}+${offset}` : routine.name);
}

/**
 * Bits of no known type. With the upper half clear, they are most likely an int.
 * @param {bigint} bits
 * @param {number} width
 */
function wordText(bits, width) {
  const name = codeName(Number(bits));
  if (name) return name;
  if (isFamiliar(Number(bits)) || (bits > PAGE_SIZE && thingAt(Number(bits), run.step)))
    return shortAddress(bits);
  const signed = BigInt.asIntN(bits >> 32n ? width : Math.min(width, 32), bits);
  const isSmall = signed >= -NEAR && signed < 2n ** 31n;
  return notation.isHex || !isSmall ? hex(bits) : String(signed);
}

/** @param {Type | undefined} type @param {Uint8Array} bytes @param {Member} [field] */
function scalarText(type, bytes, field) {
  const width = field?.bitSize || bytes.length * 8;
  const bits = BigInt.asUintN(
    width,
    bitsOf(bytes) >> BigInt(field?.bitSize ? field.bitOffset % 8 : 0),
  );
  if (!type) return wordText(bits, width);
  if (type.kind === "pointer")
    return bits ? (codeName(Number(bits)) ?? shortAddress(bits)) : "NULL";
  if (type.kind === "floating" && bytes.length >= 4) return floatingText(bytes, type.name);
  const value = type.isSigned ? BigInt.asIntN(width, bits) : bits;
  const constant =
    type.kind === "enum" && type.members.find((each) => each.value === Number(value));
  if (constant) return constant.name ?? "";
  if (notation.isHex || !["integer", "character", "enum"].includes(type.kind)) return hex(bits);
  const isLetter = type.kind === "character" && /(?<!signed )\bchar$/.test(type.name);
  return isLetter && !field?.bitSize ? `'${characterText(Number(bits))}'` : String(value);
}
