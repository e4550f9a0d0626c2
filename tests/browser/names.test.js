/* Names stay readable, and in order. */

import assert from "node:assert/strict";
import { test } from "node:test";
import { click, corpus, open, serve } from "./harness.js";
import { serveNamedShop } from "./shop.js";
import { trace } from "./traces.js";

const { url } = await serveNamedShop();
const wide = (width) => ({ screen: { viewport: { width, height: 900 } } });

/** The texts of those elements that are cut off, or broken over several lines. */
function cutTexts(page, selector) {
    return page.locator(selector).evaluateAll((all) => {
        const isCut = (element) => {
            const range = document.createRange();
            range.selectNodeContents(element);
            const text = range.getBoundingClientRect();
            const room = element.getBoundingClientRect();
            const cell = element.closest("td, li").getBoundingClientRect();
            return text.width > room.width + 1 || text.right > cell.right || text.height > 25;
        };
        return all.filter(isCut).map((element) => element.textContent);
    });
}

for (const width of [800, 1120]) {
    test(`at ${width} pixels a range's rows have their whole name and line`, async (t) => {
        const page = await open(t, `${url}?from=2&to=9`, wide(width));
        assert.ok((await page.locator("td .place").count()) > 3);
        assert.deepEqual(await cutTexts(page, "td :is(.name, .detail), .legend .place"), []);
    });
}

test("deep rows and the timeline's lanes keep their names at 800 pixels", async (t) => {
    const deep = await trace("deep", "live-end").serve();
    const keys = Array(30).fill("deep.ml:18").join("%09");
    const page = await open(
        t,
        `${deep.url}?by=line&at=end&open=deep.ml:8%09deep.ml:14%09${keys}`,
        wide(800),
    );
    assert.ok((await page.locator("tr[aria-level='31']").count()) > 0);
    assert.deepEqual(await cutTexts(page, "td :is(.name, .detail)"), []);

    const log = await serve(corpus("stats-log/raw.log"));
    const timeline = await open(t, `${log.url}?view=timeline`, wide(800));
    const cut = await cutTexts(timeline, ".timeline .name");
    assert.deepEqual(
        cut.filter((name) => !name.includes("(")),
        [],
    );
});

test("names sort by the numbers in them", async (t) => {
    const server = await trace("deep", "alloc").serve();
    const page = await open(t, `${server.url}?metric=allocated-bytes&by=line&user-code=1`);
    await click(page.getByRole("button", { name: "Line", exact: true }));
    const names = await page.locator("td .name").allTextContents();
    const lines = names.map((name) => Number(name.split(":")[1]));
    assert.ok(lines[0] < 10 && lines.at(-1) > 10);
    assert.deepEqual(
        lines,
        [...lines].sort((a, b) => a - b),
    );
});
