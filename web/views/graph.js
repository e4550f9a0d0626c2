/* The call graph. The server lays it out; this draws it, and lets one move about in it. */

import { baked } from "../core/baked.js";
import { clamp, fill, h, onKeys } from "../core/dom.js";
import { amount, place, plural, share, valueIn } from "../core/format.js";
import { Panel, whyEmpty } from "../core/panel.js";
import { currentGrouping, isFrame, selectionQuery } from "../core/profile.js";
import { state, update, watch } from "../core/state.js";
import { BOX_COUNTS, USUAL_BOXES, boxLimit, drawGraph } from "../draw/graph.js";
import { link, searchBox } from "../parts/controls.js";
import { openFrameMenu } from "../parts/frames.js";
import { pinnedMoment } from "../parts/selection.js";
import { listKeys } from "../parts/shortcuts.js";
import { hideTooltip, showTooltip, tooltipLine } from "../parts/tooltip.js";

/** @import { Child } from "../core/dom.js" */
/** @import { Changes } from "../core/state.js" */
/** @import { Ask, Group } from "../core/types.js" */
/** @import { Drawing, Graph, GraphEdge, GraphNode } from "../draw/graph.js" */
/** @import { Point } from "../parts/menu.js" */

const READABLE_SCALE = 0.9; // a graph starts no smaller, and scrolls instead
const SCALES = { least: 0.05, most: 3, step: 1.25 };
const DRAG_DISTANCE = 5; // pixels, below which it is a click

/** @type {(ask: Ask) => Promise<Graph | string>} */
async function load(ask) {
    const query = selectionQuery();
    /** @type {Graph} */
    const graph = await ask("graph", { ...query, limit: boxLimit(), search: state.search });
    return graph.nodes.length > 0 ? graph : whyEmpty(ask, query);
}

/**
 * The change that keeps only the stacks with a group. One that no pattern stands for, such as a
 * module, becomes the path. The moment stays, so that the group keeps the amount that it showed.
 * @type {(group: Group & {pattern: string | null}, graph: Graph) => Changes}
 */
function focusing({ key, pattern }, graph) {
    if (pattern) return { focus: [...new Set([...state.focus, pattern])], ...pinnedMoment(graph) };
    return { path: [key], anywhere: "1", inverted: "" };
}

/** The change that undoes the last click, if there was one. @returns {Changes | undefined} */
function stepBack() {
    if (baked) return undefined;
    if (state.focus.length > 0) return { focus: state.focus.slice(0, -1) };
    return state.path.length > 0 ? { path: [], anywhere: "" } : undefined;
}

/** @type {(label: string, value: number, old: number | undefined, graph: Graph) => Child[]} */
function figure(label, value, old = 0, graph) {
    const { difference, total, unit } = graph;
    const more = difference
        ? `${amount(old, unit)} → ${amount(old + value, unit)}`
        : share(value, total);
    return [tooltipLine(label, `${valueIn(value, graph)} (${more})`, label === "Total")];
}

/** @type {(node: GraphNode, graph: Graph) => Child[]} */
function describeNode(node, graph) {
    const details = [node.function ?? "", place(node)].filter((text) => !node.name.includes(text));
    return [
        h("b", {}, node.name),
        details.length > 0 && h("div.note", {}, details.join(", ")),
        h("hr"),
        ...figure("Self", node.self, node.old_self, graph),
        ...figure("Total", node.total, node.old_total, graph),
        node.recursive && h("p.note", {}, "It calls itself. Each stack counts once."),
        !baked &&
            isFrame(node) &&
            h("p.note", {}, "Click to keep only its stacks. Right-click for more."),
    ];
}

