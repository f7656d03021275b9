// Pointers as arrows. Between boxes of one column they run in the right margin; otherwise they
// curve across the gap.

const ARROW_LANES = 4;
const HEAD = 5;
const FIRST_COLUMN = 60; // in pixels from the edge of a pane

/**
 * @param {string} tag
 * @param {Record<string, string | number>} attributes
 * @param {(Node | string)[]} children
 */
function shape(tag, attributes, ...children) {
  const element = document.createElementNS("http://www.w3.org/2000/svg", tag);
  for (const [name, value] of Object.entries(attributes)) element.setAttribute(name, String(value));
  element.append(...children);
  return element;
}

/** @template {{row: Row}} T @param {T[]} drawn @param {Cell} cell */
function rowPointedAt(drawn, { target, pointsAt }) {
  return drawn.find(({ row }) => row.owner === target?.owner && overlaps(row, pointsAt ?? 0, 1));
}

/**
 * The path from one row's right edge round to another's.
 * @param {number} x
 * @param {number} from
 * @param {number} to
 * @param {number} reach
 */
function loopPath(x, from, to, reach) {
  const turn = Math.sign(to - from) * Math.min(HEAD, Math.abs(to - from) / 2);
  return `M${x} ${from}h${reach - HEAD}q${HEAD} 0 ${HEAD} ${turn}V${to - turn}q0 ${turn} ${-HEAD} ${turn}`;
}

/** Points along the unit vector. @param {number} x @param {number} y @param {number[]} heading */
function headPath(x, y, [right, down]) {
  const [back, aside] = [-HEAD, HEAD * 0.7];
  const barb = (/** @type {number} */ side) =>
    `${x + back * right + side * aside * down} ${y + back * down + side * aside * right}`;
  return `M${barb(-1)}L${x} ${y}L${barb(1)}`;
}

/**
 * Where a row is, kept inside its pane, and where its box starts and ends.
 * @param {Element} row
 * @param {DOMRect} origin
 */
function anchorOf(row, origin) {
  const pane = /** @type {Element} */ (row.closest(".body"));
  const view = pane.getBoundingClientRect();
  const inView = (/** @type {number} */ y) =>
    Math.min(Math.max(y, view.top), view.bottom) - origin.top;
  const { left, right, top, bottom } = row.getBoundingClientRect();
  const box = /** @type {Element} */ (row.closest(".frame")).getBoundingClientRect();
  const middle = (top + bottom) / 2;
  return {
    pane,
    isSeen: middle >= view.top && middle <= view.bottom && left < view.right && right > view.left,
    isShaped: row.closest(".shape") !== null,
    isHeld: row.closest(".held") !== null,
    isFirst: left - view.left < FIRST_COLUMN,
    left: Math.min(Math.max(left, view.left), view.right) - origin.left - 1,
    right: Math.max(Math.min(right, view.right), view.left) - origin.left + 1,
    y: inView(middle),
    top: inView(box.top),
    bottom: inView(box.bottom),
  };
}

/**
 * @param {ReturnType<typeof anchorOf>} from @param {ReturnType<typeof anchorOf>} to
 * @param {number} reach Into the margin.
 */
function route(from, to, reach) {
  const isInPane = from.pane === to.pane;
  const centre = (to.left + to.right) / 2;
  if (!isInPane && to.isShaped && !to.isFirst && (from.y > to.bottom || from.y < to.top)) {
    const down = from.y < to.top ? 1 : -1;
    const [end, y] = [to.left + reach * 2, down > 0 ? to.top : to.bottom];
    const bend = down > 0 ? Math.min(from.y, y - reach * 2) : Math.max(from.y, y + reach * 2);
    const path = `M${from.right} ${from.y}C${(from.right + end) / 2} ${bend} ${end} ${bend} ${end} ${y}`;
    return { x: from.right, path, head: headPath(end, y, [0, down]) };
  }
  const isBeside = to.left > from.right + reach && to.isHeld;
  if (isInPane && from.isShaped && !isBeside && (to.top > from.bottom || to.bottom < from.top)) {
    const side = centre < (from.left + from.right) / 2 - 1 ? -1 : 1;
    const x = side < 0 ? from.left : from.right;
    const down = to.top > from.bottom ? 1 : -1;
    const y = down > 0 ? to.top : to.bottom;
    const end = Math.min(Math.max(x + side * reach * 2, to.left + reach), to.right - reach);
    const lead = Math.min(reach * 2, Math.abs(y - from.y) / 2);
    const path = `M${x} ${from.y}C${x + side * reach} ${from.y} ${end + side * HEAD} ${y - down * lead} ${end} ${y}`;
    return { x, path, head: headPath(end, y, [0, down]) };
  }
  if (to.left < from.right && to.right > from.left) {
    const path = `${loopPath(from.right, from.y, to.y, reach + Math.max(0, to.right - from.right))}H${to.right + 1}`;
    return { x: from.right, path, head: headPath(to.right, to.y, [-1, 0]) };
  }
  const way = to.left >= from.right ? 1 : -1;
  const [x, end] = way > 0 ? [from.right, to.left] : [from.left, to.right];
  const middle = (x + end) / 2;
  const path = `M${x} ${from.y}C${middle + way * HEAD} ${from.y} ${middle - way * HEAD} ${to.y} ${end} ${to.y}`;
  return { x, path, head: headPath(end, to.y, [way, 0]) };
}

function drawArrows() {
  const origin = byId("main").getBoundingClientRect();
  const spacing = parseFloat(getComputedStyle(document.documentElement).fontSize) * 0.35;
  const arrows = drawnPointers.flatMap(({ element, cell }, index) => {
    const target = rowPointedAt(drawnRows, cell);
    if (!target || element.closest(".stale")) return [];
    const from = anchorOf(/** @type {Element} */ (element.closest(".row")), origin);
    const to = anchorOf(target.element, origin);
    if (!from.isSeen) return [];
    const { x, path, head } = route(
      from,
      to,
      spacing * (from.isShaped ? 3 : 2 + (index % ARROW_LANES)),
    );
    const classes = [
      cell.isDangling && "dangling",
      cell.writer > earlier.step && "fresh",
      to.isShaped && element.closest("#stack .frame:not(.current)") && "distant",
    ];
    const attributes = { class: classes.filter(Boolean).join(" ") };
    const tip = shape("path", { d: to.isSeen ? head : "" });
    return {
      shaft: shape("g", attributes, shape("path", { class: "shaft", d: path })),
      tips: shape("g", attributes, tip, shape("circle", { cx: x, cy: from.y, r: 2.5 })),
    };
  });
  byId("shafts").replaceChildren(...arrows.map((arrow) => arrow.shaft));
  byId("tips").replaceChildren(...arrows.map((arrow) => arrow.tips));
}
