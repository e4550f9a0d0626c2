/* Runs the built program, and opens its page in the browser that PROFVIEW_BROWSER names: chromium,
 * which is the default, or firefox. Every test that uses a page fails on a console error, and on a
 * request to anything but its own server. */

import assert from "node:assert/strict";
import { execFileSync, spawn } from "node:child_process";
import { once } from "node:events";
import { existsSync, mkdtempSync, readFileSync, rmSync } from "node:fs";
import { tmpdir } from "node:os";
import { basename, join } from "node:path";
import { createInterface } from "node:readline";
import { after } from "node:test";
import { fileURLToPath } from "node:url";
import { launchChromium } from "./chromium.js";
import { launchFirefox } from "./firefox.js";

const LAUNCHERS = { chromium: launchChromium, firefox: launchFirefox };
export const BROWSER = process.env.PROFVIEW_BROWSER ?? "chromium";
assert.ok(Object.hasOwn(LAUNCHERS, BROWSER), "PROFVIEW_BROWSER must be chromium or firefox");

const ROOT = fileURLToPath(new URL("../..", import.meta.url));
const PROFVIEW = join(process.env.PROFVIEW_BUILD ?? join(ROOT, "build"), "profview");
export const SCRATCH = mkdtempSync(join(tmpdir(), "profview-browser-"));
process.env.XDG_CACHE_HOME = join(SCRATCH, "cache");

const browser = await LAUNCHERS[BROWSER]();
const viewport = { width: 1400, height: 1000 };
const sharedContext = await browser.newContext({ viewport });
const servers = new Set();

after(async () => {
    await browser.close();
    for (const server of servers) await server.stop();
    rmSync(SCRATCH, { recursive: true });
});

/** The path of a file or folder of tests/corpus, uncompressed. */
export function corpus(name) {
    const path = join(ROOT, "tests/corpus", name);
    if (existsSync(path)) return path;
    const plain = join(SCRATCH, basename(name));
    if (!existsSync(plain)) execFileSync("zstd", ["-dq", `${path}.zst`, "-o", plain]);
    return plain;
}

export const corpusText = (name) => readFileSync(corpus(name), "utf8");
export const corpusJson = (name) => JSON.parse(corpusText(name));

/** The lines of a file of folded stacks, as their frames and their value. */
export function corpusStacks(name) {
    const lines = corpusText(name).trimEnd().split("\n");
    return lines.map((line) => {
        const space = line.lastIndexOf(" ");
        return { frames: line.slice(0, space).split(";"), value: Number(line.slice(space + 1)) };
    });
}

/** The sum of the stacks whose frames pass a test. */
export function sumOf(stacks, passes) {
    return stacks.reduce((sum, { frames, value }) => sum + (passes(frames) ? value : 0), 0);
}

export const run = (...words) => execFileSync(PROFVIEW, words, { stdio: "pipe" });

/** A server on a free loopback port. It is stopped after the last test, if not before. */
export async function serve(...words) {
    const child = spawn(PROFVIEW, ["serve", "--port", "0", ...words], {
        stdio: ["ignore", "pipe", "ignore"],
    });
    const exit = once(child, "exit");
    const [line] = await Promise.race([once(createInterface(child.stdout), "line"), exit]);
    assert.match(`${line}`, /^Serving on /);
    const server = {
        url: line.split(" ")[2],
        async stop() {
            servers.delete(server);
            child.kill("SIGINT");
            assert.deepEqual(await exit, [0, null]);
        },
    };
    servers.add(server);
    return server;
}

/** Waits until every part of the page shows the answer to the current state. */
export async function settled(page) {
    await page.waitForFunction(
        () => document.querySelector("main") && !document.querySelector("[aria-busy=true]"),
    );
}

/**
 * Opens a page for the length of a test.
 * `failures` matches the console errors that the test brings about on purpose. `screen` has
 * Playwright's options for a browser context of its own.
 */
export async function open(t, address, { failures, screen } = {}) {
    const context = screen ? await browser.newContext({ viewport, ...screen }) : sharedContext;
    const page = await context.newPage();
    const home = address.startsWith("file:") ? address : `${new URL(address).origin}/`;
    const problems = [];
    page.setDefaultTimeout(60_000);
    page.on("pageerror", (error) => problems.push(error.stack || error.message));
    page.on("dialog", (dialog) => problems.push(`a dialog: ${dialog.message()}`));
    page.on("console", (message) => {
        if (message.type() === "error" && !failures?.test(message.text()))
            problems.push(message.text());
    });
    page.on("request", (request) => {
        if (![home, "blob:", "data:"].some((start) => request.url().startsWith(start)))
            problems.push(`an outside request: ${request.url()}`);
    });
    t.after(async () => {
        await (screen ? context : page).close();
        assert.deepEqual(problems, []);
    });
    // A page that throws as it starts would otherwise hold up each test until the time-out.
    const thrown = new Promise((_, reject) => page.once("pageerror", reject));
    await Promise.race([thrown, page.goto(address).then(() => settled(page))]);
    return page;
}

/** The exact amount behind a rounded one, which the page gives as its title. */
export async function exact(locator) {
    await settled(locator.page());
    return Number.parseInt((await locator.getAttribute("title")).replaceAll(",", ""));
}

/** The total of the selection, from above the chart. */
export const total = (page) => exact(page.locator(".selection .total"));

export const parameters = (page) => new URL(page.url()).searchParams;

export async function press(page, ...keys) {
    for (const key of keys) {
        await page.keyboard.press(key);
        await settled(page);
    }
}

export async function click(locator, options) {
    await locator.click(options);
    await settled(locator.page());
}

/** The table's rows whose label holds a text. */
export const rows = (page, text) =>
    page.locator("tr[aria-level]").filter({ has: page.locator(".label", { hasText: text }) });

/** The exact values in a row's columns. */
export async function values(row) {
    await settled(row.page());
    return Promise.all((await row.locator("td.number").all()).map(exact));
}

/** A point of the chart, given as parts of its time axis and of its height above that. */
export async function chartPoint(page, along, up) {
    const { x, y, width, height } = await page.locator(".chart canvas").boundingBox();
    return [x + 60 + along * (width - 68), y + height - 26 - up * (height - 48)];
}

export async function drag(page, from, to) {
    await page.mouse.move(...from);
    await page.mouse.down();
    await page.mouse.move(...to, { steps: 2 });
    await page.mouse.up();
    await settled(page);
}

/** The colour of a canvas under a point of the page, as CSS writes it. */
export function colorAt(page, [x, y]) {
    return page.evaluate(
        (point) => {
            const canvas = document.elementFromPoint(point.x, point.y);
            const { left, top } = canvas.getBoundingClientRect();
            const pixel = [point.x - left, point.y - top].map(
                (length) => length * devicePixelRatio,
            );
            const [red, green, blue] = canvas.getContext("2d").getImageData(...pixel, 1, 1).data;
            return `rgb(${red}, ${green}, ${blue})`;
        },
        { x, y },
    );
}
