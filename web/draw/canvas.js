/* What all canvases share: sharp pixels, repainting at a new size, and text that fits. */

/**
 * Sizes a canvas's pixels to the screen's, and gives its cleared context in CSS pixels.
 * @param {HTMLCanvasElement} canvas
 */
export function prepare(canvas) {
    const { clientWidth: width, clientHeight: height } = canvas;
    const pixelWidth = Math.round(width * devicePixelRatio);
    const pixelHeight = Math.round(height * devicePixelRatio);
    const context = /** @type {CanvasRenderingContext2D} */ (canvas.getContext("2d"));
    // Setting the size, even to what it is, makes the browser lay the page out again.
    if (canvas.width !== pixelWidth) canvas.width = pixelWidth;
    if (canvas.height !== pixelHeight) canvas.height = pixelHeight;
    context.reset();
    context.scale(devicePixelRatio, devicePixelRatio);
    context.font = `12px ${getComputedStyle(canvas).fontFamily}`;
    context.textBaseline = "middle";
    return { context, width, height };
}

/**
 * Calls `paint` whenever the canvas's pixels no longer match its size on the screen.
 * @param {HTMLCanvasElement} canvas
 * @param {() => void} paint
 */
export function paintOnResize(canvas, paint) {
    const check = () => {
        const width = Math.round(canvas.clientWidth * devicePixelRatio);
        const height = Math.round(canvas.clientHeight * devicePixelRatio);
        if (width > 0 && (width !== canvas.width || height !== canvas.height)) paint();
    };
    new ResizeObserver(check).observe(canvas);
    addEventListener("resize", check); // also fired by a move to a screen of another density
}

/**
 * The text, cut short with an ellipsis if it is wider than `width`.
 * @param {CanvasRenderingContext2D} context
 * @param {string} text
 * @param {number} width
 */
export function fitted(context, text, width) {
    const whole = context.measureText(text).width;
    if (whole <= width) return text;
    let length = Math.floor((text.length * width) / whole);
    while (length > 1 && context.measureText(`${text.slice(0, length)}…`).width > width) length--;
    return length > 1 ? `${text.slice(0, length)}…` : "";
}

/**
 * The same for a frame's name. One that is a path loses its folders before its file and line.
 * @type {typeof fitted}
 */
export function fittedName(context, name, width) {
    const whole = fitted(context, name, width);
    if (whole === name) return name;
    const short = name.replace(/[^\s(]*\/(?=[^/\s]+\.\w+)/, "");
    return short === name ? whole : fitted(context, short, width);
}

/**
 * A function that paints before the next frame, once however often it is called. Painting needs the
 * canvas's size, and asking for that in the middle of an update would lay the page out twice.
 * @param {() => void} paint
 */
export function oncePerFrame(paint) {
    let isDue = false;
    return () => {
        if (isDue) return;
        isDue = true;
        requestAnimationFrame(() => {
            isDue = false;
            paint();
        });
    };
}
