import { misconfigured, unavailable } from '../errors';
import type { Topic } from '../topic';
import { avroEncoder } from './avro-encoder';
import { avroSchema, NAMESPACE } from './avro-schema';
import { jsonEncoder } from './json-encoder';
import { Rechecked } from './rechecked';
import type { Registry } from './registry';
import { type Encoder, isInbound } from './wire';

/** Null while the registry lacks the schema. */
type Registered = Readonly<{ id: number; encoder: Encoder<unknown> }> | null;

/** Stockline's own schemas in the registry. */
export class Subjects {
  private readonly registered = new Map<string, Rechecked<Registered>>();

  constructor(
    private readonly registry: Registry,
    private readonly prefix: string,
    private readonly recheckMs: number,
  ) {}

  async encoder(topic: Topic<unknown>): Promise<Encoder<unknown>> {
    const registered =
      this.registered.get(topic.name) ??
      new Rechecked<Registered>(this.recheckMs, (before) => this.lookUp(topic, before), Boolean);
    this.registered.set(topic.name, registered);
    const found = await registered.get();
    if (found) return found.encoder;
    // Stockline reads its inbound topics itself, and takes JSON there.
    if (isInbound(topic)) return jsonEncoder(topic);
    throw unavailable(
      `${this.subjectOf(topic)} lacks this release's schema; run "stockline apply". ` +
        'If the registry has lost its data, restore it first if you can',
    );
  }

  /** Returns a sentence for each change. */
  async register(topic: Topic<unknown>, dryRun: boolean): Promise<string[]> {
    if ((await this.idOf(topic)) !== null) return [];
    const subject = this.subjectOf(topic);
    const released = isInbound(topic) ? await this.releaseProducersSubject(topic, dryRun) : [];
    const refusal = dryRun ? null : await this.registry.register(subject, schemaOf(topic));
    this.registered.delete(topic.name);
    if (refusal === null) return [...released, `Register the schema of ${subject}.`];
    const advice = 'delete its versions, or relax its compatibility level';
    throw misconfigured(`the registry refused the schema of ${subject} (${refusal}); ${advice}`);
  }

  /**
   * Release 0.2.0 filled the producers' subject with our schema and set it to BACKWARD, which refuses a record of any
   * other name. The schema stays, for producers that look it up. This is done once, so an operator has the last word.
   */
  private async releaseProducersSubject(topic: Topic<unknown>, dryRun: boolean): Promise<string[]> {
    const { registry } = this;
    const subject = `${this.prefix}${topic.name}-value`;
    if ((await registry.compatibilityOf(subject)) !== 'BACKWARD') return [];
    if ((await registry.latestSchema(this.subjectOf(topic))) !== null) return [];
    if (!new RegExp(`"namespace":\\s*"${NAMESPACE}"`).test((await registry.latestSchema(subject)) ?? '')) return [];
    if (!dryRun) await registry.setCompatibility(subject, 'NONE');
    return [`Set the compatibility of ${subject} to NONE, so that producers can register their own schemas.`];
  }

  private async lookUp(topic: Topic<unknown>, before: Registered | undefined): Promise<Registered> {
    const id = await this.idOf(topic);
    if (id === null) return null;
    return id === before?.id ? before : { id, encoder: avroEncoder(topic, id) };
  }

  private idOf(topic: Topic<unknown>): Promise<number | null> {
    return this.registry.idOf(this.subjectOf(topic), schemaOf(topic));
  }

  /** An inbound topic's `-value` subject is its producers'. Ours is named as by Confluent's TopicRecordNameStrategy. */
  private subjectOf(topic: Topic<unknown>): string {
    const { name, shape } = topic;
    return `${this.prefix}${name}-${isInbound(topic) && shape.kind === 'record' ? `${NAMESPACE}.${shape.name}` : 'value'}`;
  }
}

function schemaOf({ shape, doc }: Topic<unknown>): string {
  return JSON.stringify(avroSchema(shape, doc));
}