/** @type {(edge: GraphEdge, graph: Graph) => Child[]} */
function describeEdge(edge, graph) {
    const { nodes } = graph;
    const indirect = edge.value - edge.direct;
    return [
        h("b", {}, `${nodes[edge.caller].name} → ${nodes[edge.callee].name}`),
        h("hr"),
        ...figure("Total", edge.value, edge.old, graph),
        edge.indirect && tooltipLine("Directly", valueIn(edge.direct, graph)),
        edge.indirect && tooltipLine("Through boxes left out", valueIn(indirect, graph)),
    ];
}

/** What the graph is narrowed to, with the way back. @param {Graph} graph */
function focusLinks({ nodes }) {
    const back = stepBack();
    if (!back) return null;
    const last = state.focus.at(-1);
    const onlyKey = state.anywhere && state.path.length === 1 ? state.path[0] : undefined;
    const focused = nodes.find((node) => (last ? node.pattern === last : node.key === onlyKey));
    const name = focused?.name ?? last;
    const anchor = link(back, "← Back");
    anchor.title = "Undo the last focus (Esc)";
    return h(
        "nav.bar.graph-focus",
        { ariaLabel: "Focused on" },
        anchor,
        state.focus.length > 1 && link({ focus: [] }, "Remove every focus"),
        name
            ? h("span", {}, "Only the stacks with ", h("b", {}, name))
            : "Only the stacks on the path",
    );
}

/** The matches that have a box, and links to the largest of the others. @param {Graph} graph */
function searchResult(graph) {
    if (!state.search || !graph.search) return null;
    const { available, left_out: others } = graph.search;
    const shown = graph.nodes.filter((node) => node.matches).length;
    const rest = available - shown - others.length;
    const names = others.flatMap((other, index) => [
        index > 0 && ", ",
        baked ? other.name : link(focusing(other, graph), other.name),
        ` (${valueIn(other.total, graph)})`,
    ]);
    const found = `${plural(available, currentGrouping())} found`;
    return h(
        "p.graph-matches",
        { role: "status" },
        graph.search.partial ? `${found} among the boxes.` : `${found}.`,
        others.length > 0 && " Without a box: ",
        ...names,
        others.length > 0 && (rest > 0 ? ` and ${rest} more.` : "."),
    );
}

class GraphView {
    scroller = h("div.graph", { tabIndex: -1 });
    caption = h("div.graph-caption");
    legend = h("p.note.graph-legend");
    /** @type {Panel<Graph | string>} */
    panel = new Panel(load, (graph, isUpdate) => this.draw(graph, isUpdate));
    fewer = h("button", { title: "Show fewer boxes" }, "Fewer");
    more = h("button", { title: "Show more boxes" }, "More");
    /** @type {Graph | undefined} */
    graph;
    /** @type {Drawing | undefined} */
    drawing;
    wideNote = h("span", {}, " The graph is wider than the window: drag it, or press Fit.");
    scale = 1;
    /** Whether the user has set the scale, so that it no longer follows the window. */
    isZoomed = false;
    /** What the scale and the scrolling belong to. */
    question = "";
    /** Whether the pointer has moved the graph since it was pressed. */
    dragged = false;

    constructor() {
        const { scroller } = this;
        this.panel.content.append(this.caption, scroller, this.legend);
        new ResizeObserver(() => this.isZoomed || this.fitWidth()).observe(this.panel.element);
        scroller.onpointerdown = (event) => this.startDrag(event);
        scroller.onscroll = hideTooltip;
        scroller.addEventListener("wheel", (event) => this.wheel(event), { passive: false });
        this.fewer.onclick = () => this.setBoxCount(-1);
        this.more.onclick = () => this.setBoxCount(1);
        watch(() => state.view === "graph" || this.point(-1));
    }

