import { createReadStream } from 'node:fs';
import { stat } from 'node:fs/promises';
import { readJsonLines } from '../client/topics/json-lines';
import { type Outgoing, prepareEvent, sendPrepared } from '../client/topics/send';
import { badRecord, hasCode, messageOf, StocklineError } from '../runtime/errors';
import type { Connection } from '../runtime/service';

export type SendReport = { sent: number; invalid: number; firstFault: string | null };
type Numbered = Outgoing & Readonly<{ line: number }>;

const CHUNK_BYTES = 2 ** 20;

/** A file is checked to its end before anything is sent. A pipe cannot be, so a failure says how far it got. */
export async function sendFile(connection: Pick<Connection, 'log'>, file: string): Promise<SendReport> {
  const open = (): AsyncIterable<Buffer> =>
    file === '-' ? process.stdin : createReadStream(file, { highWaterMark: CHUNK_BYTES });
  const report: SendReport = { sent: 0, invalid: 0, firstFault: null };
  let lastLine = 0;
  try {
    if (file !== '-' && (await stat(file)).isFile()) for await (const _ of readEvents(open()));
    for await (const events of readEvents(open())) {
      await sendPrepared(connection, events);
      report.sent += events.length;
      for (const { line, fault } of events) {
        lastLine = line;
        if (fault === null) continue;
        report.invalid++;
        report.firstFault ??= `line ${line}: ${fault}`;
      }
    }
    return report;
  } catch (cause) {
    const done = lastLine > 0 ? `Everything up to line ${lastLine} was sent.` : 'Nothing was sent.';
    // A broker that fell silent may have taken a batch without saying so.
    const progress = hasCode(cause, 'unavailable')
      ? `Send it again from line ${lastLine + 1}; repeats are safe.`
      : done;
    const code = cause instanceof StocklineError ? cause.code : 'not_found';
    throw new StocklineError(code, `${messageOf(cause)}\n${progress}`, { cause });
  }
}

async function* readEvents(chunks: AsyncIterable<Buffer>): AsyncGenerator<Numbered[]> {
  for await (const lines of readJsonLines(chunks)) {
    const events: Numbered[] = [];
    for (const { line, value } of lines) {
      try {
        events.push({ ...prepareEvent(value), line });
      } catch (error) {
        yield events;
        throw badRecord(`line ${line}: ${messageOf(error)}`);
      }
    }
    yield events;
  }
}
