/* Clicks through the page at the address given, and prints as JSON how many milliseconds each click
 * took to repaint, and the size of the largest answer. repaint.py runs it. */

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

const [address, runs] = process.argv.slice(2);
const browser = await launchChromium();
const page = await browser.newPage({ viewport: { width: 1440, height: 900 } });
const clicks = Object.fromEntries(Object.keys(CLICKS).map((name) => [name, []]));
let largestAnswer = 0;

await page.addInitScript(timeClicks);
for (let run = 0; run < Number(runs); run++) {
    await page.goto(address);
    await page.waitForSelector("main:not(:has([aria-busy=true]))");
    await page.waitForSelector("aside:not(:has([aria-busy=true]))");
    for (const [name, click] of Object.entries(CLICKS)) {
        await click(page);
        clicks[name].push(await page.evaluate(() => window.lastClick));
    }
    const sizes = await page.evaluate(() =>
        performance.getEntriesByType("resource").map((entry) => entry.decodedBodySize),
    );
    largestAnswer = Math.max(largestAnswer, ...sizes);
}
await browser.close();
console.log(JSON.stringify({ clicks, largestAnswer }));
