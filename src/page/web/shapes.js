// With C alone, the heap is laid out as a teacher would draw it: lists across, and trees down.

/**
 * @typedef {{box: Box, kin: (Shape | null)[], held: Shape[]}} Shape
 *   Its kin are the blocks of its own type that it points at, with null for any other such pointer.
 */

/** The block that a cell points into, if any. @param {Cell} cell @param {Box[]} boxes */
function boxPointedAt(cell, boxes) {
  return boxes.find((box) => box.block && box.block === cell.target?.owner);
}

/** Takes what a box leads to out of `unplaced`. @param {Box} box @param {Set<Box>} unplaced */
function shapeFrom(box, unplaced) {
  /** @type {Shape} */
  const whole = { box, kin: [], held: [] };
  const type = box.block?.type;
  const members = type?.kind === "struct" ? type.members : [];
  const links = members
    .filter((member) => typeAt(typeAt(member.type)?.target ?? -1)?.size === type?.size)
    .filter((member) => typeAt(member.type)?.kind === "pointer")
    .map((member) => member.name);
  unplaced.delete(box);
  for (const row of box.rows) {
    const child = row.cells.length === 1 && boxPointedAt(row.cells[0], [...unplaced]);
    if (links.includes(row.name)) whole.kin.push(child ? shapeFrom(child, unplaced) : null);
    else if (child) whole.held.push(shapeFrom(child, unplaced));
  }
  return whole;
}

/** A list that is linked both ways has two such pointers too. @param {Shape} whole */
function isTree({ box, kin }) {
  const isList = box.rows.some((row) => /^prev|^next/.test(row.name));
  return kin.length > 1 && (!isList || kin.filter(Boolean).length > 1);
}

/** @param {Shape | null} whole @returns {HTMLElement} */
function treeElement(whole) {
  if (!whole) return make("div", "tree");
  const below = [...(whole.kin.some(Boolean) ? whole.kin : []), ...whole.held];
  const branches = below.length > 0 && make("div", "branches", ...below.map(treeElement));
  return make("div", "tree", boxElement(whole.box), branches);
}

/** @param {Shape} first @returns {HTMLElement} */
function shapeElement(first) {
  if (isTree(first)) return treeElement(first);
  const chain = make("div", "chain");
  for (const pending = [first]; pending.length;) {
    const { box, kin, held } = /** @type {Shape} */ (pending.pop());
    const others = held.length > 0 && make("div", "held", ...held.map(shapeElement));
    chain.append(make("div", "link", boxElement(box), others));
    pending.push(...kin.filter((each) => each !== null));
  }
  return chain;
}

/** A shape starts at a block that no other points at, or at the oldest. @param {Box[]} boxes */
function shapedBoxes(boxes) {
  const blocks = boxes.filter((box) => box.block);
  const cells = blocks.flatMap((box) => box.rows.flatMap((row) => row.cells));
  const pointedAt = new Set(cells.map((cell) => boxPointedAt(cell, blocks)));
  const unplaced = new Set(blocks);
  const shapes = [...blocks.filter((box) => !pointedAt.has(box)), ...blocks].flatMap((box) =>
    unplaced.has(box) ? [make("div", "shape", shapeElement(shapeFrom(box, unplaced)))] : [],
  );
  const rest = boxes.filter((box) => !box.block);
  const isFirst = (/** @type {Box} */ box) =>
    !blocks.length || boxes.indexOf(box) < boxes.indexOf(blocks[0]);
  return [
    ...rest.filter(isFirst).map(boxElement),
    ...shapes,
    ...rest.filter((box) => !isFirst(box)).map(boxElement),
  ];
}
