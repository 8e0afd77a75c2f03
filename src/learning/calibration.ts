// Finds how sure a model must be for its promise to hold, with exact binomial bounds.

/** The chance that a promise which was made is false. */
const RISK = 0.05;
const THRESHOLDS = 200;

/** A held-out case: how sure the model was, and whether its answers agreed with the labels. */
export interface Scored {
  sureness: number;
  agrees: boolean;
}

export interface Tally {
  answered: number;
  agreed: number;
}

/** The chance of at most `hits` in `trials`. */
function binomialTail(hits: number, trials: number, chance: number): number {
  let logTerm = trials * Math.log1p(-chance);
  let tail = 0;
  for (let count = 0; count <= hits; count++) {
    tail += Math.exp(logTerm);
    logTerm += Math.log((((trials - count) / (count + 1)) * chance) / (1 - chance));
  }
  return tail;
}

/** Whether so few disagreements would be a fluke if the true agreement were under the target. */
export function shows({ answered, agreed }: Tally, target: number): boolean {
  return binomialTail(answered - agreed, answered, 1 - target) <= RISK;
}

/** Whether so few agreements would be a fluke if the true agreement were at the target. */
export function refutes({ answered, agreed }: Tally, target: number): boolean {
  return binomialTail(agreed, answered, target) <= RISK;
}

function boundary(isBelow: (share: number) => boolean): number {
  let [low, high] = [0, 1];
  for (let step = 0; step < 30; step++) {
    const middle = (low + high) / 2;
    if (isBelow(middle)) low = middle;
    else high = middle;
  }
  return Math.round(low * 1e6) / 1e6;
}

/** Clopper and Pearson's. Each end on its own holds with 95% confidence. */
export function intervalOf(tally: Tally): [low: number, high: number] {
  return [boundary((share) => shows(tally, share)), boundary((share) => !refutes(tally, share))];
}

/** How many answers it takes to show the target, if this share of them agree. */
export function answersNeeded(target: number, agreement = 1): number {
  if (agreement <= target) return Number.POSITIVE_INFINITY;
  let answered = Math.ceil(Math.log(RISK) / Math.log(target));
  const most = 1000 * answered;
  while (!shows({ answered, agreed: Math.floor(answered * agreement) }, target)) {
    answered = Math.ceil(answered * 1.05);
    if (answered > most) return Number.POSITIVE_INFINITY;
  }
  return answered;
}

export function tallyAt(threshold: number, cases: Scored[]): Tally {
  const answered = cases.filter(({ sureness }) => sureness >= threshold);
  return { answered: answered.length, agreed: answered.filter(({ agrees }) => agrees).length };
}

/** How strongly this many answers at this agreement would speak for the target: n times the KL divergence. */
function evidence(answered: number, agreement: number, target: number): number {
  if (agreement <= target) return 0;
  const wrong = 1 - agreement;
  return (
    answered * (agreement * Math.log(agreement / target) + wrong * Math.log(wrong / (1 - target)))
  );
}

/**
 * The thresholds to test, from the highest. They start where a test is most likely to pass: above
 * that too few cases are answered, and one disagreement would end the testing. `rehearsal` must hold
 * none of the `size` cases that they will be tested on.
 */
export function planThresholds(rehearsal: Scored[], size: number, target: number): number[] {
  const sorted = rehearsal
    .map(({ sureness }) => sureness)
    .filter((sureness) => sureness > 0)
    .sort((a, b) => b - a);
  const at = (step: number) => sorted[Math.ceil(((step + 1) * sorted.length) / THRESHOLDS) - 1];
  const thresholds = [
    ...new Set(Array.from({ length: THRESHOLDS }, (_, step) => at(step) ?? []).flat()),
  ];
  const fewest = answersNeeded(target);
  const strengths = thresholds.map((threshold) => {
    const { answered, agreed } = tallyAt(threshold, rehearsal);
    const expected = (answered / rehearsal.length) * size;
    // Half a disagreement is added, so that a few lucky cases do not look perfect.
    const strength = evidence(expected, (agreed + 0.5) / (answered + 1), target);
    return expected < fewest ? -1 : strength;
  });
  const best = Math.max(...strengths);
  return thresholds.slice(best < 0 ? -1 : strengths.indexOf(best));
}

/**
 * The lowest threshold that keeps the promise. Testing in an order that was fixed beforehand, and
 * stopping at the first failure, keeps the risk at 5% however many are tried.
 */
export function calibrate(
  thresholds: number[],
  cases: Scored[],
  target: number,
): number | undefined {
  const failed = thresholds.findIndex((threshold) => !shows(tallyAt(threshold, cases), target));
  return failed < 0 ? thresholds.at(-1) : thresholds[failed - 1];
}
