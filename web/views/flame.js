/* The flame graph. Zooming asks for the boxes below a path, so detail appears as one goes down. */

import { baked, bakedWithPath } from "../core/baked.js";
import { fill, h, onKeys } from "../core/dom.js";
import { amount, place, plural, share, valueIn } from "../core/format.js";
import { Panel, nothingSelected } from "../core/panel.js";
import { isFrame, isInverted, selectionQuery } from "../core/profile.js";
import { state, update } from "../core/state.js";
import { ROW_HEIGHT, layOut, matches, paintFlame, trunkLength } from "../draw/boxes.js";
import { paintOnResize } from "../draw/canvas.js";
import { checkbox, directionSwitch, link, searchBox } from "../parts/controls.js";
import { breadcrumbs, openFrameMenu, swatch } from "../parts/frames.js";
import { hideTooltip, showTooltip, tooltipLine } from "../parts/tooltip.js";

/** @import { Box, Flame } from "../core/types.js" */
/** @import { Placed } from "../draw/boxes.js" */

const BOX_LIMIT = 2000;

/** Top down is the usual picture, but a path fixes the direction. */
const isTopDown = () =>
    state.path.length > 0 || bakedWithPath ? isInverted() : state.flame !== "callers";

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
        isTopDown() && tooltipLine("Self", valueIn(box.self, flame)),
        hint && h("p.note", {}, hint, !baked && box.depth > 0 && " Right-click for more."),
    ];
}

/** A search has to reach the trunk too. */
const skippedBoxes = (/** @type {Flame} */ { boxes }) =>
    state.trunk || state.search ? 0 : trunkLength(boxes);

/** @param {Flame} flame */
function trunkSwitch({ boxes }) {
    const length = trunkLength(boxes);
    if (length === 0 || state.search) return null;
    const text = `${state.trunk ? "Hide" : "Show"} the ${length} frames that all stacks share`;
    const anchor = link({ trunk: state.trunk ? "" : "1" }, text);
    anchor.dataset.focus = "trunk";
    return anchor;
}

/** @param {Flame} flame */
function caption(flame) {
    const zoomed = flame.path.slice(flame.path.length - state.box.length);
    const found = flame.boxes.filter((box) => matches(box, state.search)).length;
    const reading = isTopDown()
        ? "Each box calls those below it."
        : "Each box is called by those below it.";
    return [
        zoomed.length > 0
            ? breadcrumbs("All", zoomed, (box) => ({ box }), isTopDown() ? "→" : "←")
            : h("span.note", {}, reading),
        h("span.spacer"),
        trunkSwitch(flame),
        state.search && h("span.note", { role: "status" }, `${plural(found, "frame")} found`),
        flame.difference && h("span.frame.note", {}, swatch("more"), "grew"),
        flame.difference && h("span.frame.note", {}, swatch("less"), "shrank"),
    ];
}

class FlameView {
    canvas = h("canvas", { role: "img", ariaLabel: "Flame graph", tabIndex: 0 });
    sheet = h("div", {}, this.canvas); // as tall as the graph; the canvas covers what is in sight
    scroller = h("div.flame", { onscroll: () => this.paint() }, this.sheet);
    caption = h("nav.bar.caption", { ariaLabel: "Zoomed to" });
    /** @type {Panel<Flame>} */
    panel = new Panel(
        (ask) =>
            ask("flame", {
                ...selectionQuery(),
                inverted: isTopDown() ? "1" : "",
                path: [...state.path, ...state.box],
                fold: state.fold,
                limit: BOX_LIMIT,
            }),
        (flame, isUpdate) => this.draw(flame, isUpdate),
    );
    /** @type {Flame | undefined} */
    flame;
    /** @type {Placed[]} */
    placed = [];
    /** The box under the pointer, or chosen with the keys. @type {Placed | undefined} */
    current;

    constructor() {
        const { canvas } = this;
        this.panel.content.append(this.caption, this.scroller);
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

    /** @type {(flame: Flame, isUpdate: boolean) => string | undefined} */
    draw(flame, isUpdate) {
        const chosen = this.current && `${this.keysTo(this.current)}`;
        if (flame.boxes.length < 2 && flame.total === 0) return nothingSelected();
        const root = { ...flame.boxes[0], name: flame.path.at(-1)?.name ?? "Everything" };
        this.placed = layOut(flame.boxes.with(0, root), skippedBoxes(flame));
        const rows = Math.max(...this.placed.map((item) => item.row)) + 1;
        this.scroller.style.setProperty("--height", `${rows * ROW_HEIGHT}px`);
        if (flame !== this.flame && !isUpdate) this.scroller.scrollTop = 0;
        this.flame = flame;
        const same =
            isUpdate && chosen !== undefined
                ? this.placed.find((item) => `${this.keysTo(item)}` === chosen)
                : undefined;
        this.choose(same, same && this.pointOf(same));
        fill(this.caption, ...caption(flame));
        this.paint();
        return undefined;
    }

    paint() {
        const { flame, placed, current } = this;
        const scrolled = this.scroller.scrollTop;
        if (flame)
            paintFlame(this.canvas, { flame, placed, current, scrolled, search: state.search });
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
        if (group && isFrame(group)) openFrameMenu(point, group);
    }
}

/** @returns {import("../parts/tabs.js").View} */
export function createFlame() {
    const direction = directionSwitch(isTopDown, (topDown) => {
        if (topDown !== isTopDown()) update({ flame: topDown ? "" : "callers", path: [] });
    });
    const fold = checkbox("fold", "Fold recursion", "Count a frame that recurs at its first place");
    return {
        panel: new FlameView().panel,
        controls: [!baked && fold, !bakedWithPath && direction, searchBox()],
    };
}
