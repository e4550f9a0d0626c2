/* The exported file, and markup in a profile, there and in the served page. */

import assert from "node:assert/strict";
import { join } from "node:path";
import { test } from "node:test";
import { pathToFileURL } from "node:url";
import { SCRATCH, click, corpus, open, press, rows, run, serve, total, values } from "./harness.js";
import { WORD, last, liveBytes, ownLine, peak } from "./shop.js";

function exported(name, ...options) {
    const path = join(SCRATCH, `${name}.html`);
    run("export", corpus(`spacetime/${name}.spacetime`), "--format=html", "-o", path, ...options);
    return pathToFileURL(path).href;
}

test("an exported file has the summary, chart, table and flame graph", async (t) => {
    const page = await open(t, exported("shop-leak", "--by=line", "--user-code"));
    assert.match(await page.locator(".notice").textContent(), /user-code.*Left out/);
    assert.equal(await page.locator(".suspect .where").first().textContent(), "shop.ml:29");
    assert.match(await page.locator(".legend").textContent(), /shop\.ml:29/);
    assert.equal(await total(page), WORD * peak.live_words);
    await press(page, "e");
    assert.equal((await values(rows(page, "shop.ml:29")))[0], liveBytes(ownLine(29)));
    await click(page.getByRole("button", { name: "Total" }));
    assert.match(await rows(page, "").first().textContent(), /shop\.ml:76/);

    await press(page, "2", "v", "ArrowDown", "ArrowDown", "Enter");
    assert.match(await page.locator(".caption").textContent(), /shop\.ml:76.*shop\.ml:49/);
    await page.getByLabel("Metric").selectOption("allocated-bytes");
    assert.equal(await total(page), WORD * last.allocated_words);
});

const ZOO_PAGES = {
    served: async () => `${(await serve(corpus("spacetime/zoo.spacetime"))).url}?by=file`,
    exported: () => exported("zoo", "--by=file"),
};

for (const [kind, address] of Object.entries(ZOO_PAGES)) {
    test(`markup in a file name and an event stays text in the ${kind} page`, async (t) => {
        const page = await open(t, await address());
        assert.match(await page.locator("footer").textContent(), /<script>alert\(1\)<\/script>/);
        const row = rows(page, "gen/<b>café & co;x y.ml");
        assert.equal(await row.locator("b").count(), 0);
        if (kind === "served") await click(row.getByRole("link"));
        for (const tab of await page.getByRole("tab").all()) {
            await click(tab);
            assert.equal(await page.locator("#app script, b:text-matches('^café')").count(), 0);
        }
    });
}
