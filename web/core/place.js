/* Keeps the user's place while parts of the page are built anew. */

/**
 * A function that gives the element, or once that is gone, the one that has taken its place: the
 * one with the same `dataset.focus`, or else at the same position.
 * @param {HTMLElement} element
 * @returns {() => HTMLElement | undefined}
 */
export function successorOf(element) {
    const name = element.dataset.focus;
    const selector = name ? `[data-focus="${CSS.escape(name)}"]` : element.localName;
    /** @type {{ancestor: HTMLElement, index: number}[]} */
    const places = [];
    for (let ancestor = element.parentElement; ancestor; ancestor = ancestor.parentElement)
        places.push({ ancestor, index: [...ancestor.querySelectorAll(selector)].indexOf(element) });
    return () => {
        if (element.isConnected) return element;
        const place = places.find(({ ancestor }) => ancestor.isConnected);
        const found = place?.ancestor.querySelectorAll(selector)[place.index];
        return found instanceof HTMLElement ? found : undefined;
    };
}

/** @param {Element} details */
const sectionName = (details) => details.closest("section")?.ariaLabel;

/**
 * Runs `change`, and then unfolds the lists that were unfolded and gives the focus back.
 * @param {() => void} change
 */
export function keepingPlace(change) {
    const unfolded = [...document.querySelectorAll("details[open]")].map(sectionName);
    const active = document.activeElement;
    const focused = active instanceof HTMLElement ? successorOf(active) : undefined;
    change();
    for (const details of document.querySelectorAll("details"))
        if (unfolded.includes(sectionName(details))) details.open = true;
    if (!active?.isConnected) focused?.()?.focus({ preventScroll: true });
}
