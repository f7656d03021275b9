// Usage: node browser.js CHROMIUM FOLDER
// Drives the pages in FOLDER as a reader would, and prints each check's failure, or "", as JSON.
// A console error or a request for anything but the page fails the check in which it happens.
const assert = require("node:assert/strict");
const { readFileSync } = require("node:fs");
const { pathToFileURL } = require("node:url");
const { chromium } = require("playwright-core");

const [executablePath, folder] = process.argv.slice(2);
const checks = new Map();
let page;

function check(name, body) {
  checks.set(name, body);
}

async function open(name, fragment = "") {
  await page.goto("about:blank");
  await page.goto(`${pathToFileURL(`${folder}/${name}.html`)}#${fragment}`);
  await page.waitForSelector("#story p");
}

async function press(...keys) {
  for (const key of keys) await page.keyboard.press(key);
}

const text = async (selector) =>
  (await page.locator(selector).allInnerTexts()).join(" ").replace(/\s+/g, " ");
const shows = async (selector, pattern) => assert.match(await text(selector), pattern);
const step = async () => Number(await page.inputValue("#slider"));

// Steps on until the story matches.
async function reach(pattern) {
  const isFound = await page.evaluate((source) => {
    const told = () => new RegExp(source).test(document.getElementById("story").textContent);
    for (let left = 500; left && !told(); left--) document.getElementById("forward").click();
    return told();
  }, pattern.source);
  assert.ok(isFound, `no step matches ${pattern}`);
}

check("stepping both ways", async () => {
  await open("shop");
  const start = await text("main");
  await reach(/750.* sum/);
  await shows("#stack .row:has(.changed)", /sum unset ?750/);
  await shows("#source .ran", /long sum =/);
  const there = await text("main");
  await press("ArrowRight", "ArrowRight", "ArrowLeft", "ArrowLeft");
  assert.equal(await text("main"), there);
  await press("End");
  await shows("#output", /due 790/);
  await shows("#data", /sold 790/);
  await shows("#story", /exit status 0/);
  await press("Home");
  assert.equal(await text("main"), start);
});

check("stepping over calls and by lines", async () => {
  await open("shop");
  await reach(/called cost/);
  await press("ArrowLeft");
  const before = await step();
  await press("Shift+ArrowRight");
  await shows("#registers", /rax \S* ?790/);
  await shows("#stack .stale", /cost.*sum 750/);
  await press("Shift+ArrowLeft");
  assert.equal(await step(), before);
  await press("Home");
  await page.click("#stride >> text=line");
  await press("ArrowRight", "ArrowRight");
  await shows("#source .next", /due = cost/);
});

check("a selection is marked at every stage", async () => {
  await open("shop");
  await page.click("#source span[data-item] >> text=due");
  await shows("#code .marked", /mov %rax,-8\(%rbp\)/);
  await shows("#stack .row.marked", /due/);
  for (const key of "12345") {
    await press(key);
    await shows("#stage .marked", key < 3 ? /due/ : /%rax, ?-8\(%rbp\)/);
  }
  await press("6");
  await page.click("#code .line:has-text('leave') .gutter");
  await shows("#source .marked", /^11 }$/);
  await press("3");
  await shows("#stage .marked", /^11 leave$/);
});

check("a value leads to the step that wrote it", async () => {
  await open("shop", "step=999");
  await page.click("#data .cell >> text=790");
  await shows("#source .ran", /sold \+= due/);
  await shows("#data del", /^0$/);
});

check("a hole shows its arithmetic", async () => {
  await open("shop", "stage=object");
  await shows("#stage .line:has-text('call'):has-text('cost')", /e8 00 00 00 00/);
  await page.click("#stage .line:has-text('call'):has-text('cost') .hole");
  const [, plus, addend, minus, value] = /= (\w+) \+ \((-4)\) - (\w+) = (\w+)/
    .exec(await text("#story"))
    .map(Number);
  assert.equal(plus + addend - minus, value);
  await press("5");
  await shows(
    "#stage .hole.marked",
    new RegExp(`^${value.toString(16).padStart(2, "0")} 00 00 00$`),
  );
});

check("hovering explains", async () => {
  await open("shop");
  await page.hover("#code .keyword >> text=push");
  await shows("#tip", /stack pointer down.*55: opcode/);
  await page.hover("#registers .name >> text=rdi");
  await shows("#tip", /argument 1/);
  await page.click("text=Intel");
  await page.click("#base >> text=hex");
  await shows("#code", /sub rsp,0x20/);
});

check("the keyboard reaches and selects", async () => {
  await open("shop");
  for (let left = 20; left && !(await page.locator("#code-body:focus").count()); left--)
    await press("Tab");
  await press("ArrowDown", "ArrowDown", "Enter");
  await shows("#code .marked", /mov %rsp,%rbp/);
  await shows("#tip", /Copies a value/);
  assert.match(await page.locator("footer").ariaSnapshot(), /status[^]*slider "Step"/);
  await press("Escape", "Escape");
  assert.equal(await page.locator(".marked").count(), 0);
});

