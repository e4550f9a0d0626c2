/* A file that grows or is replaced under the page, and a server that changes its profile. */

import assert from "node:assert/strict";
import { appendFileSync, copyFileSync, readFileSync, statSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { test } from "node:test";
import {
    SCRATCH,
    chartPoint,
    click,
    corpus,
    corpusJson,
    drag,
    exact,
    open,
    parameters,
    press,
    rows,
    run,
    serve,
    settled,
    total,
} from "./harness.js";

function allocatedIn(name) {
    const { total_samples, sample_rate } = corpusJson(`memtrace/${name}.expected.json`);
    return Math.round((8 * total_samples) / sample_rate);
}

let traceCount = 0;

/** The first half of a trace of the corpus, and a function that appends up to a part of it. */
function growing(name) {
    const bytes = readFileSync(corpus(`memtrace/${name}.ctf`));
    const path = join(SCRATCH, `growing-${traceCount++}.ctf`);
    writeFileSync(path, bytes.subarray(0, bytes.length >> 1));
    const grow = (part = 1) =>
        appendFileSync(path, bytes.subarray(statSync(path).size, Math.floor(part * bytes.length)));
    return { path, grow };
}

const allocatedFigure = (page) => page.locator(".figure", { hasText: "Allocated" });

/** Runs `grow`, and waits until the summary has changed. */
async function updated(page, grow) {
    const before = await allocatedFigure(page).getAttribute("title");
    grow();
    await hurry(page);
    await allocatedFigure(page)
        .and(page.locator(`:not([title="${before}"])`))
        .waitFor();
}

/** A page that comes into sight asks at once, which saves the tests a second each time. */
const hurry = (page) => page.evaluate(() => document.dispatchEvent(new Event("visibilitychange")));

async function loadedBy(page, button) {
    const loaded = page.waitForEvent("load");
    await page.getByRole("button", { name: button }).click();
    await loaded;
    await settled(page);
}

test("the page follows in single steps, and keeps what the user is doing", async (t) => {
    const { path, grow } = growing("leak");
    const page = await open(t, `${(await serve(path)).url}?metric=allocated-bytes&by=function`, {
        screen: { viewport: { width: 1400, height: 700 } },
    });
    assert.equal(await page.locator(".notice.warning").count(), 1);
    await page.evaluate(() => {
        const title = (selector) => document.querySelector(selector).title;
        window.mixtures = [];
        new MutationObserver(() => {
            const amounts = [title(".selection .total"), title(".figure:last-child")];
            if (amounts[0] !== amounts[1]) window.mixtures.push(amounts);
        }).observe(document.body, { childList: true, subtree: true });
    });
    await click(rows(page, "Bytes.make").first());
    await page.getByLabel("Filter pattern").fill("half typ");
    await updated(page, () => grow(0.75));
    assert.equal(await page.locator(".notice").count(), 0);
    assert.match(await page.locator(".live").innerText(), /Following/);
    await page.keyboard.type("ed");
    assert.equal(await page.getByLabel("Filter pattern").inputValue(), "half typed");

    const child = page.locator("tr[aria-level='2']").first();
    await child.focus();
    await page.evaluate(() => scrollTo(0, 200));
    await press(page, ".");
    await updated(page, grow);
    assert.equal(await total(page), allocatedIn("leak"));
    assert.equal(await page.getByRole("menu").count(), 1);
    await press(page, "Escape");
    assert.ok(await child.evaluate((row) => row === document.activeElement));
    assert.ok((await page.evaluate(() => scrollY)) > 0);
    assert.deepEqual(await page.evaluate(() => window.mixtures), []);
});

test("a paused page keeps its edition while another page moves on", async (t) => {
    const { path, grow } = growing("leak");
    const address = `${(await serve(path)).url}?metric=allocated-bytes`;
    const paused = await open(t, address);
    const half = await total(paused);
    await press(paused, "l");
    const other = await open(t, address);
    await updated(other, grow);
    await hurry(paused);
    await paused.getByText("the file has grown").waitFor();
    await press(paused, "g");
    assert.equal(await total(paused), half);
    await paused.getByRole("button", { name: "Resume" }).click();
    await paused.getByTitle(allocatedIn("leak").toLocaleString("en-US")).first().waitFor();
    assert.equal(await total(paused), allocatedIn("leak"));
});

test("a range keeps its times, also if a link gave it as ticks", async (t) => {
    const { path, grow } = growing("domains");
    const { url } = await serve(path);
    const dragged = await open(t, url);
    await drag(dragged, await chartPoint(dragged, 0.3, 0.9), await chartPoint(dragged, 0.6, 0.9));
    const range = ["from", "to"].map((name) => Number(parameters(dragged).get(name)));
    const answer = await fetch(`${url}api/summary?${parameters(dragged)}`);
    const { from_tick, tick } = await answer.json();
    const linked = await open(t, `${url}?from=@${from_tick}&to=@${tick}`);
    const text = await linked.locator(".moment").textContent();

    grow();
    const whole = allocatedIn("domains").toLocaleString("en-US");
    for (const page of [dragged, linked]) {
        await allocatedFigure(page).and(page.getByTitle(whole)).waitFor();
        assert.deepEqual(
            ["from", "to"].map((name) => Number(parameters(page).get(name))),
            range,
        );
        assert.equal(await page.locator(".moment").textContent(), text);
    }
});

test("a rerun is offered, and then compared or shown", async (t) => {
    const { path, grow } = growing("leak");
    grow();
    const page = await open(t, `${(await serve(path)).url}?metric=allocated-bytes`);
    copyFileSync(corpus("memtrace/phases.ctf"), path);
    await hurry(page);
    await page.getByText("The file was replaced.").waitFor();
    await press(page, "g");
    assert.equal(await total(page), allocatedIn("leak"));

    await loadedBy(page, "Compare with the run before");
    assert.equal(await total(page), allocatedIn("phases") - allocatedIn("leak"));
    copyFileSync(corpus("memtrace/leak.ctf"), path);
    await hurry(page);
    await loadedBy(page, "Show the new run");
    assert.equal(await total(page), allocatedIn("leak"));
});

test("an overwritten .p file is offered, but cannot be compared", async (t) => {
    const [served, other] = ["served.p", "other.p"].map((name) => join(SCRATCH, name));
    run("process", corpus("memtrace/phases.ctf"), "-o", served);
    run("process", corpus("memtrace/leak.ctf"), "-o", other);
    const page = await open(t, `${(await serve(served)).url}?metric=allocated-bytes`);
    writeFileSync(served, readFileSync(other));
    await hurry(page);
    await page.getByText("The file was overwritten.").waitFor();
    assert.equal(await page.getByRole("button", { name: "Compare" }).count(), 0);
    await loadedBy(page, "Show the new run");
    assert.equal(await total(page), allocatedIn("leak"));
});

test("a server that comes back with another profile is not mixed with the first", async (t) => {
    const server = await serve(corpus("memtrace/leak.ctf"));
    const page = await open(t, `${server.url}?metric=allocated-bytes`, {
        failures: /ERR_CONNECTION|ERR_EMPTY|status of 409/,
    });
    await server.stop();
    await serve(corpus("memtrace/phases.ctf"), "--port", new URL(server.url).port);
    await hurry(page);
    await page.getByText("The server now has another profile.").waitFor();
    await press(page, "g");
    assert.equal(await exact(allocatedFigure(page)), allocatedIn("leak"));
    assert.match(await page.locator(".view .message").textContent(), /no longer has/);
    await loadedBy(page, "Show it");
    assert.equal(await total(page), allocatedIn("phases"));
    assert.equal(await exact(allocatedFigure(page)), allocatedIn("phases"));
});
