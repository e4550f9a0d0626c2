/* The views and the filters, on a Spacetime profile. */

import assert from "node:assert/strict";
import { readFileSync } from "node:fs";
import { test } from "node:test";
import {
    click,
    colorAt,
    corpus,
    exact,
    open,
    parameters,
    press,
    rows,
    settled,
    total,
    values,
} from "./harness.js";
import { WORD, last, liveBytes, ownLine, serveShop, through } from "./shop.js";

const { url } = await serveShop();
const byOwnLine = `${url}?by=line&user-code=1&at=end`;

test("the table has self, total and share, sorts, and expands both ways", async (t) => {
    const page = await open(t, byOwnLine);
    const row = rows(page, "shop.ml:49");
    assert.deepEqual(await values(row), [liveBytes(ownLine(49)), liveBytes(through(49))]);
    const share = (100 * liveBytes(ownLine(49))) / (WORD * last.live_words);
    assert.equal(await row.locator(".share").textContent(), `${share.toFixed(1)}%`);
    assert.equal(await row.locator("svg.spark").count(), 1);

    await click(row.locator("td.number").first());
    await page.reload();
    const caller = page.locator("tr[aria-level='2']");
    assert.equal((await values(caller))[0], liveBytes(ownLine(49)));
    assert.match(await caller.textContent(), /shop\.ml:76/);

    await click(page.getByRole("button", { name: "Total" }));
    assert.deepEqual(await values(rows(page, "").first()), [0, liveBytes(through(76))]);

    await click(page.getByRole("button", { name: "Top down" }));
    await click(rows(page, "shop.ml:76").locator("td.number").first());
    assert.equal((await values(rows(page, "shop.ml:49")))[1], liveBytes(through(49)));
});

test("patterns come from the toolbar or a frame's menu, and can be removed", async (t) => {
    const page = await open(t, `${url}?at=end&by=file`);
    const inHashtbl = liveBytes((frames) => frames.some((frame) => frame.startsWith("hashtbl.ml")));
    await page.getByLabel("Filter pattern").fill("^hashtbl\\.ml$");
    await press(page, "Enter");
    assert.equal(await total(page), inHashtbl);
    await click(page.getByRole("button", { name: /^Remove focus/ }));

    await rows(page, "hashtbl.ml").click({ button: "right" });
    await click(page.getByRole("menuitem", { name: "Ignore" }));
    assert.equal(await total(page), WORD * last.live_words - inHashtbl);
    await press(page, "x");

    await rows(page, "hashtbl.ml").getByRole("button").click();
    await click(page.getByRole("menuitem", { name: "Hide" }));
    assert.equal(await total(page), WORD * last.live_words);
    assert.equal(await rows(page, "hashtbl.ml").count(), 0);
});

test("the flame graph zooms, searches and turns round", async (t) => {
    const page = await open(t, `${byOwnLine}&view=flame`);
    const canvas = page.getByRole("img", { name: "Flame graph" });
    const firstBox = { position: { x: 20, y: 33 } };
    const tooltip = async (bytes) => {
        const share = ((100 * bytes) / (WORD * last.live_words)).toFixed(1);
        await canvas.hover(firstBox);
        assert.ok((await page.getByRole("tooltip").textContent()).includes(`(${share}%)`));
    };
    await tooltip(liveBytes(through(76)));
    await click(page.getByRole("button", { name: "Bottom up" }));
    await tooltip(liveBytes(ownLine(29)));

    await click(canvas, firstBox);
    assert.match(await page.locator(".caption b").textContent(), /shop\.ml:29/);
    await page.getByLabel("Search").fill("ml:49");
    await settled(page);
    const matched = `with ${(liveBytes(through(49)) / 1e6).toPrecision(3)} MB`;
    assert.ok((await page.locator(".caption [role=status]").textContent()).includes(matched));
    const { x, y } = await canvas.boundingBox();
    assert.equal(await colorAt(page, [x + 2, y + 33]), "rgb(255, 213, 74)");
    await canvas.focus();
    await press(page, "Backspace");
    assert.equal(parameters(page).get("box"), null);
    await press(page, "ArrowDown", "ArrowDown", "Enter");
    assert.equal(parameters(page).getAll("box").length, 2);
});

test("callers and callees are merged over all stacks", async (t) => {
    const page = await open(t, `${byOwnLine}&view=callers`);
    const side = (name) => page.getByRole("region", { name, exact: true });
    await click(side("Called by").getByRole("link", { name: "shop.ml:49" }));
    assert.equal(await exact(side("Called by").locator(".number").first()), liveBytes(through(49)));
    assert.equal(await exact(side("Calls").locator(".number").first()), liveBytes(through(29)));
});

test("the GC figures follow the moment", async (t) => {
    const page = await open(t, `${url}?view=gc&at=end`);
    const caption = await page.locator("figcaption", { hasText: /^Heap bytes/ }).textContent();
    assert.equal(caption, `Heap bytes ${((WORD * last.heap_words) / 1e6).toFixed(1)} MB`);
});

test("with a base, values are differences, coloured by sign", async (t) => {
    const server = await serveShop("--base", corpus("spacetime/shop-fixed.spacetime"));
    const page = await open(t, `${server.url}?by=line&user-code=1`);
    const [before, after] = [liveBytes(ownLine(29), "shop-fixed"), liveBytes(ownLine(29))];
    const row = rows(page, "shop.ml:29");
    assert.deepEqual((await values(row)).slice(0, 3), [before, after, after - before]);
    assert.match(await row.locator("td.more").first().textContent(), /^\+/);
});

test("a download has the current selection", async (t) => {
    const page = await open(t, `${url}?at=end&focus=^hashtbl`);
    await page.getByRole("button", { name: "Download" }).click();
    const download = page.waitForEvent("download");
    await page.getByRole("menuitem", { name: "Folded stacks" }).click();
    const lines = readFileSync(await (await download).path(), "utf8")
        .trimEnd()
        .split("\n");
    assert.equal(
        lines.reduce((sum, line) => sum + Number(line.split(" ").at(-1)), 0),
        liveBytes((frames) => frames.some((frame) => frame.startsWith("hashtbl"))),
    );
});

test("at 800 pixels every view fits, and every control has a name", async (t) => {
    const page = await open(t, url, { screen: { viewport: { width: 800, height: 800 } } });
    for (const tab of await page.getByRole("tab").all()) {
        await click(tab);
        assert.ok(await page.evaluate(() => document.documentElement.scrollWidth <= innerWidth));
        const unnamed = /^\s*- (button|link|combobox|textbox|searchbox|checkbox)(:| \[|$)/m;
        assert.doesNotMatch(await page.locator("body").ariaSnapshot(), unnamed);
    }
});
