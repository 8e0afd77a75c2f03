// What `docket explore` reaches in each example from the workflow alone, how long that takes, and how
// many planted faults it finds. Usage: node bench/explore.mjs [SEED]
import { rmSync } from "node:fs";
import { dirname } from "node:path";
import { explore } from "../dist/testing.js";
import { EXAMPLES, plant, VARIANTS } from "../test/scenarios/explore/faulty-variants.mjs";

const seed = Number(process.argv[2] ?? 1);

async function exploreCopy(variant) {
  const file = plant(variant);
  try {
    return await explore(file, { seed });
  } finally {
    rmSync(dirname(file), { recursive: true });
  }
}

console.log("| Example | Reached | Findings | Seconds |\n| --- | --- | --- | --- |");
for (const example of EXAMPLES) {
  const startedAt = performance.now();
  const { coverage, findings } = await exploreCopy({ example });
  const seconds = ((performance.now() - startedAt) / 1000).toFixed(1);
  console.log(
    `| ${example} | ${coverage.reached} of ${coverage.total} | ${findings.length} | ${seconds} |`,
  );
}

let found = 0;
for (const variant of VARIANTS) {
  if ((await exploreCopy(variant)).findings.length > 0) found++;
  else console.log(`Missed in ${variant.example}: ${JSON.stringify(variant.replacement)}`);
}
console.log(`Found ${found} of ${VARIANTS.length} planted faults.`);
