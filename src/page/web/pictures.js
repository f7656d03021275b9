// The stack, or one frame, as a file: plain text, or SVG with the same lines and the arrows.

/** @param {Box[]} boxes @returns {{text: string, box: Box, row?: Row}[]} */
function pictureLines(boxes) {
  const width = Math.max(0, ...boxes.flatMap((box) => box.rows.map((row) => row.name.length)));
  /** @param {Cell} cell */
  const cellText = (cell) =>
    cell.target ? `-> ${cell.text}${cell.isDangling ? " (dangling)" : ""}` : cell.text;
  return boxes.flatMap((box) => [
    { text: [box.title, box.remark && `(${box.remark})`].filter(Boolean).join(" "), box },
    ...box.rows.map((row) => {
      const values = row.cells.map(cellText).join(" ") + (row.more ? " ..." : "");
      const pointers =
        box.state === "stale"
          ? ""
          : pointersInto(row)
              .map(({ name }) => `  <- ${name}`)
              .join("");
      return {
        text: `${rowPlace(row, box).padStart(8)} | ${row.name.padEnd(width)} | ${values}${pointers}`.trimEnd(),
        box,
        row,
      };
    }),
  ]);
}

/** @param {Box[]} boxes */
function textPicture(boxes) {
  return pictureLines(boxes)
    .map(({ text }) => `${text}\n`)
    .join("");
}

/** @param {Box[]} boxes */
function svgPicture(boxes) {
  const [lineHeight, fontSize, margin] = [22, 13, 10];
  const lines = pictureLines(boxes);
  const right = margin * 3 + Math.max(...lines.map(({ text }) => text.length)) * fontSize * 0.61;
  const middleOf = (/** @type {number} */ index) => margin + (index + 0.5) * lineHeight;
  const rows = lines.flatMap(({ row }, index) => (row ? [{ row, index }] : []));
  const shapes = lines.flatMap(({ text, box, row }, index) => [
    shape("rect", {
      x: margin,
      y: margin + index * lineHeight,
      width: right - margin,
      height: lineHeight,
      fill: row ? "#fff" : "#dcf2f4",
      stroke: "#9aa3af",
      "stroke-dasharray": box.state === "stale" ? "4 3" : "none",
    }),
    shape(
      "text",
      {
        x: margin * 2,
        y: middleOf(index) + fontSize / 3,
        "font-weight": row ? "normal" : "bold",
        fill: box.state === "stale" ? "#616b7a" : "#1b212b",
      },
      text.replaceAll(" ", "\u00a0"),
    ),
  ]);
  const arrows = rows.flatMap(({ row, index }) =>
    row.cells.flatMap((cell) => {
      const target = cell.target && rowPointedAt(rows, cell);
      if (!target) return [];
      const to = middleOf(target.index);
      const d =
        `${loopPath(right, middleOf(index), to, margin + (index % ARROW_LANES) * HEAD)}H${right}` +
        headPath(right, to, [-1, 0]);
      return shape("path", {
        d,
        fill: "none",
        stroke: cell.isDangling ? "#b4232a" : "#0b6b78",
        "stroke-width": 1.5,
      });
    }),
  );
  const size = {
    width: Math.ceil(right + margin * 4),
    height: lines.length * lineHeight + margin * 2,
  };
  const picture = shape(
    "svg",
    { ...size, "font-family": "monospace", "font-size": fontSize },
    ...shapes,
    ...arrows,
  );
  return new XMLSerializer().serializeToString(picture);
}

const PICTURE_FORMS = [
  { name: "SVG", type: "image/svg+xml", suffix: "svg", draw: svgPicture },
  { name: "Text", type: "text/plain", suffix: "txt", draw: textPicture },
];

/** @param {(typeof PICTURE_FORMS)[number]} form @param {Box} [frame] Otherwise, the whole stack. */
function savePicture({ type, suffix, draw: drawPicture }, frame) {
  const link = document.createElement("a");
  const contents = drawPicture(frame ? [frame] : stackBoxes());
  link.href = `data:${type};charset=utf-8,${encodeURIComponent(contents)}`;
  link.download = `${frame?.title ?? "stack"}-step-${facts.firstStep + run.step}.${suffix}`;
  link.click();
}
