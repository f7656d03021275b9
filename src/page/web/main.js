// The page's state, and the drawing of all of it.
//
// The step, the stage and the selection are kept in the URL's fragment, so a link leads to them.

const WHOLE_LISTING = 400; // in instructions
const STRETCH = 40;
const WHOLE_SOURCE = 400; // in lines
const ADDRESS_DELAY = 150; // browsers limit how often the address may change, in milliseconds

const state = { stage: "running", selection: "", file: 0, line: 0, stride: STRIDES[0] };
const slider = /** @type {HTMLInputElement} */ (byId("slider"));

/** @type {Map<string, HTMLElement>} Listings, which are made once. */
const listings = new Map();
let addressTimer = 0;

/** @param {string} pane @param {string} name @param {() => HTMLElement} makeListing */
function showListing(pane, name, makeListing) {
  const key = `${pane} ${name} ${notation.syntax} ${notation.isHex}`;
  const listing = listings.get(key) ?? makeListing();
  listings.set(key, listing);
  if (byId(pane).firstChild !== listing) refill(byId(pane), [listing]);
}

/** @param {string} name @param {Iterable<Element>} elements */
function moveClass(name, elements) {
  for (const element of document.querySelectorAll(`.${name}`)) element.classList.remove(name);
  for (const element of elements) element.classList.add(name);
}

/** The lines of source and code of a step. @param {number} step */
function linesOfStep(step) {
  const code = state.stage === "running" && run.codeOf(step);
  return code ? [...withKey(byId("main"), instructionKey(code.routine, code.instruction))] : [];
}

/** Where the selected thing is in the source, and the function that it is in. */
function selectedPlace() {
  const key = state.selection;
  for (const routine of facts.linked.functions) {
    const position =
      symbolKey(routine.name) === key
        ? routine
        : (routine.variables.find((each) => variableKey(routine, each) === key) ??
          routine.instructions.find(
            (each) => lineKey(each) === key || instructionKey(routine, each) === key,
          ));
    if (position) return { routine, position };
  }
  const position = facts.linked.globals.find((each) => symbolKey(each.name) === key);
  return position && { routine: undefined, position };
}

// ---- Drawing

function drawStory() {
  const hole =
    state.selection.startsWith("hole:") &&
    facts.holes[Number(state.selection.slice("hole:".length))];
  const about = [make("p", "", STAGES.find(({ name }) => name === state.stage)?.about)];
  const parts =
    state.stage === "running"
      ? stepStory(earlier.step, drawnChanges)
      : hole
        ? explainHole(hole)
        : about;
  byId("story").replaceChildren(make("div", "", ...parts));
}

/** A long file is shown a stretch at a time. @param {number} line */
function drawSource(line) {
  const isWhole = (sourceLines[state.file]?.length ?? 0) <= WHOLE_SOURCE;
  const first = isWhole ? 0 : Math.max(0, (Math.floor(line / STRETCH) - 1) * STRETCH);
  showListing("source-body", `${state.file} ${first}`, () =>
    sourceListing(state.file, first, isWhole ? WHOLE_SOURCE : 3 * STRETCH),
  );
}

/** @param {number} line */
function browseSource(line) {
  state.line = line;
  draw("nothing");
  bringIntoView(withKey(byId("source"), lineKey({ file: state.file, line }))[0]);
}

/**
 * A large program is shown a function at a time, and a long function a stretch at a time.
 * @param {Routine} routine @param {Position | undefined} position
 */
function drawCode(routine, position) {
  if (codeAt.size <= WHOLE_LISTING) {
    showListing("code-body", "", () => runningListing(facts.linked.functions));
    return;
  }
  const index = routine.instructions.findIndex((each) => each === position);
  const first = Math.max(0, (Math.floor(index / STRETCH) - 1) * STRETCH);
  const instructions = routine.instructions.slice(first, first + 3 * STRETCH);
  showListing("code-body", `${routine.address} ${first}`, () =>
    runningListing([{ ...routine, instructions }]),
  );
}

function drawRunning() {
  drawMachine(Math.max(0, nextStop(-1, state.stride, false)));
  const [step, last] = [run.step, run.last].map((each) =>
    (facts.firstStep + each).toLocaleString("en"),
  );
  slider.value = String(run.step);
  slider.ariaValueText = `step ${step} of ${last}, call depth ${run.depth(run.step)}`;
  byId("count").textContent =
    `step ${step.padStart(last.length, "\u2007")} of ${last}${facts.isCut ? " (cut)" : ""}`;
}

function drawStage() {
  const stage = STAGES.find(({ name }) => name === state.stage) ?? STAGES[0];
  byId("stage-title").textContent =
    stage.name === "source" ? "Functions and variables" : stage.title;
  byId("stage-note").textContent =
    stage.name === "linked" && facts.bias ? `the loader adds ${hex(facts.bias)}` : "";
  showListing("stage-body", stage.name, () => {
    const listing = make("div", stage.name === "compare" ? "" : "listing");
    for (const line of stage.lines()) listing.append(line);
    return listing.firstChild ? listing : note(NOT_BUILT);
  });
}

