import js from "@eslint/js";
import hooks from "eslint-plugin-react-hooks";
import ts from "typescript-eslint";

// Each layer imports only those before it.
const layers = ["api", "layout", "state", "terminal", "commands", "ui"];

/** The import rules of a layer. `inside` lets its files see a view's parts, and not only terminal/index.ts. */
function imports(layer, { inside = layer === "terminal" } = {}) {
  const above = layers.slice(layers.indexOf(layer) + 1);
  const patterns = [
    above.length > 0 && {
      regex: `^(\\.\\./)+(${above.join("|")})(/|$)`,
      message: `${layer} imports only the layers before it: ${layers.join(", ")}.`,
    },
    layer !== "terminal" && { regex: "^@xterm/", message: "Only the terminal layer knows xterm.js." },
    !inside && {
      regex: "^(\\.\\./)+terminal/(?!(look|paths)$)",
      message: "A view is reached through terminal/index.ts.",
    },
  ];
  return { "no-restricted-imports": ["error", { patterns: patterns.filter(Boolean) }] };
}

const hostOnlyByLink = ["fetch", "WebSocket", "XMLHttpRequest", "EventSource"].map((name) => ({
  name,
  message: "A host is reached through api/link.ts.",
}));

export default ts.config(
  { ignores: ["dist", "wailsjs", "src/api/wire.ts", "eslint.config.js"] },
  js.configs.recommended,
  ts.configs.recommendedTypeChecked,
  {
    languageOptions: { parserOptions: { project: "./tsconfig.test.json", tsconfigRootDir: import.meta.dirname } },
    plugins: { "react-hooks": hooks },
    rules: {
      "react-hooks/rules-of-hooks": "error",
      "react-hooks/exhaustive-deps": "error",
      // Control characters are what a terminal is made of.
      "no-control-regex": "off",
      "no-restricted-syntax": [
        "error",
        {
          selector:
            "JSXAttribute[name.name='dangerouslySetInnerHTML'], AssignmentExpression[left.property.name='innerHTML']",
          message: "Names, titles and output are untrusted, and must stay text.",
        },
      ],
    },
  },
  ...layers.map((layer) => ({ files: [`src/${layer}/**`], rules: imports(layer) })),
  // These two are a view's own face.
  { files: ["src/ui/stage/{FindBar,SafeView}.tsx"], rules: imports("ui", { inside: true }) },
  {
    files: ["src/**"],
    ignores: ["src/api/link.ts"],
    rules: { "no-restricted-globals": ["error", ...hostOnlyByLink] },
  },
);
