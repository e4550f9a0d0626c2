/* The call graph, on a trace whose folded stacks the corpus has. */

import assert from "node:assert/strict";
import { writeFileSync } from "node:fs";
import { join } from "node:path";
import { test } from "node:test";
import {
    SCRATCH,
    click,
    corpus,
    corpusStacks,
    drag,
    open,
    parameters,
    press,
    serve,
    settled,
    sumOf,
    total,
} from "./harness.js";

const stacks = corpusStacks("mame/md_calls.folded");
const server = await serve(corpus("mame/md_calls.tr"), "-e", corpus("mame/md_calls.elf"));
const GRAPH = `${server.url}?view=graph&by=symbol`;

const count = (value) => value.toLocaleString("en-US");
const totalOf = (name) => sumOf(stacks, (frames) => frames.includes(name));
const selfOf = (name) => sumOf(stacks, (frames) => frames.at(-1) === name);
const names = [...new Set(stacks.flatMap(({ frames }) => frames))];
const [largest] = [...names].sort((a, b) => selfOf(b) - selfOf(a));

const box = (page, name) => page.locator(`.graph .box[aria-label^="${name},"]`);
const nameOf = (label) => label.split(",")[0];
const shownNames = async (page) =>
    (
        await page
            .locator(".graph .box")
            .evaluateAll((all) => all.map((one) => one.getAttribute("aria-label")))
    ).map(nameOf);
const nameInFocus = async (page) =>
    nameOf(await page.evaluate(() => document.activeElement.getAttribute("aria-label")));

test("boxes have their amounts, and the caption what is left out", async (t) => {
    const page = await open(t, `${GRAPH}&nodes=5`);
    const shown = await shownNames(page);
    assert.equal(shown.length, 5);
    assert.ok(shown.includes(largest));
    for (const name of shown) {
        const text = await box(page, name).textContent();
        if (selfOf(name) > 0) assert.ok(text.includes(`self ${count(selfOf(name))} (`), text);
        if (selfOf(name) < totalOf(name))
            assert.ok(text.includes(`total ${count(totalOf(name))} (`), text);
    }
    const missing = sumOf(stacks, (frames) => !shown.includes(frames.at(-1)));
    const caption = await page.locator(".graph-extent").textContent();
    assert.ok(caption.startsWith(`Shows 5 of ${names.length} symbols`), caption);
    assert.ok(caption.includes(`left out have a self of ${count(missing)} (`), caption);

    await click(page.getByRole("button", { name: "More", exact: true }));
    assert.ok((await shownNames(page)).length > 5);
    await click(page.getByRole("button", { name: "Fewer" }));
    assert.deepEqual(await shownNames(page), shown);
});

test("a click focuses, and Back undoes that", async (t) => {
    const page = await open(t, GRAPH);
    await click(box(page, largest));
    assert.equal(await total(page), totalOf(largest));
    const around = stacks.filter(({ frames }) => frames.includes(largest));
    assert.deepEqual(
        new Set(await shownNames(page)),
        new Set(around.flatMap(({ frames }) => frames)),
    );
    assert.match(await page.locator(".graph-focus").textContent(), new RegExp(`with ${largest}$`));
    await click(page.locator(".graph-focus").getByRole("link", { name: "Back" }));
    assert.equal(
        await total(page),
        sumOf(stacks, () => true),
    );
});

test("a module, which no pattern stands for, is focused on through the path", async (t) => {
    const leak = await serve(corpus("memtrace/leak.ctf"));
    const page = await open(t, `${leak.url}?view=graph&by=module&at=end`);
    const whole = await total(page);
    const samples = corpusStacks("memtrace/leak.live-end.folded");
    const inTable = sumOf(samples, (frames) => frames.some((frame) => frame.includes("Hashtbl")));
    await click(box(page, "Stdlib.Hashtbl"));
    assert.equal(await total(page), (whole * inTable) / sumOf(samples, () => true));
    await press(page, "Escape");
    assert.equal(await total(page), whole);
});

