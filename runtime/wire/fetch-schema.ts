import { badRecord, hasCode, messageOf } from '../errors';
import { avroReader } from './avro-reader';
import type { SchemaId } from './framing';
import type { Registry, Reply } from './registry';
import type { WriterSchema } from './writer-schemas';

const MAX_REFERENCES = 200;
/** The registry's own codes for a subject, version or schema that it does not have. */
const NOT_FOUND: readonly unknown[] = [40401, 40402, 40403];
/** The statuses with which a wrong answer may concern one schema alone. Any other is an outage. */
const REFUSED = [200, 400, 403, 404, 410, 422];

type Stored = Reply['body'];

/** A writer's schema, or why no record that names it can be read. Throws `unavailable` if the registry is at fault. */
export async function fetchSchema(registry: Registry, id: SchemaId): Promise<WriterSchema | string> {
  if (typeof id === 'number' && id < 0) return `${id} is not a schema id`;
  try {
    const stored = await fetchById(registry, id);
    const { schemaType = 'AVRO' } = stored;
    const text = String(stored.schema);
    if (schemaType === 'JSON') return { text, jsonSchema: JSON.parse(text) };
    if (schemaType !== 'AVRO') return `schema ${id} in the registry is ${schemaType}, and not Avro or JSON Schema`;
    const references = await fetchReferences(registry, stored, id, new Set());
    const parsed = references.map((reference) => JSON.parse(reference));
    return { text: text + references.join(), readAvro: avroReader(JSON.parse(text), parsed) };
  } catch (error) {
    if (hasCode(error, 'unavailable')) throw error;
    return hasCode(error, 'bad_record') ? error.message : `schema ${id} cannot be used: ${messageOf(error)}`;
  }
}

async function fetchById(registry: Registry, id: SchemaId): Promise<Stored> {
  if (typeof id === 'number') return fetchStored(registry, `/schemas/ids/${id}`, `schema with the id ${id}`);
  const [what, key] = [`schema with the ${id}`, id.split(' ').at(-1)];
  if (id.startsWith('GUID')) return fetchStored(registry, `/schemas/guids/${key}`, what);
  // Apicurio's own API stands beside /apis/ccompat/vN, and answers with the bare schema.
  const schema = await fetchStored(registry, `/../../registry/v2/ids/globalIds/${key}?dereference=true`, what, 'type');
  return { schema: JSON.stringify(schema), schemaType: schema.type === 'object' ? 'JSON' : 'AVRO' };
}

/** The schemas that one refers to, each after those that it needs. */
async function fetchReferences(registry: Registry, from: Stored, id: SchemaId, seen: Set<string>): Promise<string[]> {
  const schemas: string[] = [];
  for (const { subject, version } of Array.isArray(from.references) ? from.references : []) {
    // A version that was soft-deleted still serves the schemas that refer to it, but has to be asked for so.
    const path = `/subjects/${encodeURIComponent(subject)}/versions/${Number(version)}?deleted=true`;
    if (seen.has(path)) continue;
    if (seen.add(path).size > MAX_REFERENCES) throw new Error(`it has more than ${MAX_REFERENCES} references`);
    const stored = await fetchStored(registry, path, `version ${version} of ${subject}, to which schema ${id} refers`);
    schemas.push(...(await fetchReferences(registry, stored, id, seen)), String(stored.schema));
  }
  return schemas;
}

/** A right answer has the member `expected`. */
async function fetchStored(registry: Registry, path: string, what: string, expected = 'schema'): Promise<Stored> {
  const isRight = ({ status, body }: Reply): boolean => status === 200 && expected in body;
  let reply = await registry.request(path);
  if (!isRight(reply) && REFUSED.includes(reply.status) && !NOT_FOUND.includes(reply.body.error_code)) {
    // A proxy may refuse everything. The record is blamed only if the registry answers another question, and not this.
    const other = await registry.request('/schemas/types');
    if (!Array.isArray(other.body)) throw registry.failure(reply);
    reply = await registry.request(path);
  }
  if (isRight(reply)) return reply.body;
  if (!REFUSED.includes(reply.status)) throw registry.failure(reply);
  if (reply.status === 403) throw badRecord(`the registry does not let SCHEMA_REGISTRY_USER read the ${what}`);
  throw badRecord(`the registry has no ${reply.status === 200 ? 'usable ' : ''}${what}`);
}
