/* Sparklines, as small SVG pictures that take their colour from the style sheet. */

import { svg } from "../core/dom.js";

/**
 * @param {number[] | undefined} values
 * @param {string} color the name of one
 */
export function sparkline(values, color) {
    if (!values || values.length < 2) return null;
    const last = values.length - 1;
    const highest = Math.max(1, ...values);
    const points = values.map((value, i) => `${i},${(1 - value / highest).toFixed(3)}`).join(" ");
    const picture = svg("svg", {
        class: "spark",
        viewBox: `0 0 ${last} 1`,
        preserveAspectRatio: "none",
        "aria-hidden": "true",
    });
    picture.style.color = `var(--${color})`;
    picture.append(
        svg("polygon", { points: `0,1 ${points} ${last},1` }),
        svg("polyline", { points }),
    );
    return picture;
}
