/* Lays out and paints a flame graph, with its root at the top. */

import { valueIn } from "../core/format.js";
import { bandColor, ink, signColor, tintColor } from "../core/theme.js";
import { fittedName, prepare } from "./canvas.js";

/** @import { Box, Flame } from "../core/types.js" */

/**
 * @typedef {object} Placed
 * @property {Box} box
 * @property {number} start in parts of the whole width, like `width`
 * @property {number} width
 * @property {number} row
 */

export const ROW_HEIGHT = 21;
const TRUNK_WIDTH = 0.995;
const SHORTEST_TRUNK = 3;

/** A box's share of the width. In a difference that is what it was plus what it has become. */
const weight = (/** @type {Box} */ box) => Math.abs(box.value + 2 * (box.old ?? 0));

/**
 * How many boxes under the root are as wide as it, and so is the next: the start-up code that every
 * stack shares, which pushes what matters out of sight. 0 if they are too few to mind.
 * @param {Box[]} boxes
 */
export function trunkLength(boxes) {
    const end = boxes.findIndex(
        (box, index) => box.depth !== index || weight(box) < TRUNK_WIDTH * weight(boxes[0]),
    );
    const length = (end < 0 ? boxes.length : end) - 2;
    return length >= SHORTEST_TRUNK ? length : 0;
}

/**
 * @param {Box[]} boxes
 * @param {number} skipped the boxes of the trunk to leave out, with the twigs that they carry
 * @returns {Placed[]} in the order of the boxes
 */
export function layOut(boxes, skipped) {
    /** Where each box's next child starts. @type {number[]} */
    const next = [];
    const placed = boxes.map((box, index) => {
        const width = weight(box) / weight(boxes[0]);
        const start = index === 0 ? 0 : next[box.parent];
        if (index > 0) next[box.parent] += width;
        next[index] = start;
        return { box, start, width, row: Math.max(0, box.depth - skipped) };
    });
    const end = boxes.findIndex((box, index) => index > skipped && box.depth <= skipped);
    return [placed[0], ...placed.slice(skipped + 1, end < 0 ? undefined : end)];
}

/**
 * The part of each box's width whose matches lie in boxes that are too small to be drawn.
 * @param {Box[]} boxes
 */
export function hiddenMatches(boxes) {
    const hidden = boxes.map((box) => box.matched ?? 0);
    const isInMatch = boxes.map(() => false);
    boxes.forEach((box, index) => {
        isInMatch[index] = Boolean(box.matches) || (index > 0 && isInMatch[box.parent]);
        if (index > 0) hidden[box.parent] -= box.matched ?? 0;
    });
    /** @type {Map<Box, number>} */
    const parts = new Map();
    boxes.forEach((box, index) => {
        if (box.pruned && !isInMatch[index] && hidden[index] !== 0)
            parts.set(box, Math.min(1, Math.abs(hidden[index]) / weight(box)));
    });
    return parts;
}

/**
 * The names of the colours of a box and its text, and the opacity of the first.
 * @param {Box} box
 * @param {Flame} flame
 * @param {string} search
 * @returns {[fill: string, text: string, opacity: number]}
 */
function colorsOf(box, flame, search) {
    if (search) return box.matches ? ["match", "on-light", 1] : ["grid", "muted", 1];
    if (flame.difference) {
        const strength = Math.sqrt(Math.abs(box.value) / weight(box));
        return [signColor(box.value), "text", box.value ? 0.12 + 0.55 * strength : 0.3];
    }
    if (box.depth === 0) return ["grid", "text", 1];
    const band = bandColor(box);
    return band ? [band, `on-${band}`, 1] : [tintColor(box.function ?? box.file ?? ""), "text", 1];
}

/**
 * @param {HTMLCanvasElement} canvas
 * @param {object} scene
 * @param {Flame} scene.flame
 * @param {Placed[]} scene.placed
 * @param {number} scene.scrolled how many pixels of the graph lie above the canvas
 * @param {string} scene.search
 * @param {Map<Box, number>} scene.hidden as hiddenMatches() gives them
 * @param {Placed} [scene.current]
 */
export function paintFlame(canvas, { flame, placed, scrolled, search, hidden, current }) {
    const { context, width: fullWidth, height } = prepare(canvas);
    for (const item of placed) {
        const { box } = item;
        const [x, y] = [item.start * fullWidth, item.row * ROW_HEIGHT - scrolled];
        const width = Math.max(0.5, item.width * fullWidth - 1);
        if (y <= -ROW_HEIGHT || y >= height) continue;
        const [fill, text, opacity] = colorsOf(box, flame, search);
        context.globalAlpha = opacity;
        context.fillStyle = ink(fill);
        context.fillRect(x, y, width, ROW_HEIGHT - 1);
        context.globalAlpha = 1;
        if (hidden.has(box)) {
            context.fillStyle = ink("match-edge");
            context.fillRect(x, y + ROW_HEIGHT - 5, Math.max(3, width * (hidden.get(box) ?? 0)), 4);
        }
        context.fillStyle = ink(text);
        if (width > 28) paintLabel(context, box, flame, [x + 5, y + ROW_HEIGHT / 2, width - 10]);
        if (item !== current) continue;
        context.strokeStyle = ink("text");
        context.lineWidth = 2;
        context.strokeRect(x + 1, y + 1, width - 2, ROW_HEIGHT - 3);
    }
}

/** @type {(context: CanvasRenderingContext2D, box: Box, flame: Flame, room: number[]) => void} */
function paintLabel(context, box, flame, [x, y, width]) {
    const name = fittedName(context, box.name, width);
    context.fillText(name, x, y);
    if (name !== box.name) return;
    const value = valueIn(box.value, flame);
    const valueStart = width - context.measureText(value).width;
    const nameEnd = context.measureText(name).width;
    if (valueStart < nameEnd + 12) return;
    context.fillText(value, x + valueStart, y);

    // A line says little without its function.
    if (!box.function || box.name.includes(box.function)) return;
    if (valueStart < nameEnd + context.measureText(box.function).width + 20) return;
    context.globalAlpha = 0.8;
    context.fillText(box.function, x + nameEnd + 8, y);
    context.globalAlpha = 1;
}
