/* What the page adds for memtrace: estimates and blocks. */

import assert from "node:assert/strict";
import { readFileSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { test } from "node:test";
import {
    SCRATCH,
    chartPoint,
    click,
    corpus,
    corpusJson,
    corpusStacks,
    drag,
    exact,
    open,
    parameters,
    press,
    rows,
    serve,
    sumOf,
    total,
    values,
} from "./harness.js";

const expected = corpusJson("memtrace/leak.expected.json");
const SAMPLE = expected.word_size / 8 / expected.sample_rate; // bytes
const stacks = corpusStacks("memtrace/leak.live-end.folded");
const live = (text) => SAMPLE * sumOf(stacks, (frames) => frames.some((one) => one.includes(text)));
const { url } = await serve(corpus("memtrace/leak.ctf"), "--source-dir", corpus("memtrace/src"));

test("values match the corpus, and are marked as estimates", async (t) => {
    const page = await open(t, `${url}?by=function`);
    assert.equal(await total(page), SAMPLE * expected.peak_live_samples);
    assert.match(
        await page.locator(".overview").textContent(),
        /Estimates, from sampling 1 word in 2,000/,
    );
    assert.equal(await page.locator(".suspect .function").first().textContent(), "Leak.audit");
    await press(page, "e");
    assert.equal(await total(page), SAMPLE * expected.live_samples_at_end);
    assert.deepEqual(await values(rows(page, "Leak.audit")), [
        live("leak.ml:31"),
        live("Leak.audit"),
    ]);
    assert.equal(await rows(page, "Leak.audit").getByText("few samples").count(), 0);
    assert.equal(await rows(page, "Bytes.sub").getByText("few samples").count(), 1);
});

test("a frame's menu leads to its callers, and to its source", async (t) => {
    const page = await open(t, `${url}?at=end`);
    await rows(page, "leak.ml:31").first().click({ button: "right" });
    await click(page.getByRole("menuitem", { name: "Callers and callees" }));
    assert.equal(await exact(page.locator(".subject > [title$=bytes]").last()), live("Leak.audit"));
    await click(page.locator(".subject .detail"));
    assert.equal(await exact(page.locator("[data-line='29'] .value").last()), live("leak.ml:29"));
});

test("a second site at one position has its place and a number", async (t) => {
    const page = await open(t, `${url}?at=end`);
    const places = await rows(page, "Leak.audit").locator(".detail").allTextContents();
    assert.ok(places.includes("leak.ml:31:15 #2"), `${places}`);
});

test("a function whose name is not UTF-8 can be focused on", async (t) => {
    const path = join(SCRATCH, "latin1.ctf");
    const bytes = readFileSync(corpus("memtrace/leak.ctf"), "latin1");
    writeFileSync(path, bytes.replaceAll("Leak.audit", "Leak.aud\xeft"), "latin1");
    const page = await open(t, `${(await serve(path)).url}?at=end`);
    await rows(page, "leak.ml:31").first().click({ button: "right" });
    await click(page.getByRole("menuitem", { name: "Focus" }));
    assert.equal(await total(page), live("Leak.audit"));
});

test("a line with many callers stays in sight, and the rest of them unfold", async (t) => {
    const name = "memtrace/typecheck-v1";
    const server = await serve(corpus(`${name}.ctf`));
    const query = "view=callers&metric=allocated-bytes&by=line&key=list.ml:147";
    const page = await open(t, `${server.url}?${query}`);
    const callers = page.getByRole("region", { name: "Called by" });
    assert.equal(await callers.getByRole("link").count(), 6);
    await click(callers.locator("summary"));
    const inCorpus = corpusStacks(`${name}.alloc.folded`).flatMap(({ frames }) =>
        frames.filter((_, i) => frames[i + 1]?.endsWith("@list.ml:147")),
    );
    const shown = await callers.getByRole("link").locator(".name").allTextContents();
    assert.deepEqual(new Set(shown), new Set(inCorpus.map((frame) => frame.split("@")[1])));
});

test("the histograms add up, and a bar or a field filters the blocks", async (t) => {
    const page = await open(t, `${url}?view=blocks&metric=allocated-bytes`);
    for (const name of ["By size", "By lifetime"]) {
        const bins = await page.getByRole("region", { name }).locator(".number").all();
        const amounts = await Promise.all(bins.map(exact));
        assert.equal(
            amounts.reduce((a, b) => a + b),
            SAMPLE * expected.total_samples,
        );
    }
    const bar = page.getByRole("region", { name: "By size" }).getByRole("link").first();
    const inBar = await exact(bar.locator(".number"));
    await click(bar);
    assert.equal(await total(page), inBar);

    await page.getByLabel("Size", { exact: true }).fill("");
    await press(page, "Enter");
    await page.getByLabel("Promoted", { exact: true }).check();
    assert.equal(await total(page), SAMPLE * expected.promoted_samples);
    await page.getByLabel("Promoted", { exact: true }).uncheck();
    await page.locator("select[name=heap]").selectOption("major");
    assert.equal(await total(page), SAMPLE * expected.major_samples);
});

test("a range leads to the blocks that were allocated in it and never freed", async (t) => {
    const page = await open(t, url);
    await drag(page, await chartPoint(page, -0.01, 0.5), await chartPoint(page, 1.005, 0.5));
    await click(page.getByRole("link", { name: "Allocated in it and never freed" }));
    assert.equal(parameters(page).get("allocated"), `0..${expected.duration_us / 1e6}`);
    assert.equal(await total(page), SAMPLE * expected.live_samples_at_end);
});
