// The stage Compare: two builds side by side, aligned by source line.

/** @param {Child[][]} cells */
function tableRow(...cells) {
  return make("tr", "", ...cells.map((cell) => make("td", "", ...cell)));
}

/** @param {(string | null | undefined)[]} texts */
function reasons(texts) {
  return [...new Set(texts)].map((text) => text && make("p", "reason", text));
}

/** @param {Instruction} instruction */
function countColumn({ count }) {
  return make("span", "gutter offset", count ? `\u00d7${count}` : "");
}

/** @param {(Routine | undefined)[]} sides */
function comparedVariables(sides) {
  const named = new Map(
    sides.flatMap(
      (routine) =>
        routine?.variables.map(
          (each) => /** @type {const} */ ([variableKey(routine, each), each.name]),
        ) ?? [],
    ),
  );
  return [...named].map(([key, name]) => {
    const cells = sides.map((routine) => {
      const variable = routine?.variables.find((each) => variableKey(routine, each) === key);
      return [make("div", "line", variable?.location ?? "not there"), ...reasons([variable?.why])];
    });
    return tableRow([item(make("div", "line", `variable ${name}`), { keys: [key] })], ...cells);
  });
}

/**
 * @param {Listing[]} listings
 * @param {(Routine | undefined)[]} sides
 */
function lineRows(listings, sides) {
  const placed = sides.flatMap((routine) =>
    routine ? [...routine.instructions, ...routine.remarks] : [],
  );
  const positions = [...new Map(placed.map((each) => [lineKey(each), each])).values()];
  return positions
    .sort((a, b) => a.file - b.file || a.line - b.line)
    .map((position) => {
      const isHere = (/** @type {Position} */ each) => lineKey(each) === lineKey(position);
      const cells = sides.map((routine, side) => {
        const code = routine?.instructions
          .filter(isHere)
          .map((each) => instructionLine(listings[side], routine, each, countColumn(each)));
        const why = reasons(routine?.remarks.filter(isHere).map((remark) => remark.text) ?? []);
        return [...(code?.length ? code : [note("no code")]), ...why];
      });
      const text = sourceLine(position).trim();
      return tableRow([lineOfC(position, colourC(text, position)[0])], ...cells);
    });
}

function comparisonLines() {
  const listings = facts.builds.map((build) => build.linked);
  const titles = facts.builds.map(buildTitle);
  const all = new Map(
    listings
      .flatMap((listing) => listing.functions)
      .map((each) => [`${each.file}:${each.name}`, each]),
  );
  const tables = routinesInView([...all.values()]).map(({ name, file }) => {
    const sides = listings.map((listing) =>
      listing.functions.find((each) => each.name === name && each.file === file),
    );
    const sizes = sides.map((routine) =>
      routine
        ? `${counted(routine.instructions.length, "instruction")}, ${counted(routine.frameSize, "byte")} of stack`
        : "not emitted",
    );
    const heads = titles.map((title, side) =>
      make("th", "", `${title} `, make("span", "note", sizes[side])),
    );
    const heading = make(
      "tr",
      "",
      make("th", "", item(make("span", "", name), { keys: [symbolKey(name)] })),
      ...heads,
    );
    return make("table", "", heading, ...comparedVariables(sides), ...lineRows(listings, sides));
  });
  const heading = make("tr", "", ...["The run", ...titles].map((title) => make("th", "", title)));
  return [make("table", "", heading, tableRow([], ...facts.builds.map(runSummary))), ...tables];
}

/** What sets a build apart from the other. @param {Build} build */
function buildTitle(build) {
  const [first, second] = facts.builds;
  const added = second.options.slice(first.options.length).trim();
  if (build === second) return added;
  const level = first.linked.functions[0]?.level;
  if (first.machine.name !== second.machine.name) return first.machine.name;
  return level && added.includes("-O") ? level : `without ${added}`;
}

/** @param {Build} build */
function runSummary({ stepCount, ending }) {
  return [make("div", "line", `${counted(stepCount, "step")}; ${ending}`)];
}

if (facts.builds.length > 1) {
  STAGES.push({
    name: "compare",
    title: "Compare",
    lines: comparisonLines,
    about:
      "The same source built and run twice, with the compiler's reasons. \u00d7 says how often an instruction ran. The buttons at the top choose the build that the other stages show.",
  });
}
