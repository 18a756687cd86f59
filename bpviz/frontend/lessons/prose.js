import { h } from "../dom.js";
import { rich } from "../player/markup.js";

/**
 * The player's marked text, with links as well.
 * @param {import("../types.js").Rich} parts
 * @returns {(Node | string)[]}
 */
export function words(parts) {
  return parts.map((part) => {
    if (typeof part === "string") return part;
    const [mark, children] = [String(part[0]), part.slice(1)];
    if (mark === "link") {
      const [href, label] = [String(children[0]), children.slice(1)];
      const away = href.startsWith("#") ? {} : { target: "_blank", rel: "noopener noreferrer" };
      return h("a", { href, ...away }, ...words(label));
    }
    const span = /** @type {Element} */ (rich([[mark]])[0]);
    span.append(...words(children));
    return span;
  });
}

/**
 * @param {import("bpviz").Prose} blocks
 * @returns {HTMLElement[]}
 */
export function prose(blocks) {
  return blocks.map((block) =>
    "text" in block
      ? h("p", {}, ...words(block.text))
      : h(
          block.ordered ? "ol" : "ul",
          {},
          ...block.items.map((item) => h("li", {}, ...prose(item))),
        ),
  );
}