    /** @type {(graph: Graph | string, isUpdate: boolean) => string | undefined} */
    draw(graph, isUpdate) {
        this.fewer.disabled = typeof graph === "string" || !this.nextBoxCount(graph, -1);
        this.more.disabled = typeof graph === "string" || !this.nextBoxCount(graph, 1);
        if (typeof graph === "string") return graph;
        if (!graph.size) return `The graph cannot be drawn: ${graph.not_drawn}.`;
        if (graph === this.graph) return undefined;

        const hadFocus = this.scroller.contains(document.activeElement);
        const focusedKey = this.graph?.nodes[this.indexInFocus()]?.key;
        const { scrollLeft, scrollTop } = this.scroller;
        hideTooltip();
        this.graph = graph;
        this.drawing = drawGraph(graph, graph.size);
        this.drawing.boxes.forEach((box, index) => this.listenToBox(box, graph, index));
        this.drawing.arrows.forEach((arrow, index) => {
            arrow.onpointermove = (event) =>
                showTooltip(event, ...describeEdge(graph.edges[index], graph));
            arrow.onpointerleave = hideTooltip;
        });
        fill(
            this.caption,
            focusLinks(graph),
            h("p.note.graph-extent", {}, graph.extent, this.wideNote),
            searchResult(graph),
        );
        this.legend.textContent = graph.legend;
        this.scroller.replaceChildren(this.drawing.element);

        const question = JSON.stringify([selectionQuery(), boxLimit()]);
        const isSame = isUpdate || question === this.question;
        this.question = question;
        this.isZoomed &&= isSame;
        if (this.isZoomed) this.setScale(this.scale);
        else this.fitWidth();

        const kept = graph.nodes.findIndex((node) => node.key === focusedKey);
        const first = kept >= 0 ? kept : this.firstToShow(graph);
        this.drawing.boxes[first].tabIndex = 0;
        if (isSame) this.scroller.scrollTo(scrollLeft, scrollTop);
        if (!isSame || (!isUpdate && graph.nodes[first].matches)) this.reveal(first);
        if (hadFocus) this.drawing.boxes[first].focus({ preventScroll: true });
        return undefined;
    }

    /** The largest match, or else what was focused on last, or the largest self. */
    firstToShow(/** @type {Graph} */ { nodes }) {
        const selves = nodes.map((node) => Math.abs(node.self));
        const choices = [
            nodes.findIndex((node) => node.matches),
            nodes.findIndex((node) => node.pattern === state.focus.at(-1)),
            nodes.findIndex((node) => node.focused),
        ];
        return choices.find((index) => index >= 0) ?? selves.indexOf(Math.max(...selves));
    }

    indexInFocus() {
        return this.drawing?.boxes.findIndex((box) => box === document.activeElement) ?? -1;
    }

    /** @type {(box: SVGElement, graph: Graph, index: number) => void} */
    listenToBox(box, graph, index) {
        const node = graph.nodes[index];
        const canFocus = !baked && isFrame(node);
        const choose = () => {
            if (canFocus && this.panel.element.ariaBusy !== "true") update(focusing(node, graph));
        };
        box.classList.toggle("chooses", canFocus);
        box.onclick = () => this.dragged || choose();
        box.onpointermove = (event) => event.buttons || this.point(index, event);
        box.onpointerleave = () => this.point(-1);
        box.addEventListener("blur", () => this.point(-1));
        box.addEventListener("focus", () => {
            for (const other of this.drawing?.boxes ?? []) other.tabIndex = other === box ? 0 : -1;
        });
        box.oncontextmenu = (event) => {
            if (!canFocus) return;
            event.preventDefault();
            openFrameMenu(event, node);
        };
        const edgeOf = (/** @type {"caller" | "callee"} */ end) =>
            graph.edges.find((edge) => edge[end] === index);
        box.onkeydown = onKeys({
            ArrowUp: () => this.moveTo(edgeOf("callee")?.caller ?? index),
            ArrowDown: () => this.moveTo(edgeOf("caller")?.callee ?? index),
            ArrowLeft: () => this.moveTo(this.neighbour(graph, index, -1)),
            ArrowRight: () => this.moveTo(this.neighbour(graph, index, 1)),
            Enter: choose,
            Escape: () => update(stepBack() ?? {}),
            ".": () => openFrameMenu(this.pointOf(index), node),
            "+": () => this.zoomBy(SCALES.step),
            "-": () => this.zoomBy(1 / SCALES.step),
            0: () => this.fitAll(),
        });
    }

