import type { Registry, WriterSchema } from './registry';

/** An id that was unknown is asked for again after this, because a registry may be restored or lag behind its leader. */
const REFUSAL_MS = 30_000;
const MAX_REFUSALS = 10_000;

const NO_REGISTRY = 'the value starts with a zero byte, as Avro does, and SCHEMA_REGISTRY_URL is not set';

/** The writers' schemas that one process has met. Each is fetched once, however many stages want it. */
export class WriterSchemas {
  private readonly known = new Map<number, WriterSchema>();
  private readonly refusedAt = new Map<number, number>();
  private readonly fetching = new Map<number, Promise<void>>();

  constructor(private readonly registry: (() => Promise<Registry>) | null) {}

  /** Undefined until it has been loaded. */
  get(id: number): WriterSchema | undefined {
    if (!this.registry) return NO_REGISTRY;
    return id < 0 ? `${id} is not a schema id` : this.known.get(id);
  }

  async load(ids: Iterable<number>): Promise<void> {
    if (!this.registry) return;
    const stale = (id: number): boolean => performance.now() - (this.refusedAt.get(id) ?? Infinity) > REFUSAL_MS;
    if (this.refusedAt.size > MAX_REFUSALS) for (const id of [...this.refusedAt.keys()].filter(stale)) this.forget(id);
    for (const id of ids) {
      if (this.get(id) !== undefined && !stale(id)) continue;
      const fetched = this.fetching.get(id) ?? this.fetch(this.registry(), id).finally(() => this.fetching.delete(id));
      this.fetching.set(id, fetched);
      await fetched;
    }
  }

  private async fetch(registry: Promise<Registry>, id: number): Promise<void> {
    const schema = await (await registry).writerSchema(id);
    this.forget(id);
    this.known.set(id, schema);
    if (typeof schema === 'string') this.refusedAt.set(id, performance.now());
  }

  private forget(id: number): void {
    this.known.delete(id);
    this.refusedAt.delete(id);
  }
}
