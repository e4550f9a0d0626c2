/* What the corpus says of the Spacetime demo, for the tests that open it. */

import { execFileSync } from "node:child_process";
import { join } from "node:path";
import { fileURLToPath } from "node:url";
import { SCRATCH, corpus, corpusJson, corpusStacks, serve, sumOf } from "./harness.js";

export const WORD = 8;
export const { snapshots } = corpusJson("spacetime/shop-leak.expected.json");
export const peak = snapshots.reduce((a, b) => (b.live_words > a.live_words ? b : a));
export const last = snapshots.at(-1);
export const liveBytesAt = (time) => WORD * snapshots.find((one) => one.time === time).live_words;

/** The bytes live at the end in the stacks that pass: their frames are "file,line,columns". */
export function liveBytes(passes, name = "shop-leak") {
    return WORD * sumOf(corpusStacks(`spacetime/${name}.words.txt`), passes);
}

export const isLine = (line) => (frame) => frame?.startsWith(`shop.ml,${line},`);

/** A test for stacks whose innermost frame in the program's own file is on this line. */
export const ownLine = (line) => (frames) =>
    isLine(line)(frames.find((frame) => frame.startsWith("shop.ml,")));

export const serveShop = (...options) =>
    serve(
        corpus("spacetime/shop-leak.spacetime"),
        "--source-dir",
        corpus("spacetime/src"),
        ...options,
    );

/** The same with an executable that has its symbols, so that functions have names. */
export function serveNamedShop(...options) {
    const tool = fileURLToPath(new URL("../tools/standin-elf", import.meta.url));
    const executable = join(SCRATCH, "shop-leak.exe");
    execFileSync(tool, [corpus("spacetime/shop-leak.symbols"), executable]);
    return serveShop("-e", executable, ...options);
}

export const through = (line) => (frames) => frames.some(isLine(line));