    /** The next box in the order of reading. @type {(graph: Graph, index: number, step: number) => number} */
    neighbour({ nodes }, index, step) {
        const row = (/** @type {GraphNode} */ { box }) => Math.round(box.y + box.height / 2);
        const order = nodes.toSorted((a, b) =>
            Math.abs(row(a) - row(b)) > 2 ? row(a) - row(b) : a.box.x - b.box.x,
        );
        return nodes.indexOf(order[order.indexOf(nodes[index]) + step] ?? nodes[index]);
    }

    /** @param {number} index */
    moveTo(index) {
        const box = this.drawing?.boxes[index];
        box?.focus({ preventScroll: true });
        // For a group, Firefox would scroll to the corner of the whole picture.
        box?.firstElementChild?.scrollIntoView({ block: "nearest", inline: "nearest" });
        // Scrolling takes the tooltip away, and is reported before the next frame.
        requestAnimationFrame(() => {
            if (this.indexInFocus() === index) this.point(index, this.pointOf(index));
        });
    }

    /** @type {(index: number) => Point} */
    pointOf(index) {
        const bounds = this.drawing?.boxes[index].getBoundingClientRect();
        return { clientX: bounds?.right ?? 0, clientY: bounds?.top ?? 0 };
    }

    /** Describes a box and brings out its arrows, or for -1 stops that. @type {(index: number, point?: Point) => void} */
    point(index, point) {
        const { graph, drawing } = this;
        if (!graph || !drawing) return;
        if (point) showTooltip(point, ...describeNode(graph.nodes[index], graph));
        else if (drawing.element.classList.contains("pointed")) hideTooltip();
        drawing.element.classList.toggle("pointed", index >= 0);
        graph.edges.forEach(({ caller, callee }, i) =>
            drawing.arrows[i].classList.toggle("near", caller === index || callee === index),
        );
    }

    /** Scrolls the graph, but not the page, so that a box is in sight. @param {number} index */
    reveal(index) {
        const { scroller } = this;
        const box = this.drawing?.boxes[index].getBoundingClientRect();
        if (!box) return;
        const frame = scroller.getBoundingClientRect();
        // Where the frame runs off the window, the upper part of it is what is seen.
        const seen = clamp(innerHeight - frame.top, 240, frame.height);
        // The box with the largest total is where one starts to read, so it comes too if both fit.
        const root = this.drawing?.boxes[0].getBoundingClientRect() ?? box;
        const both = {
            left: Math.min(box.left, root.left),
            right: Math.max(box.right, root.right),
        };
        const { left, right } = both.right - both.left < frame.width ? both : box;
        scroller.scrollLeft += (left + right) / 2 - (frame.left + frame.width / 2);
        scroller.scrollTop += box.top + box.height / 2 - (frame.top + seen * 0.6);
    }

    /** @param {number} scale */
    setScale(scale) {
        if (!this.drawing) return;
        const { element, width, height } = this.drawing;
        this.scale = clamp(scale, SCALES.least, SCALES.most);
        element.style.width = `${Math.floor(width * this.scale)}px`;
        element.style.height = `${Math.floor(height * this.scale)}px`;
        this.wideNote.hidden = width * this.scale <= this.scroller.offsetWidth;
    }

    fitWidth() {
        const room = this.scroller.offsetWidth - 20; // and a scroll bar
        if (this.drawing) this.setScale(clamp(room / this.drawing.width, READABLE_SCALE, 1));
    }

