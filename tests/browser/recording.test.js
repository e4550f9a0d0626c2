/* A recording: where the memory is, and suspects in native memory. */

import assert from "node:assert/strict";
import { join } from "node:path";
import { test } from "node:test";
import { pathToFileURL } from "node:url";
import { SCRATCH, click, corpus, open, run, serve, total } from "./harness.js";

const RECORDING = corpus("recording/svc.profview");
const DIGESTS = 2500 * 16384; // the requests of that run, and what each loses

test("both pages split the size of the process, and lead to the native stacks", async (t) => {
    const file = join(SCRATCH, "svc.html");
    run("export", RECORDING, "--format=html", "-o", file);
    for (const address of [(await serve(RECORDING)).url, pathToFileURL(file).href]) {
        const page = await open(t, address);
        assert.deepEqual(await page.locator(".footprint .parts .name").allTextContents(), [
            "Unaccounted for",
            "Native memory",
            "Rest of the OCaml heap",
            "Live OCaml data",
        ]);
        await page.locator(".footprint canvas").hover();
        assert.match(await page.locator(".tooltip").textContent(), /^Resident at/);
        assert.match(await page.locator(".suspects").textContent(), /The process grew from/);
        await click(page.locator(".footprint a", { hasText: "Native memory" }));
        assert.match(await page.locator(".legend").textContent(), /shop_digest/);
    }
});

test("a native suspect leads to its line of C", async (t) => {
    const server = await serve(RECORDING, "--source-dir", corpus("leaks/src/svc"));
    const page = await open(t, server.url);
    await click(page.locator(".suspect").first());
    assert.equal(await page.locator(".marked .line-number").textContent(), "7");
    assert.ok(Math.abs((await total(page)) / DIGESTS - 1) < 0.2);
});
