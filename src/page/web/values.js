// Bytes as values of C's types, and objects as the rows of a picture.

/**
 * @typedef {{text: string, address: number, size: number, writer: number, isUnset: boolean,
 *   target?: Thing, pointsAt?: number, targetType?: number, isDangling?: boolean}} Cell
 * @typedef {{name: string, type: string, address: number, size: number, use: string,
 *   keys: string[], cells: Cell[], more: number, isArray?: boolean,
 *   owner: Frame | Block | null}} Row
 */

const MOST_CELLS = 128;
const FEW_CELLS = 12;
const MOST_ROWS = 48;
const SHOWN_OF_OBJECT = 64 * 1024; // as in steps.c
const LONGEST_STRING = 24;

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
  const isCallers = address >= owner.address - PUSHED_BY_CALL;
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
    const size = typeAt(type.target)?.size || Infinity;
    const parts = partsAt(target, address).filter((each) => each.address === address);
    const isWhole = address === target.address && (target.use === "block" || size === 1);
    const part = (isWhole ? undefined : parts.find((each) => each.size <= size)) ?? parts[0];
    cell.text = part?.name ?? `${fullName(target)}+${address - target.address}`;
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
  return type?.kind === "array" || type?.kind === "struct" || type?.kind === "union";
}

/**
 * Adds a row for each member, and for each pointer in an array. A run of numbers is one row of many
 * cells.
 * @param {Row[]} rows @param {Thing} thing @param {Part} part @param {Member} [field]
 */
function addRows(rows, thing, part, field) {
  if (rows.length > MOST_ROWS) return;
  const { name, type, address, size } = part;
  const isArray = type?.kind === "array";
  const element = isArray ? typeAt(type.target) : type;
  if (type && !isArray && isAggregate(type)) {
    for (const member of type.members) addRows(rows, thing, partOfMember(part, member), member);
  } else if (isArray && element?.size && (isAggregate(element) || element.kind === "pointer")) {
    for (let i = 0; (i + 1) * element.size <= size && i <= MOST_ROWS; i++)
      addRows(rows, thing, partWithin(part, address + i * element.size) ?? part);
  } else {
    const stride = Math.min(element?.size || WORD, size || 1);
    const count = /padding|alignment/.test(thing.use) ? 0 : Math.ceil(size / stride);
    const kept = Math.max(0, Math.floor((thing.address + SHOWN_OF_OBJECT - address) / stride));
    const cells = Array.from({ length: Math.min(count, kept, MOST_CELLS) }, (_, i) =>
      cellAt(thing, element, address + i * stride, Math.min(stride, size - i * stride), field),
    );
    while (cells.length > FEW_CELLS && cells.slice(-2).every((cell) => isBlank(cell))) cells.pop();
    const { use, keys, owner } = thing;
    const more = count - cells.length;
    rows.push({
      name,
      type: type?.name ?? "",
      address,
      size,
      use,
      keys,
      cells,
      more,
      isArray,
      owner,
    });
  }
}

/** The unused end of a long array is left out. @param {Cell} cell */
function isBlank(cell) {
  return cell.isUnset || (/^(0|0x0|'\\0')$/.test(cell.text) && cell.writer < run.step);
}

/**
 * From the lowest address up.
 * @param {Thing} thing
 * @param {Type | undefined} type
 */
function rowsOf(thing, type = typeOfThing(thing)) {
  /** @type {Row[]} */
  const rows = [];
  addRows(rows, thing, { ...thing, name: thing.use === "block" ? "" : thing.name, type });
  if (rows.length > MOST_ROWS)
    Object.assign(rows[MOST_ROWS], { name: "(the rest)", cells: [], type: "", more: 0 });
  return rows;
}

/**
 * The variables of the innermost frame that are not in it.
 * @param {Frame} frame
 * @returns {Row[]}
 */
function looseRows(frame) {
  const { routine } = frame;
  const counter = run.address(COUNTER) - facts.bias;
  return (routine?.variables ?? []).flatMap((variable) => {
    if (!routine || variable.places.some((place) => isInFrame(place) && placeHolds(place, counter)))
      return [];
    if (variable.places.some((place) => place.kind === "static")) return [];
    if (runTimeArrays(frame).some((array) => array.name === variable.name)) return [];
    const type = typeAt(variable.type);
    const place = variable.places.find((each) => placeHolds(each, counter));
    const register = place && registersByDwarf.get(place.register);
    /** @type {Cell} */
    const cell = { text: "no value here", address: 0, size: 0, writer: NEVER, isUnset: true };
    let where = "";
    if (isRunTimeArray(variable)) {
      if (!notation.showsMachine) return [];
      cell.text = "not made yet";
    } else if (place?.isPiece || (place && isAggregate(type))) {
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
      address: frame.address,
      size: 0,
      keys,
    };
    return [{ ...row, use: `loose ${where}`, cells: [cell], more: 0, owner: null }];
  });
}
