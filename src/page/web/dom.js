// Making elements. The user's text only ever becomes text nodes.

/**
 * @typedef {Node | string | null | undefined | false} Child
 * @typedef {{keys?: string[], tip?: () => string, act?: () => void}} Meaning The first key is the
 *   one that a click selects, unless there is something else to do.
 */

/** @type {WeakMap<Element, Meaning>} */
const meanings = new WeakMap();

/** @param {string} id */
function byId(id) {
  return /** @type {HTMLElement} */ (document.getElementById(id));
}

/** @param {string} tag @param {string} classes @param {Child[]} children */
function make(tag, classes, ...children) {
  const element = document.createElement(tag);
  if (classes) element.className = classes;
  for (const child of children) if (child) element.append(child);
  return element;
}

/**
 * Lets an element be selected, explained, and reached by keyboard.
 * @param {HTMLElement} element
 * @param {Meaning} meaning
 */
function item(element, meaning) {
  meanings.set(element, meaning);
  element.dataset.item = "";
  element.tabIndex = -1;
  element.role = element.querySelector("[data-item]") ? "group" : "button";
  return marked(element, meaning.keys ?? []);
}

/**
 * Has an element marked while any of the keys is selected.
 * @param {HTMLElement} element
 * @param {string[]} keys
 */
function marked(element, keys) {
  if (keys.length) element.dataset.keys = keys.map(keyToken).join(" ");
  return element;
}

/** @param {string} key */
function keyToken(key) {
  return key.replace(/[\s"\\]/g, "_");
}

/** @param {Element} root @param {string} key */
function withKey(root, key) {
  return root.querySelectorAll(`[data-keys~="${keyToken(key)}"]`);
}

/** @param {string} text */
function note(text) {
  return make("p", "note", text);
}

/** @param {number} count @param {string} noun */
function counted(count, noun) {
  return `${count.toLocaleString("en")} ${noun}${count === 1 ? "" : "s"}`;
}

/**
 * Scrolls a pane only if the element is near its edge or beyond.
 * @param {Element | null | undefined} element
 */
function bringIntoView(element) {
  const pane = element?.closest(".body");
  if (!element || !pane) return;
  const inner = element.getBoundingClientRect();
  const outer = pane.getBoundingClientRect();
  if (inner.left > outer.right || inner.right < outer.left)
    pane.scrollLeft += inner.left - outer.left - (outer.width - inner.width) / 2;
  if (inner.top >= outer.top && inner.bottom <= outer.bottom - inner.height) return;
  pane.scrollTop += inner.top - outer.top - (outer.height - inner.height) / 2;
}

/**
 * Keeps the keyboard's place while a pane is drawn anew.
 * @param {HTMLElement} pane
 * @param {Node[]} children
 */
function refill(pane, children) {
  if (!pane.contains(document.activeElement)) return pane.replaceChildren(...children);
  const place = [...pane.querySelectorAll("[data-item]")].findIndex(
    (each) => each === document.activeElement,
  );
  pane.replaceChildren(...children);
  const successor = /** @type {HTMLElement | undefined} */ (
    pane.querySelectorAll("[data-item]")[place]
  );
  (successor ?? pane).focus({ preventScroll: true });
}

/**
 * Fills a group with buttons of which one is pressed.
 * @param {string} id @param {string[]} labels @param {(index: number) => void} choose
 */
function offerChoice(id, labels, choose) {
  const buttons = labels.map((label) => make("button", "", label));
  buttons.forEach((button, index) => button.addEventListener("click", () => choose(index)));
  byId(id).replaceChildren(...buttons);
}

/** @param {string} id @param {number} chosen */
function showChoice(id, chosen) {
  [...byId(id).children].forEach(
    (button, index) => (button.ariaPressed = String(index === chosen)),
  );
}
