import type { LogAccess } from './log/log';
import { partitionFor } from './log/partitioner';
import { requirePublished } from './settings/published-settings';
import { journalTopic } from './topic';

/** A question that one partition of a service answers. Its arguments and result travel as JSON. */
export interface Query<A, R> {
  readonly service: string;
  readonly name: string;
  /** Never set. It carries the types. */
  readonly signature?: (args: A) => R;
}

export function query<A, R>(service: string, name: string): Query<A, R> {
  return { service, name };
}

export type Answer = Readonly<{ name: string; respond(args: unknown): unknown }>;

export function answer<A, R>(question: Query<A, R>, respond: (args: A) => R | Promise<R>): Answer {
  // Only our own authenticated client sends arguments, and it is typed by the same query.
  return { name: question.name, respond: (args) => respond(args as A) };
}

/** Finds the owner of a partition. Fails with `unavailable`, saying whether it is restoring or has no owner. */
export interface QueryClient {
  /** Asks the partition that owns the key. */
  ask<A, R>(question: Query<A, R>, key: string, args: A): Promise<R>;
  askPartition<A, R>(question: Query<A, R>, partition: number, args: A): Promise<R>;
  /** One result for each partition, in order. */
  askAll<A, R>(question: Query<A, R>, args: A): Promise<R[]>;
  partitions(service: string): Promise<number>;
}

export type AskPartition = (service: string, partition: number, name: string, args: unknown) => Promise<unknown>;

/** Adds routing by key and fanning out to a way of asking one partition. */
export function routedQueryClient(source: LogAccess, ask: AskPartition): QueryClient {
  const counts = new Map<string, number>();
  async function partitions(service: string): Promise<number> {
    let count = counts.get(service);
    if (count === undefined) {
      const { name } = journalTopic(service, 'fixed');
      count = ((await source.log.describe([name])).get(name) ?? (await requirePublished(source))).partitions;
      counts.set(service, count);
    }
    return count;
  }
  const askPartition = <A, R>({ service, name }: Query<A, R>, partition: number, args: A): Promise<R> =>
    ask(service, partition, name, args) as Promise<R>;
  return {
    partitions,
    askPartition,
    ask: async (question, key, args) =>
      askPartition(question, partitionFor(key, await partitions(question.service)), args),
    askAll: async (question, args) =>
      Promise.all(
        Array.from({ length: await partitions(question.service) }, (_, at) => askPartition(question, at, args)),
      ),
  };
}
