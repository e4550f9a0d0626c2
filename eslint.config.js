import js from "@eslint/js";
import globals from "globals";

export default [
    { ignores: ["build*/"] },
    js.configs.recommended,
    {
        rules: {
            eqeqeq: "error",
            "no-shadow": "error",
            "no-var": "error",
            "prefer-const": "error",
        },
    },
    {
        files: ["web/**"],
        languageOptions: { globals: globals.browser },
        rules: {
            // Text from a profile must never be parsed as markup.
            "no-restricted-properties": [
                "error",
                { property: "innerHTML" },
                { property: "outerHTML" },
                { property: "insertAdjacentHTML" },
            ],
        },
    },
    {
        files: ["tests/**", "bench/**"],
        languageOptions: { globals: { ...globals.node, ...globals.browser } },
    },
];
