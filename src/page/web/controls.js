// What the reader can do, by pointer and by keyboard.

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

/** C alone goes by lines. @param {boolean} showsMachine */
function showDetail(showsMachine) {
  if (showsMachine !== notation.showsMachine) state.stride = STRIDES[showsMachine ? 0 : 1];
  notation.showsMachine = showsMachine;
}

/** @param {number} index */
function chooseDetail(index) {
  showDetail(index === 1);
  moveTo(run.step);
}

/** Goes to the same visit to the same line in the other build. @param {number} index */
function chooseBuild(index) {
  if (index === chosenBuild) return;
  clearTimeout(addressTimer);
  writeFragment({ build: String(index + 1), at: placeInSource() });
  location.reload();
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
  else if (key === "c") chooseDetail(Number(!notation.showsMachine));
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

// ---- Wiring

/** Changes a setting, and draws the page again. @param {(index: number) => unknown} change */
function setting(change) {
  return (/** @type {number} */ index) => {
    change(index);
    draw("nothing");
  };
}

function offerControls() {
  offerChoice("detail", ["C", "machine"], chooseDetail);
  if (facts.builds.length > 1) offerChoice("builds", facts.builds.map(buildTitle), chooseBuild);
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
    "save-svg": () => savePicture(PICTURE_FORMS[0]),
    "save-text": () => savePicture(PICTURE_FORMS[1]),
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
  slider.addEventListener("input", () => moveTo(stopAtOrBefore(Number(slider.value))));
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
