// Python, away from the page's own thread. in_page_jobs.py does the work.
const PACKAGES = "/packages";
let python;
let graphviz;

// Pyodide fetches its standard library itself, and has to get that unpacked too.
const plainFetch = fetch;
self.fetch = async (address, options) => {
  const reply = await plainFetch(address, options);
  if (!reply.ok || !String(address).endsWith(".gzip")) return reply;
  return new Response(reply.body.pipeThrough(new DecompressionStream("gzip")));
};

async function fetched(address, options) {
  const reply = await fetch(address, options);
  if (!reply.ok) throw new Error(`${address} gave ${reply.status}`);
  return reply.arrayBuffer();
}

/** For Python, which cannot wait in the middle of an import. Gives nothing on failure. */
function fetchedNow(address) {
  const request = Object.assign(new XMLHttpRequest(), { responseType: "arraybuffer" });
  try {
    request.open("GET", address, false);
    request.send();
    return request.status === 200 ? request.response : undefined;
  } catch {}
}

/** Our zips are not compressed, so each file can stay where it is, uncopied. */
function unpack(FS, zip) {
  const view = new DataView(zip);
  for (let at = 0; view.getUint32(at) === 0x504b0304; ) {
    const [size, nameSize] = [view.getUint32(at + 18, true), view.getUint16(at + 26, true)];
    const path = `${PACKAGES}/${new TextDecoder().decode(new Uint8Array(zip, at + 30, nameSize))}`;
    at += 30 + nameSize + size;
    FS.mkdirTree(path.slice(0, path.lastIndexOf("/")));
    FS.writeFile(path, new Uint8Array(zip, at - size, size), { canOwn: true });
  }
}

async function start(runtime) {
  const [pyodide, pure, ...archives] = await Promise.all([
    import(`${runtime}pyodide.mjs`).then(({ loadPyodide }) =>
      loadPyodide({ indexURL: runtime, stdLibURL: `${runtime}stdlib.gzip`, stdin: () => null }),
    ),
    fetched(`${runtime}pure.gzip`),
    fetched(`${runtime}native.gzip`),
    fetched("fairgames.gzip", { cache: "no-cache" }), // its name stays when the book changes
  ]);
  postMessage({ progress: "Loading the book's package…" });
  pyodide.FS.writeFile("/pure.zip", new Uint8Array(pure), { canOwn: true });
  for (const archive of archives) unpack(pyodide.FS, archive);
  pyodide.registerJsModule("runtime", { download: (name) => fetchedNow(runtime + name) });
  pyodide.runPython(`import sys; sys.path[:0] = ["${PACKAGES}", "/pure.zip"]`);
  pyodide.pyimport("fairgames.press.live.start").start(PACKAGES);
  return { pyodide, runtime, jobs: pyodide.pyimport("fairgames.press.live.in_page_jobs") };
}

async function startGraphviz({ pyodide, runtime }) {
  const viz = await (await import(`${runtime}viz.js`)).instance();
  pyodide.pyimport("fairgames.chapter.layout").run_dot = (graph) => viz.renderString(graph, { format: "json0" });
}

self.onmessage = async ({ data: { runtime, job, files } }) => {
  let ready;
  try {
    python ??= start(runtime);
    ready = await python;
    if (!job) return;
    if (/\bdraw\(/.test(job.script ?? JSON.stringify(job.cells ?? "").replaceAll("\\n", " "))) {
      graphviz ??= startGraphviz(ready);
      await graphviz;
    }
  } catch (error) {
    return postMessage({ unavailable: String(error) });
  }
  try {
    for (const { name, bytes } of files) ready.pyodide.FS.writeFile(name, bytes);
    ready.jobs.run(JSON.stringify(job), (text) => postMessage(JSON.parse(text)));
  } catch (error) {
    postMessage({ crashed: String(error) });
  }
};
