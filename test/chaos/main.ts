import { parseArgs } from 'node:util';
import { runChaos } from './chaos';

const FINDINGS_SHOWN = 30;
const DEFAULTS = { events: 1_000_000, faults: 56, seconds: 300, seed: 1 };

const options = Object.fromEntries(Object.keys(DEFAULTS).map((name) => [name, { type: 'string' as const }]));
const plan = { ...DEFAULTS };
for (const [name, text] of Object.entries(parseArgs({ options }).values)) {
  if (!/^[1-9]\d*$/.test(String(text))) throw new Error(`--${name} takes a whole number from 1`);
  plan[name] = Number(text);
}

const say = (line: string) => console.error(`${process.uptime().toFixed(0).padStart(4)} s  ${line}`);

process.exitCode = 1;
void runChaos({ ...plan, say }).then(({ findings, ...totals }) => {
  for (const { check, message } of findings.slice(0, FINDINGS_SHOWN)) console.error(`${check}: ${message}`);
  console.log(JSON.stringify({ findings: findings.length, ...totals, seconds: Math.round(process.uptime()) }));
  process.exit(findings.length > 0 ? 1 : 0);
});
