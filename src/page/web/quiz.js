// With --quiz, a step that the reader has not seen is taken only once they have predicted it.

/** @typedef {{prompt: string, answer: string, accepts: (reply: string) => boolean}} Question */

const quiz = {
  /** The furthest step that may be shown. */
  seen: facts.isQuiz ? 0 : Infinity,
  asked: 0,
  right: 0,
  verdict: "",
};

/**
 * A value may be given in any base, or as the page would show it.
 * @param {string} name
 * @param {Uint8Array} bytes
 * @param {string} answer
 * @returns {Question}
 */
function valueQuestion(name, bytes, answer) {
  const bits = bitsOf(bytes);
  /** @param {string} reply */
  const accepts = (reply) => {
    if ([answer, answer.replace(/^\.\.|'/g, "")].includes(reply)) return true;
    if (!/^-?(0x[\da-f]+|\d+)$/i.test(reply)) return false;
    const value = reply[0] === "-" ? -BigInt(reply.slice(1)) : BigInt(reply);
    return [32, bytes.length * 8].some((width) => BigInt.asUintN(width, value) === bits);
  };
  return { prompt: `what will ${name} hold?`, answer, accepts };
}

/** @param {string} prompt @param {string} answer @returns {Question} */
function wordQuestion(prompt, answer) {
  return { prompt, answer, accepts: (reply) => reply.toLowerCase() === answer };
}

/** About a variable if the step wrote one. The run is just after the step. */
function variableQuestion() {
  const write = run.writesOf(run.step).find((each) => each.kind === EVENT.write);
  const thing = write && thingAt(write.address, run.step);
  if (!write || thing?.use !== "variable") return undefined;
  const row = rowsOf(thing).find((each) => overlaps(each, write.address, 1));
  const index =
    row?.cells.findIndex((each) => each.address === write.address && each.size === write.size) ??
    -1;
  if (!row || index < 0) return undefined;
  const name = row.cells.length > 1 ? `${row.name}[${index}]` : row.name;
  return valueQuestion(name, run.read(write.address, write.size), row.cells[index].text);
}

/** @returns {Question} */
function nextQuestion() {
  const instruction = run.codeOf(run.step + 1)?.instruction;
  const before = shownRegisters.map(registerText);
  const following = run.counters[run.step] + (instruction?.bytes.length ?? 0) / 2;
  return run.visit(run.step + 1, () => {
    const jumps = run.address(COUNTER) !== following;
    const changed = shownRegisters.filter(
      (register, index) => register.kind === "general" && registerText(register) !== before[index],
    );
    const register = changed.find((each) => each === STACK_POINTER) ?? changed[0];
    if (instruction?.kind === "branch")
      return wordQuestion("will it jump, yes or no?", jumps ? "yes" : "no");
    const isOpaque = run.usesLibrary[run.step] || !register;
    const line = run.codeOf(run.step + 1)?.instruction.line;
    return (
      variableQuestion() ??
      (isOpaque
        ? wordQuestion("which line runs next (or none)?", String(line ?? "none"))
        : valueQuestion(register.name, run.registerBytes(register), registerText(register)))
    );
  });
}

function drawQuiz() {
  const code = run.codeOf(run.step + 1);
  const isAsking = run.step === quiz.seen && run.step < run.last && state.stage === "running";
  byId("quiz").hidden = !isAsking;
  if (!isAsking) return;
  const text = code ? instructionText(code.routine, code.instruction) : "the next instruction";
  byId("question").replaceChildren(
    make("b", "", "Predict: "),
    "after ",
    make("code", "", text),
    `, ${nextQuestion().prompt}`,
  );
}

/** @param {string | undefined} reply Nothing gives up. */
function answerQuiz(reply) {
  const { answer, accepts } = nextQuestion();
  const isRight = reply !== undefined && accepts(reply.trim());
  quiz.asked++;
  quiz.right += Number(isRight);
  const judgement = isRight
    ? "\u2713 Right:"
    : reply === undefined
      ? "It is"
      : `\u2717 Not ${reply}: it is`;
  quiz.verdict = `${judgement} ${answer}. ${quiz.right} of ${quiz.asked} so far.`;
  /** @type {HTMLInputElement} */ (byId("answer")).value = "";
  moveTo(++quiz.seen);
}
