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

test("a bad pattern is explained, and there is a way back", async (t) => {
    const page = await open(t, `${url}?focus=(`, { failures: /status of 400/ });
    assert.match(await viewMessage(page), /cannot be shown: .*\(/);
    await click(page.locator(".view").getByRole("button", { name: "Start over" }));
    assert.equal(await total(page), WORD * peak.live_words);
});

test("every view says when the filters leave nothing", async (t) => {
    const page = await open(t, `${url}?focus=no-such-frame`);
    for (const key of ["1", "2", "3", "4"]) {
        await press(page, key);
        assert.match(await viewMessage(page), /No stack passes the filters/);
    }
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
