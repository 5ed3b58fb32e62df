import { readdirSync, readFileSync } from 'node:fs';
import { join } from 'node:path';
import { parse, stringify } from 'yaml';
import { prometheusRule } from './alerts';
import { readDeployment } from './deployment';
import { scaledObjects } from './scalers';
import { kafkaTopics } from './topics';

const OVERLAYS = join(__dirname, '../overlays');
/** An overlay gets those that it lists among its resources. */
const GENERATORS = { 'topics.yaml': kafkaTopics, 'scalers.yaml': scaledObjects };

/** The text of each generated file, by path. */
export function generatedFiles(): Map<string, string> {
  const files = new Map([[join(__dirname, '../components/monitoring/alerts.yaml'), textOf([prometheusRule()])]]);
  for (const name of readdirSync(OVERLAYS)) {
    const overlay = join(OVERLAYS, name);
    const { resources } = parse(readFileSync(join(overlay, 'kustomization.yaml'), 'utf8'));
    for (const [file, generate] of Object.entries(GENERATORS)) {
      if (resources.includes(file)) files.set(join(overlay, file), textOf(generate(readDeployment(overlay))));
    }
  }
  return files;
}

function textOf(resources: readonly object[]): string {
  // Kubernetes reads YAML 1.1, in which more words need quotes.
  const documents = resources.map((resource) => stringify(resource, { version: '1.1', lineWidth: 0 }));
  return `# Written by \`make k8s\`. Do not edit.\n${documents.join('---\n')}`;
}
