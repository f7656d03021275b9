// Pointers as arrows. Within a pane they run in its right margin; between panes they cross the gap.

const ARROW_LANES = 4;
const HEAD = 5;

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
  return `M${x} ${from}h${reach - HEAD}q${HEAD} 0 ${HEAD} ${turn}V${to - turn}q0 ${turn} ${-HEAD} ${turn}H${x + 1}`;
}

/** @param {number} x @param {number} y @param {number} direction 1 points right. */
function headPath(x, y, direction) {
  return `M${x - direction * HEAD} ${y - HEAD * 0.7}L${x} ${y}L${x - direction * HEAD} ${y + HEAD * 0.7}`;
}

/**
 * Where a row is, kept inside its pane.
 * @param {Element} row
 * @param {DOMRect} origin
 */
function anchorOf(row, origin) {
  const pane = /** @type {Element} */ (row.closest(".body"));
  const { top, bottom } = pane.getBoundingClientRect();
  const box = row.getBoundingClientRect();
  const middle = (box.top + box.bottom) / 2;
  const y = Math.min(Math.max(middle, top), bottom);
  return {
    pane,
    isSeen: y === middle,
    left: box.left - origin.left - 1,
    right: box.right - origin.left + 1,
    y: y - origin.top,
  };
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
    const direction = to.left > from.right ? 1 : -1;
    const start = from.pane === to.pane || direction > 0 ? from.right : from.left;
    const end = direction > 0 ? to.left : to.right;
    const middle = (start + end) / 2;
    const path =
      from.pane === to.pane
        ? loopPath(start, from.y, to.y, spacing * (2 + (index % ARROW_LANES)))
        : `M${start} ${from.y}C${middle + direction * HEAD} ${from.y} ${middle - direction * HEAD} ${to.y} ${end} ${to.y}`;
    return shape(
      "g",
      { class: cell.isDangling ? "dangling" : "" },
      shape("path", { class: "shaft", d: path }),
      shape("path", { d: to.isSeen ? headPath(end, to.y, direction) : "" }),
      shape("circle", { cx: start, cy: from.y, r: 2.5 }),
    );
  });
  byId("arrows").replaceChildren(...arrows);
}
