// Finds the cycles of a graph in linear time (Tarjan's algorithm), with no recursion.

/** Gives a test of whether a vertex can be reached from itself. It remembers what it has explored. */
export function createCycleTest<Vertex>(
  successorsOf: (vertex: Vertex) => Vertex[],
): (vertex: Vertex) => boolean {
  const order = new Map<Vertex, number>();
  const settled = new Map<Vertex, boolean>();
  const unsettled: Vertex[] = [];

  function enter(vertex: Vertex) {
    const [index, next] = [order.size, successorsOf(vertex)];
    order.set(vertex, index);
    return {
      vertex,
      index,
      lowest: index,
      height: unsettled.push(vertex) - 1,
      next,
      loops: next.includes(vertex),
    };
  }

  return (start) => {
    const path = order.has(start) ? [] : [enter(start)];
    for (let step = path.at(-1); step; step = path.at(-1)) {
      const next = step.next.pop();
      if (next !== undefined) {
        const index = order.get(next);
        if (index === undefined) path.push(enter(next));
        else if (!settled.has(next)) step.lowest = Math.min(step.lowest, index);
        continue;
      }
      path.pop();
      const before = path.at(-1);
      if (before) before.lowest = Math.min(before.lowest, step.lowest);
      if (step.lowest < step.index) continue;
      const component = unsettled.splice(step.height);
      for (const vertex of component) settled.set(vertex, component.length > 1 || step.loops);
    }
    return settled.get(start) === true;
  };
}
