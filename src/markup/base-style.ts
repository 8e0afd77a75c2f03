/** The colours, type and plain elements of every page, in light and dark. */
export const BASE_STYLE = `
:root {
  color-scheme: light dark;
  --page: light-dark(#f6f7f9, #111418);
  --panel: light-dark(#ffffff, #191d23);
  --sunken: light-dark(#f1f3f6, #12151a);
  --line: light-dark(#dde1e7, #2d333c);
  --text: light-dark(#1a2029, #e4e8ee);
  --muted: light-dark(#5d6877, #98a3b3);
  --accent: light-dark(#2f5fd0, #7ea6ff);
  --good: light-dark(#157a4a, #4cc38a);
  --bad: light-dark(#c22f3a, #ff7b85);
  --warn: light-dark(#9a6000, #e8b04c);
  --sans: system-ui, "Segoe UI", "Liberation Sans", sans-serif;
  --mono: ui-monospace, Menlo, Consolas, "DejaVu Sans Mono", monospace;
}
* { box-sizing: border-box; }
body { margin: 0; background: var(--page); color: var(--text); font: 14px/1.45 var(--sans); }
h1, h2, h3 { margin: 0; line-height: 1.25; }
h1 { font-size: 19px; }
h2 { font-size: 16px; }
h3 { color: var(--muted); font-size: 11px; letter-spacing: 0.06em; text-transform: uppercase; }
a { color: var(--accent); text-decoration: none; }
a:hover { text-decoration: underline; }
:focus-visible { outline: 2px solid var(--accent); outline-offset: -1px; }
code, pre { font: 12px/1.5 var(--mono); }
pre {
  margin: 0;
  padding: 8px 10px;
  border-radius: 6px;
  background: var(--sunken);
  overflow-wrap: anywhere;
  white-space: pre-wrap;
}
input, textarea, option { unicode-bidi: plaintext; }
table { border-collapse: collapse; font-variant-numeric: tabular-nums; }
th, td { padding: 8px 12px; border-bottom: 1px solid var(--line); text-align: left; }
th { color: var(--muted); font-size: 12px; font-weight: 600; }
.card { padding: 16px; border: 1px solid var(--line); border-radius: 10px; background: var(--panel); }
.muted { color: var(--muted); }
`;
