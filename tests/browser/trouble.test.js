/* Slow answers, bad input, nothing to show, and a server that goes. */

import assert from "node:assert/strict";
import { test } from "node:test";
import { click, corpus, open, press, rows, serve, settled, total, values } from "./harness.js";
import { WORD, last, liveBytes, ownLine, peak, serveShop } from "./shop.js";

const { url } = await serveShop();
const viewMessage = (page) => page.locator(".view .message").textContent();

test("a slow answer holds up no other, and never replaces a newer one", async (t) => {
    const page = await open(t, `${url}?by=line&user-code=1&at=3`);
    let hold;
    const held = new Promise((resolve) => (hold = resolve));
    await page.route(/api\/top.*at=peak/, hold);
    await page.keyboard.press("p");
    const route = await held;
    await page.getByTitle(`${(WORD * peak.live_words).toLocaleString("en-US")} bytes`).waitFor();
    assert.equal(await page.locator(".view [aria-busy=true]").count(), 1);

    await press(page, "e");
    await route.continue();
    await page.evaluate(() => fetch("api/status"));
    assert.equal((await values(rows(page, "shop.ml:29")))[0], liveBytes(ownLine(29)));
});

test("every view names the focus that matches nothing, also over a range", async (t) => {
    for (const moment of ["at=end", "from=2&to=5"]) {
        const page = await open(t, `${url}?focus=no-such-frame&${moment}`);
        for (const name of ["Table", "Flame graph", "Callers", "Source"]) {
            await click(page.getByRole("tab", { name }));
            assert.match(await viewMessage(page), /no-such-frame/);
        }
    }
});

test("a line that has nothing at the moment says so, and keeps the way back", async (t) => {
    // The report is dropped before the end.
    const atEnd = `${url}?by=line&user-code=1&at=end`;
    const callers = await open(t, `${atEnd}&view=callers&key=shop.ml:80`);
    const text = await callers.locator(".view").innerText();
    assert.match(text, /at 10\.0 s, but .*4\.80 MB at 6\.00 s/);
    assert.doesNotMatch(text, /outermost/);

    const flame = await open(t, `${atEnd}&view=flame&flame=callers&box=shop.ml:80`);
    assert.match(await viewMessage(flame), /at 10\.0 s, but .*4\.80 MB at 6\.00 s/);
    await click(flame.getByRole("link", { name: "All", exact: true }));
    assert.ok(await flame.getByRole("img", { name: "Flame graph" }).isVisible());
});

test("without snapshots the live bytes are unknown, not zero", async (t) => {
    const page = await open(t, (await serve(corpus("spacetime/no-snapshots.spacetime"))).url);
    assert.equal(
        await page.locator(".figure", { hasText: "At the end" }).locator("b").textContent(),
        "unknown",
    );
    assert.doesNotMatch(await page.locator("body").innerText(), /\b0 B/);
});

test("Source advises -e only where that can help", async (t) => {
    const source = async (name) =>
        viewMessage(await open(t, `${(await serve(corpus(name))).url}?view=source`));
    assert.match(await source("mame/md_calls.tr"), /-e\b/);
    assert.doesNotMatch(await source("stats-log/raw.log"), /-e\b/);
});

test("a real probe's callers come with the warning", async (t) => {
    const page = await open(t, `${(await serve(corpus("pico/probe-walk.bin"))).url}?view=callers`);
    assert.match(await page.locator(".views > .warning").textContent(), /callers/);
    assert.ok(await page.locator(".views > .warning").isVisible());
    assert.equal(await (await open(t, url)).locator(".views > .warning").count(), 0);
});

for (const name of ["killed", "no-snapshots"]) {
    test(`every view of the profile "${name}" shows something or says why not`, async (t) => {
        const page = await open(t, (await serve(corpus(`spacetime/${name}.spacetime`))).url);
        assert.match(await page.locator(".suspects h2").textContent(), /cannot tell/);
        for (const tab of await page.getByRole("tab").all()) {
            await click(tab);
            assert.match(await page.locator(".view").innerText(), /\w/);
            assert.equal(await page.locator(".error").count(), 0);
        }
    });
}

test("the page says when the server has gone, and carries on when it is back", async (t) => {
    const server = await serveShop();
    const page = await open(t, server.url, { failures: /ERR_CONNECTION|ERR_EMPTY/ });
    await server.stop();
    await press(page, "e");
    assert.match(await page.locator(".notice.failure").textContent(), /The server has gone/);
    assert.match(await viewMessage(page), /does not answer/);

    await serveShop("--port", new URL(server.url).port);
    await page.locator(".notice.failure").waitFor({ state: "detached" });
    await settled(page);
    assert.equal(await total(page), WORD * last.live_words);
});
