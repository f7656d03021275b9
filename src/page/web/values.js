// Bytes as values of C's types, and objects as the rows of a picture.

/**
 * @typedef {{text: string, address: number, size: number, writer: number, isUnset: boolean,
 *   target?: Thing, pointsAt?: number, targetType?: number, isDangling?: boolean}} Cell
 * @typedef {{name: string, type: string, address: number, size: number, use: string,
 *   keys: string[], cells: Cell[], more: number, owner: Frame | Block | null}} Row
 */

const NEAR = 1 << 23;
const MOST_CELLS = 48;
const MOST_ROWS = 24;
const SHOWN_OF_OBJECT = 64 * 1024; // as in steps.c
const LONGEST_STRING = 24;
/** @type {Record<number, string>} */
const ESCAPES = { 0: "\\0", 9: "\\t", 10: "\\n", 13: "\\r", 92: "\\\\" };

const notation = { isHex: false, syntax: facts.syntax };

/** @param {number | bigint} value */
function hex(value) {
  return value < 0 ? `-0x${(-value).toString(16)}` : `0x${value.toString(16)}`;
}

/**
 * Whether an address is near the executable or the stack, so its first digits go unsaid.
 * @param {number} address
 */
function isFamiliar(address) {
  const landmarks = [facts.bias, run.frames[0]?.address, run.blocks[0]?.address];
  return address >= 2 ** 32 && landmarks.some((each) => each && Math.abs(address - each) < NEAR);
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

/** @param {Uint8Array} bytes */
function floatingText(bytes) {
  const view = new DataView(bytes.buffer);
  if (bytes.length === WORD) return String(view.getFloat64(0, true));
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
 * Bits of no known type.
 * @param {bigint} bits
 * @param {number} width
 */
function wordText(bits, width) {
  const signed = BigInt.asIntN(width, bits);
  const name = codeName(Number(bits));
  if (name) return name;
  if (isFamiliar(Number(bits))) return shortAddress(bits);
  return notation.isHex || signed >= 2n ** 32n || signed < -(2n ** 32n)
    ? hex(bits)
    : String(signed);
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
  if (type.kind === "floating" && type.size <= WORD && type.size >= 4) return floatingText(bytes);
  const value = type.isSigned ? BigInt.asIntN(width, bits) : bits;
  const constant =
    type.kind === "enum" && type.members.find((each) => each.value === Number(value));
  if (constant) return constant.name ?? "";
  if (notation.isHex || !["integer", "character", "enum"].includes(type.kind)) return hex(bits);
  const isLetter = type.kind === "character" && type.isSigned && !field?.bitSize;
  return isLetter ? `'${characterText(Number(bits))}'` : String(value);
}

/** @param {Thing} thing */
function thingText(thing) {
  return scalarText(typeAt(thing.type), run.read(thing.address, thing.size));
}

/** A string in the executable's own data, between quotes. @param {number} address */
function literalAt(address) {
  if (run.writer(address, 1) !== 0) return undefined;
  const bytes = [...run.read(address, LONGEST_STRING)];
  const end = bytes.indexOf(0);
  const text = (end < 0 ? bytes : bytes.slice(0, end)).map(characterText).join("");
  return end < 0 ? `"${text}"...` : `"${text}"`;
}

/**
 * Whether nothing has been stored since the object began.
 * @param {Thing} thing
 * @param {number} writer
 */
function isUnset({ owner, address }, writer) {
  if (!owner) return false;
  if ("isFilled" in owner) return !owner.isFilled && writer <= owner.born;
  const isCallers = address >= owner.address - WORD;
  return !isCallers && (owner.born ? writer <= owner.born : writer === NEVER);
}

/**
 * Says where a cell that holds a pointer leads.
 * @param {Cell} cell
 * @param {Type} type
 * @param {number} address
 */
function followPointer(cell, type, address) {
  const target = address ? pointee(address, cell.writer) : undefined;
  if (target) {
    const offset = address - target.address;
    cell.text = fullName(target) + (offset ? `+${offset}` : "");
    Object.assign(cell, { target, pointsAt: address, targetType: type.target });
    cell.isDangling = isDead(target, run.step);
  } else if (address && typeAt(type.target)?.kind === "character") {
    cell.text = literalAt(address) ?? cell.text;
  }
}

/**
 * @param {Thing} thing @param {Type | undefined} type @param {number} address @param {number} size
 * @param {Member} [field] @returns {Cell}
 */
function cellAt(thing, type, address, size, field) {
  const writer = run.writer(address, size);
  const cell = { text: "unset", address, size, writer, isUnset: isUnset(thing, writer) };
  if (cell.isUnset) return cell;
  const bytes = run.read(address, size);
  cell.text = scalarText(type, bytes, field);
  if (type?.kind === "pointer") followPointer(cell, type, Number(bitsOf(bytes)));
  return cell;
}

/** @param {Type | undefined} type */
function isAggregate(type) {
  return type?.kind === "array" || type?.kind === "record";
}

/**
 * Adds a row for each member. A run of scalars is one row of many cells.
 * @param {Row[]} rows @param {Thing} thing @param {string} name @param {Type | undefined} type
 * @param {number} address @param {number} size @param {Member} [field]
 */
function addRows(rows, thing, name, type, address, size, field) {
  if (rows.length > MOST_ROWS) return;
  const element = type?.kind === "array" ? typeAt(type.target) : type;
  if (type?.kind === "record") {
    for (const member of type.members) {
      const inner = typeAt(member.type);
      const bytes = member.bitSize
        ? Math.ceil(((member.bitOffset % 8) + member.bitSize) / 8)
        : inner?.size;
      const path = [name, member.name].filter(Boolean).join(".");
      addRows(
        rows,
        thing,
        path,
        inner,
        address + Math.floor(member.bitOffset / 8),
        bytes ?? 0,
        member,
      );
    }
  } else if (element && isAggregate(element)) {
    for (let i = 0; (i + 1) * element.size <= size && i <= MOST_ROWS; i++) {
      addRows(rows, thing, `${name}[${i}]`, element, address + i * element.size, element.size);
    }
  } else {
    const stride = Math.min(element?.size || WORD, size || 1);
    const count = thing.use === "padding" ? 0 : Math.ceil(size / stride);
    const kept = Math.max(0, Math.floor((thing.address + SHOWN_OF_OBJECT - address) / stride));
    const cells = Array.from({ length: Math.min(count, kept, MOST_CELLS) }, (_, i) =>
      cellAt(thing, element, address + i * stride, Math.min(stride, size - i * stride), field),
    );
    const { use, keys, owner } = thing;
    const more = count - cells.length;
    rows.push({ name, type: type?.name ?? "", address, size, use, keys, cells, more, owner });
  }
}

/**
 * From the lowest address up.
 * @param {Thing} thing
 * @param {Type | undefined} type
 */
function rowsOf(thing, type = typeAt(thing.type)) {
  /** @type {Row[]} */
  const rows = [];
  addRows(rows, thing, thing.use === "block" ? "" : thing.name, type, thing.address, thing.size);
  if (rows.length > MOST_ROWS)
    Object.assign(rows[MOST_ROWS], { name: "(the rest)", cells: [], type: "" });
  return rows;
}

/**
 * The variables of the innermost frame that are not in it.
 * @param {Frame} frame
 * @returns {Row[]}
 */
function looseRows({ routine, address: frameAddress }) {
  const counter = run.address(COUNTER) - facts.bias;
  return (routine?.variables ?? []).flatMap((variable) => {
    if (!routine || variable.places.some((place) => isInFrame(place) && placeHolds(place, counter)))
      return [];
    if (variable.places.some((place) => place.kind === "static")) return [];
    const type = typeAt(variable.type);
    const place = variable.places.find((each) => placeHolds(each, counter));
    const register = place && registersByDwarf.get(place.register);
    /** @type {Cell} */
    const cell = { text: "no value here", address: 0, size: 0, writer: NEVER, isUnset: true };
    let where = "";
    if (place?.isPiece || (place && isAggregate(type))) {
      cell.text = place.text;
    } else if (place?.kind === "register" && register) {
      const bytes = run.registerBytes(register).slice(0, type?.size);
      Object.assign(cell, {
        text: scalarText(type, bytes),
        writer: run.registerWriter(register),
        isUnset: false,
      });
      if (type?.kind === "pointer") followPointer(cell, type, run.address(register));
      where = register.name;
    } else if (place?.kind === "constant") {
      Object.assign(cell, { text: place.text, isUnset: false });
    } else if (place) {
      cell.text = place.text;
    }
    const keys = [variableKey(routine, variable), lineKey(variable)];
    const row = {
      name: variable.name,
      type: type?.name ?? "",
      address: frameAddress,
      size: 0,
      keys,
    };
    return [{ ...row, use: `loose ${where}`, cells: [cell], more: 0, owner: null }];
  });
}
