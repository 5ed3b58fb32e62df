import { readdirSync, readFileSync } from 'node:fs';
import { join } from 'node:path';
import { parse, stringify } from 'yaml';
import { readDeployment } from './deployment';
import { scaledObjects } from './scalers';
import { kafkaTopics } from './topics';

const OVERLAYS = join(__dirname, '../overlays');
const GENERATORS = { 'topics.yaml': kafkaTopics, 'scalers.yaml': scaledObjects };
const HEADER = '# Written by `make k8s` from the topic list, stockline.yaml and stockline.env. Do not edit.\n';

/** The text of each generated file that an overlay lists among its resources, by path. */
export function generatedFiles(): Map<string, string> {
  const files = new Map<string, string>();
  for (const name of readdirSync(OVERLAYS)) {
    const overlay = join(OVERLAYS, name);
    const { resources } = parse(readFileSync(join(overlay, 'kustomization.yaml'), 'utf8'));
    for (const [file, generate] of Object.entries(GENERATORS)) {
      if (!resources.includes(file)) continue;
      // Kubernetes reads YAML 1.1, in which more words need quotes.
      const documents = generate(readDeployment(overlay)).map((resource) => stringify(resource, { version: '1.1' }));
      files.set(join(overlay, file), HEADER + documents.join('---\n'));
    }
  }
  return files;
}
