// The stack as a file to keep: plain text, or SVG with the same lines and the arrows.

/** @returns {{text: string, box: Box, row?: Row}[]} */
function pictureLines() {
  const boxes = stackBoxes();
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

function textPicture() {
  return pictureLines()
    .map(({ text }) => `${text}\n`)
    .join("");
}

function svgPicture() {
  const [lineHeight, fontSize, margin] = [22, 13, 10];
  const lines = pictureLines();
  const right = margin * 3 + Math.max(...lines.map(({ text }) => text.length)) * fontSize * 0.61;
  const middleOf = (/** @type {number} */ index) => margin + (index + 0.5) * lineHeight;
  const rows = lines.flatMap(({ row }, index) => (row ? [{ row, index }] : []));
  const boxes = lines.flatMap(({ text, box, row }, index) => [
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
        loopPath(right, middleOf(index), to, margin + (index % ARROW_LANES) * HEAD) +
        headPath(right, to, -1);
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
    ...boxes,
    ...arrows,
  );
  return new XMLSerializer().serializeToString(picture);
}

/** @param {string} contents @param {string} type @param {string} suffix */
function savePicture(contents, type, suffix) {
  const link = document.createElement("a");
  link.href = `data:${type};charset=utf-8,${encodeURIComponent(contents)}`;
  link.download = `stack-step-${facts.firstStep + run.step}.${suffix}`;
  link.click();
}
