/* The parts of one screen agree with each other. */

import assert from "node:assert/strict";
import { mkdirSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { test } from "node:test";
import {
    SCRATCH,
    chartPoint,
    click,
    colorAt,
    corpus,
    exact,
    open,
    parameters,
    press,
    rows,
    serve,
    total,
    values,
} from "./harness.js";
import { WORD, liveBytes, ownLine, peak, serveNamedShop, through } from "./shop.js";
import { trace } from "./traces.js";

const { url } = await serveNamedShop();
const NO_COLOR = "rgb(0, 0, 0)";
const styleOf = (locator, name) =>
    locator.evaluate((element, property) => getComputedStyle(element)[property], name);

test("a zoomed chart runs on to its edges, also with no snapshot in sight", async (t) => {
    for (const zoom of ["8.1..8.7", "8.05..8.2"]) {
        const page = await open(t, `${url}?by=line&user-code=1&zoom=${zoom}`);
        for (const along of [0.01, 0.99])
            assert.notEqual(await colorAt(page, await chartPoint(page, along, 0.13)), NO_COLOR);
    }
    // The last snapshot is at 10 s. What follows is shaded, and does not read as zero.
    const after = await open(t, `${url}?zoom=10.05..10.2`);
    assert.equal(await colorAt(after, await chartPoint(after, 0.1, 0.13)), "rgb(234, 238, 243)");
});

test("Peak is the peak that the chart marks, and a figure opens what it says", async (t) => {
    const page = await open(t, url);
    await click(page.locator(".suspect").first());
    await press(page, "c", "PageUp", "p");
    // Every session is kept, so this line is largest at the end.
    assert.equal(await total(page), liveBytes(ownLine(29)));
    assert.match(await page.locator(".selection .moment").textContent(), /at its peak/);
    assert.equal(
        await page.getByRole("button", { name: "Peak" }).getAttribute("aria-pressed"),
        "true",
    );

    await click(page.locator(".figure", { hasText: "Peak" }));
    assert.equal(await total(page), WORD * peak.live_words);
    await press(page, "1", "v", "Enter");
    assert.match(
        await page.locator(".selection .moment").textContent(),
        /the whole is at its peak/,
    );
});

test("zooming in centres on the selected peak", async (t) => {
    const page = await open(t, url);
    await press(page, "+", "+");
    const [start, end] = parameters(page).get("zoom").split("..").map(Number);
    assert.ok(Math.abs((start + end) / 2 - peak.time) < 0.01, `${start}..${end}`);
});

test("sorted by total, a row opens to its total, and its sparkline follows that", async (t) => {
    const page = await open(t, `${url}?by=line&at=end&sort=total`);
    const row = rows(page, "shop.ml:49").first();
    const whole = liveBytes(through(49));
    assert.equal((await values(row))[1], whole);
    assert.equal(await page.locator("th.trend").textContent(), "Total over time");

    await click(row.locator("td.number").first());
    assert.deepEqual(await values(page.locator("tr[aria-level='2']")), [whole]);
    const outer = rows(page, "shop.ml:76").first();
    assert.match(await outer.locator("polyline").getAttribute("points"), /^0,1\.000 .*,0\.000$/);

    await row.focus();
    await press(page, "Enter");
    assert.equal(await total(page), whole);
});

test("Before and After say whether they are self or total", async (t) => {
    const page = await open(t, `${url}?by=line&user-code=1&from=start&to=end`);
    const headings = () => page.locator("th.number").allTextContents();
    const row = rows(page, "shop.ml:49");
    const [self, all] = [liveBytes(ownLine(49)), liveBytes(through(49))];
    assert.deepEqual((await headings()).slice(0, 2), ["Self before", "Self after"]);
    assert.deepEqual(await values(row), [0, self, self, all]);
    await click(page.getByRole("button", { name: "Total change" }));
    assert.deepEqual((await headings()).slice(0, 2), ["Total before", "Total after"]);
    assert.deepEqual(await values(row), [0, all, self, all]);
});

test("Source from a caller opens at the call", async (t) => {
    const marked = (page) => page.locator(".marked .line-number").textContent();
    const query = "by=function&user-code=1&at=end";
    const table = await open(t, `${url}?${query}&path=Shop.create`);
    await table.locator(".legend .band").click({ button: "right" });
    await click(table.getByRole("menuitem", { name: "Source" }));
    assert.equal(await marked(table), "49");

    const callers = await open(t, `${url}?${query}&view=callers&key=Shop.remember`);
    await callers
        .locator(".neighbours")
        .getByRole("link", { name: "Shop.entry" })
        .click({ button: "right" });
    await click(callers.getByRole("menuitem", { name: "Source" }));
    assert.equal(await marked(callers), "76");
    assert.equal(await exact(callers.locator(".marked .value").last()), liveBytes(through(76)));
});

test("what shrank is shaded in the colour for less", async (t) => {
    const page = await open(t, `${url}?view=source&file=shop.ml&user-code=1&from=peak&to=end`);
    const shade = (line) => page.locator(`[data-line='${line}'] mark.self`).first();
    assert.match(await shade(80).getAttribute("style"), /--color: var\(--less\)/);
    assert.match(await shade(29).getAttribute("style"), /--color: var\(--more\)/);
});

test("no two bands share a colour, whatever was charted before", async (t) => {
    const server = await trace("typecheck-v1", "alloc").serve();
    const page = await open(t, `${server.url}?by=file`);
    for (const key of ["m", "m", "u", "m", "+", "+", "[", "u", "m", "0"]) {
        await press(page, key);
        const swatches = await page.locator(".legend .band .swatch").all();
        const colors = await Promise.all(swatches.map((one) => styleOf(one, "backgroundColor")));
        assert.equal(new Set(colors).size, colors.length);
    }
});

test("a histogram's bar narrows the filter, and keeps the moment", async (t) => {
    const server = await trace("phases", "alloc").serve();
    for (const query of ["metric=allocated-bytes&size=..40", "metric=live-bytes"]) {
        const page = await open(t, `${server.url}?view=blocks&${query}`);
        const bars = page.getByRole("region", { name: "By size" }).getByRole("link");
        const bar = bars.filter({ hasText: /B$/, has: page.locator(".number:not(:empty)") }).last();
        const inBar = await exact(bar.locator(".number"));
        await click(bar);
        assert.equal(await total(page), inBar);
    }
});

test("the lifetimes say how much was never freed", async (t) => {
    const leak = trace("leak", "live-end");
    const page = await open(t, `${(await leak.serve()).url}?view=blocks&metric=allocated-bytes`);
    const kept = ((leak.sample * leak.expected.live_samples_at_end) / 1e6).toFixed(1);
    const lifetimes = page.getByRole("region", { name: "By lifetime" });
    assert.ok((await lifetimes.textContent()).includes(`${kept} MB was never freed`));
    await click(lifetimes.getByRole("link").first());
    assert.match(await page.locator(".selection-links").textContent(), /never freed passes/);
});

test("a call that the zoom cuts has its whole length, and the keys reach it", async (t) => {
    const server = await serve(corpus("stats-log/checkpoint.log"));
    const page = await open(t, `${server.url}?view=timeline&search=checkpoint()`);
    await press(page, "v", "Enter", "+", "v", "ArrowRight");
    const tooltip = await page.getByRole("tooltip").textContent();
    assert.match(tooltip, /Length138 msOf that in sight75\.9 ms/);
});

test("Source shows the marked line, however far down it is", async (t) => {
    const directory = join(SCRATCH, "long");
    mkdirSync(join(directory, "typing"), { recursive: true });
    writeFileSync(join(directory, "typing/typecore.ml"), "let () = ()\n".repeat(6000));
    const server = await trace("typecheck-v1", "alloc").serve("--source-dir", directory);
    const page = await open(t, `${server.url}?view=source&file=typing/typecore.ml&line=5213`);
    const [code, line] = await Promise.all(
        [".code", ".marked"].map((selector) => page.locator(selector).boundingBox()),
    );
    assert.ok(line.y > code.y && line.y < code.y + code.height, `${line.y}`);
});

test("what shrank has a hollow bar", async (t) => {
    const server = await trace("phases", "alloc").serve();
    const page = await open(t, `${server.url}?view=blocks&from=peak&to=end`);
    const shrunk = page.locator(".histograms a", { has: page.locator(".number.less") });
    assert.ok((await shrunk.count()) > 0);
    assert.equal(await page.locator(".length.shrank").count(), await shrunk.count());
});
