/* Profiles of time and instructions. */

import assert from "node:assert/strict";
import { test } from "node:test";
import {
    click,
    corpus,
    corpusStacks,
    corpusText,
    drag,
    open,
    parameters,
    press,
    rows,
    serve,
    sumOf,
    total,
    values,
} from "./harness.js";

/** Three digits, and a tie goes to the even one. Node.js 18 has no rounding mode for that. */
function inMilliseconds(microseconds) {
    const step = 10 ** (Math.floor(Math.log10(microseconds)) - 2);
    const steps = microseconds / step;
    const rounded = steps % 1 === 0.5 ? 2 * Math.round(steps / 2) : Math.round(steps);
    return `${((rounded * step) / 1000).toPrecision(3)} ms`;
}

test("a MAME trace shows instructions, folds recursion, and says nothing of heaps", async (t) => {
    const { url } = await serve(corpus("mame/md_calls.tr"), "-e", corpus("mame/md_calls.elf"));
    const page = await open(t, `${url}?by=symbol`);
    const stacks = corpusStacks("mame/md_calls.folded");
    assert.equal(
        await total(page),
        sumOf(stacks, () => true),
    );
    assert.deepEqual(await values(rows(page, "round_of_work")), [
        sumOf(stacks, (frames) => frames.at(-1) === "round_of_work"),
        sumOf(stacks, (frames) => frames.includes("round_of_work")),
    ]);

    await press(page, "2");
    await page.getByLabel("Search").fill("fib");
    await click(page.getByLabel("Fold recursion"));
    assert.match(await page.locator(".caption [role=status]").textContent(), /^1 place found/);
    await press(page, "?");
    assert.doesNotMatch(await page.locator("body").innerText(), /heap|leak|peak|alloc|byte/i);
});

test("a function log has a timeline, with each function's figures and zoom", async (t) => {
    const { url } = await serve(corpus("stats-log/raw.log"));
    const page = await open(t, `${url}?view=timeline`);
    const functions = corpusText("stats-log/raw.expected.tsv").trimEnd().split("\n").slice(1);
    const lanes = page.locator(".timeline tbody tr");
    assert.equal(await lanes.count(), functions.length);

    const [calls, totalTime, self, , longest, name] = functions[0].split("\t");
    const cells = lanes.filter({ has: page.getByTitle(name, { exact: true }) }).locator(".number");
    const times = [totalTime, self, totalTime / calls, longest];
    const milliseconds = times.map(inMilliseconds);
    assert.deepEqual(await cells.allTextContents(), [calls, ...milliseconds]);

    const { x, y, width } = await page.locator(".timeline canvas").boundingBox();
    await drag(page, [x + 0.1 * width, y + 10], [x + 0.15 * width, y + 10]);
    assert.ok(parameters(page).has("zoom"));
    assert.ok((await lanes.count()) < functions.length);
    await press(page, "0");
    assert.equal(await lanes.count(), functions.length);
});

test("a routine that has no name can be focused on", async (t) => {
    const page = await open(t, (await serve(corpus("mame/forms/island.tr"))).url);
    await rows(page, "0x00000204").first().click({ button: "right" });
    await click(page.getByRole("menuitem", { name: "Focus" }));
    assert.equal(await total(page), 100);
});
