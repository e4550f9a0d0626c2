/* A slip, a quick hand or a long way down never costs the user their place. */

import assert from "node:assert/strict";
import { test } from "node:test";
import { click, open, parameters, press, settled, total } from "./harness.js";
import { liveBytes, ownLine, serveShop, through } from "./shop.js";
import { lineOf, trace } from "./traces.js";

const { url } = await serveShop();
const leak = trace("leak", "live-end");
const blocks = `${(await leak.serve()).url}?view=blocks&metric=allocated-bytes`;
const REFUSED = { failures: /status of 400/ };

test("a mistyped pattern stays in its box with the reason, and so does the page", async (t) => {
    const page = await open(t, `${url}?at=end&focus=shop.ml:49`, REFUSED);
    const box = page.getByLabel("Filter pattern");
    await box.fill("shop.ml:(29");
    await press(page, "Enter");
    assert.match(await page.getByRole("alert").textContent(), /a \( is not closed/);
    assert.equal(await box.inputValue(), "shop.ml:(29");
    assert.equal(await total(page), liveBytes(through(49)));

    await box.fill("shop.ml:29");
    await press(page, "Enter");
    assert.equal(await page.getByRole("alert").count(), 0);
    assert.equal(await total(page), liveBytes(through(29)));
});

test("a mistyped block filter does too", async (t) => {
    const page = await open(t, blocks, REFUSED);
    const box = page.getByLabel("Size", { exact: true });
    await box.fill("64-128");
    await press(page, "Enter");
    assert.match(await page.getByRole("alert").textContent(), /'64-128' is not a range/);
    await page.getByLabel("Promoted", { exact: true }).check();
    assert.equal(await total(page), leak.sample * leak.expected.promoted_samples);
    assert.equal(await box.inputValue(), "64-128");
});

test("a link with a bad filter loses only that filter", async (t) => {
    const page = await open(t, `${url}?at=end&focus=(&focus=shop.ml:49`, REFUSED);
    assert.match(await page.locator(".view .message").textContent(), /cannot be shown: .*\(/);
    await click(page.locator(".view").getByRole("button", { name: "Remove this pattern" }));
    assert.equal(await total(page), liveBytes(through(49)));
});

test("the first click after typing a block filter counts", async (t) => {
    const page = await open(t, blocks);
    await page.getByLabel("Size", { exact: true }).fill("1..");
    // A hand is slower than the server.
    await page.getByLabel("Promoted", { exact: true }).hover();
    const answered = page.waitForResponse(/size=1\.\./);
    await page.mouse.down();
    await answered;
    await page.evaluate(() => new Promise(requestAnimationFrame));
    await page.mouse.up();
    await page.waitForURL(/size=1/);
    assert.equal(await total(page), leak.sample * leak.expected.promoted_samples);
});

test("Enter in the table drills on, and does not sort", async (t) => {
    const page = await open(t, `${url}?by=line&user-code=1&at=end`);
    await press(page, "v", "Enter", "Enter");
    assert.deepEqual(parameters(page).getAll("path"), ["shop.ml:29", "shop.ml:49"]);
    assert.equal(parameters(page).get("sort"), null);
    assert.equal(await total(page), liveBytes(ownLine(29)));
});

test("sixty open rows and a zoom of 5,000 boxes survive a reload", async (t) => {
    const deep = trace("deep", "live-end");
    const start = `${(await deep.serve()).url}?by=line&at=end`;
    const longest = deep.stacks.find(({ frames }) => frames.length > 20_000).frames.map(lineOf);

    const keys = longest.slice(0, 60).join("%09");
    const table = await open(t, `${start}&inverted=1&open=${keys}`);
    await click(table.locator("tr[aria-level='61'][aria-expanded] td.number").first());
    await table.reload();
    await settled(table);
    assert.ok((await table.locator("tr[aria-level='62']").count()) > 0);

    const route = longest.slice(0, 5000);
    const boxes = route.map((key) => `box=${encodeURIComponent(key)}`).join("&");
    const flame = await open(t, `${start}&view=flame#${boxes}`);
    await press(flame, "Backspace");
    await flame.reload();
    await settled(flame);
    assert.equal(await flame.locator(".crumbs .folded").textContent(), "4,995 more");
    assert.ok((await flame.locator(".crumbs").boundingBox()).height < 50);
    await flame.getByRole("img", { name: "Flame graph" }).hover({ position: { x: 20, y: 10 } });
    const within = (frames) => route.slice(0, -1).every((key, i) => lineOf(frames[i]) === key);
    const kilobytes = (deep.bytes(within) / 1000).toPrecision(3);
    assert.ok((await flame.getByRole("tooltip").textContent()).includes(`${kilobytes} kB`));
});
