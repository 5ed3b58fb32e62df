import { z } from 'zod';
import { type ImportView, importView } from '../../../schemas/queries/import-views';
import { importUpload } from '../imports/import-upload';
import { Refusal } from '../refusal';
import { type Call, checked, instantOf, moment, name, type Route } from '../route';

const MAX_COLUMNS = 100;

const column = z.string().max(200);
const yesOrNo = z.stringbool().default(false);

/** These are the options of `stockline import`. */
const reading = z.strictObject({
  name: name.default('the file').describe("The file's name, for messages and the record."),
  countedAt: moment('start').describe('When the stock was counted.'),
  warehouse: name.optional().describe('The warehouse of rows that name none.'),
  channel: name.optional().describe('Sets the stock of rows that name no channel aside for this one.'),
  complete: yesOrNo.describe('Counts as zero whatever the file leaves out of the warehouses that it names.'),
  yes: yesOrNo.describe('Overrules the objections that can be overruled.'),
  skuColumn: column.optional(),
  quantityColumn: z.union([column.transform((one) => [one]), z.array(column).max(MAX_COLUMNS)]).optional(),
  warehouseColumn: column.optional(),
  binColumn: column.optional(),
  channelColumn: column.optional(),
  repeats: z.enum(['sum', 'lowest']).optional(),
  sheet: column.optional(),
  encoding: z.string().transform(encodingOf).optional(),
  decimal: z.enum(['point', 'comma']).optional(),
  exactNames: yesOrNo,
});
const sending = reading.extend({ by: name, reason: z.string().trim().min(1).max(1000) });

export type ImportQuery = z.input<typeof reading>;

const shared = { method: 'POST', access: 'write', takesFile: true, status: 200, answer: importView } as const;

export const importRoutes = [
  {
    ...shared,
    path: '/v1/imports/preview',
    id: 'previewImport',
    summary: 'Read a CSV, TSV or xlsx stock file, and say what it would change.',
    query: reading,
    handle: (call) => run(call, checked(reading, call.request.query), true),
  },
  {
    ...shared,
    path: '/v1/imports',
    id: 'importStock',
    summary: 'Send a stock file as a snapshot, unless there is an objection to it.',
    query: sending,
    async handle(call): Promise<ImportView> {
      const view = await run(call, checked(sending, call.request.query), false);
      if (view.objections.length > 0) throw new Refusal(422, `nothing was sent: ${view.objections.join('. And ')}`);
      return view;
    },
  },
] satisfies Route[];

function run({ gateway, request }: Call, query: z.output<typeof reading>, dryRun: boolean): Promise<ImportView> {
  return importUpload(gateway, request.raw, { ...query, countedAt: instantOf(gateway, query.countedAt), dryRun });
}

function encodingOf(label: string, context: z.RefinementCtx): string {
  try {
    return new TextDecoder(label).encoding;
  } catch {
    context.addIssue('must be an encoding such as windows-1252, gb18030 or utf-16le');
    return z.NEVER;
  }
}
