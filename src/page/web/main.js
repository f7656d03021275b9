// The page's state, the drawing of all of it, and what the reader can do.
//
// The step, the stage and the selection are kept in the URL's fragment, so a link leads to them.

const WHOLE_LISTING = 400; // in instructions
const STRETCH = 60;
const ADDRESS_DELAY = 150; // browsers limit how often the address may change, in milliseconds

const state = { stage: "running", selection: "", file: 0, stride: STRIDES[0] };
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

/** @returns {Child[]} */
function stepStory() {
  const { step } = run;
  const number = facts.firstStep + step;
  const opening = `${run.codeOf(1)?.routine.name ?? "The program"} is about to ${number ? "go on" : "start"}. Press \u2192 to take a step.`;
  const hazard = hazards.get(step);
  const ending = facts.isCut
    ? `The recording is cut here: ${facts.ending}.`
    : `The program has ended: ${facts.ending}.`;
  return [
    step === quiz.seen && quiz.verdict && make("p", "", quiz.verdict),
    step
      ? make("p", "", make("b", "", `Step ${number} `), run.sentence(step))
      : make("p", "", opening),
    hazard && make("p", "hazard", `\u26a0 ${hazard}`),
    step === run.last &&
      make("p", /^exit/.test(facts.ending) || facts.isCut ? "" : "hazard", ending),
  ];
}

function drawStory() {
  const hole =
    state.selection.startsWith("hole:") &&
    facts.holes[Number(state.selection.slice("hole:".length))];
  const about = [make("p", "", STAGES.find(({ name }) => name === state.stage)?.about)];
  const parts = state.stage === "running" ? stepStory() : hole ? explainHole(hole) : about;
  byId("story").replaceChildren(make("div", "", ...parts));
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
  drawMachine();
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
  if (position && position.file >= 0) state.file = position.file;

  document.body.dataset.stage = state.stage;
  showChoice(
    "stages",
    STAGES.findIndex(({ name }) => name === state.stage),
  );
  showChoice("files", state.file);
  showChoice("stride", STRIDES.indexOf(state.stride));
  showChoice("syntax", Number(notation.syntax === "intel"));
  showChoice("base", Number(notation.isHex));
  showListing("source-body", String(state.file), () => sourceListing(state.file));
  drawStory();
  drawQuiz();
  if (state.stage === "running") {
    const routine = selected?.routine ?? code?.routine ?? facts.linked.functions[0];
    drawCode(routine, selected?.routine ? selected.position : code?.instruction);
    drawRunning();
  } else {
    drawStage();
  }

  const ran = linesOfStep(run.step);
  const next = linesOfStep(run.step + 1);
  moveClass("ran", ran);
  moveClass("next", next);
  moveClass("marked", state.selection ? withKey(byId("main"), state.selection) : []);
  if (followed === "step") (ran.length ? ran : next).forEach(bringIntoView);
  for (const pane of followed === "selection" ? document.querySelectorAll(".body") : []) {
    if (!pane.contains(document.activeElement)) bringIntoView(pane.querySelector(".marked"));
  }
  if (state.stage === "running") drawArrows();
  clearTimeout(addressTimer);
  addressTimer = setTimeout(writeFragment, ADDRESS_DELAY);
}

// ---- The fragment

function writeFragment() {
  const fields = new URLSearchParams({
    step: String(facts.firstStep + run.step),
    stage: state.stage,
  });
  if (state.selection) fields.set("select", state.selection);
  history.replaceState(null, "", `#${fields.toString().replaceAll("%3A", ":")}`);
}

function readFragment() {
  const fields = new URLSearchParams(location.hash.slice(1));
  const step = Math.trunc(Number(fields.get("step")) || 0) - facts.firstStep;
  state.stage = STAGES.find(({ name }) => name === fields.get("stage"))?.name ?? "running";
  state.selection = fields.get("select") ?? "";
  quiz.seen = Math.max(quiz.seen, Math.min(step, run.last));
  run.goTo(Math.min(Math.max(step, 0), run.last));
  draw("step");
  if (state.stage !== "running") draw("selection");
  drawTimeline();
}

// ---- Actions

/** @param {number} step */
function moveTo(step) {
  run.goTo(Math.min(Math.max(step, 0), run.last, quiz.seen));
  hideTip();
  draw("step");
  if (step > quiz.seen) byId("answer").focus();
}

/** @param {number} direction @param {boolean} skipsCalls */
function takeStep(direction, skipsCalls) {
  moveTo(nextStop(direction, state.stride, skipsCalls));
}

/** @param {string} key */
function select(key) {
  state.selection = key === state.selection ? "" : key;
  draw("selection");
}

/** @param {number} index */
function chooseStage(index) {
  state.stage = STAGES[index]?.name ?? state.stage;
  hideTip();
  draw(state.selection ? "selection" : state.stage === "running" ? "step" : "nothing");
  drawTimeline();
}

/** @param {EventTarget | null} target */
function activate(target) {
  const element = target instanceof Element && target.closest("[data-item]");
  const meaning = element ? meanings.get(element) : undefined;
  if (meaning?.act) meaning.act();
  else if (meaning?.keys) select(meaning.keys[0]);
}

function hideTip() {
  byId("tip").hidden = true;
  document.querySelector("[aria-describedby]")?.removeAttribute("aria-describedby");
}

/** @param {EventTarget | null} target */
function showTip(target) {
  hideTip();
  let element = target instanceof Element ? target : null;
  while (element && !meanings.get(element)?.tip) element = element.parentElement;
  if (!element) return;
  const tip = byId("tip");
  tip.textContent = meanings.get(element)?.tip?.() ?? "";
  tip.hidden = false;
  element.setAttribute("aria-describedby", "tip");
  const { left, top, bottom } = element.getBoundingClientRect();
  const gap = 6;
  const fitsBelow = bottom + gap + tip.offsetHeight < innerHeight;
  tip.style.left = "0";
  tip.style.left = `${Math.min(left + gap, innerWidth - tip.offsetWidth - gap)}px`;
  tip.style.top = `${fitsBelow ? bottom + gap : top - gap - tip.offsetHeight}px`;
}

