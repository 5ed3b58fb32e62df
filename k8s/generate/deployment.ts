import { readFileSync } from 'node:fs';
import { join } from 'node:path';
import { parseEnv } from 'node:util';
import { parse } from 'yaml';
import { z } from 'zod';
import { parseSettings } from '../../domain/settings';
import type { TopicBase } from '../../runtime/topic';
import { allTopics } from '../../schemas/topics';

const count = z.coerce.number().int().positive();
const environment = z.object({
  KAFKA_BOOTSTRAP_SERVERS: z.string(),
  KAFKA_SECURITY_PROTOCOL: z.string().default('PLAINTEXT'),
  KAFKA_SASL_MECHANISM: z.string().default('SCRAM-SHA-512'),
  STOCKLINE_PREFIX: z.string().default(''),
  STOCKLINE_PARTITIONS: count,
  STOCKLINE_REPLICATION: count,
});

/** What an overlay's own two files say. */
export type Deployment = Readonly<{ variables: z.infer<typeof environment>; topics: readonly TopicBase[] }>;

export function readDeployment(overlay: string): Deployment {
  const read = (file: string): string => readFileSync(join(overlay, file), 'utf8');
  const { channels } = parseSettings(parse(read('stockline.yaml')));
  return {
    variables: environment.parse(parseEnv(read('stockline.env'))),
    topics: allTopics(channels.map(({ name }) => name)),
  };
}
