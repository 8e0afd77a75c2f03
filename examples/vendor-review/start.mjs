// `npm start`: the vendor review, offline.
import { countsTable, MAIN_SCENARIOS, review } from "./offline.mjs";

const reviews = await Promise.all(MAIN_SCENARIOS.map(review));
const [{ input, output }] = reviews;

console.log(`${input.question}

Recommendation: ${output.recommendation}
${output.summary}
Sources: ${output.citations.join(", ")}

${countsTable(reviews).join("\n")}

The replies were scripted. Next: node examples/primer.mjs`);
