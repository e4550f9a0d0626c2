/* The first screen, and two runs side by side. */

import assert from "node:assert/strict";
import { test } from "node:test";
import {
    click,
    corpus,
    corpusJson,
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
import { WORD, last, liveBytes, ownLine, serveShop } from "./shop.js";
import { megabytes, trace } from "./traces.js";

const leak = trace("leak", "live-end");
const phases = trace("phases", "live-end");
const firstName = (page) => page.locator("tr[aria-level] .name").first().textContent();

test("a heap profile opens on the user's own lines, one step from everything", async (t) => {
    const { url } = await leak.serve();
    const page = await open(t, url);
    assert.equal(await firstName(page), "leak.ml:29");
    await press(page, "e");
    const atLine = leak.bytes((frames) => frames.includes("Leak.audit@leak.ml:29"));
    assert.equal((await values(rows(page, "leak.ml:29")))[0], atLine);

    await click(page.getByRole("link", { name: "Show all code" }));
    assert.equal(await firstName(page), "bytes.ml:42");
    await press(page, "h");
    assert.equal(await firstName(page), "leak.ml:29");

    assert.equal(await firstName(await open(t, `${url}?at=end`)), "Stdlib.Bytes.make");
});

test("the words of an address may be in any letter case", async (t) => {
    const { url } = await leak.serve();
    const page = await open(t, `${url}?view=TABLE&by=LINE&at=End&user-code=TRUE`);
    assert.equal(await firstName(page), "leak.ml:29");
});

test("with a base, both runs are charted, and a click is the same time in both", async (t) => {
    const page = await open(t, (await leak.serve("--base", phases.path)).url);
    const plots = page.locator(".chart canvas");
    assert.equal(await plots.count(), 2);
    const inBase = phases.sample * phases.expected.live_samples_at_end;
    assert.equal(await total(page), leak.sample * leak.expected.live_samples_at_end - inBase);

    // A click on the peak selects its tick. By then the base has long been level.
    const { peak_time_us, peak_live_samples } = leak.expected;
    const start = peak_time_us / 1e6 - 0.1;
    await page.goto(`${page.url()}&zoom=${start}..${start + 0.2}`);
    await settled(page);
    const { width } = await plots.first().boundingBox();
    await click(plots.first(), { position: { x: 60 + (width - 68) / 2, y: 24 } });
    assert.match(parameters(page).get("at"), /^@/);
    const level = phases.sample * phases.expected.live_samples_at_tenths[0];
    assert.equal(await total(page), leak.sample * peak_live_samples - level);
});

test("with a base, each bin of a histogram has both runs", async (t) => {
    const { url } = await leak.serve("--base", phases.path);
    const page = await open(t, `${url}?view=blocks&metric=allocated-bytes`);
    for (const [className, run] of [
        ["old", phases],
        ["new", leak],
    ]) {
        const bars = page.getByRole("region", { name: "By size" }).locator(`.${className} small`);
        const amounts = await Promise.all((await bars.all()).map(exact));
        const sum = amounts.reduce((a, b) => a + b);
        assert.equal(sum, run.sample * run.expected.total_samples);
    }
});

test("with a base, the GC figures and the source's stack are of the same moment", async (t) => {
    const { url } = await serveShop("--base", corpus("spacetime/shop-fixed.spacetime"));
    const page = await open(t, `${url}?view=gc`);
    const before = corpusJson("spacetime/shop-fixed.expected.json").snapshots.at(-1);
    const size = ({ heap_words }) => `${((WORD * heap_words) / 1e6).toPrecision(3)} MB`;
    const caption = page.locator("figcaption", { hasText: /^Heap bytes/ });
    assert.equal(await caption.locator("b").textContent(), size(last));
    assert.equal(await caption.locator(".note").textContent(), `${size(before)} before, now`);

    await click(page.getByRole("tab", { name: "Source" }));
    assert.match(await page.locator(".stack ol").textContent(), /shop\.ml:29/);
    const growth = liveBytes(ownLine(29)) - liveBytes(ownLine(29), "shop-fixed");
    assert.equal(await exact(page.locator("[data-line='29'] .value").last()), growth);
});

test("with a base, the heading names each run's moment, and tells growth from levels", async (t) => {
    const { url } = await leak.serve("--base", phases.path);
    const late = await open(t, `${url}?at=38.273526`);
    assert.equal(
        await late.locator(".moment").textContent(),
        " at 2.54 s, against the base at 38.3 s",
    );

    const range = await open(t, `${url}?by=line&from=start&to=end`);
    const [own, base] = [leak, phases].map((run) => megabytes(run.bytes(() => true)));
    const words = `: a change of +${own}, against +${base} in phases.ctf`;
    assert.equal(await range.locator(".ends").textContent(), words);
    assert.equal(await range.locator("th.number").first().textContent(), "Self growth before");
});

test("a view that shows only one of the runs says so", async (t) => {
    const logs = [corpus("stats-log/checkpoint.log"), "--base", corpus("stats-log/raw.log")];
    const page = await open(t, `${(await serve(...logs)).url}?view=timeline`);
    assert.match(await page.locator(".timeline .reading").textContent(), /checkpoint\.log alone/);
});

test("against a base without snapshots, no difference is shown", async (t) => {
    const page = await open(
        t,
        (await serveShop("--base", corpus("spacetime/no-snapshots.spacetime"))).url,
    );
    const text = await page.locator(".views").innerText();
    assert.match(text, /no-snapshots\.spacetime has no snapshots/);
    assert.doesNotMatch(text, /MB/);
});
