// The words under the panes: what the last step, line or call did.

const MOST_DEEDS = 5;

/** The name of what is at an address, if it has one. @param {Extent | undefined} access */
function nameOfAccess(access) {
  const thing = access?.size ? thingAt(access.address, run.step) : undefined;
  if (!access || thing?.use !== "block") return undefined;
  return partsAt(thing, access.address).findLast((part) => contains(part, access))?.name;
}

/** Only the page knows the heap's blocks, so it puts their names in. @param {number} step */
function sentenceOf(step) {
  const written = nameOfAccess(run.writesOf(step).find((write) => write.kind === EVENT.write));
  const read = nameOfAccess({ address: run.readAddresses[step], size: run.readSizes[step] });
  return run
    .sentence(step)
    .replace(/the memory at \S+(?=[.,]$|, | from)/, (text) => written ?? text)
    .replace(/(?<=from )memory|(?<=compared )its operands/, (text) => read ?? text)
    .replace(/(?<!")\b0x[\da-f]{6,}/g, (text) => {
      const block = run.blockAt(Number(text), step);
      const kind = run.codeOf(step)?.instruction.kind;
      if (block?.address !== Number(text)) return text;
      return `${kind === "other" ? "the address of " : ""}block ${block.number}`;
    });
}

/** A call or a return without the machine's part in it. @param {number} step */
function deedOf(step) {
  const kind = run.codeOf(step)?.instruction.kind;
  if (kind !== "call" && kind !== "return" && !run.usesLibrary[step]) return [];
  const deed = sentenceOf(step)
    .replace(/(, and \w+ the return address.*|(\+\w+)?, which leaves the frame.*|\.)$/, "")
    .replace(/ in the library| to libc\.\S+$/, "");
  return deed.includes("get_pc_thunk") ? [] : [deed];
}

/** What all the steps after `since` came to. @param {number} since @param {string[]} changes */
function summaryOf(since, changes) {
  const deeds = [];
  for (let step = since + 1; step <= run.step && deeds.length <= MOST_DEEDS; step++)
    deeds.push(...deedOf(step));
  const isLeaving = run.depth(run.step) < run.depth(since);
  const all = isLeaving ? [...changes, ...deeds] : [...deeds, ...changes];
  const next = run.codeOf(run.step + 1)?.instruction.line;
  if (!all.length && !endsLine(run.step)) return "has changed no variable so far.";
  if (!all.length && next && run.codeOf(run.step)?.instruction.kind === "branch")
    return `tested its condition, which leads to line ${next}.`;
  if (!all.length)
    return next ? `changed no variable, and leads to line ${next}.` : "changed nothing.";
  return `${all.slice(0, MOST_DEEDS).join("; ")}${all.length > MOST_DEEDS ? "; and more" : ""}.`;
}

function hasCrashed() {
  return !facts.isCut && !/^exit/.test(facts.ending);
}

function endingText() {
  if (facts.isCut) return `The recording is cut here: ${facts.ending}.`;
  const kept = run.blocks.filter((block) => block.died === FOR_EVER).length;
  const leaks = kept && !hasCrashed() ? ` It never freed ${counted(kept, "block")}.` : "";
  const line = hasCrashed() && run.codeOf(run.last + 1)?.instruction.line;
  const cause = /(to|from) 0x\w{1,3},/.test(facts.ending)
    ? " The pointer was NULL, or next to it."
    : "";
  return `The program has ended${line ? ` at line ${line}` : ""}: ${facts.ending}.${cause}${leaks}`;
}

/** @param {number} since @param {string[]} changes @returns {Child[]} */
function stepStory(since, changes) {
  const { step } = run;
  const number = facts.firstStep + step;
  const name = run.codeOf(1)?.routine.name ?? "The program";
  const opening = `${name} is about to ${number ? "go on" : "start"}. Press \u2192 to take a step.`;
  const line = run.codeOf(since + 1)?.instruction.line;
  const title = state.stride === "line" && line ? `Line ${line} ` : `Steps up to ${number} `;
  const [heading, told] =
    state.stride === "instruction"
      ? [`Step ${number} `, step ? sentenceOf(step) : ""]
      : [title, summaryOf(since, changes)];
  const hazard = hazards.get(hazardSince(since));
  return [
    step === quiz.seen && quiz.verdict && make("p", "", quiz.verdict),
    step ? make("p", "", make("b", "", heading), told) : make("p", "", opening),
    hazard && make("p", "hazard", `\u26a0 ${hazard}`),
    step === run.last && make("p", hasCrashed() ? "hazard" : "", endingText()),
  ];
}

/** The first step with a hazard, after `since` and up to the current one. @param {number} since */
function hazardSince(since) {
  for (let step = since + 1; step <= run.step; step++) if (hazards.has(step)) return step;
  return NEVER;
}
