// Forms whose text sets a field of the view, rather than editing the model.

import { ask } from "../client/transport.js";
import { SOLE } from "./form.js";

/** @typedef {import("../client/scene-client.js").SceneClient} Client */

/**
 * A form whose text is passed to `set`. The draft stays until the scene has caught up.
 * @type {(client: Client, name: string, set: (text: string) => unknown) => import("./form.js").Form}
 */
export function settingForm(client, name, set) {
  return client.drafts.form("view", name, async (texts) => {
    try {
      await set(texts[SOLE]);
    } catch (error) {
      return { error: /** @type {Error} */ (error).message };
    }
    return client.until(() => !client.busy);
  });
}

/**
 * A form for a setting that Python reads first, so that the view never holds what it cannot take.
 * @type {(client: Client, field: string, set: (value: any) => unknown) => import("./form.js").Form}
 */
export function checkedSettingForm(client, field, set) {
  return settingForm(client, field, async (text) =>
    set((await ask("read_setting", { field, text })).value),
  );
}

/**
 * The options of a box whose text is in the view, but which the scene has refused.
 * @type {(control: {refused?: string, value?: any}, set: (value: any) => void) => object}
 */
export const refusedByScene = ({ refused, value }, set) =>
  refused
    ? { "aria-invalid": true, "data-unused": true, title: refused, restore: () => set(value) }
    : {};
