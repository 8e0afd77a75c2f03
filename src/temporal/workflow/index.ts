// The entry of the bundle that Temporal runs and replays. Nothing that this folder imports may use
// a `node:` module, and a change to the order of its commands breaks runs that are under way.
export { docketRun } from "./run.js";
export { docketShard } from "./shard.js";
