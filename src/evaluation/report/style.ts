export const STYLE = `
main { display: grid; gap: 16px; max-width: 1320px; margin: 0 auto; padding: 28px 20px 48px; }
main > *, .pair > * { min-width: 0; }
h1, h2, li, p, dt, dd, td:not(.figure) { overflow-wrap: anywhere; }
td:not(.figure) { min-width: 7em; }
h2 { margin-top: 12px; }
h3 { margin-bottom: 10px; }
p { margin: 0; }
header p { margin-top: 4px; }
.badge { margin-left: 8px; padding: 2px 10px; border: 1px solid; border-radius: 99px; font-size: 12px; vertical-align: 2px; }
.good { color: var(--good); }
.bad { color: var(--bad); }
.figures { display: flex; flex-wrap: wrap; gap: 12px 44px; margin: 0; }
.figures dt, .legend { color: var(--muted); font-size: 12px; }
.figures dd { margin: 0; font-size: 24px; font-weight: 600; }
.figures small { color: var(--muted); font-size: 12px; font-weight: 400; }
.note { border-left: 3px solid var(--accent); }
.pair { display: grid; grid-template-columns: repeat(auto-fit, minmax(min(420px, 100%), 1fr)); gap: 16px; }
.stack { display: grid; grid-template-columns: minmax(0, 1fr); gap: 16px; }
.scroll { max-height: 440px; overflow: auto; }
table { width: 100%; }
th { position: sticky; top: 0; background: var(--panel); }
th, td { padding: 6px 10px; vertical-align: top; }
tr:last-child td { border-bottom: 0; }
td { font-size: 13px; }
.figure { text-align: right; white-space: nowrap; }
ul { display: flex; flex-wrap: wrap; gap: 6px; margin: 0; padding: 0; list-style: none; }
ul > li { padding: 1px 8px; border-radius: 6px; background: var(--sunken); font-size: 12px; }
.fields { display: grid; gap: 4px; margin: 6px 0 0; }
.fields > div { display: grid; grid-template-columns: minmax(0, 1fr) minmax(0, 6fr); gap: 12px; }
.fields dt { color: var(--muted); }
.fields dd { margin: 0; white-space: pre-wrap; }
.fields ol { margin: 0; padding-left: 4ch; }
.fields a { white-space: nowrap; }
.fields .constant dd { color: var(--muted); }
.fields .item dd { font-weight: 600; }
.fields + .fields, .cases > article { padding-top: 12px; border-top: 1px solid var(--line); }
.cases { max-height: 75vh; overflow: auto; }
.cases > article { padding-bottom: 12px; }
.cases p { display: flex; flex-wrap: wrap; gap: 0 16px; }
.filter, .filter:target ~ .cases > article { display: none; }
.filter:target { display: block; margin-bottom: 10px; scroll-margin-top: 56px; }
.verdict { border-left: 3px solid; }
.verdict p { color: var(--text); }
svg { display: block; max-width: 100%; margin: 0 auto 8px; }
svg text { fill: var(--muted); }
.plot { width: 560px; font-size: 11px; }
.matrix { overflow: visible; }
.matrix text { dominant-baseline: central; }
.matrix .count { fill: var(--text); font-weight: 600; text-anchor: middle; }
path, polyline { fill: none; }
.grid { stroke: var(--line); }
.guide { stroke: var(--muted); stroke-dasharray: 4 4; }
.accuracy { color: var(--accent); }
.decided { color: var(--warn); }
polyline { stroke: currentColor; stroke-width: 2; stroke-linejoin: round; }
circle { fill: currentColor; stroke: var(--panel); }
.band { fill: var(--accent); opacity: 0.16; stroke: none; }
.right { fill: var(--good); }
.wrong { fill: var(--bad); }
`;
