// Node takes about half a millisecond to find and load a module, and Docket has hundreds. So the
// package's entry points are bundled into a few files in dist/bundle/, and then only point there.
// The single modules stay in dist/ for the sandbox's threads and Temporal's own bundler.
import { copyFileSync, readFileSync, writeFileSync } from "node:fs";
import { dirname, join, relative, resolve, sep } from "node:path";
import { build } from "esbuild";

const OUT = "dist/bundle";
const MAIN = "dist/index.js";
/**
 * The dependencies that are bundled too, as every start loads their many modules. Each is given as
 * ES modules, since CommonJS cannot be bundled into one.
 */
const BUNDLED = [
  { name: "yaml", entry: "browser/index.js", licence: "LICENSE" },
  { name: "csv-parse", as: "csv-parse/sync", entry: "lib/sync.js", licence: "LICENSE" },
  { name: "fast-json-patch", entry: "index.mjs", licence: "LICENSE.txt" },
];
const OPTIONS = {
  bundle: true,
  packages: "external",
  alias: Object.fromEntries(
    BUNDLED.map(({ name, as = name, entry }) => [as, resolve("node_modules", name, entry)]),
  ),
  format: "esm",
  platform: "node",
};

/** How a file in `folder` imports `file`. */
const specifier = (folder, file) => `./${relative(folder, file).replaceAll(sep, "/")}`;

/** The modules that the main entry point imports. */
async function findCore() {
  const options = { ...OPTIONS, entryPoints: [MAIN], external: ["*.cjs"] };
  const { metafile } = await build({ ...options, write: false, metafile: true });
  return new Set(Object.keys(metafile.inputs).map((file) => resolve(file)));
}

function readModule(path, core) {
  // A module finds other files from where it was before it was bundled.
  const url = `new URL(${JSON.stringify(specifier(OUT, path))}, import.meta.url).href`;
  const code = readFileSync(path, "utf8").replaceAll("import.meta.url", url).replace(/^#!.*/, "");
  // esbuild makes a chunk for each set of importers. If all import the whole core, it stays in one.
  return core.has(path) ? code : `import "${specifier(dirname(path), MAIN)}";\n${code}`;
}

/** Call it once dist/ has the compiled modules. */
export async function bundleEntryPoints() {
  const { bin, exports } = JSON.parse(readFileSync("package.json", "utf8"));
  const libraries = Object.values(exports).flatMap((entry) => entry.default ?? []);
  const entryPoints = [bin.docket, ...libraries].map((file) => ({
    in: file,
    out: relative("dist", file).replace(/\.js$/, "").replaceAll(sep, "-"),
  }));
  const core = await findCore();
  function setup(bundler) {
    bundler.onLoad({ filter: /\.js$/ }, ({ path }) => ({ contents: readModule(path, core) }));
    // The generated CommonJS calls `require`, so it stays where it is.
    bundler.onResolve({ filter: /^\..*\.cjs$/ }, ({ path, resolveDir }) => ({
      path: specifier(OUT, join(resolveDir, path)),
      external: true,
    }));
  }
  await build({
    ...OPTIONS,
    entryPoints,
    outdir: OUT,
    // Entry points share chunks, so each class exists once, and `import()` still loads on demand.
    splitting: true,
    plugins: [{ name: "docket", setup }],
  });
  for (const { name, licence } of BUNDLED)
    copyFileSync(join("node_modules", name, licence), join(OUT, `LICENSE-${name}`));
  for (const { in: file, out } of entryPoints) {
    const shebang = file === bin.docket ? "#!/usr/bin/env node\n" : "";
    const bundled = specifier(dirname(file), join(OUT, `${out}.js`));
    writeFileSync(file, `${shebang}export * from "${bundled}";\n`);
  }
}
