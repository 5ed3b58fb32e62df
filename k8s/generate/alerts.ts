import { readFileSync } from 'node:fs';
import { join } from 'node:path';
import { parse } from 'yaml';

/** The plain rules file, wrapped for the Prometheus Operator. */
export function prometheusRule(): object {
  return {
    apiVersion: 'monitoring.coreos.com/v1',
    kind: 'PrometheusRule',
    metadata: { name: 'stockline', labels: { 'app.kubernetes.io/name': 'stockline' } },
    spec: parse(readFileSync(join(__dirname, '../../infra/prometheus/rules.yaml'), 'utf8')),
  };
}
