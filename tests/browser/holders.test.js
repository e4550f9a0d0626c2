/* Holders. The expected values follow from data/demo/desk.ml. */

import assert from "node:assert/strict";
import { join } from "node:path";
import { test } from "node:test";
import { fileURLToPath, pathToFileURL } from "node:url";
import { SCRATCH, click, exact, open, parameters, press, rows, run, serve } from "./harness.js";

const DEMO = fileURLToPath(new URL("../../data/demo", import.meta.url));
const RECORDING = join(DEMO, "desk.profview.zst");
const HISTORY_CELL = 24 + 216; // a list's cell, and Bytes.create 200

const server = await serve(RECORDING, "--source-dir", DEMO);
const cells = (page, name) => rows(page, name).first().locator("td.number");

test("both pages say what holds each suspect, and show the tree", async (t) => {
    const file = join(SCRATCH, "desk.html");
    run("export", RECORDING, "--format=html", "-o", file);
    for (const address of [server.url, pathToFileURL(file).href]) {
        const page = await open(t, address);
        const held = await page.locator(".suspect .held").first().textContent();
        assert.match(held, /Desk\.Events\.subscribers/);
        await click(page.getByRole("tab", { name: "Holders" }));
        assert.equal(await cells(page, "Queue").first().textContent(), "1,500");
        assert.equal(await rows(page, "shared by Desk.Tickets.by_id and").count(), 1);
    }
});

test("a page can be exported at a moment before the first heap snapshot", async (t) => {
    const file = join(SCRATCH, "early.html");
    run("export", RECORDING, "--at=50ms", "-o", file);
    const page = await open(t, pathToFileURL(file).href);
    assert.ok((await page.locator("tbody tr").count()) > 0);
    await click(page.getByRole("tab", { name: "Holders" }));
    assert.match(await page.locator("body").innerText(), /before the first heap snapshot/);
});

test("the tree follows the moment", async (t) => {
    const page = await open(t, `${server.url}?view=holders&at=1`);
    const early = await exact(cells(page, "stack of Desk.serve").last());
    assert.ok(early > 0 && early < 12_000 * HISTORY_CELL);
    await press(page, "e");
    assert.equal(await cells(page, "closure of Desk.Session.login").first().textContent(), "3,000");
});

test("keys close and open a holder, and its line leads to the source", async (t) => {
    const page = await open(t, `${server.url}?view=holders`);
    const root = rows(page, "Desk.Events.subscribers");
    await root.focus();
    await press(page, "ArrowLeft");
    assert.equal(await rows(page, "closure of").count(), 0);
    await press(page, "ArrowRight");
    assert.equal(await rows(page, "closure of").count(), 1);
    await click(root.locator("a.detail"));
    assert.equal(await page.locator(".marked .line-number").textContent(), "9");
});

test("the chart shows memory by holder", async (t) => {
    const page = await open(t, `${server.url}?view=holders`);
    await click(page.getByRole("link", { name: "Chart by holder" }));
    assert.equal(parameters(page).get("metric"), "held-bytes");
    assert.match(await page.locator(".legend").textContent(), /Desk\.Events\.subscribers/);
});
