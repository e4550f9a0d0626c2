/* Downloads, the exported file, and markup in a profile, there and in the served page. */

import assert from "node:assert/strict";
import { execFileSync } from "node:child_process";
import { copyFileSync, readFileSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { test } from "node:test";
import { pathToFileURL } from "node:url";
import {
    SCRATCH,
    click,
    corpus,
    corpusJson,
    corpusStacks,
    open,
    press,
    rows,
    run,
    serve,
    settled,
    sumOf,
    total,
    values,
} from "./harness.js";
import { WORD, last, liveBytes, ownLine, peak, serveShop, snapshots } from "./shop.js";

function exported(name, ...options) {
    const path = join(SCRATCH, `${name}.html`);
    run("export", corpus(`spacetime/${name}.spacetime`), "--format=html", "-o", path, ...options);
    return pathToFileURL(path).href;
}

test("an exported file has the summary, chart, table and flame graph", async (t) => {
    const page = await open(t, exported("shop-leak", "--by=line", "--user-code"));
    assert.match(await page.locator(".notices").textContent(), /user-code.*Left out/);
    assert.equal(await page.locator(".suspect .where").first().textContent(), "shop.ml:29");
    assert.match(await page.locator(".legend").textContent(), /shop\.ml:29/);
    assert.equal(await total(page), WORD * peak.live_words);
    await press(page, "e");
    assert.equal((await values(rows(page, "shop.ml:29")))[0], liveBytes(ownLine(29)));
    await click(page.getByRole("button", { name: "Total" }));
    assert.match(await rows(page, "").first().textContent(), /shop\.ml:76/);

    await press(page, "2", "v", "ArrowDown", "ArrowDown", "Enter");
    assert.match(await page.locator("nav.caption").textContent(), /shop\.ml:76.*shop\.ml:49/);
    await page.getByLabel("Metric").selectOption("allocated-bytes");
    assert.equal(await total(page), WORD * last.allocated_words);
});

test("a file whose base has no snapshots gives no changes", async (t) => {
    const page = await open(
        t,
        exported("grow", "--base", corpus("spacetime/no-snapshots.spacetime")),
    );
    for (const key of ["1", "2"]) {
        await press(page, key);
        const text = await page.locator("#app").innerText();
        assert.match(text, /has no snapshots, so the difference is unknown/);
        assert.doesNotMatch(text.slice(text.indexOf("Metric")), /\+\d/); // below the verdict
    }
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

/* ---- A download is what is on the screen ---- */

const shop = await serveShop();
const OWN_LINES = "by=line&user-code=1";
let downloads = 0;

/** The path of what an item of the Download menu saves. */
async function download(page, item) {
    await page.getByRole("button", { name: "Download" }).click();
    const [saved] = await Promise.all([
        page.waitForEvent("download"),
        page.getByRole("menuitem", { name: new RegExp(`^${item}`) }).click(),
    ]);
    const path = join(SCRATCH, `${downloads++}-${saved.suggestedFilename()}`);
    copyFileSync(await saved.path(), path);
    return path;
}

const downloadedPage = async (t, page) =>
    open(t, pathToFileURL(await download(page, "Web page")).href);

const downloadedWords = async (page) =>
    execFileSync("pdftotext", ["-raw", await download(page, "PDF"), "-"], {
        encoding: "utf8",
    }).replace(/\s+/g, " ");

const labels = (page) => page.locator("tr[aria-level] .name").allTextContents();

async function search(page, text) {
    await page.getByRole("searchbox").fill(text);
    await settled(page);
}

test("a filtered page has the whole program's verdict, and names its filters", async (t) => {
    const leak = await serve(corpus("memtrace/leak.ctf"));
    const served = await open(t, `${leak.url}?ignore=audit&size=16..4kB`);
    const page = await downloadedPage(t, served);
    assert.match(await page.locator(".suspect .where").first().textContent(), /leak\.ml:29/);
    assert.match(
        await page.locator(".notices").textContent(),
        /ignore audit; size 16B\.\.4kB.*whole program/,
    );
    assert.equal(await total(page), await total(served));
});

test("a CPU profile keeps its grouping", async (t) => {
    const cpu = await serve(corpus("mame/md_calls.tr"), "-e", corpus("mame/md_calls.elf"));
    const served = await open(t, cpu.url);
    const functions = new Set(corpusStacks("mame/md_calls.folded").flatMap(({ frames }) => frames));
    functions.add("mix"); // which is inlined
    const lines = readFileSync(await download(served, "CSV"), "utf8")
        .trimEnd()
        .split("\n");
    assert.deepEqual(new Set(lines.slice(1).map((line) => line.split(",")[0])), functions);
    assert.match(await downloadedWords(served), /instructions by function/);
    assert.deepEqual(await labels(await downloadedPage(t, served)), await labels(served));
});

test("the CSV has the open rows, and the deeper matches of a search", async (t) => {
    const csvRows = async (page) => {
        const text = readFileSync(await download(page, "CSV"), "utf8");
        const [header, ...lines] = text.trimEnd().split("\n");
        const columns = header.split(",");
        const cells = lines.map((line) => line.split(","));
        return cells.map((row) => Object.fromEntries(row.map((cell, i) => [columns[i], cell])));
    };
    const page = await open(t, `${shop.url}?${OWN_LINES}&at=end`);
    await rows(page, "shop.ml:29").first().press("ArrowRight");
    await settled(page);
    const under = (await csvRows(page)).filter((row) => row.level === "2");
    assert.deepEqual(
        under.map((row) => [row.parent, row.name, Number(row.total)]),
        [["shop.ml:29", "shop.ml:49", liveBytes(ownLine(29))]],
    );

    const searched = await open(t, `${shop.url}?${OWN_LINES}&at=end&inverted=1&search=shop.ml:29`);
    assert.deepEqual(
        (await csvRows(searched)).map((row) => [row.found_under, row.name, Number(row.total)]),
        [["shop.ml:49", "shop.ml:29", liveBytes(ownLine(29))]],
    );
});

test("a comparison keeps its moment, and its picture has both runs", async (t) => {
    const compared = await serveShop("--base", corpus("spacetime/shop-fixed.spacetime"));
    const fixed = corpusJson("spacetime/shop-fixed.expected.json").snapshots;
    for (const [at, time] of [
        ["", Infinity],
        ["6.1", 6.1],
    ]) {
        const [now, before] = [snapshots, fixed].map(
            (all) => all.findLast((one) => one.time <= time).live_words,
        );
        const served = await open(t, `${compared.url}?${OWN_LINES}&at=${at}`);
        assert.equal(await total(await downloadedPage(t, served)), WORD * (now - before));
        assert.match(await downloadedWords(served), /shop-fixed\.spacetime, the base/);
    }
});

test("the chart keeps its zoom, its range and the heap's line", async (t) => {
    const served = await open(
        t,
        `${shop.url}?${OWN_LINES}&zoom=3..5&from=3.6&to=4.1&heap-line=off`,
    );
    const words = await downloadedWords(served);
    assert.match(words, / 3 s 3\.5 s 4 s 4\.5 s 5 s CPU time /);
    assert.match(words, /changes from 3\.50 s to 4\.00 s \(marked\)/);
    assert.doesNotMatch(words, /size of the heap/);

    const page = await downloadedPage(t, served);
    const [first, second] = [3.6, 4.1].map((time) => snapshots.findLast((one) => one.time <= time));
    assert.equal(await total(page), WORD * (second.live_words - first.live_words));
    const address = new URL(page.url()).searchParams;
    assert.deepEqual([address.get("zoom"), address.get("heap-line")], ["3..5", "off"]);
});

test("the flame graph keeps its direction, zoomed box and fold", async (t) => {
    const flame = "view=flame&flame=callers&box=shop.ml:29&fold=1&at=end";
    const served = await open(t, `${shop.url}?${OWN_LINES}&${flame}`);
    const words = await downloadedWords(served);
    assert.match(words, /Callers are below, with recursion folded\. Zoomed to shop\.ml:29/);
    assert.ok(words.includes(`: ${(liveBytes(ownLine(29)) / 1e6).toFixed(2)} MB`), words);

    const page = await downloadedPage(t, served);
    assert.match(await page.locator(".caption .crumbs").textContent(), /shop\.ml:29$/);
    assert.equal(
        await page.getByRole("button", { name: "Bottom up" }).getAttribute("aria-pressed"),
        "true",
    );
});

test("the call graph keeps its boxes", async (t) => {
    const served = await open(t, `${shop.url}?${OWN_LINES}&view=graph&nodes=5&at=end`);
    const boxes = (page) => page.locator(".graph .box").allTextContents();
    assert.match(await downloadedWords(served), /call graph by line .* Shows 5 of /);
    assert.ok(
        readFileSync(await download(served, "dot"), "utf8").includes(
            `tooltip="shop.ml:29", self=${liveBytes(ownLine(29))},`,
        ),
    );
    const page = await downloadedPage(t, served);
    assert.deepEqual(await boxes(page), await boxes(served));
    await search(page, "shop.ml:29");
    assert.match(await page.locator(".box.match").textContent(), /^shop\.ml:29/);
});

test("the table keeps its order, open rows and path", async (t) => {
    for (const table of ["sort=total&open=shop.ml:49", "inverted=1&path=shop.ml:76&sort=name"]) {
        const served = await open(t, `${shop.url}?${OWN_LINES}&${table}`);
        const page = await downloadedPage(t, served);
        assert.deepEqual(await labels(page), await labels(served));
        await press(page, "e", "2", "3", "1");
        assert.equal(await page.locator(".error").count(), 0);
    }
});

test("an exported table sorts and searches all its rows", async (t) => {
    // The function fN takes N microseconds, so f1 to f200 are not among the 100 largest.
    const lengths = Array.from({ length: 300 }, (_, index) => index + 1);
    const records = lengths.map((n) => ({ name: `f${n}`, start: 1000 * n, stop: 1001 * n }));
    const [log, file] = ["many.log", "many.html"].map((name) => join(SCRATCH, name));
    writeFileSync(log, records.map((record) => `${JSON.stringify(record)}\n`).join(""));
    run("export", log, "--by=function", "--sort=name", "-o", file);
    const page = await open(t, pathToFileURL(file).href);
    assert.deepEqual(
        await labels(page),
        lengths.slice(0, 30).map((n) => `f${n}`),
    );
    const rest = lengths.slice(30).reduce((a, b) => a + b);
    assert.match(
        await page.locator(".remainder").textContent(),
        new RegExp(`270 more.*${(rest / 1000).toFixed(1)} ms`),
    );
    await search(page, "F42");
    assert.deepEqual(await values(rows(page, "f42")), [42, 42]);
});

test("an exported flame graph is searched exactly as it opens, and otherwise says so", async (t) => {
    const file = join(SCRATCH, "typecheck.html");
    const options = [
        "--by=function",
        "--metric=allocated-bytes",
        "--view=flame",
        "--search=Lexing",
    ];
    run("export", corpus("memtrace/typecheck-v1.ctf"), ...options, "-o", file);
    const page = await open(t, pathToFileURL(file).href);
    const stacks = corpusStacks("memtrace/typecheck-v1.alloc.folded");
    const matched = sumOf(stacks, (frames) => frames.some((frame) => /lexing/i.test(frame)));
    const share = `${((100 * matched) / sumOf(stacks, () => true)).toFixed(1)}%`;
    const found = () => page.locator(".view [role=status]:not(.message)").textContent();
    assert.ok((await found()).includes(share), await found());
    assert.doesNotMatch(await found(), /at least/i);
    await search(page, "Parse");
    assert.match(await found(), /at least/i);
    await search(page, "Ctype");
    assert.match(await found(), /lacks the smallest boxes/);
});

test("the timeline keeps its zoom, its search and its choice of lanes", async (t) => {
    const log = join(SCRATCH, "calls.log");
    const often = Array.from({ length: 9 }, (_, i) => [
        "a often",
        10_000 + 1000 * i,
        11_000 + 1000 * i,
    ]);
    const records = [["a once", 0, 6000], ...often, ["other", 20_000, 40_000]];
    writeFileSync(
        log,
        records.map(([name, start, stop]) => `${JSON.stringify({ name, start, stop })}\n`).join(""),
    );
    const timeline = "view=timeline&zoom=0.001..0.035&search=a&lanes=longest&limit=1";
    const words = await downloadedWords(await open(t, `${(await serve(log)).url}?${timeline}`));
    assert.match(words, /longest calls of 2.* a once 1 5\.00 ms 5\.00 ms 6\.00 ms 6\.00 ms/);
});
