import { misconfigured } from '../errors';
import { avroAsJson } from './avro-as-json';
import { InputDecoder, OutputDecoder } from './decoder';
import { jsonEncoder } from './json-encoder';
import type { RegistryOptions } from './registry';
import type { Subjects } from './subjects';
import { type Encoder, isInbound, type Wire } from './wire';
import { type FetchSchema, WriterSchemas } from './writer-schemas';

export { avroSchema } from './avro-schema';
export { MAX_VALUE_BYTES } from './decoder';
export { isTombstone } from './framing';
export { type Json, parseJson, toJson } from './json';
export { type JsonSchema, jsonSchema } from './json-schema';
export { parseTime } from './time';

export type WireOptions = Readonly<{
  registryUrl: string | null;
  output: 'avro' | 'json';
  prefix: string;
  auth?: RegistryOptions['auth'];
  deadlineMs?: number;
  /** How often the registry is asked to confirm an id that is in use. */
  recheckMs?: number;
}>;

type Remote = Readonly<{ subjects: Subjects; fetchSchema: FetchSchema }>;

const RECHECK_MS = 5000;
const NO_REGISTRY = 'the record names a schema by its id, and SCHEMA_REGISTRY_URL is not set';

export function openWire(options: WireOptions): Wire {
  const { registryUrl, output, prefix, auth = null, deadlineMs, recheckMs = RECHECK_MS } = options;

  /** The registry's client and avsc are loaded when a schema is first needed, so that commands start quickly. */
  async function load(): Promise<Remote> {
    if (registryUrl === null) throw misconfigured('Avro output needs SCHEMA_REGISTRY_URL');
    const registry = new (await import('./registry.js')).Registry({ url: registryUrl, auth, deadlineMs });
    const subjects = new (await import('./subjects.js')).Subjects(registry, prefix, recheckMs);
    const { fetchSchema } = await import('./fetch-schema.js');
    return { subjects, fetchSchema: (id) => fetchSchema(registry, id) };
  }
  let loaded: Promise<Remote> | undefined;
  const remote = (): Promise<Remote> => {
    loaded ??= load();
    return loaded;
  };
  const fetchSchema: FetchSchema = async (id) =>
    registryUrl === null ? NO_REGISTRY : (await remote()).fetchSchema(id);
  const schemas = new WriterSchemas(fetchSchema, recheckMs);
  const jsonEncoders = new Map<string, Encoder<unknown>>();

  return {
    decoder: (topic) => (isInbound(topic) ? new InputDecoder(topic, schemas) : new OutputDecoder(topic)),

    async encoder(topic): Promise<Encoder<unknown>> {
      if (output === 'avro') return (await remote()).subjects.encoder(topic);
      const encoder = jsonEncoders.get(topic.name) ?? jsonEncoder(topic);
      jsonEncoders.set(topic.name, encoder);
      return encoder;
    },

    avroAsJson: (record) => avroAsJson(schemas, record),

    async register(topics, { dryRun }): Promise<string[]> {
      if (registryUrl === null) return [];
      const changes: string[] = [];
      for (const topic of topics) changes.push(...(await (await remote()).subjects.register(topic, dryRun)));
      return changes;
    },
  };
}
