/* The flame graph. Zooming asks for the boxes below a path, so detail appears as one goes down. */

import { baked, bakedWithPath } from "../core/baked.js";
import { fill, h, onKeys } from "../core/dom.js";
import { amount, count, place, plural, share, valueIn } from "../core/format.js";
import { Panel, whyEmpty } from "../core/panel.js";
import {
    currentMetric,
    flameIsTopDown,
    isFrame,
    isOfHolders,
    selectionQuery,
} from "../core/profile.js";
import { state, update } from "../core/state.js";
import { ROW_HEIGHT, hiddenMatches, layOut, paintFlame, trunkLength } from "../draw/boxes.js";
import { paintOnResize } from "../draw/canvas.js";
import { checkbox, directionSwitch, link, searchBox } from "../parts/controls.js";
import { breadcrumbs, openFrameMenu, swatch } from "../parts/frames.js";
import { matchedAmount, noMatch } from "../parts/matches.js";
import { hideTooltip, showTooltip, tooltipLine } from "../parts/tooltip.js";

/** @import { Ask, Box, Flame, Search } from "../core/types.js" */
/** @import { Placed } from "../draw/boxes.js" */

/** @typedef {{flame: Flame, search?: Search, reason?: string}} Data */

const BOX_LIMIT = 2000;
const FIRST_MATCHES = 10;

/** @type {(box: Box, flame: Flame) => import("../core/dom.js").Child[]} */
function describe(box, flame) {
    const whole = flame.difference ? "" : ` (${share(box.value, flame.total)})`;
    const hint = box.depth > 0 ? "Click to zoom in." : state.box.length > 0 && "Click to zoom out.";
    return [
        h("b", {}, box.name),
        !box.name.includes(place(box)) && h("div.note", {}, place(box)),
        h("hr"),
        flame.difference && tooltipLine("Before", amount(box.old ?? 0, flame.unit)),
        tooltipLine(flame.difference ? "Change" : "Total", valueIn(box.value, flame) + whole, true),
        flameIsTopDown() && tooltipLine("Self", valueIn(box.self, flame)),
        Boolean(box.matched) &&
            !box.matches &&
            tooltipLine("Matched", valueIn(box.matched ?? 0, flame)),
        box.pruned && h("p.note", {}, "Some boxes below it are too small to be drawn."),
        hint && h("p.note", {}, hint, !baked && box.depth > 0 && " Right-click for more."),
    ];
}

/** @param {Box[]} boxes */
const trunkMatches = (boxes) => boxes.slice(1, trunkLength(boxes) + 1).some((box) => box.matches);

const skippedBoxes = (/** @type {Flame} */ { boxes }) =>
    state.trunk || trunkMatches(boxes) ? 0 : trunkLength(boxes);

/** @param {Flame} flame */
function trunkSwitch({ boxes }) {
    const length = trunkLength(boxes);
    if (length === 0 || trunkMatches(boxes)) return null;
    const text = `${state.trunk ? "Hide" : "Show"} the ${length} frames that all stacks share`;
    const anchor = link({ trunk: state.trunk ? "" : "1" }, text);
    anchor.dataset.focus = "trunk";
    return anchor;
}

/** @param {Flame} flame */
function caption(flame) {
    const zoomed = flame.path.slice(flame.path.length - state.box.length);
    const isSigned = flame.difference && !state.search;
    const [does, isDone] = isOfHolders(currentMetric()) ? ["holds", "held"] : ["calls", "called"];
    const reading = `Each box ${flameIsTopDown() ? does : `is ${isDone} by`} those below it.`;
    return [
        zoomed.length > 0
            ? breadcrumbs("All", zoomed, (box) => ({ box }), flameIsTopDown() ? "→" : "←")
            : h("span.note", {}, reading),
        h("span.spacer"),
        trunkSwitch(flame),
        flame.boxes.length > 1 &&
            flame.boxes.some((box) => box.pruned) &&
            h("span.note.cut", {}, `The ${count(flame.boxes.length - 1)} largest boxes are drawn.`),
        isSigned && h("span.frame.note", {}, swatch("more"), "grew"),
        isSigned && h("span.frame.note", {}, swatch("less"), "shrank"),
    ];
}

/** The index of the match that the graph is zoomed to, or -1. @param {Search | undefined} search */
function currentMatch(search) {
    const zoomed = state.box.join("\t");
    const routes = search?.matches.map(({ route }) => route.map(({ key }) => key).join("\t"));
    return routes?.indexOf(zoomed) ?? -1;
}

