// Text with marks in it, as explain/markup.py writes it.

import { h } from "../dom.js";

/** @import {Rich} from "bpviz" */

/** @type {(parts: Rich) => (Node | string)[]} The text as nodes for the page. */
export function rich(parts) {
  return parts.map((part) => {
    if (typeof part === "string") return part;
    const [mark, children] = [String(part[0]), part.slice(1)];
    if (mark === "link") {
      const href = String(children[0]);
      const away = href.startsWith("#") ? {} : { target: "_blank", rel: "noopener noreferrer" };
      return h("a", { href, ...away }, ...rich(children.slice(1)));
    }
    if (mark === "sub" || mark === "sup" || mark === "strong")
      return h(mark, {}, ...rich(children));
    const isRole = /^(own|out|left|in\d)$/.test(mark);
    return h("span", isRole ? { "data-role": mark } : { class: `bp-${mark}` }, ...rich(children));
  });
}

/** @type {(parts: Rich) => string} The text without its marks. */
export function plain(parts) {
  return parts.map((part) => (typeof part === "string" ? part : plain(part.slice(1)))).join("");
}
