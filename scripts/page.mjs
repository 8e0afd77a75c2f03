// Bundles the run's page into one script and one style sheet, which are inlined when it is written.
import { readFileSync, rmSync } from "node:fs";
import { build } from "esbuild";

// The page takes the journal's decoder, whose file also imports what only the encoder needs.
const withoutNode = {
  name: "without-node",
  setup(bundler) {
    bundler.onResolve({ filter: /^node:/ }, () => ({ external: true, sideEffects: false }));
  },
};

const licenseOf = (name) =>
  `/* Includes ${name}.\n${readFileSync(`node_modules/${name}/LICENSE`, "utf8")}*/`;

export async function bundlePage() {
  const outdir = "dist/viewer/page";
  // What tsc wrote there while checking the types is of no use.
  rmSync(outdir, { recursive: true, force: true });
  await build({
    entryPoints: ["src/viewer/page/main.tsx", "src/viewer/page/main.css"],
    outdir,
    bundle: true,
    minify: true,
    banner: { js: ["preact", "diff"].map(licenseOf).join("\n") },
    plugins: [withoutNode],
  });
}