test("the keys reach every box, focus, go back and open the menu", async (t) => {
    const page = await open(t, `${GRAPH}&nodes=10`);
    await press(page, "v");
    assert.equal(await nameInFocus(page), largest);
    await press(page, "Enter");
    assert.equal(await total(page), totalOf(largest));
    await press(page, "Escape");
    assert.deepEqual(parameters(page).getAll("focus"), []);
    assert.equal(await nameInFocus(page), largest);

    await press(page, "ArrowUp");
    const caller = await nameInFocus(page);
    assert.ok(stacks.some(({ frames }) => frames.includes(caller) && frames.at(-1) === largest));
    await press(page, ...Array(10).fill("ArrowLeft"));
    const visited = new Set();
    for (let i = 0; i < 10; i++) {
        visited.add(await nameInFocus(page));
        await press(page, "ArrowRight");
    }
    assert.deepEqual(visited, new Set(await shownNames(page)));
    const last = await nameInFocus(page);
    await press(page, ".");
    assert.equal(await page.getByRole("menu").getAttribute("aria-label"), last);
});

test("a search marks boxes, and leads to a match that has none", async (t) => {
    const page = await open(t, `${GRAPH}&nodes=5&search=${largest}`);
    assert.match(await box(page, largest).getAttribute("class"), /\bmatch\b/);
    const shown = await shownNames(page);
    const hidden = names.find((name) => !shown.includes(name));
    await page.getByRole("searchbox").fill(hidden);
    await settled(page);
    const found = page.locator(".graph-matches");
    assert.ok((await found.textContent()).includes(`${hidden} (${count(totalOf(hidden))})`));
    await click(found.getByRole("link", { name: hidden, exact: true }));
    assert.match(await box(page, hidden).getAttribute("class"), /\bmatch\b/);
});

test("in a narrow window, text stays readable and inside its box", async (t) => {
    const page = await open(t, GRAPH, { screen: { viewport: { width: 800, height: 1000 } } });
    const faults = await page.locator(".graph .box text").evaluateAll((texts) =>
        texts
            .filter((text) => {
                const { width, height } = text.getBoundingClientRect();
                return (
                    height < 10 || width > text.parentNode.firstChild.getBoundingClientRect().width
                );
            })
            .map((text) => text.textContent),
    );
    assert.deepEqual(faults, []);
    assert.ok(await page.evaluate(() => document.documentElement.scrollWidth <= innerWidth));

    const graph = page.locator(".graph");
    await click(page.getByRole("button", { name: "Enlarge the graph" }), { clickCount: 4 });
    await box(page, largest).evaluate((element) =>
        element.firstElementChild.scrollIntoView({ block: "center", inline: "center" }),
    );
    const { x, y } = await box(page, largest).boundingBox();
    const before = await graph.evaluate((element) => element.scrollLeft);
    const distance = before > 30 ? 30 : -30;
    await drag(page, [x + 9, y + 9], [x + 9 + distance, y + 9]);
    assert.equal(await graph.evaluate((element) => element.scrollLeft), before - distance);
    assert.equal(parameters(page).has("focus"), false, "a drag is no click");

    await click(page.getByRole("button", { name: "Fit the whole graph" }));
    assert.ok(
        await graph.evaluate(
            (all) => all.scrollWidth <= all.clientWidth && all.scrollHeight <= all.clientHeight,
        ),
    );
});

test("a comparison tells what grew from what shrank, and markup stays text", async (t) => {
    const [older, newer] = [3, 8].map((border) => {
        const path = join(SCRATCH, `border-${border}.log`);
        const records = [
            { name: "<b>up</b>", start: 0, stop: border },
            { name: "down", start: border, stop: 10 },
        ];
        writeFileSync(path, records.map((record) => `${JSON.stringify(record)}\n`).join(""));
        return path;
    });
    const page = await open(t, `${(await serve(newer, "--base", older)).url}?view=graph`);
    assert.equal(await box(page, "<b>up</b>").textContent(), "<b>up</b>self +5 µs");
    assert.equal(await page.locator(".graph .box.shrank").textContent(), "downself -5 µs");
    await box(page, "down").hover();
    assert.match(await page.getByRole("tooltip").textContent(), /7 µs → 2 µs/);
});

test("a focus that matches nothing is given as the reason", async (t) => {
    const page = await open(t, `${GRAPH}&focus=nowhere`);
    assert.match(await page.locator(".view .message").textContent(), /nowhere.* matches no/);
});