    fitAll() {
        if (!this.drawing) return;
        const across = (this.scroller.offsetWidth - 2) / this.drawing.width;
        const tallest = Number.parseFloat(getComputedStyle(this.scroller).maxHeight) - 2;
        this.isZoomed = true;
        this.setScale(Math.min(across, tallest / this.drawing.height, 1));
    }

    /** @type {(factor: number, pivot?: Point) => void} */
    zoomBy(factor, pivot) {
        if (!this.drawing) return;
        const frame = this.scroller.getBoundingClientRect();
        const x = pivot?.clientX ?? frame.left + frame.width / 2;
        const y = pivot?.clientY ?? frame.top + frame.height / 2;
        const before = this.drawing.element.getBoundingClientRect();
        this.isZoomed = true;
        this.setScale(this.scale * factor);
        const after = this.drawing.element.getBoundingClientRect();
        const grown = after.width / before.width;
        this.scroller.scrollBy(
            after.left + (x - before.left) * grown - x,
            after.top + (y - before.top) * grown - y,
        );
    }

    /** @param {WheelEvent} event */
    wheel(event) {
        if (!event.ctrlKey && !event.metaKey) return;
        event.preventDefault();
        this.zoomBy(SCALES.step ** clamp(-event.deltaY / 40, -1, 1), event);
    }

    /** A finger scrolls by itself. @param {PointerEvent} press */
    startDrag(press) {
        const { scroller } = this;
        this.dragged = false;
        if (press.button !== 0 || press.pointerType === "touch" || press.target === scroller)
            return;
        const { scrollLeft, scrollTop } = scroller;
        const end = new AbortController();
        const { signal } = end;
        /** @param {PointerEvent} event */
        const move = (event) => {
            const [across, down] = [event.clientX - press.clientX, event.clientY - press.clientY];
            this.dragged ||= Math.hypot(across, down) > DRAG_DISTANCE;
            if (this.dragged) scroller.scrollTo(scrollLeft - across, scrollTop - down);
        };
        addEventListener("pointermove", move, { signal });
        addEventListener("pointerup", () => end.abort(), { signal });
        addEventListener("pointercancel", () => end.abort(), { signal });
    }

    /** The next limit that would change the graph. @type {(graph: Graph, step: number) => number | undefined} */
    nextBoxCount({ nodes, left_out }, step) {
        if (step < 0) return BOX_COUNTS.findLast((count) => count < nodes.length);
        if (left_out.nodes === 0 && left_out.edges === 0) return undefined;
        return BOX_COUNTS.find((count) => count > boxLimit());
    }

    /** @param {number} step */
    setBoxCount(step) {
        const { data } = this.panel;
        const count = typeof data === "object" && this.nextBoxCount(data, step);
        if (count) update({ nodes: count === USUAL_BOXES ? "" : `${count}` });
    }
}

/** @returns {import("../parts/tabs.js").View} */
export function createGraph() {
    const view = new GraphView();
    /** @type {(text: string, label: string, onclick: () => void) => HTMLElement} */
    const button = (text, label, onclick) =>
        h("button", { ariaLabel: label, title: label, onclick }, text);
    const zoom = h(
        "div.segmented",
        { role: "group", ariaLabel: "Size of the graph" },
        button("+", "Enlarge the graph", () => view.zoomBy(SCALES.step)),
        button("−", "Shrink the graph", () => view.zoomBy(1 / SCALES.step)),
        button("Fit", "Fit the whole graph", () => view.fitAll()),
    );
    const count = h("div.segmented", { role: "group", ariaLabel: "Boxes" }, view.fewer, view.more);
    listKeys("Call graph", "↑ ↓", "Go to the largest caller, or callee");
    listKeys("Call graph", "← →", "Go through all boxes");
    if (!baked) listKeys("Call graph", "Enter Esc", "Focus on the box, and undo that");
    listKeys("Call graph", "+ - 0", "Enlarge, shrink, and fit the whole graph");
    return { panel: view.panel, controls: [!baked && count, zoom, searchBox()] };
}
