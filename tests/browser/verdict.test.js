/* The leak verdict, in the served page and in the exported one. */

import assert from "node:assert/strict";
import { join } from "node:path";
import { test } from "node:test";
import { pathToFileURL } from "node:url";
import { SCRATCH, click, corpus, open, press, run, serve, total } from "./harness.js";

const trace = (name) => corpus(`leaks/${name}.ctf`);
const suspects = (page) => page.locator(".suspect .where").allTextContents();

for (const [name, heading] of [
    ["late", "1 leak suspect"],
    ["same1", "No leak found"],
    ["bigheap", "Leaks: cannot tell"],
]) {
    test(`both pages give the command's verdict on "${name}"`, async (t) => {
        const leaks = JSON.parse(run("leaks", trace(name), "--json"));
        const file = join(SCRATCH, `${name}.html`);
        run("export", trace(name), "--format=html", "-o", file);
        for (const address of [(await serve(trace(name))).url, pathToFileURL(file).href]) {
            const page = await open(t, address);
            assert.equal(await page.locator(".suspects h2").textContent(), heading);
            const text = await page.locator(".suspects").textContent();
            const shapes = leaks.suspects.map((suspect) => suspect.description);
            for (const words of [leaks.undecided ?? "", leaks.summary, ...leaks.notes, ...shapes])
                assert.ok(text.includes(words), words);
        }
    });
}

test("a leak that is spread over many lines leads to where they meet", async (t) => {
    const server = await serve(trace("memo"), "--source-dir", corpus("leaks/src/cases"));
    const page = await open(t, server.url);
    await click(page.locator(".suspect"));
    assert.equal(await page.locator(".marked .line-number").textContent(), "30");
    assert.ok(Math.abs((await total(page)) / 165e6 - 1) < 0.05);
    assert.equal(await page.locator(".suspect").getAttribute("aria-current"), "true");
});

test("the suspects follow the server's options and the page's own", async (t) => {
    const { url } = await serve(trace("names"), "--library", "^App");
    assert.equal((await suspects(await open(t, url)))[0], "main.ml:4");

    const page = await open(t, `${url}?mine=%5EApp`);
    await click(page.locator(".suspect").first());
    assert.equal((await suspects(page))[0], "parser.ml:3");
    await press(page, "e");
    assert.ok(Math.abs((await total(page)) / 10e6 - 1) < 0.1);
});
