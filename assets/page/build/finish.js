// Finishes the site that Trunk has built: scripts, styles, the Java runtime, the first example, the service worker.
//
// Every file that the index leads to has a hash of its contents in its name, so no cache can mix two versions.

import { execFileSync } from "node:child_process";
import { createHash } from "node:crypto";
import { existsSync, readdirSync, readFileSync, rmSync, statSync, writeFileSync } from "node:fs";
import { basename, join, sep } from "node:path";
import { build } from "esbuild";
import { planShowcase } from "./showcase.js";
import { split } from "./split.js";
import { strip } from "./wasm.js";

const SITE = process.env.TRUNK_STAGING_DIR ?? "dist";
const IS_QUICK = process.env.TRUNK_BUILD_CARGO_PROFILE === "quick";
const MODULES = ["api", "core", "storm", "flink"];

/** @type {(contents: string | Buffer, encoding: "hex" | "base64") => string} */
const hash = (contents, encoding) => createHash("sha256").update(contents).digest(encoding);

/** @type {(name: string, contents: string | Buffer) => string} Gives the name that the file got. */
function publish(name, contents) {
  const hashed = name.replace(".", `-${hash(contents, "hex").slice(0, 16)}.`);
  writeFileSync(join(SITE, hashed), contents);
  return hashed;
}

/** @type {(name: string) => Buffer} */
function take(name) {
  const contents = readFileSync(join(SITE, name));
  rmSync(join(SITE, name));
  return contents;
}

/** @type {(name: string, wasm: Buffer) => string} For script/packed.ts. */
const publishPacked = (name, wasm) =>
  publish(
    `${name}.wasm.xz`,
    execFileSync("xz", ["--check=crc32", IS_QUICK ? "-1" : "-6"], { input: wasm, maxBuffer: Infinity }),
  );

/** @type {(text: string, old: string, replacement: string) => string} For what another tool has written. */
function replace(text, old, replacement) {
  const changed = text.replace(old, replacement);
  if (changed === text) throw new Error(`${old} was not found`);
  return changed;
}

/** @type {(entry: string, constants?: object, options?: import("esbuild").BuildOptions) => Promise<Bundled>} */
async function bundle(entry, constants = {}, options = {}) {
  const { metafile } = await build({
    entryPoints: [`assets/page/${entry}`],
    define: Object.fromEntries(Object.entries(constants).map(([name, value]) => [name, JSON.stringify(value)])),
    outdir: SITE,
    entryNames: "[name]-[hash]",
    bundle: true,
    minify: true,
    ...options,
    metafile: true,
  });
  const [path = ""] = Object.entries(metafile.outputs).find(([, file]) => file.entryPoint?.endsWith(entry)) ?? [];
  return { name: basename(path), inputs: Object.keys(metafile.inputs) };
}

/** @typedef {{name: string, inputs: string[]}} Bundled */

/** @returns {string} the sources by their paths in a bundle, as JSON */
function runtime() {
  const texts = MODULES.flatMap((module) => {
    const folder = `runtime/${module}/src/main`;
    const names = readdirSync(join("assets", folder), { recursive: true, encoding: "utf8" }).sort();
    const paths = names.map((name) => `${folder}/${name.replaceAll(sep, "/")}`);
    const files = paths.filter((path) => statSync(join("assets", path)).isFile());
    return files.map((path) => [path, readFileSync(join("assets", path), "utf8")]);
  });
  return JSON.stringify(Object.fromEntries(texts));
}

/** @type {(folder: string) => string} */
function licence(folder) {
  if (existsSync(join(folder, "LICENSE"))) return readFileSync(join(folder, "LICENSE"), "utf8");
  const { license, author } = JSON.parse(readFileSync(join(folder, "package.json"), "utf8"));
  return `By ${author}, under the licence ${license}.`;
}

/** @type {(inputs: string[]) => string} */
function licences(inputs) {
  const packages = new Set(inputs.flatMap((path) => path.match(/^node_modules\/(@[^/]+\/)?[^/]+/)?.[0] ?? []));
  const notice = (/** @type {string} */ folder) => `${folder.slice("node_modules/".length)}\n\n${licence(folder)}`;
  return [...packages].sort().map(notice).join("\n\n");
}

const trunksPage = readdirSync(SITE).find((name) => /^page-.*\.wasm$/.test(name)) ?? "page.wasm";
const page = publishPacked("page", strip(take(trunksPage)));
const [script, wasm] = [take("worker.js").toString(), take("worker_bg.wasm")];
const [first, rest] = process.env.CEP_WHOLE_WORKER ? [strip(wasm), Buffer.of()] : split(wasm);
const worker = await bundle("workers/planner.ts", {
  WORKER_SCRIPT: publish("worker.js", replace(script, '"./worker_bg.js":', "placeholder: placeholders, $&")),
  WORKER_WASM: publishPacked("worker", first),
  REST_WASM: publish("rest.wasm", rest),
  RUNTIME_URL: publish("runtime.json", runtime()),
});
const showcase = publish("showcase.json", JSON.stringify(await planShowcase(script, wasm)));
const urls = { WORKER_URL: worker.name, SHOWCASE_URL: showcase };
const glue = await bundle("script/glue.ts", urls, { format: "esm", splitting: true });
const style = await bundle("style/page.css");
writeFileSync(join(SITE, "licences.txt"), licences(glue.inputs));

const started = replace(take("index.html").toString(), `'./${trunksPage}'`, `glue.fetchPacked('./${page}')`);
const index = replace(started, trunksPage, page);
const names = readdirSync(SITE).filter((name) => statSync(join(SITE, name)).isFile());
const files = names.sort().map((name) => [name, `sha256-${hash(readFileSync(join(SITE, name)), "base64")}`]);
const version = hash(index + files.join(), "hex").slice(0, 16);
const head = `<meta name="version" content="${version}" />
    <link rel="stylesheet" href="${style.name}" />
    <script type="module" src="${glue.name}"></script>`;
writeFileSync(join(SITE, "index.html"), index.replace(/<meta name="glue"[^>]*>/, head));
await bundle("workers/offline.ts", { FILES: Object.fromEntries(files), VERSION: version }, { entryNames: "[name]" });
