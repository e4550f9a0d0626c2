/* The first screen and the chart, on a Spacetime profile. */

import assert from "node:assert/strict";
import { test } from "node:test";
import {
    chartPoint,
    click,
    colorAt,
    corpus,
    corpusJson,
    drag,
    exact,
    open,
    parameters,
    press,
    rows,
    serve,
    total,
    values,
} from "./harness.js";
import { WORD, last, liveBytes, liveBytesAt, ownLine, peak, serveShop } from "./shop.js";

const { url } = await serveShop();
const DURATION = 10.25;
const megabytes = (words) => `${((WORD * words) / 1e6).toPrecision(3)} MB`;

test("the first screen has the figures, and a suspect leads to its line", async (t) => {
    const page = await open(t, url);
    assert.equal(await page.locator("h1").textContent(), "shop-leak.spacetime");
    assert.deepEqual(await page.locator(".figure b").allTextContents(), [
        "10.2 s",
        ...[peak.live_words, last.live_words, last.allocated_words].map(megabytes),
    ]);
    assert.match(await page.locator(".figure").first().textContent(), /CPU time/);
    assert.equal(await total(page), WORD * peak.live_words);
    assert.deepEqual(await page.locator(".suspect .where").allTextContents(), [
        "shop.ml:29",
        "shop.ml:49",
        "shop.ml:32",
    ]);
    await page.locator(".suspect code", { hasText: "Bytes.make 200" }).waitFor();

    await click(page.locator(".suspect").first());
    assert.equal(await total(page), liveBytes(ownLine(29)));
    assert.equal(await page.locator(".marked .line-number").textContent(), "29");
    assert.equal(await exact(page.locator(".marked .value").first()), liveBytes(ownLine(29)));
    assert.ok(
        (await page.locator(".marked mark.self").allTextContents()).includes("Bytes.make 200 't'"),
    );
});

test("the mended program has no suspect", async (t) => {
    const page = await open(t, (await serve(corpus("spacetime/shop-fixed.spacetime"))).url);
    assert.equal(await page.locator(".suspects h2").textContent(), "No leak found");
});

test("hovering shows a moment, and clicking selects it", async (t) => {
    const page = await open(t, url);
    const point = await chartPoint(page, 3 / DURATION, 0.95);
    await page.mouse.move(...point);
    const heading = page.locator(".tooltip .line").first();
    assert.equal(await heading.textContent(), `At 3.00 s${megabytes(liveBytesAt(3) / WORD)}`);
    await page.mouse.click(...point);
    assert.equal(await total(page), liveBytesAt(3));
    await click(page.getByRole("button", { name: "End", exact: true }));
    assert.equal(await total(page), WORD * last.live_words);
    await click(page.getByRole("link", { name: "serve", exact: true }));
    assert.equal(await total(page), liveBytesAt(1.25));
});

test("dragging gives the change over a range, which can be zoomed to", async (t) => {
    const page = await open(t, url);
    await drag(
        page,
        await chartPoint(page, 5 / DURATION, 0.5),
        await chartPoint(page, 2 / DURATION, 0.5),
    );
    assert.equal(await total(page), liveBytesAt(5) - liveBytesAt(2));
    assert.equal(await page.getByRole("button", { name: "Self change" }).count(), 1);

    await click(page.getByRole("link", { name: "Zoom to this range" }));
    assert.equal(parameters(page).get("zoom"), "2..5");
    await page.mouse.click(...(await chartPoint(page, 0.5, -0.05)));
    assert.equal(await total(page), liveBytesAt(3.5));
    await click(page.getByRole("button", { name: "Reset zoom" }));
    assert.equal(parameters(page).get("zoom"), null);
});

test("a band splits by its callers, and the history leads back", async (t) => {
    const page = await open(t, `${url}?by=line&user-code=1`);
    await page.mouse.click(...(await chartPoint(page, 9.95 / DURATION, 0.05)));
    assert.equal(await total(page), liveBytes(ownLine(29)));
    assert.match(await page.locator(".legend").textContent(), /shop\.ml:49/);

    await page.reload();
    assert.equal(await total(page), liveBytes(ownLine(29)));
    assert.match(await page.locator(".path b").textContent(), /shop\.ml:29/);
    await click(page.getByRole("link", { name: "Everything" }));
    assert.equal(await total(page), WORD * last.live_words);
    await page.goBack();
    assert.equal(await total(page), liveBytes(ownLine(29)));
});

test("a name has one colour in the chart and the table, in both themes", async (t) => {
    const page = await open(t, `${url}?by=line&user-code=1&at=end`, {
        screen: { deviceScaleFactor: 2 },
    });
    const swatch = rows(page, "shop.ml:29").locator(".swatch");
    const colors = new Set();
    for (let theme = 0; theme < 2; theme++) {
        const color = await swatch.evaluate((element) => getComputedStyle(element).backgroundColor);
        assert.equal(await colorAt(page, await chartPoint(page, 0.9, 0.05)), color);
        colors.add(color);
        await press(page, "t");
    }
    assert.equal(colors.size, 2);
    const canvas = page.locator(".chart canvas");
    assert.equal(await canvas.evaluate((element) => element.width / element.clientWidth), 2);
});

test("the keyboard does it all", async (t) => {
    const page = await open(t, url);
    await press(page, "e", "c", "ArrowLeft", "ArrowLeft");
    assert.equal(await total(page), liveBytesAt(9.5));
    await press(page, "Shift+ArrowLeft", "Shift+ArrowLeft");
    assert.equal(await total(page), liveBytesAt(9.5) - liveBytesAt(9));

    await press(page, "e", "v", "ArrowRight", "ArrowDown");
    assert.equal((await values(page.locator("tr:focus")))[0], liveBytes(ownLine(29)));
    await press(page, "ArrowLeft", "ArrowLeft", "Enter");
    assert.equal(await total(page), liveBytes(ownLine(29)));
    await press(page, "Backspace", "m", "m");
    assert.equal(await total(page), WORD * last.allocated_words);

    await press(page, "h", "s", "ArrowDown", "Enter");
    assert.equal(await total(page), liveBytes(ownLine(49)));
    await press(page, "?");
    assert.match(await page.getByRole("dialog").textContent(), /Next metric/);
    await press(page, "Escape");
    await page.getByRole("dialog").waitFor({ state: "detached" });
});

test("the heap's size is a line unless it would squash the bands, and has a switch", async (t) => {
    const page = await open(t, url);
    const line = page.getByRole("button", { name: "Heap size" });
    const justAbove = await chartPoint(page, 0.95, 0.78);
    assert.equal(await line.getAttribute("aria-pressed"), "true");
    const withLine = await colorAt(page, justAbove);
    await click(line);
    assert.equal(await line.getAttribute("aria-pressed"), "false");
    assert.notEqual(await colorAt(page, justAbove), withLine);
    assert.equal(await (await open(t, `${url}?focus=Shop`)).locator(".legend .heap").count(), 0);

    const zoo = await open(t, (await serve(corpus("spacetime/zoo.spacetime"))).url);
    const { snapshots } = corpusJson("spacetime/zoo.expected.json");
    const largest = WORD * Math.max(...snapshots.map((snapshot) => snapshot.heap_words));
    const squashing = zoo.locator(".legend .heap button");
    assert.equal(
        await squashing.textContent(),
        `Heap size, up to ${Math.round(largest / 1000)} kB`,
    );
    assert.equal(await squashing.getAttribute("aria-pressed"), "false");
    await press(zoo, "H");
    assert.equal(await squashing.getAttribute("aria-pressed"), "true");
});
