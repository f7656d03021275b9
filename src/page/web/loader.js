// The facts of a large page are deflated, and must be unpacked before the other scripts start.

/** @param {() => void} start */
async function whenUnpacked(start) {
  const element = /** @type {HTMLElement} */ (document.getElementById("facts"));
  const text = element.textContent ?? "";
  if (text[0] !== "{") {
    const packed = await fetch(`data:;base64,${text}`);
    const unpacked = packed.body?.pipeThrough(new DecompressionStream("deflate"));
    element.textContent = await new Response(unpacked).text();
  }
  start();
}
