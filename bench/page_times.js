// Usage: node page_times.js CHROMIUM PAGE
// Prints the milliseconds that a page takes to open, and that the slowest of some far jumps takes.
// Both are processor time of the browser's main thread, up to the end of the layout.
const { pathToFileURL } = require("node:url");
const { chromium } = require("playwright-core");

const PLACES = [1, 0, 0.5, 0.99, 0.25, 0.75];

function jump(place) {
  const slider = document.getElementById("slider");
  slider.value = Math.round(place * slider.max);
  slider.dispatchEvent(new Event("input"));
  return document.body.offsetHeight;
}

async function main([executablePath, path]) {
  const browser = await chromium.launch({ executablePath, args: ["--disable-gpu"] });
  const page = await browser.newPage();
  const session = await page.context().newCDPSession(page);
  await session.send("Performance.enable", { timeDomain: "threadTicks" });
  const spent = async () => {
    const { metrics } = await session.send("Performance.getMetrics");
    return metrics.find(({ name }) => name === "ThreadTime").value * 1000;
  };
  await page.goto(pathToFileURL(path).href);
  await page.waitForFunction(() => document.querySelector("#story p")?.offsetHeight);
  const times = [await spent()];
  for (const place of PLACES) {
    await page.evaluate(jump, place);
    times.push(await spent());
  }
  await browser.close();
  const jumps = times.slice(1).map((time, index) => time - times[index]);
  console.log(times[0].toFixed(0), Math.max(...jumps).toFixed(0));
}

main(process.argv.slice(2));