/** @type {(search: Search, goToMatch: (step: number) => void) => import("../core/dom.js").Child[]} */
function searchLine(search, goToMatch) {
    if (search.available === 0) return [h("span.note", { role: "status" }, noMatch(search))];
    const index = currentMatch(search);
    const found = `${plural(search.available, "place")} found, with ${matchedAmount(search)}.`;
    /** @type {(text: string, step: number, disabled: boolean) => HTMLElement} */
    const button = (text, step, disabled) =>
        h("button", { disabled, dataset: { focus: text }, onclick: () => goToMatch(step) }, text);
    return [
        h("span.frame", {}, swatch("match"), h("span", { role: "status" }, found)),
        h("span.spacer"),
        index >= 0 && h("span.note.which", {}, `${count(index + 1)} of ${count(search.available)}`),
        h(
            "div.segmented",
            {},
            button("Previous", -1, index <= 0),
            button(index < 0 ? "Go to the largest" : "Next", 1, index + 1 >= search.available),
        ),
    ];
}

class FlameView {
    canvas = h("canvas", { role: "img", ariaLabel: "Flame graph", tabIndex: 0 });
    sheet = h("div", {}, this.canvas); // as tall as the graph; the canvas covers what is in sight
    scroller = h("div.flame", { onscroll: () => this.paint() }, this.sheet);
    caption = h("nav.bar.caption", { ariaLabel: "Zoomed to" });
    found = h("div.bar.caption.found", { hidden: true });
    /** How many matches are asked for. It grows as the user steps through them. */
    matchLimit = FIRST_MATCHES;
    /** @type {Panel<Data>} */
    panel = new Panel(
        (ask) => this.load(ask),
        (data, isUpdate) => this.draw(data, isUpdate),
    );
    /** @type {Map<Box, number>} */
    hidden = new Map();
    /** @type {Flame | undefined} */
    flame;
    /** @type {Placed[]} */
    placed = [];
    /** The box under the pointer, or chosen with the keys. @type {Placed | undefined} */
    current;

    constructor() {
        const { canvas } = this;
        // The way back stays in sight when the box that is zoomed to has nothing.
        this.panel.element.prepend(this.caption, this.found);
        this.panel.content.append(this.scroller);
        paintOnResize(canvas, () => this.paint());
        canvas.onpointermove = (event) => this.choose(this.boxAt(event), event);
        canvas.onpointerleave = canvas.onblur = () => this.choose(undefined);
        canvas.onclick = (event) => this.zoomTo(this.boxAt(event));
        canvas.oncontextmenu = (event) => {
            event.preventDefault();
            this.openMenu(this.boxAt(event), event);
        };
        canvas.onkeydown = onKeys({
            ArrowDown: () =>
                this.walk((from) =>
                    this.inRow(from.row + 1).find(
                        (item) => item.start >= from.start && item.start < from.start + from.width,
                    ),
                ),
            ArrowUp: () =>
                this.walk((from) =>
                    this.inRow(from.row - 1).findLast((item) => item.start <= from.start),
                ),
            ArrowLeft: () =>
                this.walk((from) =>
                    this.inRow(from.row).findLast((item) => item.start < from.start),
                ),
            ArrowRight: () =>
                this.walk((from) => this.inRow(from.row).find((item) => item.start > from.start)),
            Enter: () => this.zoomTo(this.current),
            ".": () => this.current && this.openMenu(this.current, this.pointOf(this.current)),
        });
    }

    /** @type {(ask: Ask) => Promise<Data>} */
    async load(ask) {
        const { search, fold } = state;
        const whole = { ...selectionQuery(), inverted: flameIsTopDown() ? "1" : "", fold };
        const zoomed = { ...whole, path: [...state.path, ...state.box] };
        if (!search) this.matchLimit = FIRST_MATCHES;
        const [flame, found] = await Promise.all([
            ask("flame", { ...zoomed, search, limit: BOX_LIMIT }),
            search ? ask("search", { ...whole, search, limit: this.matchLimit }) : undefined,
        ]);
        const isEmpty = flame.boxes.length < 2 && flame.total === 0;
        return { flame, search: found, reason: isEmpty ? await whyEmpty(ask, zoomed) : undefined };
    }

    /** Zooms to the next smaller match, or for -1 the next larger. @param {number} step */
    goToMatch(step) {
        const search = this.panel.data?.search;
        if (!search || this.panel.element.ariaBusy === "true") return;
        const index = currentMatch(search) + step;
        const match = search.matches[index];
        if (!match) return;
        if (index + 1 === search.matches.length) this.matchLimit *= 4;
        update({ box: match.route.map((group) => group.key) });
    }

