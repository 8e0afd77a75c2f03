export const STYLE = `
main { display: grid; gap: 16px; max-width: 1140px; margin: 0 auto; padding: 28px 20px 48px; }
main > *, .pair > * { min-width: 0; }
h1, h2, li, p, td:last-child:not(.figure) { overflow-wrap: anywhere; }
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
.scroll { max-height: 440px; overflow: auto; }
table { width: 100%; }
th { position: sticky; top: 0; background: var(--panel); }
th, td { padding: 6px 10px; vertical-align: top; }
tr:last-child td { border-bottom: 0; }
td { font-size: 13px; }
.figure { text-align: right; white-space: nowrap; }
ul { display: flex; flex-wrap: wrap; gap: 6px; margin: 0; padding: 0; list-style: none; }
li { padding: 1px 8px; border-radius: 6px; background: var(--sunken); font-size: 12px; }
svg { display: block; max-width: 100%; margin: 0 auto 8px; }
svg text { fill: var(--muted); }
.plot { font-size: 11px; }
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
