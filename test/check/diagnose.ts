import { load, parse, WorkflowError } from "../../src/index.js";

async function diagnosticsOf(loading) {
  try {
    return (await loading).diagnostics;
  } catch (error) {
    if (error instanceof WorkflowError) return error.diagnostics;
    throw error;
  }
}

export const diagnoseFile = (file) => diagnosticsOf(load(file));
export const diagnose = (document) => diagnosticsOf(parse(document));