    /** @type {(data: Data, isUpdate: boolean) => string | undefined} */
    draw({ flame, search, reason }, isUpdate) {
        fill(this.caption, ...caption(flame));
        this.caption.hidden = Boolean(reason) && state.box.length === 0;
        this.found.hidden = !search;
        if (search) fill(this.found, ...searchLine(search, (step) => this.goToMatch(step)));
        if (reason) return reason;

        const chosen = this.current && `${this.keysTo(this.current)}`;
        const name = flame.path.at(-1)?.name ?? "Everything";
        const root = { ...flame.boxes[0], name, matches: currentMatch(search) >= 0 };
        const boxes = flame.boxes.with(0, root);
        this.placed = layOut(boxes, skippedBoxes(flame));
        this.hidden = search ? hiddenMatches(boxes) : new Map();
        const rows = Math.max(...this.placed.map((item) => item.row)) + 1;
        this.scroller.style.setProperty("--height", `${rows * ROW_HEIGHT}px`);
        if (flame !== this.flame && !isUpdate) this.scroller.scrollTop = 0;
        this.flame = flame;
        const same =
            isUpdate && chosen !== undefined
                ? this.placed.find((item) => `${this.keysTo(item)}` === chosen)
                : undefined;
        this.choose(same, same && this.pointOf(same));
        this.paint();
        return undefined;
    }

    paint() {
        const { flame, placed, hidden, current } = this;
        const scrolled = this.scroller.scrollTop;
        if (flame)
            paintFlame(this.canvas, {
                flame,
                placed,
                hidden,
                current,
                scrolled,
                search: state.search,
            });
    }

    /** @param {number} row */
    inRow(row) {
        return this.placed.filter((item) => item.row === row);
    }

    /** @param {MouseEvent} event */
    boxAt({ offsetX, offsetY }) {
        const row = Math.floor((offsetY + this.scroller.scrollTop) / ROW_HEIGHT);
        const x = offsetX / this.canvas.clientWidth;
        return this.inRow(row).find(({ start, width }) => x >= start && x < start + width);
    }

    /** @param {Placed} item */
    pointOf({ row, start, width }) {
        const { left, top } = this.canvas.getBoundingClientRect();
        return {
            clientX: left + (start + width / 2) * this.canvas.clientWidth,
            clientY: top + (row + 0.5) * ROW_HEIGHT - this.scroller.scrollTop,
        };
    }

    /** @type {(item: Placed | undefined, point?: import("../parts/menu.js").Point) => void} */
    choose(item, point) {
        if (item && point && this.flame) showTooltip(point, ...describe(item.box, this.flame));
        else if (this.current) hideTooltip();
        if (item === this.current) return;
        this.current = item;
        this.canvas.style.cursor = item ? "pointer" : "";
        this.paint();
    }

    /** @param {(from: Placed) => Placed | undefined} next */
    walk(next) {
        const from = this.current ?? this.placed[0];
        const item = next(from) ?? from;
        const top = item.row * ROW_HEIGHT;
        const { scrollTop, clientHeight } = this.scroller;
        this.scroller.scrollTop = Math.min(
            top,
            Math.max(scrollTop, top + ROW_HEIGHT - clientHeight),
        );
        this.choose(item, this.pointOf(item));
    }

    /** The keys that lead from the root to a box. @param {Placed} item */
    keysTo(item) {
        const boxes = this.flame?.boxes ?? [];
        const keys = [];
        for (let { box } = item; box.depth > 0; box = boxes[box.parent]) keys.unshift(box.key);
        return keys;
    }

    /** The root leads one step back out. @param {Placed | undefined} item */
    zoomTo(item) {
        if (!item || !this.flame || this.panel.element.ariaBusy === "true") return;
        const keys = this.keysTo(item);
        update({ box: keys.length > 0 ? [...state.box, ...keys] : state.box.slice(0, -1) });
    }

    /** @type {(item: Placed | undefined, point: import("../parts/menu.js").Point) => void} */
    openMenu(item, point) {
        const group = item?.box.depth === 0 ? this.flame?.path.at(-1) : item?.box;
        if (!item || !group || !isFrame(group)) return;
        const keys = [...state.path, ...state.box, ...this.keysTo(item)];
        openFrameMenu(point, { ...group, calls: flameIsTopDown() ? [] : keys.slice(0, -1) });
    }
}

/** @returns {import("../parts/tabs.js").View} */
export function createFlame() {
    const direction = directionSwitch(flameIsTopDown, (topDown) => {
        if (topDown !== flameIsTopDown()) update({ flame: topDown ? "" : "callers", path: [] });
    });
    const fold = checkbox("fold", "Fold recursion", "Count a frame that recurs at its first place");
    const view = new FlameView();
    const search = searchBox((step) => view.goToMatch(step));
    return { panel: view.panel, controls: [!baked && fold, !bakedWithPath && direction, search] };
}
