/* Pop-up menus. */

import { clamp, h, moveFocus, onKeys } from "../core/dom.js";
import { successorOf } from "../core/place.js";
import { hideTooltip } from "./tooltip.js";

/** @typedef {{text: string, hint: string, run: () => void}} Item */
/** @typedef {{clientX: number, clientY: number}} Point */

/**
 * The point from which an element's menu hangs.
 * @param {Element} element
 */
export function below(element) {
    const { left, bottom } = element.getBoundingClientRect();
    return { clientX: left, clientY: bottom + 4 };
}

/**
 * @param {Point} point
 * @param {string} heading
 * @param {Item[]} items
 */
export function openMenu({ clientX, clientY }, heading, items) {
    const active = document.activeElement;
    const opener = active instanceof HTMLElement ? successorOf(active) : undefined;
    const close = () => {
        menu.remove();
        opener?.()?.focus({ preventScroll: true });
    };
    const buttons = items.map(({ text, hint, run }) => {
        const onclick = () => {
            close();
            run();
        };
        return h("button", { role: "menuitem", onclick }, text, h("small", {}, hint));
    });
    const menu = h(
        "div.menu",
        { role: "menu", ariaLabel: heading },
        h("div.heading", {}, heading),
        ...buttons,
    );
    menu.onkeydown = onKeys({
        ArrowDown: () => moveFocus(buttons, 1),
        ArrowUp: () => moveFocus(buttons, -1),
        Escape: close,
        Tab: close,
    });
    // Safari gives a clicked button no focus, so a press inside must not take it away.
    menu.onmousedown = (event) => event.preventDefault();
    menu.addEventListener("focusout", ({ relatedTarget }) => {
        if (!menu.contains(/** @type {Node | null} */ (relatedTarget)))
            setTimeout(() => menu.remove());
    });
    hideTooltip();
    document.body.append(menu);
    menu.style.left = `${clamp(clientX, 4, document.documentElement.clientWidth - menu.offsetWidth - 8)}px`;
    menu.style.top = `${clamp(clientY, 4, innerHeight - menu.offsetHeight - 8)}px`;
    buttons[0].focus({ preventScroll: true });
}
