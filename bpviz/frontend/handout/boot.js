// The only script of an exported page that is not packed. It unpacks the rest and starts the player.

(async () => {
  /** @type {KeyboardEvent[]} Keys pressed meanwhile are played once the player is there. */
  const early = [];
  const unpacking = new AbortController();
  addEventListener("keydown", (event) => early.push(event), { signal: unpacking.signal });

  /** @param {string} id */
  function unpack(id) {
    const text = atob(document.getElementById(id)?.textContent ?? "");
    const bytes = new Uint8Array(text.length);
    for (let place = 0; place < text.length; place++) bytes[place] = text.charCodeAt(place);
    return new Response(new Blob([bytes]).stream().pipeThrough(new DecompressionStream("gzip")));
  }

  /** @type {(tag: string, textContent: string, more?: object) => void} */
  function add(tag, textContent, more) {
    document.head.append(Object.assign(document.createElement(tag), more, { textContent }));
  }

  async function loadPlotly() {
    add("script", await unpack("plotly").text());
    return Reflect.get(window, "Plotly");
  }

  const [player, run] = await Promise.all([unpack("player").json(), unpack("run").json()]);
  const imports = Object.entries(player.modules).map(([name, source]) => [
    name,
    `data:text/javascript;charset=utf-8,${encodeURIComponent(source)}`,
  ]);
  add("style", player.styles);
  add("script", JSON.stringify({ imports: Object.fromEntries(imports) }), { type: "importmap" });
  const { Handout } = await import(player.entry);
  const handout = new Handout(run, document.getElementById("plotly") ? loadPlotly() : null);
  unpacking.abort();
  for (const event of early) handout.handleKey(event);
})();
