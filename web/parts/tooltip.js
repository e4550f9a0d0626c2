/* The one tooltip that canvases show beside the pointer. */

import { clamp, fill, h } from "../core/dom.js";

/** @import { Child } from "../core/dom.js" */

const GAP = 16;
const tooltip = h("div.tooltip", { role: "tooltip", ariaLive: "polite" });

/**
 * @param {{clientX: number, clientY: number}} point
 * @param {Child[]} children
 */
export function showTooltip({ clientX, clientY }, ...children) {
    fill(tooltip, ...children);
    if (!tooltip.isConnected) document.body.append(tooltip);
    const { offsetWidth: width, offsetHeight: height } = tooltip;
    const fitsRight = clientX + GAP + width < document.documentElement.clientWidth;
    tooltip.style.left = `${Math.max(4, fitsRight ? clientX + GAP : clientX - GAP - width)}px`;
    tooltip.style.top = `${clamp(clientY + GAP, 4, innerHeight - height - 4)}px`;
}

export function hideTooltip() {
    tooltip.remove();
}

/**
 * A line of the tooltip with a label and a value.
 * @param {Child} label
 * @param {string} value
 */
export function tooltipLine(label, value, strong = false) {
    return h(
        "div.line",
        { className: strong ? "strong" : "" },
        h("span", {}, label),
        h("span", {}, value),
    );
}

/** @type {PointerEvent | undefined} */
let lastMove;

/** Under a pointer that rests, a canvas that was drawn again has something else to say. */
function pointAgain() {
    if (!lastMove || document.querySelector(".menu")) return;
    const { clientX, clientY, target } = lastMove;
    if (target instanceof HTMLCanvasElement && target.matches(":hover"))
        target.dispatchEvent(new PointerEvent("pointermove", { clientX, clientY }));
}

addEventListener("scroll", hideTooltip);
addEventListener("pointermove", (event) => (lastMove = event));
addEventListener("edition-drawn", pointAgain);
