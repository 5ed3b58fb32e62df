import { Readable } from 'node:stream';
import { z } from 'zod';
import { BYTE_ORDER_MARK, type Cell, csvLines } from '../../stock-files/csv-text';
import { CALLS_AT_ONCE, MAX_STALL_MS } from './limits';
import { checked, type Gateway, type Route } from './route';

type Table = Readonly<{ headings: readonly string[]; batches: AsyncGenerator<readonly (readonly Cell[])[]> }>;
type Definition<F extends z.ZodRawShape> = Readonly<{
  id: string;
  summary: string;
  input: F;
  table(gateway: Gateway, input: z.output<z.ZodObject<F>>): Table;
}>;

/** A file that is sent as it is made. The path ends in its name. */
export function readCsv<F extends z.ZodRawShape>(path: string, { id, summary, input, table }: Definition<F>): Route {
  const query = z.strictObject(input);
  return {
    method: 'GET',
    path,
    id,
    summary: `${summary} If it fails half-way, the connection is cut.`,
    access: 'read',
    query,
    atOnce: CALLS_AT_ONCE.list,
    status: 200,
    answer: z.string(),
    answerType: 'text/csv',
    async handle({ gateway, request, reply }): Promise<unknown> {
      const { headings, batches } = table(gateway, checked(query, request.query));
      // Until the first rows are in hand, a failure can still be told as one.
      const first = await batches.next();
      async function* text(): AsyncGenerator<string> {
        yield `${BYTE_ORDER_MARK}${headings.join()}\n${csvLines(first.value ?? [])}`;
        for await (const rows of batches) yield csvLines(rows);
      }
      reply.raw.setTimeout(MAX_STALL_MS, () => reply.raw.destroy());
      const disposition = `attachment; filename="${path.split('/').at(-1)}"`;
      reply.type('text/csv; charset=utf-8').header('content-disposition', disposition);
      return reply.send(Readable.from(text(), { objectMode: false }));
    },
  };
}
