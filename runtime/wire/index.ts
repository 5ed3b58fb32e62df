import { StocklineError } from '../errors';
import type { Topic } from '../topic';
import { avroSchema } from './avro-schema';
import { TopicDecoder } from './decoder';
import { avroEncoder, jsonEncoder } from './encoder';
import type { Registry, RegistryOptions } from './registry';
import type { Encoder, Wire } from './wire';
import { WriterSchemas } from './writer-schemas';

export { avroSchema } from './avro-schema';
export { MAX_VALUE_BYTES } from './decoder';
export { type Json, parseJson, toJson } from './json';
export { type JsonSchema, jsonSchema } from './json-schema';
export { parseTime } from './time';

export type WireOptions = Readonly<{
  registryUrl: string | null;
  output: 'avro' | 'json';
  prefix: string;
  auth?: RegistryOptions['auth'];
  deadlineMs?: number;
}>;

/** The registry's client and avsc are loaded when a schema is first needed, so that commands start quickly. */
export function openWire({ registryUrl, output, prefix, auth = null, deadlineMs }: WireOptions): Wire {
  let loaded: Promise<Registry> | undefined;
  const registry = async (): Promise<Registry> => {
    if (registryUrl === null) throw new StocklineError('misconfigured', 'Avro output needs SCHEMA_REGISTRY_URL');
    loaded ??= import('./registry.js').then(({ Registry }) => new Registry({ url: registryUrl, auth, deadlineMs }));
    return loaded;
  };
  const schemas = new WriterSchemas(registryUrl === null ? null : registry);
  const encoders = new Map<string, Promise<Encoder<unknown>>>();
  const subjectOf = (topic: Topic<unknown>): string => `${prefix}${topic.name}-value`;
  const schemaOf = (topic: Topic<unknown>): string => JSON.stringify(avroSchema(topic.shape, topic.doc));
  const idOf = async (topic: Topic<unknown>): Promise<number | null> =>
    (await registry()).idOf(subjectOf(topic), schemaOf(topic));

  async function newEncoder(topic: Topic<unknown>): Promise<Encoder<unknown>> {
    const id = output === 'avro' ? await idOf(topic) : null;
    if (id !== null) return avroEncoder(topic, id);
    if (output === 'json' || isInput(topic)) return jsonEncoder(topic);
    throw new StocklineError('misconfigured', `${subjectOf(topic)} lacks this release's schema; run "stockline apply"`);
  }

  async function register(topic: Topic<unknown>, dryRun: boolean): Promise<string[]> {
    if ((await idOf(topic)) !== null) return [];
    const subject = subjectOf(topic);
    const refusal = dryRun ? null : await (await registry()).register(subject, schemaOf(topic));
    if (refusal === null) return [`Register the schema of ${subject}.`];
    if (isInput(topic)) return [];
    const advice = 'delete its versions, or relax its compatibility level';
    throw new StocklineError('misconfigured', `the registry refused the schema of ${subject} (${refusal}); ${advice}`);
  }

  return {
    decoder: (topic) => new TopicDecoder(topic, schemas),

    encoder(topic): Promise<Encoder<unknown>> {
      const cached = encoders.get(topic.name);
      if (cached) return cached;
      const encoder = newEncoder(topic);
      encoders.set(topic.name, encoder);
      encoder.catch(() => encoders.delete(topic.name));
      return encoder;
    },

    async register(topics, { dryRun }): Promise<string[]> {
      const changes: string[] = [];
      for (const topic of registryUrl === null ? [] : topics) changes.push(...(await register(topic, dryRun)));
      return changes;
    },
  };
}

/** A producer may have filled an inbound subject with a schema of its own. That is no fault, and JSON still gets in. */
function isInput(topic: Topic<unknown>): boolean {
  return topic.reader !== null;
}
