// Prints made-up messages to a shop, as JSON lines: node messages.mjs COUNT SEED
const [count, seed] = process.argv.slice(2).map(Number);

let state = seed;
function pick(options) {
  state = (state * 48271) % 2147483647;
  return options[state % options.length];
}

const GOODS = "kettle lamp rucksack blender jacket monitor pillow helmet teapot keyboard".split(
  " ",
);
const DAYS = ["on Monday", "last week", "yesterday", "in May", "this morning", "over Easter"];
const ENDINGS = [
  "",
  "Please help.",
  "What now?",
  "Can you check?",
  "Thanks a lot.",
  "It is urgent.",
];
const PROBLEMS = [
  "I was charged twice",
  "my refund is missing",
  "the invoice has the wrong total",
  "my payment was declined",
  "I need a receipt",
  "the courier never came",
  "tracking shows nothing",
  "it arrived broken",
  "it was delivered next door",
  "it has not shipped",
  "I forgot my password",
  "I cannot sign in",
  "I am locked out",
  "my profile has an old name",
  "my username is rejected",
  "I want a refund for the parcel",
];

for (let row = 0; row < count; row++) {
  const text = `${pick(["Ordered", "Bought", "Chose"])} a ${pick(GOODS)} and a ${pick(GOODS)} ${pick(DAYS)}, but ${pick(PROBLEMS)}. ${pick(ENDINGS)}`;
  console.log(JSON.stringify({ text: text.trim() }));
}