/** Starts from the current line, if the pane has one. @param {number} direction */
function moveFocus(direction) {
  const focused = document.activeElement;
  const pane = focused?.closest(".body");
  const items = /** @type {HTMLElement[]} */ ([...(pane?.querySelectorAll("[data-item]") ?? [])]);
  const start = pane?.querySelector(".ran, .next") ?? items[0];
  const next =
    focused === pane
      ? items.find((each) => each === start)
      : items[items.findIndex((each) => each === focused) + direction];
  next?.focus();
  if (next) showTip(next);
  return items.length > 0;
}

/** Returns whether the key has been dealt with. @param {KeyboardEvent} event */
function pressKey({ key, shiftKey, target }) {
  /** @type {Record<string, () => void>} */
  const moves = {
    ArrowLeft: () => takeStep(-1, shiftKey),
    ArrowRight: () => takeStep(1, shiftKey),
    Home: () => moveTo(0),
    End: () => moveTo(run.last),
  };
  const isOnItem = target instanceof HTMLElement && "item" in target.dataset;
  if (key === "ArrowUp" || key === "ArrowDown") return moveFocus(key === "ArrowUp" ? -1 : 1);
  if (moves[key] && state.stage === "running") moves[key]();
  else if (/^[1-7]$/.test(key)) chooseStage(Number(key) - 1);
  else if ((key === "Enter" || key === " ") && isOnItem) activate(target);
  else if (key === "Escape" && !byId("tip").hidden) hideTip();
  else if (key === "Escape") select("");
  else if (key === "?") showHelp();
  else return false;
  return true;
}

function showHelp() {
  /** @type {HTMLDialogElement} */ (byId("help")).showModal();
}

function switchTheme() {
  const { dataset } = document.documentElement;
  const isDark = dataset.theme
    ? dataset.theme === "dark"
    : matchMedia("(prefers-color-scheme: dark)").matches;
  dataset.theme = isDark ? "light" : "dark";
  drawTimeline();
}

function goToNextHazard() {
  const steps = [...hazards.keys()];
  moveTo(steps.find((step) => step > run.step) ?? steps[0]);
}

// ---- Starting

/** Changes a setting, and draws the page again. @param {(index: number) => unknown} change */
function setting(change) {
  return (/** @type {number} */ index) => {
    change(index);
    draw("nothing");
  };
}

function offerControls() {
  offerChoice(
    "stages",
    STAGES.map(({ title }) => title),
    chooseStage,
  );
  offerChoice(
    "files",
    facts.sources.map(({ name }) => name),
    setting((index) => (state.file = index)),
  );
  offerChoice(
    "stride",
    STRIDES,
    setting((index) => (state.stride = STRIDES[index])),
  );
  offerChoice(
    "syntax",
    ["AT&T", "Intel"],
    setting((index) => (notation.syntax = index ? "intel" : "att")),
  );
  offerChoice(
    "base",
    ["dec", "hex"],
    setting((index) => (notation.isHex = index === 1)),
  );
  /** @type {Record<string, (event: MouseEvent) => void>} */
  const clicks = {
    first: () => moveTo(0),
    back: (event) => takeStep(-1, event.shiftKey),
    forward: (event) => takeStep(1, event.shiftKey),
    last: () => moveTo(run.last),
    main: (event) => activate(event.target),
    theme: switchTheme,
    reveal: () => answerQuiz(undefined),
    "help-button": showHelp,
    "next-hazard": goToNextHazard,
    "save-svg": () => savePicture(svgPicture(), "image/svg+xml", "svg"),
    "save-text": () => savePicture(textPicture(), "text/plain", "txt"),
  };
  for (const [id, click] of Object.entries(clicks)) byId(id).addEventListener("click", click);
}

function listen() {
  const answer = /** @type {HTMLInputElement} */ (byId("answer"));
  addEventListener("keydown", (event) => {
    const isTyping = event.target === answer && event.key !== "Escape";
    if (
      isTyping ||
      event.ctrlKey ||
      event.altKey ||
      event.metaKey ||
      document.querySelector("dialog[open]")
    )
      return;
    if (pressKey(event)) event.preventDefault();
  });
  byId("quiz").addEventListener("submit", (event) => {
    event.preventDefault();
    if (answer.value.trim()) answerQuiz(answer.value);
  });
  slider.addEventListener("input", () => moveTo(Number(slider.value)));
  addEventListener("mousemove", (event) => showTip(event.target));
  addEventListener("focusout", hideTip);
  addEventListener("hashchange", readFragment);
  byId("main").addEventListener("scroll", drawArrows, { capture: true });
  addEventListener("resize", () => {
    drawArrows();
    drawTimeline();
  });
  matchMedia("(prefers-color-scheme: dark)").addEventListener("change", drawTimeline);
}

function openPage() {
  readRun();
  const command = [facts.title, facts.options, facts.arguments.length && "--", ...facts.arguments]
    .filter(Boolean)
    .join(" ");
  document.title = `${facts.title} \u00b7 vitro explain`;
  byId("title").textContent = command;
  byId("about").textContent =
    `Recorded from ${command}, on this emulated processor: ${facts.model}.`;
  byId("next-hazard").hidden = hazards.size === 0;
  byId("next-hazard").textContent = `\u26a0 ${counted(hazards.size, "bad write")}`;
  slider.max = String(run.last);
  offerControls();
  listen();
  readFragment();
}

openPage();
