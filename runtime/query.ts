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

export function answer<A, R>(question: Query<A, R>, respond: (args: A) => R): Answer {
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
