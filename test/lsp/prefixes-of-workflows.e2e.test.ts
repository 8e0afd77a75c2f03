import { testPrefixes } from "./prefixes.js";

testPrefixes("workflow");
