// Typical embeddings of each class. A class is often several clusters, which one row of weights blurs.

/** For each class, unit vectors laid end to end. A number counts in 127ths. */
export type Prototypes = Int8Array[];

type Progress = (done: number) => Promise<void> | void;

const UNIT = 127;
/** How much the likeness to a class's nearest prototype adds to that class's log-odds. */
const WEIGHT = 15;

function dot(vector: Float32Array, other: Float32Array | Int8Array, from = 0): number {
  let sum = 0;
  for (let at = 0; at < vector.length; at++)
    sum += (vector[at] as number) * (other[from + at] as number);
  return sum;
}

/** At most `most` clusters, each begun by the vector that is least like those chosen so far. */
async function clustersOf(
  vectors: Float32Array[],
  most: number,
  onProgress: Progress,
): Promise<Float32Array[][]> {
  const nearest = vectors.map(() => ({ cluster: 0, likeness: Number.NEGATIVE_INFINITY }));
  const clusters: Float32Array[][] = [];
  const count = Math.min(most, vectors.length);
  let seed = 0;
  while (clusters.length < count) {
    const first = vectors[seed] as Float32Array;
    let least = Number.POSITIVE_INFINITY;
    for (const [at, best] of nearest.entries()) {
      const likeness = dot(vectors[at] as Float32Array, first);
      if (likeness > best.likeness) Object.assign(best, { cluster: clusters.length, likeness });
      if (best.likeness < least) [least, seed] = [best.likeness, at];
    }
    clusters.push([]);
    // Only repeats are left, and no further pass would move one.
    if (vectors[seed] === first) break;
    await onProgress(clusters.length / count);
  }
  for (const [at, { cluster }] of nearest.entries())
    clusters[cluster]?.push(vectors[at] as Float32Array);
  return clusters.filter((members) => members.length > 0);
}

function directionOf(members: Float32Array[]): number[] {
  const sum = Array.from(members[0] ?? [], (_, at) =>
    members.reduce((total, member) => total + (member[at] as number), 0),
  );
  const scale = UNIT / (Math.hypot(...sum) || 1);
  return sum.map((value) => Math.round(value * scale));
}

/** From the unit vectors of each class's cases. Each prototype takes a pass over its class. */
export async function prototypesOf(
  classes: Float32Array[][],
  most: number,
  onProgress: Progress,
): Promise<Prototypes> {
  const total = classes.reduce((sum, { length }) => sum + length, 0);
  const prototypes: Prototypes = [];
  let before = 0;
  for (const vectors of classes) {
    const clusters = await clustersOf(vectors, most, (done) =>
      onProgress((before + done * vectors.length) / total),
    );
    prototypes.push(Int8Array.from(clusters.flatMap(directionOf)));
    before += vectors.length;
  }
  return prototypes;
}

/** What to add to each class's log-odds, for a state with this unit vector. */
export function oddsBy(prototypes: Prototypes, vector: Float32Array): number[] {
  return prototypes.map((rows) => {
    let highest = -UNIT;
    for (let from = 0; from < rows.length; from += vector.length)
      highest = Math.max(highest, dot(vector, rows, from));
    return (WEIGHT * highest) / UNIT;
  });
}
