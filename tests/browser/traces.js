/* What the corpus says of its memtrace traces. */

import { corpus, corpusJson, corpusStacks, serve, sumOf } from "./harness.js";

/** "file:line" of a frame of the corpus's folded stacks, which is "function@file:line". */
export const lineOf = (frame) => frame?.slice(frame.lastIndexOf("@") + 1);

/** `part` is "alloc" or "live-end". The stacks have their outermost frame first. */
export function trace(name, part) {
    const expected = corpusJson(`memtrace/${name}.expected.json`);
    const sample = Math.round(expected.word_size / 8 / expected.sample_rate);
    const stacks = corpusStacks(`memtrace/${name}.${part}.folded`);
    const path = corpus(`memtrace/${name}.ctf`);
    return {
        expected,
        sample,
        stacks,
        path,
        bytes: (passes) => sample * sumOf(stacks, passes),
        serve: (...options) => serve(path, "--source-dir", corpus("memtrace/src"), ...options),
    };
}

/** An amount of a million bytes or more, as the page rounds it. */
export const megabytes = (bytes) => `${(bytes / 1e6).toPrecision(3)} MB`;
