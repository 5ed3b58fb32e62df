import { COMPATIBILITY, SchemaRegistry, SchemaType } from '@kafkajs/confluent-schema-registry';
import { Type } from 'avsc';
import { messageOf, StocklineError } from '../errors';
import { asWriterType, type WriterType, writerOptions } from './avro-types';

export type RegistryOptions = Readonly<{
  url: string;
  auth: Readonly<{ username: string; password: string }> | null;
  deadlineMs?: number;
}>;

/** A writer's schema, or why no record that names it can be read. */
export type WriterSchema = WriterType | string;

const DEADLINE_MS = 10_000;
const SUBJECT_NOT_FOUND = 40401;
const SCHEMA_NOT_FOUND = 40403;
const REFUSED_SCHEMA = [409, 422];

type Reply = Readonly<{ error_code?: unknown; schema?: unknown }>;

/**
 * The schema registry, with a deadline on every call. Its client reports a proxy's 404 as it does an unknown id, and a
 * proxy's HTML page as it does a broken schema. So before a record is blamed, the registry's own reply is read.
 */
export class Registry {
  private readonly url: string;

  constructor(private readonly options: RegistryOptions) {
    this.url = options.url.replace(/\/+$/, '');
  }

  writerSchema(id: number): Promise<WriterSchema> {
    return this.call(async (client, signal) => {
      const load = async (): Promise<WriterSchema> => {
        const schema: unknown = await client.getSchema(id);
        return Type.isType(schema) ? asWriterType(schema as Type) : `schema ${id} in the registry is not Avro`;
      };
      return load().catch(async (error: unknown) => {
        if (!isInvalidSchema(error) && statusOf(error) !== 404) throw error;
        const reply = await this.reply(`/schemas/ids/${id}`, signal);
        if (reply.error_code === SCHEMA_NOT_FOUND) return `the registry has no schema with the id ${id}`;
        if (typeof reply.schema !== 'string') throw error;
        return load().catch((again: unknown) => {
          if (isInvalidSchema(again)) return `schema ${id} in the registry cannot be used: ${messageOf(again)}`;
          throw again;
        });
      });
    });
  }

  /** Null if the subject does not have this schema. */
  idOf(subject: string, schema: string): Promise<number | null> {
    return this.call(async (client, signal) => {
      try {
        const id = await client.getRegistryIdBySchema(subject, { type: SchemaType.AVRO, schema });
        if (!Number.isInteger(id)) throw new Error('its reply has no schema id');
        return id;
      } catch (error) {
        if (nameOf(error) !== 'ConfluentSchemaRegistryError') throw error;
        const reply = await this.reply(`/subjects/${encodeURIComponent(subject)}/versions/latest`, signal);
        if (reply.error_code === SUBJECT_NOT_FOUND || typeof reply.schema === 'string') return null;
        throw error;
      }
    });
  }

  /** Returns null, or the registry's reason for refusing the schema. */
  register(subject: string, schema: string): Promise<string | null> {
    return this.call(async (client) => {
      const register = (compatibility: COMPATIBILITY): Promise<unknown> =>
        client.register({ type: SchemaType.AVRO, schema }, { subject, compatibility });
      try {
        await register(COMPATIBILITY.BACKWARD).catch((error: unknown) => {
          // The client insists on being told the level that an operator has given the subject.
          const level = Object.values(COMPATIBILITY).find((known) => messageOf(error).endsWith(`!= ${known})`));
          return level ? register(level) : Promise.reject(error);
        });
        return null;
      } catch (error) {
        if (REFUSED_SCHEMA.includes(statusOf(error))) return messageOf(error);
        throw error;
      }
    });
  }

  /** Each call has its own client, because a client shares a request that hangs with every later caller. */
  private async call<T>(action: (client: SchemaRegistry, signal: AbortSignal) => Promise<T>): Promise<T> {
    const { auth, deadlineMs = DEADLINE_MS } = this.options;
    const stop = new AbortController();
    const { signal } = stop;
    const client = new SchemaRegistry(
      {
        host: this.url,
        clientId: 'stockline',
        auth: auth ?? undefined,
        retry: { retries: 1 },
        middlewares: [() => ({ prepareRequest: async (next) => (await next()).enhance({ signal }) })],
      },
      { [SchemaType.AVRO]: writerOptions() },
    );
    let timer: NodeJS.Timeout | undefined;
    const deadline = new Promise<never>((_, reject) => {
      timer = setTimeout(() => reject(new Error(`no answer in ${deadlineMs / 1000} s`)), deadlineMs);
    });
    try {
      return await Promise.race([action(client, signal), deadline]);
    } catch (cause) {
      throw this.failure(cause);
    } finally {
      clearTimeout(timer);
      stop.abort();
    }
  }

  private failure(cause: unknown): StocklineError {
    const registry = `the schema registry at ${this.url}`;
    if ([401, 403].includes(statusOf(cause))) {
      const message = `${registry} refused the login; check SCHEMA_REGISTRY_USER and SCHEMA_REGISTRY_PASSWORD`;
      return new StocklineError('misconfigured', message, { cause });
    }
    const detail = messageOf(cause)
      .replace(/^.*stockline - (Error, status 400: )?/, '')
      .replace(/\s+/g, ' ')
      .slice(0, 200);
    const message = `${registry} is not answering (${detail}); check that it is up, and SCHEMA_REGISTRY_URL`;
    return new StocklineError('unavailable', message, { cause });
  }

  private async reply(path: string, signal: AbortSignal): Promise<Reply> {
    const { auth } = this.options;
    const login = auth && Buffer.from(`${auth.username}:${auth.password}`).toString('base64');
    const headers: Record<string, string> = login ? { authorization: `Basic ${login}` } : {};
    const response = await fetch(this.url + path, { headers, signal, redirect: 'error' });
    return Object(await response.json().catch(() => null));
  }
}

function statusOf(error: unknown): number {
  return Number(Object(error).status);
}

function nameOf(error: unknown): unknown {
  return Object(error).name;
}

function isInvalidSchema(error: unknown): boolean {
  return nameOf(error) === 'ConfluentSchemaRegistryArgumentError';
}
