/* Builds elements. Strings always become text nodes, so nothing in a profile is read as markup. */

/** @typedef {Node | string | false | null | undefined} Child */

/**
 * @template {string} Selector
 * @typedef {Selector extends `${infer Tag}.${string}` ? Tag : Selector} TagOf
 */

/**
 * @template {string} Selector
 * @typedef {HTMLElementTagNameMap[TagOf<Selector> & keyof HTMLElementTagNameMap]} ElementOf
 */

/**
 * @template Element
 * @typedef {Partial<Omit<Element, "style" | "dataset">> &
 *     {style?: Record<string, string>, dataset?: Record<string, string>}} Properties
 */

/**
 * An element. `dataset.focus` names one that keeps the focus when fill() replaces it.
 * @template {string} Selector
 * @param {Selector} selector a tag and its classes: "p.message.error"
 * @param {Properties<ElementOf<Selector>>} [properties]
 * @param {Child[]} children
 * @returns {ElementOf<Selector>}
 */
export function h(selector, properties = {}, ...children) {
    const [tag, ...classes] = selector.split(".");
    const { style = {}, dataset, ...plain } = properties;
    const element = Object.assign(document.createElement(tag), plain);
    if (classes.length > 0) element.classList.add(...classes);
    for (const [name, value] of Object.entries(style)) element.style.setProperty(name, value);
    Object.assign(element.dataset, dataset);
    element.append(...present(children));
    return /** @type {ElementOf<Selector>} */ (/** @type {unknown} */ (element));
}

/**
 * An element of SVG. As with h(), strings become text nodes.
 * @param {string} tag
 * @param {Record<string, string | number>} attributes
 * @param {(Node | string)[]} children
 */
export function svg(tag, attributes, ...children) {
    const element = document.createElementNS("http://www.w3.org/2000/svg", tag);
    for (const [name, value] of Object.entries(attributes)) element.setAttribute(name, `${value}`);
    element.append(...children);
    return element;
}

/** @param {Child[]} children */
function present(children) {
    return /** @type {(Node | string)[]} */ (children.filter(Boolean));
}

/**
 * Replaces an element's children, and passes the focus on to the successor of the one that had it.
 * @param {HTMLElement} parent
 * @param {Child[]} children
 */
export function fill(parent, ...children) {
    const active = /** @type {HTMLElement | null} */ (document.activeElement);
    const name = parent.contains(active) && active?.dataset.focus;
    parent.replaceChildren(...present(children));
    if (!name) return;
    const successor =
        parent.querySelector(`[data-focus="${CSS.escape(name)}"]`) ??
        parent.querySelector("[data-focus][tabindex='0']") ??
        parent.querySelector("[data-focus]");
    /** @type {HTMLElement | null} */ (successor)?.focus({ preventScroll: true });
}

/**
 * A key listener that runs the action named after the key, if there is one.
 * @param {Record<string, (event: KeyboardEvent) => void>} actions
 * @returns {(event: KeyboardEvent) => void}
 */
export function onKeys(actions) {
    return (event) => {
        if (event.ctrlKey || event.metaKey || event.altKey || !actions[event.key]) return;
        event.preventDefault();
        event.stopPropagation();
        actions[event.key](event);
    };
}

/**
 * Moves the focus along a list of elements, and stops at its ends.
 * @param {Iterable<Element>} elements
 * @param {number} step
 */
export function moveFocus(elements, step) {
    const list = /** @type {HTMLElement[]} */ ([...elements]);
    const index = list.findIndex((element) => element.contains(document.activeElement));
    list[clamp(index + step, 0, list.length - 1)]?.focus();
}

/** @type {(value: number, least: number, most: number) => number} */
export const clamp = (value, least, most) => Math.max(least, Math.min(most, value));

/**
 * The CSS length of a bar that shows `part` of `whole`.
 * @param {number} part
 * @param {number} whole
 */
export function barLength(part, whole) {
    return `${whole ? Math.min(100, Math.abs((100 * part) / whole)) : 0}%`;
}
