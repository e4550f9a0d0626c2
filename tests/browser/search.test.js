/* No list is cut silently, and a search sees every stack. */

import assert from "node:assert/strict";
import { writeFileSync } from "node:fs";
import { join } from "node:path";
import { test } from "node:test";
import {
    SCRATCH,
    click,
    exact,
    open,
    parameters,
    press,
    rows,
    serve,
    settled,
    total,
    values,
} from "./harness.js";
import { liveBytes, serveNamedShop, through } from "./shop.js";
import { lineOf, megabytes, trace } from "./traces.js";

const typecheck = trace("typecheck-v1", "alloc");
const byLine = `${(await typecheck.serve()).url}?metric=allocated-bytes&by=line`;
const shop = await serveNamedShop();

async function search(page, text) {
    await page.getByLabel("Search").fill(text);
    await settled(page);
}

test("Callers counts all the callers, and shows them all", async (t) => {
    const subject = "typing/btype.ml:552";
    const callersIn = (frames) =>
        frames.filter((_, i) => lineOf(frames[i + 1]) === subject).map(lineOf);
    const callers = new Set(typecheck.stacks.flatMap(({ frames }) => callersIn(frames)));
    assert.ok(callers.size > 30);

    const page = await open(t, `${byLine}&view=callers&key=${subject}`);
    const side = page.getByRole("region", { name: "Called by" });
    assert.match(await side.locator("summary").textContent(), RegExp(`^${callers.size - 6} more`));
    await click(side.locator("summary"));
    const shown = await side.locator("li .name").allTextContents();
    const missing = [...callers].filter((caller) => !shown.includes(caller));
    const amounts = missing.map((one) => typecheck.bytes((all) => callersIn(all).includes(one)));
    const rest = megabytes(amounts.reduce((a, b) => a + b));
    await click(side.getByRole("link", { name: `${missing.length} more, with ${rest}` }));
    assert.deepEqual(new Set(await side.locator("li .name").allTextContents()), callers);
    assert.ok(await side.locator("li").last().isVisible());
});

test("the table's last row has what is left out, and leads past 1,000 rows", async (t) => {
    const page = await open(t, byLine);
    const shown = await page.locator("tr[aria-level] .name").allTextContents();
    const rest = typecheck.bytes((frames) => !shown.includes(lineOf(frames.at(-1))));
    assert.deepEqual(await values(page.locator("tr.remainder")), [rest]);

    const lines = new Set(typecheck.stacks.flatMap(({ frames }) => frames.map(lineOf)));
    assert.ok(lines.size > 1000);
    for (let step = 0; step < 3; step++) await click(page.locator("tr.remainder a"));
    assert.equal(await page.locator("tr[aria-level]").count(), lines.size);
    assert.equal(await page.locator("tr.remainder").count(), 0);
});

test("the flame graph finds a frame that is too small to draw, and goes to it", async (t) => {
    const name = "type_of_cstr";
    const matched = typecheck.bytes((frames) => frames.some((frame) => frame.includes(name)));
    const page = await open(t, `${byLine}&view=flame`);
    assert.match(await page.locator(".caption .cut").textContent(), /largest boxes are drawn/);
    await search(page, name.toUpperCase());
    const status = await page.locator(".found [role=status]").textContent();
    assert.ok(status.includes(`with ${megabytes(matched)}`), status);

    await press(page, "Enter");
    const found = typecheck.stacks.flatMap(({ frames }) =>
        frames.filter((one) => one.includes(name)),
    );
    assert.ok(found.map(lineOf).includes(await page.locator(".caption b").textContent()));
    assert.match(await page.locator(".found .which").textContent(), /^1 of/);
    assert.ok((await page.locator(".crumbs").boundingBox()).height < 50);
    await page.locator(".crumbs .folded").click();
    const depth = () => page.url().split("box=").length;
    const before = depth();
    await click(page.getByRole("menuitem").first());
    assert.equal(depth(), before - 3);
});

test("the table finds rows at any depth, and by either half of a label", async (t) => {
    const page = await open(t, `${shop.url}?by=function&inverted=1&at=end`);
    const inHandle = liveBytes((frames) => [48, 49, 50, 51].some((line) => through(line)(frames)));
    await search(page, "handle");
    assert.deepEqual(await values(rows(page, "Shop.handle").first()), [inHandle]);
    await press(page, "Enter", "Enter");
    assert.equal(await total(page), inHandle);
    assert.equal(await page.getByLabel("Search").inputValue(), "");

    const lines = await open(t, `${shop.url}?by=line&at=end&search=List.map`);
    const inMap = liveBytes((frames) => frames.some((frame) => frame.startsWith("list.ml,92,")));
    assert.equal((await values(rows(lines, "list.ml:92")))[1], inMap);
    await search(lines, "nowhere");
    assert.match(await lines.locator(".view .message").textContent(), /No name or place/);
});

test("a place can be focused on as the page prints it", async (t) => {
    const page = await open(t, `${shop.url}?at=end`);
    await page.getByLabel("Filter pattern").fill("shop.ml:29");
    await press(page, "Enter");
    assert.equal(await total(page), liveBytes(through(29)));
});

test("the timeline says how it chose its lanes, and leads to the longest call", async (t) => {
    // Forty functions make ten calls of 1 ms each, and one makes a single call of 5 ms.
    const record = (name, start, stop) =>
        `\\STATS\\${JSON.stringify({ name: `void ${name}()`, start, stop })}\\STATE\\\n`;
    const calls = Array.from({ length: 400 }, (_, i) =>
        record(`busy${i % 40}`, 2000 * i, 2000 * i + 1000),
    );
    const path = join(SCRATCH, "lanes.log");
    writeFileSync(path, [...calls, record("stall", 800_000, 805_000)].join(""));
    const page = await open(t, `${(await serve(path)).url}?view=timeline`);
    const note = await page.locator(".timeline .rest").textContent();
    assert.match(note, /30 functions with the largest totals\. 11 more, with 105 ms/);
    const stall = page.locator(".timeline tr", { hasText: "stall" });
    assert.equal(await stall.count(), 0);

    await click(page.getByRole("button", { name: "Longest" }));
    await click(stall.getByRole("link", { name: "5.00 ms" }));
    assert.equal(parameters(page).get("zoom"), "0.7995..0.805");
    assert.equal(await exact(page.locator(".selection .total")), 405_000);
});
