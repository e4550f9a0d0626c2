/* Usage: node repaint.js RUNS ADDRESS...
 *
 * Clicks through the page at each address. For each it prints, in a JSON array, how many
 * milliseconds each click took to repaint, and the size of the largest answer. The pages take
 * turns, so that a busy spell slows them all alike. repaint.py runs it. */

import { launchChromium } from "../tests/browser/chromium.js";

/** Runs in the page: times from a click to the frame after the last panel has drawn. */
function timeClicks() {
    const isBusy = () => document.querySelector("[aria-busy=true]");
    const frame = () => new Promise((done) => requestAnimationFrame(() => setTimeout(done)));
    const panelChange = () =>
        new Promise((done) => {
            const observer = new MutationObserver(() => done(observer.disconnect()));
            observer.observe(document.body, { subtree: true, attributeFilter: ["aria-busy"] });
        });
    const repainted = async (start) => {
        do await panelChange();
        while (isBusy());
        await frame();
        return performance.now() - start;
    };
    addEventListener("pointerup", (event) => (window.lastClick = repainted(event.timeStamp)), true);
}

const CLICKS = {
    moment: (page) => page.locator(".chart canvas").click({ position: { x: 300, y: 30 } }),
    peak: (page) => page.getByRole("button", { name: "Peak" }).click(),
    "table row": (page) => page.locator("tr[aria-expanded] td.number").first().click(),
    band: (page) => page.locator(".legend .band").last().click(),
    breadcrumb: (page) => page.getByRole("link", { name: "Everything" }).click(),
    "flame graph": (page) => page.getByRole("tab", { name: "Flame graph" }).click(),
    "flame zoom": (page) => page.locator(".flame canvas").click({ position: { x: 5, y: 33 } }),
    callers: (page) => page.getByRole("tab", { name: "Callers" }).click(),
    source: (page) => page.getByRole("tab", { name: "Source" }).click(),
    "my code only": (page) => page.getByLabel("My code only").click(),
    table: (page) => page.getByRole("tab", { name: "Table" }).click(),
};

/** Opens the address, makes every click once, and adds what it measures to `result`. */
async function measure(page, address, result) {
    await page.goto(address);
    await page.waitForSelector("main:not(:has([aria-busy=true]))");
    await page.waitForSelector("aside:not(:has([aria-busy=true]))");
    for (const [name, click] of Object.entries(CLICKS)) {
        await click(page);
        result.clicks[name].push(await page.evaluate(() => window.lastClick));
    }
    const sizes = await page.evaluate(() =>
        performance.getEntriesByType("resource").map((entry) => entry.decodedBodySize),
    );
    result.largestAnswer = Math.max(result.largestAnswer, ...sizes);
}

const [runs, ...addresses] = process.argv.slice(2);
const browser = await launchChromium();
const page = await browser.newPage({ viewport: { width: 1440, height: 900 } });
const results = addresses.map(() => ({
    clicks: Object.fromEntries(Object.keys(CLICKS).map((name) => [name, []])),
    largestAnswer: 0,
}));

await page.addInitScript(timeClicks);
const turns = [...addresses.entries()];
for (let run = 0; run < Number(runs); run++) {
    for (const [i, address] of turns) await measure(page, address, results[i]);
    turns.reverse();
}
await browser.close();
console.log(JSON.stringify(results));