check("the fragment holds the step, stage and selection", async () => {
  await open("shop", "step=7&stage=linked&select=symbol:fee");
  await shows("#stage .marked", /fee/);
  await press("6", "ArrowRight");
  await page.waitForURL(/#step=8&stage=running&select=symbol:fee$/);
  await open("shop", 'step=x&stage=y&select="]');
  assert.equal(await step(), 0);
});

check("the stack is saved as text and SVG", async () => {
  await open("shop");
  await reach(/750.* sum/);
  for (const [button, pattern] of [
    ["#save-text", /-8 \| sum +\| 750\n/],
    ["[aria-label='Save the frame of cost as Text']", /^cost [^]*750\n[^]*main's pen\n$/],
    ["#save-svg", /^<svg .*750.*<path /],
  ]) {
    await page.hover("#stack .current");
    const [download] = await Promise.all([page.waitForEvent("download"), page.click(button)]);
    assert.match(readFileSync(await download.path(), "utf8"), pattern);
  }
});

check("recursion, a list and a struct by value", async () => {
  await open("recursion");
  await reach(/returned/);
  await shows("#stack", /n 4 .*n 3 .*n 2 .*stale.*n 1/);
  await open("list");
  await reach(/printf/);
  await shows(
    "#data",
    /value 10 .*next NULL .*value 20 .*next . block 1 .*value 30 .*next . block 2/,
  );
  assert.equal(await page.locator("#shafts .shaft").count(), 4);
  await open("by_value");
  await reach(/returned/);
  await shows("#stack", /crate.width 2/);
  await press("ArrowLeft");
  await shows("#stack", /box.width 3/);
});

check("overruns are flagged with what they overwrote", async () => {
  await open("overrun");
  await page.click("#next-hazard");
  await shows(".hazard", /past the end of name \(8 bytes\), over is_admin \(was 0\)/);
  await reach(/over return address \(was main\+\d+\)/);
  await press("End");
  await shows("#story", /SIGSEGV/);
  await open("spill");
  await shows("#next-hazard", /2 memory errors/);
  await page.click("#next-hazard");
  await shows("#story", /strcpy.*past the end of name .*over guard \(was 5\)/);
  await page.click("#next-hazard");
  await shows(".hazard", /past the end of block 1 \(8 bytes\)/);
});

// What the page says at each memory error, in order.
function errors() {
  return page.evaluate(() => {
    const button = document.getElementById("next-hazard");
    return Array.from({ length: parseInt(button.textContent.slice(1)) }, () => {
      button.click();
      return document.querySelector(".hazard").textContent.slice(2);
    }).join("\n");
  });
}

check("every kind of stray access is flagged, on each target", async () => {
  const expected = [...readFileSync(`${folder}/astray.c`, "utf8").matchAll(/; \/\/ (.*)/g)];
  for (const name of ["astray", "astray_i386", "astray_aarch64"]) {
    await open(name);
    assert.match(
      await errors(),
      new RegExp(`^${expected.map(([, words]) => words).join(".*\n")}.*$`),
    );
  }
  await open("astray_optimised");
  assert.match(await errors(), /past the end of row [^]*past the end of block 2 [^]*was freed/);
  for (const name of ["overrun_i386", "overrun_aarch64"]) {
    await open(name);
    assert.match(await errors(), /past the end of name \(8 bytes\), over is_admin/);
  }
});

check("values of every kind are shown, on each target", async () => {
  for (const name of ["kinds_i386", "kinds_aarch64", "kinds"]) {
    await open(name, "show=c");
    await reach(/puts/);
    await shows("#stack", /argv . argv\[0\] count 3 squares 0 1 4 .*grid\[1\] 3 4 5 third 0.3{18}/);
    await shows("#stack", /huge -1.5e\+4000 inside . squares\[2\] action twice line . block 1/);
    await shows("#data", /thread's own calls 4 .*block 1 < i > \\n \\0/);
    await shows("#output", /ready/);
  }
  await shows("#data", /argv\[1\] . string 1 .*string 1 w o r d \\0/);
  await open("kinds");
  await reach(/called printf/);
  await shows("#output", /still buffered ready/);
  await page.evaluate(() => {
    const isLoaded = () => /st0.*-1.5e/.test(document.getElementById("registers").textContent);
    for (let left = 300; left && !isLoaded(); left--) document.getElementById("forward").click();
  });
  await shows("#registers", /st0 empty ?-1.5e\+4000/);
});

check("C alone goes by lines, and draws a tree", async () => {
  await open("tree");
  await press("c", "End");
  assert.ok(await page.isHidden("#code"));
  await shows("#story", /never freed 6 blocks/);
  const [root, left, right] = await Promise.all(
    [1, 2, 3].map((number) => page.locator(`#data h3:has-text('block ${number}')`).boundingBox()),
  );
  assert.ok(left.x < root.x && root.x < right.x && root.y < left.y && left.y === right.y);
  await press("Home");
  await reach(/called insert/);
  await shows("#story", /set tree to NULL; set key to 50/);
  await reach(/set block 1.key to 50/);
});

check("the other targets have their own machines", async () => {
  await open("shop_i386");
  await reach(/750.* sum/);
  await shows("#stack", /cost's it . main's pen .*return address main\+\d+ .*saved %ebp/);
  await page.hover("#code .keyword >> text=push");
  await shows("#tip", /down 4 bytes/);
  await open("shop_aarch64");
  await reach(/called cost/);
  await shows("#registers", /x30 \S* ?main\+\d+/);
  await reach(/750.* sum/);
  await shows("#stack", /main .*return address .*saved x29 .*cost.*sum unset ?750/);
  await page.hover("#code .keyword >> text=bl");
  await shows("#tip", /in x30.*100101: opcode/);
  await press("4");
  await page.click("#stage .line:has-text('bl'):has-text('cost') .hole");
  await shows("#story", /S \+ A - P.*holds bits 2 to 27/);
  await open("targets", "stage=compare");
  await shows("tr:has-text('variable sum')", /-8\(%rbp\) \[sp, #\d+\]/);
});

check("a large program keeps what ran", async () => {
  await open("large");
  await reach(/called f1499/);
  await press("ArrowRight");
  await shows("#source .ran", /int f1499/);
  await page.click("#source >> text=earlier lines");
  await shows("#source", /int f1470/);
  await press("3");
  await shows("#stage", /too large/);
});

check("dangling pointers are marked", async () => {
  await open("dangling");
  await page.click("#next-hazard");
  await shows(".hazard", /block 1, which was freed/);
  await shows(".cell.dangling", /dangling: block 1 .*dangling: choose's local/);
});

check("sound programs are not flagged", async () => {
  for (const name of ["sound_i386", "sound_aarch64", "sound_optimised", "sound"]) {
    await open(name, "step=99999");
    assert.ok(await page.isHidden("#next-hazard"), name);
  }
  await press("ArrowLeft", "ArrowLeft");
  await shows("#stack", /odd.ratio 0.1 .*odd.colour GREEN .*odd.high -3 .*odd.low 5/);
  await shows("#stack", /second 5 6 7 8/);
});

check("two builds are compared", async () => {
  await open("optimise", "stage=compare");
  await shows("tr:has-text('variable a') >> nth=0", /\(%rbp\).*%edi/);
  await shows("tr:has-text('add(1, 2)')", /×1 call add.*inlined/);
  await open("optimise");
  await reach(/printf/);
  await page.click("#builds >> text=-O1");
  await page.waitForURL(/step=.*build=2$/);
  await shows("#source .ran", /printf/);
  await shows("#stack", /total constant 3/);
});

check("the quiz hides a step until it is predicted", async () => {
  await open("quiz");
  await press("End");
  assert.equal(await step(), 0);
  await shows("#question", /push %rbp, what will rsp hold/);
  const before = parseInt((await text("#registers .row:has-text('rsp') .cell")).slice(2), 16);
  await page.keyboard.type(`${(before - 8).toString(16)}\n`);
  await shows("#story", /Right.*1 of 1/);
  await page.keyboard.type("5\n");
  await shows("#story", /Not 5.*1 of 2/);
});

check("a page may start midway, or come from a recording", async () => {
  await open("midway");
  await shows("#stack", /due unset .*pen.qty 3 .*return address main.*cost.*it . main's pen/);
  await press("End");
  await shows("#story", /cut here: the limit of 5 steps/);
  await open("saved", "step=999");
  await shows("#source", /printf/);
  await shows("#output", /due 790/);
  await press("3");
  await shows("#stage", /Unknown/);
});

check("the user's text stays text", async () => {
  await open("text", "step=999");
  await shows("#source", /<\/script><img src/);
  await shows("#output", /<\/script><b>café<\/b>/);
  await shows("#output .typed", /<i>/);
  assert.equal(await page.locator("img, main b, main i").count(), 0);
});

check("a long function is followed to its end", async () => {
  await open("straight", "step=450");
  await shows("#code .ran", /\$448,/);
  assert.ok((await page.locator("#code .line").count()) < 200);
});

check("a full page is cut, and fits a small screen", async () => {
  await open("long", "step=60000");
  const there = await text("main");
  await press("End");
  await shows("footer", /cut here.*step 100,000 of 100,000 \(cut\)/);
  await page.locator("#slider").fill("60000");
  assert.equal(await text("main"), there);
  const size = () => [document.documentElement.scrollWidth, document.documentElement.scrollHeight];
  assert.deepEqual(await page.evaluate(size), [1024, 768]);
});

async function main() {
  const browser = await chromium.launch({
    executablePath,
    args: ["--disable-gpu", "--disable-quic"],
  });
  page = await browser.newPage({ viewport: { width: 1024, height: 768 } });
  let faults;
  page.on("pageerror", (error) => faults.push(error.stack));
  page.on("console", (message) => faults.push(message.text()));
  page.on("request", (request) => {
    if (!/^(file:.*\.html|data:)/.test(request.url())) faults.push(`requested ${request.url()}`);
  });
  const results = {};
  for (const [name, body] of checks) {
    faults = [];
    await body().catch((error) => faults.push(error.stack));
    results[name] = faults.join("\n");
  }
  await browser.close();
  console.log(JSON.stringify(results));
}

main();
