import type { AvroRead } from './avro-reader';
import type { SchemaId } from './framing';
import { Rechecked } from './rechecked';

/** `text` tells one schema from another. */
export type WriterSchema = Readonly<{ text: string } & ({ readAvro: AvroRead } | { jsonSchema: unknown })>;

/**
 * The schemas that an id has stood for, newest first, or why no record that names it can be read. There are several
 * only once the registry has lost its data: a producer that keeps running then goes on using its old id.
 */
export type Meanings = readonly WriterSchema[] | string;

export type FetchSchema = (id: SchemaId) => Promise<WriterSchema | string>;

const MAX_IDS = 10_000;

/** The writers' schemas that one process has met. Its stages share each request to the registry. */
export class WriterSchemas {
  private readonly known = new Map<SchemaId, Rechecked<Meanings>>();

  constructor(
    private readonly fetch: FetchSchema,
    private readonly recheckMs: number,
  ) {}

  /** Undefined until it has been loaded. */
  get(id: SchemaId): Meanings | undefined {
    return this.known.get(id)?.answer;
  }

  async load(ids: Iterable<SchemaId>): Promise<void> {
    if (this.known.size > MAX_IDS) {
      for (const [id, { answer, due }] of this.known) if (typeof answer === 'string' && due) this.known.delete(id);
    }
    for (const id of ids) {
      const meanings =
        this.known.get(id) ??
        new Rechecked<Meanings>(
          this.recheckMs,
          async (before) => merged(before, await this.fetch(id)),
          (answer) => typeof answer !== 'string',
        );
      this.known.set(id, meanings);
      await meanings.get();
    }
  }
}

function merged(before: Meanings | undefined, latest: WriterSchema | string): Meanings {
  const earlier = typeof before === 'object' ? before : [];
  if (typeof latest === 'string') return earlier.length > 0 ? earlier : latest;
  // A reader that is kept has been optimised already.
  return earlier.some(({ text }) => text === latest.text) ? earlier : [latest, ...earlier];
}
