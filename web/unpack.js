/* Starts an exported page. This is the only script that such a file holds as a script: the style
 * sheets and modules are texts in its JSON, and get addresses of their own here. */

{
    /** @type {Record<string, string>} */
    const files = JSON.parse(document.getElementById("baked")?.textContent ?? "").files;
    /** @type {Map<string, string>} */
    const addresses = new Map();

    /**
     * Modules must not import each other in a circle, since an address depends on the text.
     * @param {string} path
     * @returns {string}
     */
    const addressOf = (path) => {
        let address = addresses.get(path);
        if (!address) {
            const text = files[path].replace(/ from "(\.[^"]+)";$/gm, (_, relative) => {
                const imported = new URL(relative, `file:///${path}`).pathname.slice(1);
                return ` from "${addressOf(imported)}";`;
            });
            address = URL.createObjectURL(new Blob([text], { type: "text/javascript" }));
            addresses.set(path, address);
        }
        return address;
    };

    /** @type {(tag: string, properties: object) => void} */
    const add = (tag, properties) =>
        document.head.append(Object.assign(document.createElement(tag), properties));

    for (const path of Object.keys(files).sort())
        if (path.endsWith(".css")) add("style", { textContent: files[path] });
    add("meta", { name: "viewport", content: "width=device-width, initial-scale=1" });
    add("link", {
        rel: "icon",
        href: `data:image/svg+xml,${encodeURIComponent(files["icon.svg"])}`,
    });
    document.body.append(Object.assign(document.createElement("div"), { id: "app" }));
    add("script", { type: "module", src: addressOf("main.js") });
}