/** @param {"step" | "selection" | "nothing"} followed What the panes scroll to. */
function draw(followed) {
  const code = run.codeOf(run.step) ?? run.codeOf(run.step + 1);
  const selected = followed === "selection" ? selectedPlace() : undefined;
  const position = followed === "step" ? code?.instruction : selected?.position;
  if (position && position.file >= 0)
    Object.assign(state, { file: position.file, line: position.line });

  document.body.dataset.stage = state.stage;
  showChoice(
    "stages",
    STAGES.findIndex(({ name }) => name === state.stage),
  );
  showChoice("files", state.file);
  showChoice("stride", STRIDES.indexOf(state.stride));
  showChoice("syntax", Number(notation.syntax === "intel"));
  showChoice("base", Number(notation.isHex));
  showChoice("detail", Number(notation.showsMachine));
  showChoice("builds", chosenBuild);
  document.body.classList.toggle("plain", !notation.showsMachine);
  drawSource(state.line);
  if (state.stage === "running") {
    const routine = selected?.routine ?? code?.routine ?? facts.linked.functions[0];
    drawCode(routine, selected?.routine ? selected.position : code?.instruction);
    drawRunning();
  } else {
    drawStage();
  }
  drawStory();
  drawQuiz();

  const ran = linesOfStep(run.step);
  const next = linesOfStep(run.step + 1);
  moveClass("ran", ran);
  moveClass("next", next);
  moveClass("fatal", run.step === run.last && hasCrashed() ? next : []);
  moveClass("marked", state.selection ? withKey(byId("main"), state.selection) : []);

  // Scrolling needs the layout, so it waits until all is drawn.
  byId("files").children[state.file]?.scrollIntoView({ block: "nearest", inline: "nearest" });
  if (state.stage === "running") scrollMachine();
  if (followed === "step") (ran.length ? ran : next).forEach(bringIntoView);
  for (const pane of followed === "selection" ? document.querySelectorAll(".body") : []) {
    if (!pane.contains(document.activeElement)) bringIntoView(pane.querySelector(".marked"));
  }
  if (state.stage === "running") drawArrows();
  clearTimeout(addressTimer);
  addressTimer = setTimeout(writeFragment, ADDRESS_DELAY);
}

// ---- The fragment

/** @param {Record<string, string>} [changes] */
function writeFragment(changes = {}) {
  const fields = new URLSearchParams({
    step: String(facts.firstStep + run.step),
    stage: state.stage,
  });
  if (chosenBuild) fields.set("build", "2");
  if (!notation.showsMachine) fields.set("show", "c");
  if (state.selection) fields.set("select", state.selection);
  for (const [name, value] of Object.entries(changes)) fields.set(name, value);
  history.replaceState(null, "", `#${fields.toString().replaceAll("%3A", ":")}`);
}

function readFragment() {
  const fields = new URLSearchParams(location.hash.slice(1));
  if (buildInFragment() !== chosenBuild) return location.reload();
  const place = fields.get("at");
  const step =
    place === null
      ? Math.trunc(Number(fields.get("step")) || 0) - facts.firstStep
      : stepAtPlace(place);
  showDetail(fields.get("show") !== "c");
  state.stage = STAGES.find(({ name }) => name === fields.get("stage"))?.name ?? "running";
  state.selection = fields.get("select") ?? "";
  quiz.seen = Math.max(quiz.seen, Math.min(step, run.last));
  run.goTo(Math.min(Math.max(step, 0), run.last));
  draw("step");
  if (state.stage !== "running") draw("selection");
  drawTimeline();
}

// ---- Starting

function openPage() {
  readRun();
  const command = [facts.title, facts.options, facts.arguments.length && "--", ...facts.arguments]
    .filter(Boolean)
    .join(" ");
  document.title = `${facts.title} \u00b7 vitro explain`;
  byId("title").textContent = facts.builds.length > 1 ? facts.title : command;
  byId("code-note").textContent =
    `${machine.name}${facts.linked.isAbridged ? ", only what ran" : ""}`;
  const things = globalThings.length + argumentThings.length + run.blocks.length;
  document.body.classList.toggle("stack-only", things === 0);
  document.body.dataset.machine = machine.name;
  byId("syntax").hidden = facts.builds.every((build) => build.machine.name === "aarch64");
  byId("about").textContent =
    `Recorded from ${command}, on this emulated processor: ${machine.model}.`;
  byId("next-hazard").hidden = hazards.size === 0;
  byId("next-hazard").textContent = `\u26a0 ${counted(hazards.size, "memory error")}`;
  slider.max = String(run.last);
  offerControls();
  listen();
  readFragment();
}

openPage();
