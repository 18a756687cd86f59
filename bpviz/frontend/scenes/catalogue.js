// Looks things up in what the scenes have declared. No other knowledge of them is in JavaScript.

/** @import {Catalogue, OrderControl, View} from "bpviz" */

export class SceneCatalogue {
  /** @param {Catalogue} declared */
  constructor({ pages, defaults, uploads }) {
    this.pages = pages;
    this.defaults = defaults;
    this.uploads = uploads;
  }

  /**
   * The scene that a view asks for. Its `timeline` is the name under which its step is remembered.
   * @param {View} view
   */
  sceneOf(view) {
    const { key, scenes } = this.pages[view.page];
    const name = view[key] in scenes ? view[key] : Object.keys(scenes)[0];
    return { ...scenes[name], timeline: `${view.page} ${name}` };
  }

  /**
   * The controls that a view's scene always has, less any for other settings than these.
   * @param {View} view
   */
  controlsOf(view) {
    return this.sceneOf(view).controls.filter(({ when = {} }) =>
      Object.entries(when).every(([field, value]) => view[field] === value),
    );
  }

  /** @type {(view: View) => OrderControl | undefined} */
  orderOf(view) {
    return this.controlsOf(view).find((control) => control.kind === "order");
  }

  /**
   * The change that a click on something in the picture makes to a view.
   * @type {(view: View, picked: string) => Partial<View>}
   */
  picking(view, picked) {
    const { clicked } = this.sceneOf(view);
    return clicked ? { [clicked]: picked } : {};
  }

  /**
   * A page that suits a model: the one given if it does, or else the first.
   * @type {(work: {gaussian?: boolean}, page: string) => string}
   */
  pageFor({ gaussian = false }, page) {
    const suits = (/** @type {string} */ name) => this.pages[name].gaussian === gaussian;
    return [page, ...Object.keys(this.pages)].find(suits) ?? page;
  }

  /** @type {(view: View) => Partial<View>} */
  withoutFiles(view) {
    return Object.fromEntries(Object.entries(view).filter(([field]) => !(field in this.uploads)));
  }
}
