// The Streamlit component. It is sent inline, so all it does is fetch the real modules.

/** @type {Promise<typeof import("./app.js")> | undefined} */
let loading;

/** @param {import("./types.js").Settings} settings */
async function load(settings) {
  const folder = new URL(settings.folder, location.href);
  /** @type {(rel: string, file: string) => Promise<unknown>} */
  const link = (rel, file) =>
    new Promise((onload) => {
      const href = new URL(file, folder).href;
      if (document.querySelector(`link[href="${href}"]`)) return onload(null);
      const properties = { rel, href, onload, onerror: onload };
      document.head.append(Object.assign(document.createElement("link"), properties));
    });
  // Asking for every module now saves a round trip for each level of imports.
  for (const file of settings.files.filter((name) => /\/.*\.js$/.test(name))) {
    link("modulepreload", file);
  }
  const styles = settings.files.filter((name) => name.endsWith(".css"));
  await Promise.all(styles.map((file) => link("stylesheet", file)));
  return import(new URL("app.js", folder).href);
}

/** @param {{data: import("./types.js").Settings, parentElement: HTMLElement}} component */
export default function ({ data, parentElement }) {
  loading ??= load(data);
  loading.then((app) => app.mount(parentElement, data));
}
