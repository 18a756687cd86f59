import { h } from "../dom.js";
import { rich } from "../player/markup.js";

/**
 * @param {import("bpviz").Prose} blocks
 * @returns {HTMLElement[]}
 */
export function prose(blocks) {
  return blocks.map((block) =>
    "text" in block
      ? h("p", {}, ...rich(block.text))
      : h(
          block.ordered ? "ol" : "ul",
          {},
          ...block.items.map((item) => h("li", {}, ...prose(item))),
        ),
  );
}
