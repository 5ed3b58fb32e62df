import { COMPATIBILITY, SchemaRegistry, SchemaType } from '@kafkajs/confluent-schema-registry';
import { messageOf, StocklineError, unavailable } from '../errors';

export type RegistryOptions = Readonly<{
  url: string;
  auth: Readonly<{ username: string; password: string }> | null;
  deadlineMs?: number;
}>;

export type Reply = Readonly<{ status: number; body: Readonly<Record<string, unknown>> }>;

const DEADLINE_MS = 10_000;
const SUBJECT_NOT_FOUND = 40401;
const REFUSED_SCHEMA = [409, 422];

/**
 * The schema registry, with a deadline on every call. Its client looks up and registers our schemas. What the client
 * has no call for, or cannot tell from a proxy's answer, goes through `request`. Every failure is `unavailable`.
 */
export class Registry {
  private readonly url: string;
  private readonly deadlineMs: number;

  constructor(private readonly options: RegistryOptions) {
    this.url = options.url.replace(/\/+$/, '');
    this.deadlineMs = options.deadlineMs ?? DEADLINE_MS;
  }

  /** Null if the subject does not have this schema. */
  idOf(subject: string, schema: string): Promise<number | null> {
    return this.call(async (client) => {
      try {
        const id = await client.getRegistryIdBySchema(subject, { type: SchemaType.AVRO, schema });
        if (!Number.isInteger(id)) throw new Error('its reply has no schema id');
        return id;
      } catch (error) {
        if (Object(error).name !== 'ConfluentSchemaRegistryError') throw error;
        // The client reports a proxy's 404 as it does an unknown schema, and this call fails on one.
        await this.latestSchema(subject);
        return null;
      }
    });
  }

  /** Null if the subject does not exist. */
  async latestSchema(subject: string): Promise<string | null> {
    const reply = await this.request(`/subjects/${encodeURIComponent(subject)}/versions/latest`);
    if (typeof reply.body.schema === 'string') return reply.body.schema;
    if (reply.body.error_code === SUBJECT_NOT_FOUND) return null;
    throw this.failure(reply);
  }

  /** Returns null, or the registry's reason for refusing the schema. The subject's compatibility level stays. */
  register(subject: string, schema: string): Promise<string | null> {
    return this.call(async (client) => {
      // The client insists on being told the subject's level, and would set one if it were told a level that is unset.
      const compatibility = await this.compatibilityOf(subject);
      try {
        await client.register({ type: SchemaType.AVRO, schema }, { subject, compatibility });
        return null;
      } catch (error) {
        if (REFUSED_SCHEMA.includes(Object(error).status)) return messageOf(error);
        throw error;
      }
    });
  }

  /** Undefined if the subject follows the registry's default. */
  async compatibilityOf(subject: string): Promise<COMPATIBILITY | undefined> {
    const { body } = await this.request(`/config/${encodeURIComponent(subject)}`);
    return Object.values(COMPATIBILITY).find((level) => level === String(body.compatibilityLevel).toUpperCase());
  }

  async setCompatibility(subject: string, compatibility: `${COMPATIBILITY}`): Promise<void> {
    const reply = await this.request(`/config/${encodeURIComponent(subject)}`, { compatibility });
    if (reply.status !== 200) throw this.failure(reply);
  }

  /** A GET, or a PUT if there is something to put. */
  async request(path: string, put?: object): Promise<Reply> {
    const { auth } = this.options;
    const login = auth && Buffer.from(`${auth.username}:${auth.password}`).toString('base64');
    try {
      const response = await fetch(this.url + path, {
        ...(put && { method: 'PUT', body: JSON.stringify(put) }),
        headers: {
          ...(put && { 'content-type': 'application/json' }),
          ...(login && { authorization: `Basic ${login}` }),
        },
        signal: AbortSignal.timeout(this.deadlineMs),
        redirect: 'error',
      });
      return { status: response.status, body: Object(await response.json().catch(() => null)) };
    } catch (error) {
      throw this.failure(Object(error).cause ?? error);
    }
  }

  /** The cause is an error, or a reply that was not the one wanted. */
  failure(cause: unknown): StocklineError {
    if (cause instanceof StocklineError) return cause;
    const { status, message = `status ${status}` } = Object(cause);
    const detail = message
      .replace(/^.*stockline - (Error, status 400: )?/, '')
      .replace(/\s+/g, ' ')
      .slice(0, 200);
    let problem = `is not answering (${detail}); check that it is up, and SCHEMA_REGISTRY_URL`;
    if (status === 401) problem = 'refused the login; check SCHEMA_REGISTRY_USER and SCHEMA_REGISTRY_PASSWORD';
    if (status === 403)
      problem = `forbids the request (${detail}); grant SCHEMA_REGISTRY_USER what docs/security.md lists`;
    return unavailable(`the schema registry at ${this.url} ${problem}`, { cause });
  }

  /** Each call has its own client, because a client's cache would outlive the registry's data. */
  private async call<T>(action: (client: SchemaRegistry) => Promise<T>): Promise<T> {
    const stop = new AbortController();
    const { signal } = stop;
    const client = new SchemaRegistry({
      host: this.url,
      clientId: 'stockline',
      auth: this.options.auth ?? undefined,
      retry: { retries: 1 },
      middlewares: [() => ({ prepareRequest: async (next) => (await next()).enhance({ signal }) })],
    });
    let timer: NodeJS.Timeout | undefined;
    const deadline = new Promise<never>((_, reject) => {
      timer = setTimeout(() => reject(new Error(`no answer in ${this.deadlineMs / 1000} s`)), this.deadlineMs);
    });
    try {
      return await Promise.race([action(client), deadline]);
    } catch (cause) {
      throw this.failure(cause);
    } finally {
      clearTimeout(timer);
      stop.abort();
    }
  }
}
