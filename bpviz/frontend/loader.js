// The Streamlit component. It is sent inline, so all it does is fetch the real script.

/** @type {Promise<{served: typeof import("./served.js"), plotly: Promise<any>}> | undefined} */
let loading;

/** @type {(tag: string, properties: object) => Promise<unknown>} */
const added = (tag, properties) =>
  new Promise((onload) => {
    const element = Object.assign(document.createElement(tag), { onload, onerror: onload });
    document.head.append(Object.assign(element, properties));
  });

/** @param {string} folder */
async function load(folder) {
  const url = (/** @type {string} */ file) => new URL(folder + file, location.href).href;
  // Anything else on the page may replace window.Plotly later.
  const plotly = added("script", { src: url("plotly.min.js") }).then(() =>
    Reflect.get(window, "Plotly"),
  );
  const styled = added("link", { rel: "stylesheet", href: url("styles.css") });
  await Promise.all([import(url("app.js")), styled]);
  return { served: Reflect.get(window, "bpviz"), plotly };
}

/** @param {{data: import("bpviz").ComponentSettings, parentElement: HTMLElement}} component */
export default function ({ data, parentElement }) {
  loading ??= load(data.folder);
  loading.then(({ served, plotly }) => served.show(parentElement, data, plotly));
}
