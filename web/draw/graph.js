/* A call graph that the server has laid out, as SVG. Its colours are in css/graph.css. */

import { clamp, svg } from "../core/dom.js";
import { state } from "../core/state.js";

/** @import { Group, Summary } from "../core/types.js" */

/** @typedef {[x: number, y: number]} Position */
/** @typedef {{width: number, height: number}} Size */
/**
 * @typedef {Size & {x: number, y: number, heat: number,
 *     lines: {text: string, y: number, size: number, is_name: boolean}[]}} GraphBox
 */
/**
 * @typedef {Group & {self: number, total: number, old_self?: number, old_total?: number,
 *     recursive: boolean, focused: boolean, matches?: boolean, pattern: string | null,
 *     box: GraphBox}} GraphNode
 */
/**
 * @typedef {{points: Position[], head: Position[], label: string, label_at: Position,
 *     thickness: number, heat: number}} GraphArrow
 */
/**
 * @typedef {{caller: number, callee: number, value: number, old?: number, direct: number,
 *     indirect: boolean, arrow: GraphArrow}} GraphEdge
 */
/**
 * @typedef {{available: number, partial?: boolean,
 *     left_out: (Group & {total: number, pattern: string | null})[]}} GraphSearch
 */
/**
 * @typedef {Summary & {nodes: GraphNode[], edges: GraphEdge[], size: Size | null,
 *     left_out: {nodes: number, edges: number}, extent: string, legend: string,
 *     not_drawn: string | null, search?: GraphSearch}} Graph
 */
/** @typedef {Size & {element: SVGElement, boxes: SVGElement[], arrows: SVGElement[]}} Drawing */

export const BOX_COUNTS = [5, 10, 20, 40, 80, 140, 200]; // the steps of More and Fewer
export const USUAL_BOXES = 20;
const MARGIN = 10;

/** How many boxes the page's graph has at most. */
export const boxLimit = () =>
    clamp(Math.round(Number(state.nodes)) || USUAL_BOXES, 1, Math.max(...BOX_COUNTS));

/** The server writes "5 us" where the page has "5 µs". */
const withMicro = (/** @type {string} */ text) => text.replace(/(?<=\d) us\b/, " µs");

/** @type {(element: SVGElement, heat: number) => SVGElement} */
function withHeat(element, heat) {
    element.style.setProperty("--heat", `${Math.abs(heat)}`);
    element.classList.toggle("shrank", heat < 0);
    return element;
}

/** @param {GraphNode} node */
function drawBox({ box, name, focused, matches }) {
    const { x, y, width, height, lines } = box;
    const figures = lines.filter((line) => !line.is_name).map((line) => line.text);
    const texts = lines.map((line) =>
        svg(
            "text",
            {
                x: x + width / 2,
                y: y + line.y,
                "font-size": line.size,
                class: line.is_name ? "name" : "figure",
            },
            line.is_name ? line.text : withMicro(line.text),
        ),
    );
    const element = svg(
        "g",
        { class: "box", role: "button", tabindex: -1, "aria-label": [name, ...figures].join(", ") },
        svg("rect", { x, y, width, height, rx: 5 }),
        ...texts,
    );
    element.classList.toggle("focused", focused);
    element.classList.toggle("match", Boolean(matches));
    return withHeat(element, box.heat);
}

/** @param {GraphEdge} edge */
function drawArrow({ arrow, indirect }) {
    const [start, ...curves] = arrow.points;
    const d = `M${start}C${curves.join(" ")}`;
    const { thickness, label_at: at } = arrow;
    const line = svg("path", { class: "line", d, "stroke-width": thickness });
    if (indirect) line.setAttribute("stroke-dasharray", `${3 + thickness} ${2 + thickness / 2}`);
    const element = svg(
        "g",
        { class: indirect ? "arrow indirect" : "arrow" },
        svg("path", { class: "reach", d }),
        line,
        svg("polygon", { points: arrow.head.join(" ") }),
        svg("text", { x: at[0], y: at[1] }, withMicro(arrow.label)),
    );
    return withHeat(element, arrow.heat);
}

/** @type {(graph: Graph, size: Size) => Drawing} */
export function drawGraph({ nodes, edges }, size) {
    const [width, height] = [size.width + 2 * MARGIN, size.height + 2 * MARGIN];
    const boxes = nodes.map(drawBox);
    const arrows = edges.map(drawArrow);
    const element = svg(
        "svg",
        {
            viewBox: `${-MARGIN} ${-MARGIN} ${width} ${height}`,
            role: "group",
            "aria-label": "Call graph",
        },
        svg("g", { "aria-hidden": "true" }, ...arrows.toReversed()),
        ...boxes,
    );
    return { element, width, height, boxes, arrows };
}
