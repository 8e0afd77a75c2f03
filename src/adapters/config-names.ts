/** What a config file may be called, in the order in which they are looked for. */
export const CONFIG_NAMES = ["docket.config.yaml", "docket.config.yml", "docket.config.json"];
