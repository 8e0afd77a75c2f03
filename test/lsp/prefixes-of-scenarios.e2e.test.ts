import { testPrefixes } from "./prefixes.js";

testPrefixes("scenarios", "config");
