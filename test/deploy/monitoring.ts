import { readFileSync } from 'node:fs';
import { join } from 'node:path';
import { parse } from 'yaml';
import { ROOT } from './tools';

type Rule = { alert: string; expr: string; labels: object; annotations: { summary: string; runbook: string } };
type Panel = { targets?: { expr: string; legendFormat?: string }[] };

export const read = (path: string): string => readFileSync(join(ROOT, path), 'utf8');

export const RULES_FILE = 'infra/prometheus/rules.yaml';
export const RULES: Rule[] = parse(read(RULES_FILE)).groups.flatMap(({ rules }: { rules: Rule[] }) => rules);

export const DASHBOARD_QUERIES = (JSON.parse(read('infra/grafana/dashboard.json')).panels as Panel[]).flatMap(
  ({ targets = [] }) => targets,
);
