import type { JsonLine } from '../client/topics/json-lines';
import { badRecord, hasCode } from '../runtime/errors';
import { parseTime } from '../runtime/wire';
import { Sandbox, type SandboxOptions } from './sandbox';
import { type Report, reportOf } from './simulation-report';

/** Runs each line to rest before it reads the next. */
export async function simulate(
  batches: AsyncIterable<readonly JsonLine[]> | Iterable<readonly JsonLine[]>,
  options: SandboxOptions,
): Promise<Report> {
  const sandbox = await Sandbox.start(options);
  try {
    for await (const lines of batches) for (const line of lines) await play(sandbox, line);
    return await sandbox.run(reportOf(sandbox.connection));
  } finally {
    await sandbox.close();
  }
}

async function play(sandbox: Sandbox, { line, value }: JsonLine): Promise<void> {
  const fields = Object(value);
  if ('now' in fields) {
    const now = typeof fields.now === 'string' ? parseTime(fields.now) : null;
    if (now === null) throw badRecord(`line ${line}: "now" must be a time with its offset, such as 2026-03-01T09:30Z`);
    return sandbox.setTime(now);
  }
  return sandbox.send(fields).catch((error) => {
    throw hasCode(error, 'usage') ? badRecord(`line ${line}: ${error.message}`) : error;
  });
}
