/* A source file with values beside its lines, next to the largest selected stack. */

import { fill, h } from "../core/dom.js";
import { count, sentence, valueIn } from "../core/format.js";
import { Panel, whyEmpty } from "../core/panel.js";
import { profile, selectionQuery, watchProfile } from "../core/profile.js";
import { state, update } from "../core/state.js";
import { labelled, link, pathNote } from "../parts/controls.js";
import { attachMenu, frameLabel, sourceOf } from "../parts/frames.js";
import { listing } from "./listing.js";

/** @import { Ask, Group, Source, Stack, Top } from "../core/types.js" */

/** @typedef {{files: Top, stack: Stack, source?: Source, reason?: string}} Data */

const STACK_LIMIT = 100;

/**
 * The file to start with: that of the path's last frame, or else the user's own with most in it.
 * @type {(ask: Ask, byFile: import("../core/types.js").Query) => Promise<string | undefined>}
 */
async function defaultFile(ask, byFile) {
    const [{ path }, { rows }] = await Promise.all([
        state.path.length ? ask("summary", selectionQuery()) : { path: [] },
        ask("top", { ...byFile, "user-code": "1", limit: 5 }),
    ]);
    const own = [...path.toReversed(), ...rows].find((group) => group.file);
    if (own?.file) return own.file;
    const all = await ask("top", { ...byFile, sort: "total", limit: 0 });
    return all.rows.find((row) => row.file)?.file ?? undefined;
}

/** @type {(ask: Ask) => Promise<Data>} */
async function load(ask) {
    const byFile = { ...selectionQuery(), by: "file", path: [], anywhere: "", inverted: "" };
    const loadSource = async () => {
        const file = state.file || (await defaultFile(ask, byFile));
        return file ? ask("source", { ...byFile, file }) : undefined;
    };
    const limit = Number(state.limit) || STACK_LIMIT;
    const [files, stack, source] = await Promise.all([
        ask("top", { ...byFile, sort: "total", limit: 0 }),
        ask("stack", { ...selectionQuery(), limit }),
        loadSource(),
    ]);
    if (files.rows.length === 0) return { files, stack, reason: await whyEmpty(ask, byFile) };
    if (source) return { files, stack, source };
    const reason = profile.notes.positions ?? "no selected frame has a source position";
    return { files, stack, reason: sentence(reason) };
}

/** @type {(select: HTMLSelectElement, files: Top, current: string) => void} */
function listFiles(select, files, current) {
    const options = files.rows.flatMap(({ file, total }) =>
        file ? [h("option", { value: file }, `${file} (${valueIn(total, files)})`)] : [],
    );
    if (!options.some((option) => option.value === current))
        options.unshift(h("option", { value: current }, current));
    fill(select, ...options);
    select.value = current;
}

/** @type {(select: HTMLSelectElement, files: Top) => void} */
function relabelFiles(select, files) {
    for (const option of select.options) {
        const row = files.rows.find(({ file }) => file === option.value);
        option.text = row ? `${option.value} (${valueIn(row.total, files)})` : option.value;
    }
}

/** @type {(frame: Group, index: number) => HTMLElement} */
function stackEntry(frame, index) {
    const label = frameLabel(frame, false);
    const row = frame.file ? link(sourceOf(frame), label) : h("div", {}, label);
    row.dataset.focus = `frame ${index}`;
    const { file, line } = sourceOf(frame);
    row.ariaCurrent = `${Boolean(file) && file === state.file && line === state.line}`;
    const item = h("li", {}, row);
    item.append(attachMenu(item, frame) ?? "");
    return item;
}

/** @param {Stack} stack */
function stackList({ stack, depth }) {
    return [
        h("h3", {}, "Largest selected stack", profile.base && ` in ${profile.name}`),
        h("ol", {}, ...stack.map(stackEntry)),
        depth > stack.length &&
            h(
                "p.note",
                {},
                link({ limit: `${depth}` }, `${count(depth - stack.length)} more frames`),
            ),
        depth === 0 && h("p.note", {}, "No stack has a value at this moment."),
    ];
}

/** The line that the state names, or else the one with the largest value. */
function markedLine(/** @type {Source} */ { lines }) {
    const ranked = lines.toSorted(
        (a, b) => Math.abs(b.self) - Math.abs(a.self) || b.total - a.total,
    );
    return Number(state.line) || ranked[0]?.line || 1;
}

/** The scrolling listing, which keeps its place unless the file or the marked line changes. */
function createCode() {
    const element = h("div.code", { tabIndex: 0, role: "region", ariaLabel: "Source code" });
    /** @type {Source | undefined} */
    let listed;
    let scrolledTo = "";

    /** @type {(source: Source, isUpdate: boolean) => void} */
    const show = (source, isUpdate) => {
        const isScrolled = isUpdate || element.scrollTop > 0;
        if (source !== listed) fill(element, ...listing(source));
        listed = source;
        element.classList.toggle("counts", source.unit !== "bytes");
        element.parentElement?.classList.toggle("difference", Boolean(source.difference));
        element.querySelector(".marked")?.classList.remove("marked");
        const row = element.querySelector(`[data-line="${markedLine(source)}"]`);
        if (!(row instanceof HTMLElement)) return;
        row.classList.add("marked");
        const target = `${source.file}:${state.line}`;
        if (target !== scrolledTo || !isScrolled) {
            const below = row.getBoundingClientRect().top - element.getBoundingClientRect().top;
            element.scrollTop += below - element.clientHeight / 3;
        }
        scrolledTo = target;
    };
    return { element, show };
}

/** @returns {import("../parts/tabs.js").View} */
export function createSource() {
    const select = h("select.files", { onchange: () => update({ file: select.value }) });
    const missing = h("p.notice.info");
    const code = createCode();
    const stack = h("section.stack", { ariaLabel: "Largest stack" });
    /** @type {Panel<Data>} */
    const panel = new Panel(load, ({ files, source, stack: frames, reason }, isUpdate) => {
        // New options would close the list if it is open.
        if (isUpdate && document.activeElement === select) relabelFiles(select, files);
        else listFiles(select, files, source?.file ?? "");
        if (!source) return reason;
        missing.hidden = source.text !== null;
        missing.textContent = source.missing && sentence(source.missing);
        fill(stack, ...stackList(frames));
        return code.show(source, isUpdate);
    });
    watchProfile(() => select.isConnected || fill(select));
    panel.content.classList.add("source");
    panel.content.append(missing, code.element, stack);
    return { panel, controls: [pathNote(), labelled("File", select)] };
}
